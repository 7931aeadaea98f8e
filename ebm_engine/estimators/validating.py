"""The validation report, for Python users."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ebm_engine.arrays import InitScore, TableLike
from ebm_engine.data import one_or_more
from ebm_engine.errors import ParameterError, warn
from ebm_engine.estimators.base import BaseEBM
from ebm_engine.estimators.labelled_rows import labelled_rows
from ebm_engine.estimators.loading import fitted_model
from ebm_engine.explain import plug_in
from ebm_engine.model import Finding, as_frame, write_model
from ebm_engine.studies import (
    Sample,
    Validation,
    answered,
    evidence_of_tables,
    file_hash,
    fit_challengers,
    origin_of,
    usual_period,
)

Labelled = str | PathLike[str] | pd.DataFrame | tuple[TableLike, ArrayLike]


def validation_report(
    ebm: BaseEBM,
    path: str | PathLike[str],
    data: Labelled | None = None,
    test: Labelled | None = None,
    *,
    summary: str | PathLike[str] | None = None,
    period: str | None = None,
    every: str | None = None,
    fairness: str | Iterable[str] = (),
    challengers: bool = False,
    answers: Mapping[int | str | Finding, str] | None = None,
    dismissed: Iterable[int | str | Finding] = (),
    name: str | None = None,
    purpose: str | None = None,
    sample_weight: tuple[ArrayLike, ArrayLike] | None = None,
    init_score: tuple[InitScore, InitScore] | None = None,
) -> pd.DataFrame:
    """Write the document that a model-risk reviewer signs, as one HTML file.

    Parameters
    ----------
    ebm : ExplainableBoostingClassifier or ExplainableBoostingRegressor
        A fitted estimator, which is left unchanged.
    path : str or path-like
        The file to write.
    data : str, path-like, DataFrame or (X, y), optional
        For a model of a table, that whole table, which is split again as it was for training. For
        a model from `fit`, its training rows. A pair (X, y) is never split.
    test : str, path-like, DataFrame or (X, y), optional
        Rows that the model never saw. A model from `fit` needs them. For a model of a table, they
        take the place of its own test rows.
    summary : str or path-like, optional
        Another file to write: one page for a manager.
    period : str, optional
        The column of dates or periods that stability goes by; by default, any that split the rows.
    every : {"day", "month", "quarter", "year"}, optional
        The length of a period of dates; by default, the shortest that gives at most 24.
    fairness : str or list of str, default=()
        Columns whose groups are compared. They need not be features.
    challengers : bool, default=False
        Fit the learners of `compare` on the training rows, and measure them on the test rows.
    answers : dict, optional
        The answer to each finding, by its number from 1, by its column, or by the `Finding`.
    dismissed : list, default=()
        Findings to mark as dismissed, named as in `answers`.
    name, purpose : str, optional
        The model's name, and what it is for in place of the purpose that it holds.
    sample_weight, init_score : (array-like, array-like), optional
        As in `fit`, for the pairs (X, y) in `data` and in `test`.

    Returns
    -------
    DataFrame
        The report's summary: each `area`, with its `status` and what was `found`. The status is
        "no concern", "concern" or "not assessed".

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import train_table, validation_report
    >>> table = load_diabetes(as_frame=True, scaled=False).frame
    >>> ebm = train_table(table, "target", interactions=0)
    >>> found = validation_report(ebm, "validation.html", table, fairness="sex")
    >>> found["status"][["Data", "Stability"]].tolist()
    ['no concern', 'not assessed']
    """
    model = fitted_model(ebm)
    if summary is not None and Path(summary).resolve() == Path(path).resolve():
        raise ParameterError("summary must be another file than path.")
    settings = ebm._settings(model.schema.by_name)
    weights, scores = _pair("sample_weight", sample_weight), _pair("init_score", init_score)
    sets = (_rows(ebm, *one) for one in zip((data, test), weights, scores, strict=True))
    evidence = evidence_of_tables(model, settings, next(sets), next(sets), "test=")
    validation = Validation(
        evidence,
        _saved_hash(ebm),
        name,
        model.purpose if purpose is None else purpose,
        period or usual_period(evidence),
        every,
        [str(column) for column in one_or_more(fairness)],
        findings=answered(evidence.findings or (), answers or {}, one_or_more(dismissed)),
    )
    if challengers:
        validation = replace(validation, challengers=fit_challengers(evidence, settings))
    checks = plug_in("validation")(validation, path, summary)
    if doubt := evidence.doubt:
        warn(doubt)
    lines = [(check.area, check.status, check.found) for check in checks]
    return pd.DataFrame(lines, columns=["area", "status", "found"]).set_index("area")


def _pair(name: str, given: Any) -> tuple[Any, Any]:
    if given is None or hasattr(given, "predict"):
        return given, given
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise ParameterError(f"{name} must be a pair: one for data, and one for test.")
    return given[0], given[1]


def _rows(
    ebm: BaseEBM, given: Any, weights: Any, scores: Any
) -> Sample | Path | pd.DataFrame | None:
    if not (isinstance(given, tuple) and len(given) == 2):
        if weights is not None or scores is not None:
            raise ParameterError("sample_weight and init_score need the rows as a pair (X, y).")
        if given is None or isinstance(given, str | PathLike):
            return None if given is None else Path(given)
        if not hasattr(given, "columns"):
            raise ParameterError(
                f"Rows must be a path, a DataFrame or a pair (X, y), not a {type(given).__name__}."
            )
        return as_frame(given)[0]
    rows, kept = labelled_rows(ebm, given[0], given[1], weights, scores)
    kept[kept] = has_weight = rows.weights_or_ones > 0
    table, is_named = as_frame(given[0])
    table = table.rename(columns=str) if is_named else ebm._frame(given[0], literal=False)
    left_out = {"without a target, a weight or an exposure": int((~kept).sum())}
    origin = origin_of(None, table, {} if kept.all() else left_out)
    return Sample(fitted_model(ebm), rows.take(has_weight), table[kept], origin)


def _saved_hash(ebm: BaseEBM) -> str:
    with tempfile.TemporaryDirectory() as folder:
        write_model(fitted_model(ebm), path := Path(folder) / "model.json")
        return file_hash(path)
