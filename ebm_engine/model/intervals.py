"""A model's prediction intervals: their level, their ends, and whether they still hold."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from ebm_engine.arrays import Floats
from ebm_engine.errors import ParameterError
from ebm_engine.model.losses.tweedie import TweedieDeviance
from ebm_engine.model.model import Model
from ebm_engine.model.spread import Spread
from ebm_engine.model.terms import Bins

INTERVAL_NAMES = ("prediction_low", "prediction_high")
WIDTH_LOSS = TweedieDeviance(1.0)


def spread_of(model: Model) -> Spread:
    if model.spread is not None:
        return model.spread
    if model.predicts_chances:
        raise ParameterError("Only a model that predicts a number has prediction intervals.")
    raise ParameterError(
        "This model was trained without intervals. Train it with intervals=True, or --intervals."
    )


def at_level(model: Model, level: Any) -> Model:
    """Make the model give intervals that hold this share of the rows or, with None, none."""
    if level is None:
        return model if model.spread is None else replace(model, spread=None)
    if isinstance(level, bool) or not (isinstance(level, Real) and 0 < float(level) < 1):
        raise ParameterError(
            f"The level of an interval must be between 0 and 1, such as 0.9, not {level!r:.40}."
        )
    return replace(model, spread=replace(spread_of(model), level=float(level)))


def width_model(model: Model) -> Model:
    """Give the EBM whose prediction multiplies an interval's width. It needs no other columns."""
    terms = (t for t in spread_of(model).terms if t.features[0] in model.used_features)
    schema = replace(model.schema, exposure=None, needs_init_score=False, groups={})
    return Model(model.features, tuple(terms), np.zeros(1), WIDTH_LOSS, schema)


def interval_ends(model: Model, bins: Bins, scores: Floats, predictions: Floats) -> Floats:
    """Return the low and the high end, in shape (rows, 2). The other arrays have one column."""
    spread, logs = spread_of(model), width_model(model).sum_terms(bins, len(scores))
    with np.errstate(over="ignore", invalid="ignore"):
        widths = np.exp(logs + spread.power * scores if spread.power else logs)
        ends = predictions + spread.reaches()[spread.bands(scores[:, 0])] * widths
    return np.asarray(np.maximum(ends, 0) if spread.is_never_negative else ends)
