"""How a model did on the rows that were held out of its training."""

from dataclasses import dataclass, field

Metrics = dict[str, float | None]  # None stands for undefined


@dataclass(frozen=True)
class Fifths:
    """Fifths give the mean outcome where the predictions were lowest, and highest.

    They `differ` if their 95% intervals do not meet.
    """

    lowest: float
    highest: float
    differ: bool


@dataclass(frozen=True)
class HoldoutMetrics:
    """HoldoutMetrics record how a model did on its test rows.

    `left_out` counts the unusable rows by their fault. The `baseline` is having no model. With
    `before_edits` or `before_refit`, the figures were measured on an earlier model.
    """

    training_rows: int = 0
    test_rows: int = 0
    left_out: dict[str, int] = field(default_factory=dict)
    model: Metrics = field(default_factory=dict)
    baseline: Metrics = field(default_factory=dict)
    validation_loss: float | None = None
    before_edits: bool = False
    before_refit: bool = False
    fifths: Fifths | None = None

    @property
    def is_of_earlier_model(self) -> bool:
        return self.before_edits or self.before_refit
