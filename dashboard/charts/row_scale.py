"""The scale on which a row's contributions are drawn, and the words for numbers on it."""

from dataclasses import dataclass

from dashboard.wording import shortened, signed
from ebm_engine.explain import RowAccount
from ebm_engine.model import Model, amount_text, change_text, event_name, outcome_unit


@dataclass(frozen=True)
class RowScale:
    """A RowScale is that of the `outcome` itself, or else that of its score."""

    model: Model
    outcome: str
    is_outcome: bool

    @classmethod
    def of(cls, account: RowAccount) -> "RowScale":
        return cls(account.model, account.outcome, account.is_in_outcome_units)

    @property
    def factor(self) -> int:
        """Return what numbers are multiplied by to be drawn, as chances are in percent."""
        return 100 if self.is_outcome and self.model.predicts_chances else 1

    @property
    def unit(self) -> str:
        return outcome_unit(self.model) if self.is_outcome else self.model.loss.link.unit

    @property
    def moved(self) -> str:
        """Name what a contribution raises or lowers."""
        is_score = self.model.is_multiclass and not self.is_outcome  # others' may rise by more
        if not self.model.predicts_chances:
            return self.outcome
        return f"the {'score' if is_score else 'chance'} of {self.outcome}"

    def title(self, *, of_change: bool) -> str:
        """Name what an axis measures, with its unit."""
        outcome = shortened(self.outcome, 50)
        if not self.is_outcome:
            scored = event_name(self.model) if self.model.is_survival else outcome
            return self.model.loss.link.score_of + scored
        if self.model.predicts_chances:
            return f"chance of {outcome} ({self.unit if of_change else '%'})"
        return outcome + f" ({self.unit})" * bool(self.unit)

    def level(self, value: float, digits: int = 4) -> str:
        return amount_text(self.model, value, digits) if self.is_outcome else signed(value, digits)

    def change(self, value: float, digits: int = 3) -> str:
        return change_text(self.model, value, digits) if self.is_outcome else signed(value, digits)
