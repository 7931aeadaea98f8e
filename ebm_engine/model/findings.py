"""Something in the data or the model that the analyst should know."""

from dataclasses import dataclass

OUTLIER, NO_SIGNAL = "outlier", "no_signal"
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
# The most serious come first.
FINDING_KINDS = (*FIRST_FINDING_KINDS[:2], OUTLIER, NO_SIGNAL, *FIRST_FINDING_KINDS[2:])
THIN_ROWS = 20


@dataclass(frozen=True)
class Finding:
    """One finding of `diagnose`.

    Attributes
    ----------
    kind : str
        "leak", "suspicious_value", "outlier", "no_signal", "identifier", "redundant", "thin_data",
        "informative_missing" or "capped".
    feature : str
        The name of the column, which may be the target, the weight or the exposure.
    value : float, str or None
        The number or level that it is about.
    message : str
        A sentence, with the figures.
    others : tuple of str
        For "redundant", the columns that say the same as `feature`.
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
