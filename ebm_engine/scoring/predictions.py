"""The columns that scoring adds to a table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.data import checked_bins, exposure_offset, scoring_frame
from ebm_engine.errors import ParameterError, warn
from ebm_engine.model import Bins, Model, as_numbers, class_names
from ebm_engine.scoring.reasons import largest_terms, statements
from ebm_engine.scoring.sources import role
from ebm_engine.text import count


def score_frame(model: Model, frame: pd.DataFrame, reasons: int = 0) -> pd.DataFrame:
    """`prediction`, a probability for each class, and each row's largest contributions."""
    features = features_of(model, frame)
    bins = checked_bins(model, features)
    scores = with_exposure(model, frame, model.scores(bins, len(frame)))
    for remark in unscored_remarks(model, count_unscored(scores)):
        warn(remark)
    return scored_columns(model, features, bins, scores, reasons)


def features_of(model: Model, frame: pd.DataFrame) -> pd.DataFrame:
    """By name, even if the model was fitted on columns without names."""
    return scoring_frame(replace(model, named_columns=True, settings={}), frame)


def with_exposure(model: Model, frame: pd.DataFrame, scores: Floats) -> Floats:
    """No exposure predicts zero. One that is missing or negative predicts nothing."""
    if not (exposure := role(model, "exposure")):
        return scores
    offset = exposure_offset(frame, exposure)
    offset[as_numbers(frame[exposure], exposure) == 0] = -np.inf
    return scores + offset


def count_unscored(scores: Floats) -> int:
    return int(np.isnan(scores[:, 0]).sum())


def unscored_remarks(model: Model, rows: int) -> list[str]:
    cause = f"{role(model, 'exposure')!r} is missing or negative"
    return [f"{count(rows, 'row')} got no prediction, as {cause}."] if rows else []


def checked_reasons(model: Model, reasons: Any) -> int:
    """A model has no more reasons to give than it has terms."""
    if isinstance(reasons, bool) or not isinstance(reasons, int | np.integer) or reasons < 0:
        raise ParameterError(f"reasons must be a whole number, 0 or more, not {reasons!r:.40}.")
    return min(int(reasons), len(model.terms))


def scored_columns(
    model: Model, features: pd.DataFrame, bins: Bins, scores: Floats, reasons: int
) -> pd.DataFrame:
    scored: dict[str, Any] = {"prediction": model.predictions(scores)}
    if model.classes is not None:
        columns = zip(class_names(model), model.probabilities(scores).T, strict=True)
        scored |= {f"probability_{name}": column for name, column in columns}
    terms, effects = largest_terms(model, bins, scores, checked_reasons(model, reasons))
    for rank, said in enumerate(statements(model, features, terms)):
        scored |= {f"reason_{rank + 1}": said, f"reason_{rank + 1}_effect": effects[:, rank]}
    return pd.DataFrame(scored)
