"""Something in the data or the model that the analyst should know."""

from dataclasses import dataclass

OUTLIER, NO_SIGNAL, TOO_GOOD, CANCELLING = "outlier", "no_signal", "too_good", "cancelling"
LEAK, SUSPICIOUS_VALUE, IDENTIFIER, REDUNDANT, THIN_DATA, INFORMATIVE_MISSING, CAPPED = (
    FIRST_FINDING_KINDS
) = (
    "leak",
    "suspicious_value",
    "identifier",
    "redundant",
    "thin_data",
    "informative_missing",
    "capped",
)
CHANGING_HAZARD = "changing_hazard"
# The most serious come first.
FINDING_KINDS = (
    LEAK,
    TOO_GOOD,
    SUSPICIOUS_VALUE,
    OUTLIER,
    NO_SIGNAL,
    IDENTIFIER,
    REDUNDANT,
    CANCELLING,
    CHANGING_HAZARD,
    THIN_DATA,
    INFORMATIVE_MISSING,
    CAPPED,
)
THIN_ROWS = 20


@dataclass(frozen=True)
class Finding:
    """One finding of `diagnose`.

    Attributes
    ----------
    kind : str
        "leak", "too_good", "suspicious_value", "outlier", "no_signal", "identifier", "redundant",
        "cancelling", "changing_hazard", "thin_data", "informative_missing" or "capped".
    feature : str
        The name of the column, which may be the target, the weight or the exposure.
    value : float, str or None
        The number or level that it is about.
    message : str
        A sentence, with the figures.
    others : tuple of str
        For "redundant", the columns that say the same as `feature`. For "too_good" and
        "cancelling", those that act together with it.
    rows : tuple of int
        For "outlier", the rows' positions, from 0. The message counts them from 1.
    leave_out : tuple of str
        For "outlier", conditions that exactly those rows meet, as `read_table` takes them.
    class_name : str or None
        Of three or more classes, the one whose shape the figures are from.
    """

    kind: str
    feature: str
    value: float | str | None
    message: str
    others: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()
    leave_out: tuple[str, ...] = ()
    class_name: str | None = None
