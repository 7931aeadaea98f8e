"""Scorecards beside optbinning's: test AUC, the time that banding takes, and pure noise."""

import argparse
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks import manifest
from benchmarks.learners import Rows
from benchmarks.report import markdown_table, publish
from ebm_engine import ExplainableBoostingClassifier, band

_TABLES = ["taiwan_credit", "telco", "bank_marketing", "adult"]
_SEEDS = (0, 1, 2)
_FEATURES, _BANDS = 10, 6
_NOISE_TABLES, _NOISE_ROWS = 200, 3000
_HEADING = {
    "optbinning": "optbinning",
    "banded": "Bands",
    "monotone": "Monotone bands",
    "full": "Not banded, with pairs",
    "fits": "Banding ÷ one fit",
    "peer_time": "Fit and banding ÷ optbinning",
}


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def _optbinning(rows: Rows) -> Any:
    """Fit the ten features of highest information value, and a logistic regression."""
    from optbinning import BinningProcess, Scorecard

    process = BinningProcess(
        list(rows.X.columns),
        max_n_bins=_BANDS,
        selection_criteria={"iv": {"strategy": "highest", "top": _FEATURES}},
    )
    return Scorecard(process, LogisticRegression(max_iter=1000)).fit(rows.X, rows.y)


def _as_objects(rows: Rows) -> Rows:
    text = dict.fromkeys(rows.X.select_dtypes(exclude="number"), object)
    return Rows(rows.X.astype(text), pd.Series(pd.factorize(rows.y, sort=True)[0]), True)


def measure(training: Rows, test: Rows) -> dict[str, float]:
    X, y = training.X, training.y
    full, fitting = _timed(lambda: ExplainableBoostingClassifier(n_jobs=1).fit(X, y))
    banded, banding = _timed(lambda: band(full, X, y, _BANDS, _FEATURES))
    peer, peer_time = _timed(lambda: _optbinning(training))
    monotone = band(full, X, y, _BANDS, _FEATURES, monotone=True)
    models = {"optbinning": peer, "banded": banded, "monotone": monotone, "full": full}
    areas = {n: roc_auc_score(test.y, m.predict_proba(test.X)[:, 1]) for n, m in models.items()}
    return areas | {"fits": banding / fitting, "peer_time": (fitting + banding) / peer_time}


def banded_noise() -> int:
    """Count the tables of pure noise in which any feature gets bands."""
    found = 0
    for seed in range(_NOISE_TABLES):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.lognormal(size=(_NOISE_ROWS, 17))).add_prefix("x")
        for levels in (5, 50, 500):
            X[f"{levels} levels"] = rng.integers(levels, size=_NOISE_ROWS).astype(str)
        X = X.astype(dict.fromkeys(X.columns[-3:], "category"))
        y = rng.random(_NOISE_ROWS) < 0.2
        ebm = ExplainableBoostingClassifier(interactions=0).fit(X, y)
        found += bool(band(ebm, X, y).term_names_)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    noise, lines = banded_noise(), []  # first, so that no time below includes loading the kernels
    for entry in manifest.entries(given.folder, _TABLES):
        rows = _as_objects(manifest.load_as_recorded(given.folder, entry))
        with threadpool_limits(1):
            means = pd.DataFrame(measure(*manifest.split(rows, seed)) for seed in _SEEDS).mean()
        figures = (f"{means[name]:.{4 if at < 4 else 2}f}" for at, name in enumerate(_HEADING))
        lines.append([entry["name"], *figures])
    said = f"Of {_NOISE_TABLES} simulated tables of pure noise, {noise} got any bands."
    table = markdown_table(["Table", *_HEADING.values()], lines)
    publish("scorecards", f"{table}\n\n{said}", write=given.write)


if __name__ == "__main__":
    main()
