"""The command's own path for Python users: from a table to a model, and to predictions."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from ebm_engine.arrays import Label
from ebm_engine.data import (
    READING_FLAGS,
    Cells,
    NumberReader,
    Source,
    by_column,
    is_text,
    one_or_more,
    options_from_flags,
    read_with,
)
from ebm_engine.errors import ParameterError, warn
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.callbacks import observer_for
from ebm_engine.estimators.loading import Estimator, estimator_of, fitted_model
from ebm_engine.evaluation import score_chunks
from ebm_engine.model import as_frame, at_horizon, at_level
from ebm_engine.scoring import Chunks, input_names, reason_style
from ebm_engine.studies import Choices
from ebm_engine.text import level_name, near_match
from ebm_engine.training import TrainingSettings

_SETTINGS = {setting.name for setting in fields(TrainingSettings)} - {"feature_names", "exclude"}
_CHOICES = {choice.name for choice in fields(Choices)} - {"target", "parameters", "spelled"}

TableSource = str | PathLike[str] | pd.DataFrame


def train_table(source: TableSource, target: str, **choices: Any) -> Estimator:
    """Train as `ebm train` does: on four fifths of a table, with metrics from the rest.

    Parameters
    ----------
    source : str, path-like or DataFrame
        A file that `read_table` can read, or a frame.
    target : str
        The column to predict.
    **choices
        The command's flags, with underscores: `drop`, `positive`, `threshold`, `exposure`,
        `max_bins` and so on. A flag that can be repeated takes one value or a list. One that
        starts with a column takes a dict, as in `missing={"age": -1}`. `sort_classes` is as in
        `load_model`.

    Returns
    -------
    ExplainableBoostingClassifier or ExplainableBoostingRegressor
        The fitted estimator, which remembers how the table was read.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import train_table
    >>> table = load_diabetes(as_frame=True).frame
    >>> train_table(table, "target", threshold=">=200", drop="sex").classes_.tolist()
    ['< 200', '≥ 200']
    """
    given = {name: choice for name, choice in choices.items() if choice is not None}
    observer, sorts = observer_for(given.pop("callback", None)), given.pop("sort_classes", False)
    _refuse_unknown(given, {*_CHOICES, *_SETTINGS, *READING_FLAGS})
    wanted = _choices(str(target), given)
    table = read_with(_source(source), options_from_flags(given))
    model, remarks = wanted.train(table, observer)
    for remark in table.doubts + remarks:
        warn(remark)
    return estimator_of(model, sorts, "sort_classes=True, here or in load_model")


def score_table(
    ebm: BaseEBM,
    source: TableSource,
    reasons: int = 0,
    *,
    reasons_by: str | None = None,
    reasons_scale: str | None = None,
    reasons_toward: Label | None = None,
    interval: float | None = None,
    horizon: float | None = None,
    init_score: ArrayLike | None = None,
    **overrides: Any,
) -> pd.DataFrame:
    """Score a table as `ebm predict` does. What the command warns of is a `DataWarning`.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    source : str, path-like or DataFrame
        A file or a frame, with the training table's columns and any exposure.
    reasons : int, default=0
        How many of each row's largest contributions to add.
    reasons_by : {"term", "feature", "group"}, optional
        What a reason is: a term by default, and a feature with `reasons_toward`. With any of these
        three options, reasons are written with the model's display names, units and labels.
    reasons_scale : {"score", "outcome"}, optional
        What the effects are in: the score by default, or the predicted amount or the probability.
    reasons_toward : label, "up" or "down", optional
        Give only reasons that push toward this class, or that way for a number. A row with too few
        of them has missing values.
    interval : float, optional
        Add `prediction_low` and `prediction_high` at this level, such as 0.9.
    horizon : float, optional
        For a time to an event, the time at which to give the survival, in place of the model's own.
    init_score : array-like of shape (rows,), optional
        The known part of each row's score, as in `fit`. It takes the place of any exposure.
    **overrides
        How to read the table, as in `train_table`.

    Returns
    -------
    DataFrame
        The table's own columns, then `prediction`, any probabilities, and the reasons.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import score_table, train_table
    >>> table = load_diabetes(as_frame=True).frame
    >>> scored = score_table(train_table(table, "target"), table, reasons=1)
    >>> scored.columns[-3:].tolist()
    ['prediction', 'reason_1', 'reason_1_effect']
    >>> lowering = score_table(train_table(table, "target"), table, 1, reasons_toward="down")
    >>> bool(lowering["reason_1_effect"].max() < 0)
    True
    """
    model, table = at_horizon(at_level(fitted_model(ebm), interval), horizon), _source(source)
    _refuse_unknown(overrides, READING_FLAGS)
    style = reason_style(model, reasons_by, reasons_scale, reasons_toward, "reasons_")
    if init_score is not None:  # it takes the exposure's place, so the rows need none
        model = replace(model, schema=replace(model.schema, exposure=None))
    chunks, parts = (
        Chunks(model, table, options_from_flags(overrides), target=False),
        list[pd.DataFrame](),
    )
    own = table if isinstance(table, pd.DataFrame) else _cells_as_frame(chunks.file.cells)
    offset = ebm._given_offset(own, len(own), init_score)
    scored = score_chunks(
        model, chunks, reasons, lambda one: parts.append(one.added), offset=offset, style=style
    )
    for remark in scored.warnings + scored.check.sentences():
        warn(remark)
    added = pd.concat(parts, ignore_index=True)
    own = own[chunks.file.kept].set_axis(input_names(own.columns, added.columns), axis=1)
    own = own if isinstance(table, pd.DataFrame) else own.reset_index(drop=True)
    return pd.concat([own, added.set_axis(own.index)], axis=1)


def _source(source: Any) -> Source:
    if isinstance(source, str | PathLike):
        return Path(source)
    if not hasattr(source, "columns"):
        raise ParameterError(
            f"source must be a path or a DataFrame, not a {type(source).__name__}."
        )
    return as_frame(source)[0]


def _refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    if unknown := next((name for name in given if name not in known), None):
        raise ParameterError(f"There is no choice {unknown!r}{near_match(unknown, known)}.")


def _choices(target: str, given: Mapping[str, Any]) -> Choices:
    """Turn Python's forms, such as one name or a dict, into those of repeated flags."""
    found = {name: given[name] for name in _CHOICES & given.keys()}
    parameters = {name: given[name] for name in _SETTINGS & given.keys()}
    for name in ("drop", "keep", "positive"):
        found[name] = [level_name(one) for one in one_or_more(given.get(name))]
    for name in ("monotone", "smooth", "formula", "pair"):
        found[name] = by_column(given.get(name), f"{name}=")
        if any(len(entry) != 2 for entry in found[name]):
            raise ParameterError(f"Each entry of {name}= needs two parts, unlike {given[name]!r}.")
    found["exclude"] = [one_or_more(term) for term in one_or_more(given.get("exclude"))]
    if "event_value" in found:
        found["event_value"] = level_name(found["event_value"])
    if "threshold" in found:
        found["threshold"] = str(found["threshold"])
    return Choices(target, **found, parameters=parameters)


def _cells_as_frame(cells: Cells) -> pd.DataFrame:
    """Give the file's cells as they were, but as numbers wherever that loses nothing."""
    columns = map(_as_plain_numbers, cells.columns)
    return pd.DataFrame(dict(zip(cells.names, columns, strict=True)))


def _as_plain_numbers(column: pa.ChunkedArray) -> pd.Series:
    parsed = NumberReader(".", ".").read_plain(column, forced=False) if is_text(column) else None
    return pd.Series(column.to_pandas() if parsed is None else parsed.values)
