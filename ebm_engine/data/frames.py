"""X as users pass it, checked and lined up with a model's features."""

from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd

from ebm_engine.data.by_schema import as_trained, model_columns, with_formula_columns
from ebm_engine.data.reading.names import matching_column
from ebm_engine.errors import DataError, ParameterError, warn
from ebm_engine.model import Column, ColumnKind, Model, as_frame
from ebm_engine.text import count, listing, near_match


def training_frame(table: Any, feature_names: Any) -> tuple[pd.DataFrame, bool]:
    """Return X with a distinct text name on each column, and whether the user gave the names."""
    frame, named = as_frame(table)
    for size, what in zip(frame.shape, ("sample(s)", "feature(s)"), strict=True):
        if not size:
            raise DataError(
                f"X has 0 {what} (shape={frame.shape}) while a minimum of 1 is required."
            )
    if feature_names is None:
        names = [str(name) if named else f"feature_{name:04d}" for name in frame.columns]
    else:
        names = [str(name) for name in feature_names]
        if isinstance(feature_names, str) or len(names) != frame.shape[1]:
            raise ParameterError(f"feature_names must list {frame.shape[1]} names, one per column.")
        if sorted(names) == sorted(map(str, frame.columns)):
            frame = frame.rename(columns=str)[names]
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise DataError(f"More than one column is named {listing(repeated)}.")
    return frame.set_axis(names, axis=1), named or feature_names is not None


def goes_by_name(model: Model, frame: pd.DataFrame, is_named: bool) -> bool:
    """Say whether the frame's columns are matched to the features by name.

    They go by position if either side lacks names, or if `feature_names` replaced the frame's.
    """
    is_renamed = model.settings.get("feature_names") is not None and set(
        model.input_names
    ).isdisjoint(map(str, frame.columns))
    return is_named and model.schema.by_name and not is_renamed


def scoring_frame(
    model: Model, table: Any, scorer: str = "the model", *, literal: bool = False
) -> pd.DataFrame:
    """Return the model's features, in order and as its schema means them.

    `predict` is `literal`: it takes codes and spellings as they stand, and warns of missing codes.
    """
    frame, names = _lined_up(model, table, scorer, literal), [one.name for one in model.features]
    is_in_order = frame.columns.tolist() == names
    return _as_trained(model, frame if is_in_order else frame.reindex(columns=names), literal)


def changeable_frame(model: Model, table: Any, scorer: str) -> pd.DataFrame:
    """Return the features as `predict` takes them, and then the columns that only formulas use."""
    names = dict.fromkeys([*(one.name for one in model.features), *model.input_names])
    frame = _lined_up(model, table, scorer, literal=True)
    return _as_trained(model, frame.reindex(columns=[*names]), True)


def _lined_up(model: Model, table: Any, scorer: str, literal: bool) -> pd.DataFrame:
    frame, is_named = as_frame(table)
    wanted = model.input_names
    if is_named and not model.schema.derived and frame.columns.tolist() == list(wanted):
        return frame.copy(deep=False)
    if goes_by_name(model, frame, is_named):
        frame, absent = named_features(model, frame, literal)
        if absent:
            hint = near_match(absent[0], [name for name in frame.columns if name not in wanted])
            raise DataError(f"The model needs the column(s) {listing(absent)}{hint}.")
        return frame
    if frame.shape[1] != len(wanted):
        raise DataError(
            f"X has {frame.shape[1]} features, but {scorer} is expecting {len(wanted)} features "
            "as input."
        )
    return with_formula_columns(model, frame.set_axis(list(wanted), axis=1), literal)


def named_features(
    model: Model, frame: pd.DataFrame, literal: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """Add the derived features, and list the columns that are needed but absent.

    A date's part may be given as it is, but a formula is always computed.
    """
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    formulas, used = model.schema.formulas, (model.features[at].name for at in model.used_features)
    sources = (formulas[name].columns if name in formulas else (name,) for name in used)
    needed = list(dict.fromkeys(name for names in sources for name in names))
    repeated = set(frame.columns[is_repeat := frame.columns.duplicated()])
    frame = frame.loc[:, ~is_repeat] if repeated else frame
    for name in needed:
        if name not in frame.columns and (source := model.schema.source_of(name)).name in frame:
            frame[name] = model_columns(model, source, frame[source.name])[name]
    absent = [name for name in needed if name not in frame.columns]
    if not absent and (unclear := [name for name in needed if name in repeated]):
        raise DataError(f"More than one column is named {listing(unclear)}.")
    if formulas:
        given = frame.drop(columns=list(formulas), errors="ignore")
        frame = with_formula_columns(model, given, literal)
    return frame, absent


def _as_trained(model: Model, features: pd.DataFrame, literal: bool) -> pd.DataFrame:
    if model.schema.training_file is None:
        return features
    columns = dict(features.items())
    for position in model.used_features:
        if column := model.schema.column_by_name.get(model.features[position].name):
            convert = _literally if literal else as_trained
            columns[column.name] = convert(model, column, features[column.name])
    return pd.DataFrame(columns, copy=False)


def _literally(model: Model, column: Column, cells: pd.Series) -> pd.Series:
    if column.missing and (codes := cells.count() - as_trained(model, column, cells).count()):
        warn(
            f"{column.name!r} has a missing code ({listing(column.missing)}) in "
            f"{count(int(codes), 'row')}, which is taken as a value here. score_table applies it."
        )
    is_category = column.kind == ColumnKind.CATEGORY
    return cells if is_category else as_trained(model, replace(column, missing=()), cells)


def named_column(table: Any, name: str) -> pd.Series | None:
    frame, is_named = as_frame(table)
    names = [str(one) for one in frame.columns]
    if not is_named or (found := matching_column(name, names)) is None:
        return None
    return frame.iloc[:, names.index(found)]


def role_column(model: Model, table: Any, column: Column | None) -> pd.Series | None:
    """Find the weight or the exposure in X, if the model has one and X holds it."""
    if column is None or (cells := named_column(table, column.name)) is None:
        return None
    return as_trained(model, column, cells)
