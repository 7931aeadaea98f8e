"""Survival models beside scikit-survival's, and our figures against its own, on one thread."""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks import manifest
from benchmarks.regressions import timed
from benchmarks.report import markdown_table, publish
from ebm_engine import ExplainableBoostingRegressor, ExplainableBoostingSurvival, evaluate
from ebm_engine.training import warm_up

_SEEDS = (0, 1, 2)


def _largest_difference(ebm: Any, X: pd.DataFrame, y: Any) -> float:
    """Set the concordance, the baseline hazard and the likelihood against scikit-survival's."""
    from sksurv.linear_model.coxph import BreslowEstimator, CoxPHOptimizer
    from sksurv.metrics import concordance_index_censored

    scores, events, times = ebm.predict(X), y["event"], y["time"]
    hazard = BreslowEstimator().fit(scores, events, times).cum_baseline_hazard_(ebm.unique_times_)
    own_hazard = ebm.predict_cumulative_hazard_function(X[:1], True)[0] / np.exp(scores[0])
    likelihood = CoxPHOptimizer(scores[:, None], events, times, np.zeros(1), "breslow")
    pairs = (
        (ebm.score(X, y), concordance_index_censored(events, times, scores, 0)[0]),
        (own_hazard, hazard),
        (evaluate(ebm, X, y).metrics()["value"]["cox"], likelihood.nlog_likelihood(np.ones(1))),
    )
    return max(float(np.abs(own / theirs - 1).max()) for own, theirs in pairs)


def measure(X: pd.DataFrame, y: Any, seed: int) -> dict[str, float]:
    from sksurv.linear_model import CoxPHSurvivalAnalysis

    training, test = train_test_split(
        np.arange(len(y)), test_size=0.25, random_state=seed, stratify=y["event"]
    )
    own, known = X.iloc[training], y[training]
    ebm, seconds = timed(lambda: ExplainableBoostingSurvival(n_jobs=1).fit(own, known))
    poisson = ExplainableBoostingRegressor(objective="poisson_deviance", n_jobs=1)
    offset = np.log(known["time"] + known["time"].mean() / 1000)
    _, plain = timed(lambda: poisson.fit(own, known["event"] * 1.0, init_score=offset))
    numbers = pd.get_dummies(X, drop_first=True, dtype=float)
    numbers = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    linear = CoxPHSurvivalAnalysis(alpha=1).fit(numbers.iloc[training], known)
    return {
        "EBM": ebm.score(X.iloc[test], y[test]),
        "Linear Cox": linear.score(numbers.iloc[test], y[test]),
        "Time ÷ a Poisson fit's": seconds / plain,
        "difference": _largest_difference(ebm, own, known),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    warm_up()
    found = {}
    for entry in manifest.entries(given.folder):
        X = pd.read_csv(given.folder / entry["file"]).drop(columns=entry["drop"])
        columns = X.pop(entry["event"]) == 1, X.pop(entry["target"]).astype(float)
        y = pd.DataFrame(dict(zip(("event", "time"), columns, strict=True))).to_records(index=False)
        with threadpool_limits(1):
            found[entry["name"]] = pd.DataFrame(measure(X, y, seed) for seed in _SEEDS)
    difference = max(one.pop("difference").max() for one in found.values())
    lines = [[name, *(f"{mean:.3f}" for mean in one.mean())] for name, one in found.items()]
    table = markdown_table(["Table", *next(iter(found.values())).columns], lines)
    said = (
        "The concordance, the baseline hazard and the likelihood differ from scikit-survival's "
        f"by at most {difference:.0e}, relatively."
    )
    publish("survival", f"{table}\n\n{said}", write=given.write)


if __name__ == "__main__":
    main()
