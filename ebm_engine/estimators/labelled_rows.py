"""A user's rows with a known target, lined up with a fitted estimator."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Flags
from ebm_engine.data import (
    LeftOut,
    Rows,
    as_trained,
    class_labels,
    finite_numbers,
    group_codes,
    in_known_spelling,
    one_per_row,
    target_values,
)
from ebm_engine.errors import DataError, warn
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.follow_up import refuse_unknown_times, signed_target
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.estimators.row_weights import row_weights
from ebm_engine.estimators.splitting import own_groups
from ebm_engine.model import Model, as_levels, class_names
from ebm_engine.scoring import warn_of_novelty
from ebm_engine.text import listing
from ebm_engine.training import TrainingSettings


def labelled_rows(
    ebm: BaseEBM,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    init_score: Any = None,
    groups: Any = None,
    *,
    for_metrics: bool = True,
) -> tuple[Rows, Flags]:
    """Give the usable rows, and mark them among the user's.

    A model that was trained on a table treats them as `ebm predict` does. It finds its exposure
    and weight in X, and leaves out the rows that cannot be measured. Any other refuses those.
    Metrics would be wrong without the weight or the offset, so their absence then warns.
    """
    model = fitted_model(ebm)
    schema, features = model.schema, ebm._frame(X, literal=False).reset_index(drop=True)
    warn_of_novelty(model, features, model.bins(features))
    size = len(features)
    if model.is_survival:
        cells = signed_target(y, size, schema.target)[0]
        if schema.training_file is None:
            refuse_unknown_times(cells)
    else:
        cells = _target_cells(model, one_per_row(y, "y", size))
    rows = Rows(
        features,
        schema,
        target_values(schema.target, model.classes, cells),
        model.classes,
        row_weights(model, X, size, sample_weight, for_metrics),
        ebm._own_offset(X, size, init_score, for_metrics),
        None if groups is None else group_codes(one_per_row(groups, "groups", size)),
    )
    if schema.training_file is None:
        if unknown := as_levels(cells[np.isnan(rows.values)])[1]:
            known = listing(class_names(model), 20)
            raise DataError(f"y has {listing(unknown)}, but the classes are {known}.")
        return rows, np.full(size, True)
    # A weight that the user gave may be zero, as in `fit`.
    checked = rows if sample_weight is None else replace(rows, weights=None)
    usable = (left_out := LeftOut()).usable(checked, cells)
    if not usable.any():
        raise DataError(" ".join(["No row can be used.", *left_out.sentences(model)]))
    for sentence in left_out.sentences(model):
        warn(sentence)
    return rows.take(usable), usable


def rows_for_refit(
    ebm: BaseEBM, X: Any, y: Any, weights: Any, init_score: Any, groups: Any
) -> tuple[Rows, TrainingSettings, Flags]:
    """Give the rows that have weight, the settings that fit the estimator again, and their mask."""
    groups = own_groups(fitted_model(ebm), X) if groups is None else groups
    rows, usable = labelled_rows(ebm, X, y, weights, init_score, groups)
    has_weight = rows.weights_or_ones > 0
    usable[usable] = has_weight
    return rows.take(has_weight), ebm._settings(rows.schema.by_name), usable


def _target_cells(model: Model, y: pd.Series) -> pd.Series:
    column = model.schema.target.column
    if model.schema.training_file is None or column is None:
        return pd.Series(finite_numbers(y, "y") if model.classes is None else class_labels(y))
    if model.classes is None or types.is_numeric_dtype(y):
        return as_trained(model, column, y)
    return in_known_spelling(y, model.levels_by_name[column.name], column.missing)
