"""Figures as the findings word them."""

import numpy as np

from ebm_engine.data import Rows
from ebm_engine.model import Model, class_names, outcome_name
from ebm_engine.text import count, number_text


def rows_and_share(rows: int, total: int) -> str:
    return f"{count(rows, 'row')} ({rows / total:.1%})"


def class_name(model: Model, klass: int) -> str | None:
    return class_names(model)[klass] if model.is_multiclass else None


def effect_text(model: Model, effect: float, klass: int) -> str:
    """Say what a change of the score does, as in "raises the odds of died = yes by 35%"."""
    link, way = model.loss.link, "raises" if effect > 0 else "lowers"
    if link.is_additive:
        return f"{way} the prediction by {number_text(abs(effect), 3)}"
    subject = link.ratio_subject + f" of {outcome_name(model, klass)}" * (model.classes is not None)
    if abs(effect) < np.log(2):
        return f"{way} {subject} by {number_text(100 * abs(np.expm1(effect)), 2)}%"
    return f"{way} {subject} by a factor of {number_text(np.exp(abs(effect)), 2)}"


def what_is_explained(rows: Rows) -> str:
    return "variance" if rows.classes is None else "uncertainty"
