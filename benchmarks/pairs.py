"""How many pairs the defaults keep on real tables, and the test loss beside a recorded one."""

import argparse
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import gmean

from benchmarks import learners, manifest
from benchmarks.learners import AUTOMATIC, CATBOOST, LIGHTGBM, OURS
from benchmarks.report import markdown_table, publish
from ebm_engine import DataWarning

_SEEDS = (0, 1, 2)
_RECORDED = "three_splits"
_RIVALS = {"6bd4e4f": "6bd4e4f", "lightgbm": LIGHTGBM, "catboost": CATBOOST}


@dataclass(frozen=True)
class Result:
    name: str
    pairs: list[int]
    loss: float
    automatic: float
    recorded: dict[str, float]

    @property
    def ratios(self) -> list[float]:
        usual = [self.loss / self.recorded[rival] for rival in _RIVALS]
        return [*usual, self.automatic / self.recorded["catboost"]]


def count_pairs(model: Any) -> int:
    return sum(len(term) == 2 for term in model.term_features_)


def measure(folder: Path, entry: dict[str, Any]) -> Result:
    rows, pairs, losses = manifest.load_as_recorded(folder, entry), [], []
    automatic = []
    for seed in _SEEDS:
        training, test = manifest.split(rows, seed)
        model, _ = learners.fit(OURS, training)
        pairs.append(count_pairs(model))
        losses.append(learners.loss(OURS, model, test))
        automatic.append(learners.loss(OURS, learners.fit(AUTOMATIC, training)[0], test))
    print(entry["name"], pairs, losses, automatic, file=sys.stderr)
    return Result(
        entry["name"], pairs, float(gmean(losses)), float(gmean(automatic)), entry[_RECORDED]
    )


def summarise(results: list[Result]) -> str:
    heading = ["Table", "Pairs in each split", "Loss", *(f"÷ {one}" for one in _RIVALS.values())]
    heading.append(f"{AUTOMATIC} ÷ {CATBOOST}")
    lines = [
        [r.name, ", ".join(map(str, r.pairs)), f"{r.loss:,.6g}", *(f"{x:.3f}" for x in r.ratios)]
        for r in results
    ]
    median = np.median([np.median(result.pairs) for result in results])
    means = gmean([result.ratios for result in results], axis=0)
    total = ["**Median pairs; geometric means**", f"{median:g}", "", *(f"{x:.4f}" for x in means)]
    return markdown_table(heading, [*lines, total])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="TABLE")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    warnings.simplefilter("ignore", DataWarning)  # test rows have unseen values
    entries = [one for one in manifest.entries(given.folder, given.only) if _RECORDED in one]
    if not entries:
        raise SystemExit(f"None of these tables has {_RECORDED!r} in the manifest.")
    publish("pairs", summarise([measure(given.folder, one) for one in entries]), write=given.write)


if __name__ == "__main__":
    main()
