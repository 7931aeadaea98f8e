"""Something in the data or the model that the analyst should know."""

from dataclasses import dataclass

LEAK, SUSPICIOUS_VALUE, IDENTIFIER, REDUNDANT, THIN_DATA, INFORMATIVE_MISSING, CAPPED = (
    FINDING_KINDS
) = (
    "leak",
    "suspicious_value",
    "identifier",
    "redundant",
    "thin_data",
    "informative_missing",
    "capped",
)  # the most serious first
THIN_ROWS = 20


@dataclass(frozen=True)
class Finding:
    """One finding of `diagnose`.

    Attributes
    ----------
    kind : str
        "leak", "suspicious_value", "identifier", "redundant", "thin_data", "informative_missing"
        or "capped".
    feature : str
        The name of the column, which may be the target.
    value : float, str or None
        The number or level that it is about.
    message : str
        A sentence, with the figures.
    others : tuple of str
        For "redundant", the columns that say the same as `feature`.
    """

    kind: str
    feature: str
    value: float | str | None
    message: str
    others: tuple[str, ...] = ()
