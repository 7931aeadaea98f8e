"""Figures as the findings word them."""

from ebm_engine.data import Rows
from ebm_engine.model import Model, class_names, outcome_name
from ebm_engine.text import count, number_text


def rows_and_share(rows: int, total: int) -> str:
    return f"{count(rows, 'row')} ({rows / total:.1%})"


def class_name(model: Model, klass: int) -> str | None:
    return class_names(model)[klass] if model.is_multiclass else None


def effect_text(model: Model, effect: float, klass: int) -> str:
    """Format the size of an effect, with its unit."""
    unit = model.loss.link.after_effect
    subject = f" of {outcome_name(model, klass)}" if model.is_multiclass else ""
    return f"{number_text(abs(effect), 3)}{unit}{subject}"


def all_of(names: list[str]) -> str:
    """Join two or more names as in "a, b and c"."""
    return f"{', '.join(names[:-1])} and {names[-1]}"


def what_is_explained(rows: Rows) -> str:
    return "variance" if rows.classes is None else "uncertainty"
