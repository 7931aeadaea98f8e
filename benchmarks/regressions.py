"""Prediction intervals and percentiles, beside LightGBM's quantile models, on one thread."""

import argparse
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics import mean_pinball_loss
from threadpoolctl import threadpool_limits

from benchmarks import manifest
from benchmarks.learners import Rows
from benchmarks.report import markdown_table, publish
from ebm_engine import ExplainableBoostingRegressor
from ebm_engine.training import warm_up

_ALPHAS, _LEVEL, _LEAST_TEST_ROWS = (0.1, 0.5, 0.9), 0.9, 500
_SEEDS, _ROWS_FOR_ONE_SPLIT = (0, 1, 2), 100_000
Figures = dict[str, float]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def _with_exposure(rows: Rows) -> pd.DataFrame:
    return rows.X if rows.exposure is None else rows.X.assign(exposure=rows.exposure)


def _peer(alpha: float, rows: Rows) -> Any:
    learner = lightgbm.LGBMRegressor(objective="quantile", alpha=alpha, n_jobs=1, verbose=-1)
    return learner.fit(_with_exposure(rows), rows.y)


def _interval_score(y: Any, low: Any, high: Any) -> float:
    misses = np.maximum(low - y, 0) + np.maximum(y - high, 0)
    return float(np.mean(high - low + 2 / (1 - _LEVEL) * misses))


def intervals(training: Rows, test: Rows) -> Figures:
    offsets = [None if one.exposure is None else np.log(one.exposure) for one in (training, test)]
    objective = "rmse" if training.exposure is None else "poisson_deviance"

    def fitted(has_intervals: bool) -> Any:
        ebm = ExplainableBoostingRegressor(n_jobs=1, objective=objective, intervals=has_intervals)
        return ebm.fit(training.X, training.y, init_score=offsets[0])

    (_, plain), (ebm, seconds) = timed(lambda: fitted(False)), timed(lambda: fitted(True))
    y, (low, high) = test.y.to_numpy(), ebm.predict_interval(test.X, _LEVEL, offsets[1]).T
    covered, predictions = (low <= y) & (y <= high), ebm.predict(test.X, offsets[1])
    tail = (1 - _LEVEL) / 2
    peer = [_peer(alpha, training).predict(_with_exposure(test)) for alpha in (tail, 1 - tail)]
    return {
        "Covered": covered.mean(),
        "In the top fifth": covered[predictions >= np.quantile(predictions, 0.8)].mean(),
        "Covered by LightGBM": np.mean((peer[0] <= y) & (y <= peer[1])),
        "Interval score ÷ LightGBM's": _interval_score(y, low, high) / _interval_score(y, *peer),
        "Added time ÷ one fit": seconds / plain - 1,
    }


def percentiles(training: Rows, test: Rows) -> Figures:
    found, seconds = {}, np.zeros(2)
    for alpha in _ALPHAS:
        ebm = ExplainableBoostingRegressor(objective=f"quantile:alpha={alpha}", n_jobs=1)
        fits = (
            timed(lambda: ebm.fit(_with_exposure(training), training.y)),  # noqa: B023
            timed(lambda: _peer(alpha, training)),  # noqa: B023
        )
        own, peer = (
            mean_pinball_loss(test.y, model.predict(_with_exposure(test)), alpha=alpha)
            for model, _ in fits
        )
        found[f"Loss at {alpha}"] = own / peer
        seconds += [spent for _, spent in fits]
    return found | {"Time": seconds[0] / seconds[1]}


def _table(measure: Callable[[Rows, Rows], Figures], tables: dict[str, Rows]) -> str:
    lines = {}
    for name, rows in tables.items():
        seeds = _SEEDS if len(rows.y) < _ROWS_FOR_ONE_SPLIT else _SEEDS[:1]
        lines[name] = pd.DataFrame(measure(*manifest.split(rows, seed)) for seed in seeds).mean()
    table = pd.DataFrame(lines).T
    table.loc["Geometric mean"] = gmean(table.clip(lower=0.01))
    cells = [[name, *(f"{one:.3f}" for one in line)] for name, line in table.iterrows()]
    return markdown_table(["Table", *table.columns], cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="TABLE")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    warm_up()
    entries = (
        one for one in manifest.entries(given.folder, given.only) if one["task"] == "regression"
    )
    tables = {entry["name"]: manifest.load(given.folder, entry) for entry in entries}
    large = {name: rows for name, rows in tables.items() if len(rows.y) >= 4 * _LEAST_TEST_ROWS}
    with threadpool_limits(1):
        publish("intervals", _table(intervals, large), write=given.write)
        publish("percentiles", _table(percentiles, tables), write=given.write)


if __name__ == "__main__":
    main()
