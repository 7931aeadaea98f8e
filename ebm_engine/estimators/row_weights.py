"""The weights of a user's rows: those that are given, or else the model's own column."""

from typing import Any

from ebm_engine.arrays import Floats
from ebm_engine.data import (
    checked_weights,
    role_column,
)
from ebm_engine.errors import warn
from ebm_engine.evaluation import unweighted_remark
from ebm_engine.model import Model, as_numbers


def row_weights(model: Model, X: Any, size: int, sample_weight: Any, warns: bool) -> Floats | None:
    if sample_weight is not None or (weight := model.schema.weight) is None:
        return checked_weights(sample_weight, size)
    if (cells := role_column(model, X, weight)) is not None:
        return as_numbers(cells, weight.name)
    if warns:
        warn(unweighted_remark(weight))
    return None
