"""What the analyst changed in a model by hand, and why."""

from dataclasses import dataclass

MONOTONIZE, INTERPOLATE, SMOOTH, FLATTEN = "monotonize", "interpolate", "smooth", "flatten"
SHIFT, SET, REMOVE, REBASE = "shift", "set", "remove", "rebase"


@dataclass(frozen=True)
class Span:
    """A Span is some of a feature's values: the `levels`, or else those from `low` to `high`.

    An end that is None is open. Dates are seconds since 1970. With no levels at all, `missing`
    stands alone.
    """

    low: float | None = None
    high: float | None = None
    levels: tuple[str, ...] | None = None
    missing: bool = False

    def __post_init__(self) -> None:
        if self.levels is not None:
            object.__setattr__(self, "levels", tuple(self.levels))


ONLY_MISSING = Span(levels=(), missing=True)


@dataclass(frozen=True)
class Edit:
    """An Edit is one change to a term.

    It names values and not bins, so it can be made again on a model with other bins. There is a
    span for each of the term's features. `amount` is the shift, the new score, or the direction as
    1 or -1. `klass` is a position on the class axis, or None for all. REBASE names no feature, and
    shifts the intercept.
    """

    action: str
    features: tuple[str, ...]
    spans: tuple[Span, ...] = ()
    amount: float = 0.0
    klass: int | None = None


@dataclass(frozen=True)
class Revision:
    """A Revision holds edits that were saved together.

    `changes` says what each did, and `when` is in ISO 8601.
    """

    when: str
    note: str
    edits: tuple[Edit, ...]
    changes: tuple[str, ...]
