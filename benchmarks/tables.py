"""Test loss and fit time on real tables, beside peers in the same run."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from benchmarks import learners, manifest
from benchmarks.learners import AUTOMATIC, CATBOOST, INTERPRET, LIGHTGBM, OURS, XGBOOST
from benchmarks.report import DOCS, markdown_table, publish

_REPEATS, _SECONDS_WORTH_REPEATING = 3, 2


@dataclass(frozen=True)
class Result:
    name: str
    shape: tuple[int, int]
    loss: dict[str, float]
    seconds: dict[str, float]


def measure(folder: Path, entry: dict[str, Any], names: list[str]) -> Result:
    rows = manifest.load(folder, entry)
    training, test = manifest.split(rows, seed=0)
    loss: dict[str, float] = {}
    seconds = dict.fromkeys(names, np.inf)
    for repeat in range(_REPEATS):
        for name in names:
            if not repeat or seconds[name] < _SECONDS_WORTH_REPEATING:
                model, took = learners.fit(name, training)
                seconds[name] = min(seconds[name], took)
                loss[name] = loss.get(name) or learners.loss(name, model, test)
    print(result := Result(entry["name"], rows.X.shape, loss, seconds), file=sys.stderr)
    return result


def _ratios(result: Result, own: str, peer: str) -> tuple[float, float] | None:
    if peer not in result.loss:
        return None
    return result.loss[own] / result.loss[peer], result.seconds[own] / result.seconds[peer]


def _cell(ratios: Any) -> str:
    return "" if ratios is None else "{:.3f}; {:.2g}".format(*ratios)


def summarise(results: list[Result]) -> str:
    ran = dict.fromkeys(name for result in results for name in result.loss)
    duels = {f"÷ {peer}": (OURS, peer) for peer in ran if peer not in (OURS, AUTOMATIC)}
    duels |= {f"{AUTOMATIC} ÷ {CATBOOST}": (AUTOMATIC, CATBOOST)} if CATBOOST in ran else {}
    ratios = [[_ratios(result, *duel) for duel in duels.values()] for result in results]
    lines = [
        [r.name, "{:,} × {}".format(*r.shape), f"{r.seconds[OURS]:.2f}", *map(_cell, own)]
        for r, own in zip(results, ratios, strict=True)
    ]
    known = [[one for one in column if one] for column in zip(*ratios, strict=True)]
    for title, over in (("Geometric mean", gmean), ("Median", np.median), ("Worst", np.max)):
        lines.append([f"**{title}**", "", "", *(_cell(over(one, axis=0)) for one in known)])
    return markdown_table(["Table", "Rows × features", "Fit, s", *duels], lines)


def plot(results: list[Result], path: Path) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(8, 4.6), layout="constrained")
    points: dict[str, list[Any]] = {}
    for result in results:
        for name in result.loss:
            points.setdefault(name, []).append(_ratios(result, name, OURS))
    for position, (name, found) in enumerate(points.items()):
        losses, times = np.transpose(found)
        look: dict[str, Any] = {"marker": "osD^vPX"[position], "color": f"C{position}"}
        axes.scatter(times, losses, s=22, alpha=0.45, linewidths=0, **look)
        middle = np.median(times), np.median(losses)
        axes.scatter(*middle, s=150, edgecolors="black", label=name, **look)
    axes.set(xscale="log", xlabel="Fit time ÷ ours", ylabel="Test loss ÷ ours", ylim=(0.75, 1.45))
    axes.set_title("Lower and further left is better. Large marks are medians", fontsize=10)
    axes.axhline(1, color="grey", linewidth=0.6, zorder=0)
    axes.legend(labelspacing=1)
    figure.savefig(path, dpi=110)


def _slow_peers(given: argparse.Namespace, table: str) -> list[str]:
    slow = {CATBOOST: given.catboost, INTERPRET: given.interpret, learners.T_BOOST: given.t_boost}
    asked = [name for name, on in slow.items() if on is not None and (not on or table in on)]
    return asked + [AUTOMATIC] * (CATBOOST in asked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="TABLE")
    for flag in ("interpret", "t-boost"):
        parser.add_argument(
            f"--{flag}",
            nargs="*",
            metavar="TABLE",
            help="also run this slow peer: on these tables, or on all",
        )
    parser.add_argument(
        "--catboost", nargs="+", default=[], metavar="TABLE", help="run it on these tables only"
    )
    parser.add_argument(
        "--write", action="store_true", help="update docs/performance.md and its plot"
    )
    given = parser.parse_args()
    learners.warm_up([OURS, LIGHTGBM, XGBOOST])
    results = []
    for entry in manifest.entries(given.folder, given.only):
        asked = _slow_peers(given, entry["name"])
        with threadpool_limits(1):
            results.append(measure(given.folder, entry, [OURS, LIGHTGBM, XGBOOST, *asked]))
    publish("tables", summarise(results), write=given.write)
    if given.write:
        plot(results, DOCS / "time-against-loss.png")


if __name__ == "__main__":
    main()
