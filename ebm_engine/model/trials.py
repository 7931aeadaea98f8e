"""What trial fits showed about a model's link, and about formulas that it could have."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TriedLink:
    """A TriedLink has the out-of-bag RMSE with effects that add, and with effects that multiply.

    They are None if the target, or an exposure, left no choice.
    """

    adding: float | None = None
    multiplying: float | None = None


@dataclass(frozen=True)
class TriedFormula:
    """A TriedFormula lowered the out-of-bag loss by the share `gain`, in a fit to `rows` rows."""

    name: str
    text: str
    gain: float
    rows: int


@dataclass(frozen=True)
class Trials:
    link: TriedLink | None = None
    formulas: tuple[TriedFormula, ...] = ()
