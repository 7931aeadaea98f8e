"""How often the 95% interval of a contrast with the default reference covers the true one."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.report import markdown_table, publish
from ebm_engine import ExplainableBoostingClassifier, ExplainableBoostingRegressor

_CURVES: dict[str, Callable[[Any], Any]] = {
    "Wave": lambda x: np.sin(2 * x),
    "Step": lambda x: 1.5 * (x > 0.5),
    "Line": lambda x: -0.6 * x,
    "No effect": lambda x: 0 * x,
}
_LEVELS = pd.DataFrame(
    {"share": [0.4, 0.25, 0.15, 0.1, 0.06, 0.04], "effect": [0, 0.3, -0.4, 0.8, 0, -0.7]},
    index=list("abcdef"),
)
_COLUMNS = [*_CURVES, "Levels"]


def _covered(task: str, rows: int, seed: int) -> dict[str, float]:
    """Give the share of rows, or of the other levels, whose true contrast is in the interval."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, len(_CURVES))), columns=list(_CURVES))
    X["Levels"] = rng.choice(_LEVELS.index, rows, p=_LEVELS["share"])
    score = sum(curve(X[name]) for name, curve in _CURVES.items())
    score += X["Levels"].map(_LEVELS["effect"])
    if task == "regression":
        ebm: Any = ExplainableBoostingRegressor().fit(X, score + rng.normal(size=rows))
    else:
        ebm = ExplainableBoostingClassifier().fit(X, rng.random(rows) < expit(score))
    explanation, shares = ebm.explain_global(), {}
    for name, curve in _CURVES.items():
        middle = X[name].median()
        table = explanation.to_frame(name, reference=middle)
        band = table.iloc[np.searchsorted(table["below"], X[name], side="right")].reset_index()
        truth = curve(X[name]) - curve(middle)
        shares[name] = float(truth.between(band["lower"], band["upper"]).mean())
    band = explanation.to_frame("Levels", reference="a").set_index("value").drop("a")
    truth = _LEVELS["effect"][band.index]
    return shares | {"Levels": float(truth.between(band["lower"], band["upper"]).mean())}


def coverage(task: str, rows: int, repeats: int) -> pd.Series:
    return pd.DataFrame([_covered(task, rows, seed) for seed in range(repeats)]).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    lines = [
        [task.title(), f"{rows:,}", *(f"{share:.0%}" for share in coverage(task, rows, 40))]
        for task in ("regression", "classification")
        for rows in (500, 3_000, 30_000)
    ]
    table = markdown_table(["Task", "Rows", *_COLUMNS], lines)
    publish("contrasts", table, write=parser.parse_args().write)


if __name__ == "__main__":
    main()
