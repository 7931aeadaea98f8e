"""Test loss and fit time on real tables, beside peers in the same run."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import gmean

from benchmarks import learners, manifest
from benchmarks.learners import INTERPRET, LIGHTGBM, OURS, XGBOOST
from benchmarks.pairs import count_pairs
from benchmarks.report import DOCS, markdown_table, publish

_REPEATS, _SECONDS_WORTH_REPEATING = 3, 10
_FEW_POSITIVES = 100  # so few make the loss ratio swing widely enough to dominate a mean


@dataclass(frozen=True)
class Result:
    name: str
    shape: tuple[int, int]
    is_rare_event: bool
    loss: dict[str, float]
    seconds: dict[str, float]
    pairs: int
    recorded: dict[str, Any]

    @property
    def interpret_loss(self) -> float | None:
        return self.loss.get(INTERPRET) or self.recorded.get("interpret", {}).get("loss")

    @property
    def speed_up(self) -> float | None:
        """Over InterpretML. Its recorded time is scaled to this machine by LightGBM's."""
        if INTERPRET in self.seconds or "interpret" not in self.recorded:
            return self.seconds.get(INTERPRET, 0) / self.seconds[OURS] or None
        times_lightgbm = self.recorded["interpret"]["cpu_s"] / self.recorded["lightgbm"]["cpu_s"]
        return float(times_lightgbm * self.seconds[LIGHTGBM] / self.seconds[OURS])


def measure(folder: Path, entry: dict[str, Any], names: list[str]) -> Result:
    rows = manifest.load(folder, entry)
    training, test = manifest.split(rows, seed=0)
    loss: dict[str, float] = {}
    seconds, pairs = dict.fromkeys(names, np.inf), 0
    for repeat in range(_REPEATS):
        for name in names:
            if not repeat or seconds[name] < _SECONDS_WORTH_REPEATING:
                model, took = learners.fit(name, training)
                seconds[name] = min(seconds[name], took)
                loss[name] = loss.get(name) or learners.loss(name, model, test)
                pairs = count_pairs(model) if name == OURS else pairs
    rarest = rows.y.value_counts().min()
    is_rare = rows.classifying and rarest < min(_FEW_POSITIVES, len(rows.y) / 20)
    print(
        entry["name"],
        {name: (round(loss[name], 5), round(seconds[name], 3)) for name in names},
        file=sys.stderr,
    )
    recorded = entry.get("peers", {})
    return Result(entry["name"], rows.X.shape, bool(is_rare), loss, seconds, pairs, recorded)


def _line(result: Result, peers: list[str]) -> list[str]:
    ours, took = result.loss[OURS], result.seconds[OURS]
    estimated = "" if INTERPRET in result.seconds else "≈ "
    return [
        result.name,
        "{:,} × {}".format(*result.shape),
        f"{ours:,.5g}",
        f"{ours / result.interpret_loss:.3f}" if result.interpret_loss else "",
        *(f"{ours / result.loss[peer]:.3f}" if peer in result.loss else "" for peer in peers),
        str(result.pairs),
        f"{took:.3f}",
        *(f"{took / result.seconds[peer]:.3g}" if peer in result.loss else "" for peer in peers),
        f"{estimated}{float(f'{result.speed_up:.2g}'):,.0f}" if result.speed_up else "",
    ]


def summarise(results: list[Result]) -> str:
    peers = list(
        dict.fromkeys(name for r in results for name in r.loss if name not in (OURS, INTERPRET))
    )
    heading = [
        "Table",
        "Rows × features",
        "Loss",
        "Loss ÷ InterpretML",
        *(f"÷ {peer}" for peer in peers),
        "Pairs",
    ]
    heading += ["Fit, s", *(f"Time ÷ {peer}" for peer in peers), "Times faster than InterpretML"]
    text = markdown_table(heading, [_line(result, peers) for result in results])
    if not (known := [result for result in results if result.interpret_loss]):
        return text
    ratios = {r.name: r.loss[OURS] / (r.interpret_loss or 1) for r in known}
    steady = [ratios[r.name] for r in known if not r.is_rare_event]
    rare = "".join(f", without {r.name}" for r in known if r.is_rare_event)
    measured = [r.speed_up for r in known if INTERPRET in r.seconds]
    totals = [
        ("Highest loss ratio", f"{max(ratios.values()):.3f}"),
        ("Median loss ratio", f"{np.median(list(ratios.values())):.3f}"),
        (f"Geometric mean loss ratio{rare}", f"{gmean(steady):.3f}"),
        (
            "Geometric mean time ÷ LightGBM",
            f"{gmean([r.seconds[OURS] / r.seconds[LIGHTGBM] for r in known]):.2f}",
        ),
        (
            "Geometric mean times faster than InterpretML",
            f"{gmean([r.speed_up for r in known]):,.0f}",
        ),
        *[
            (
                f"The same, on the {len(measured)} tables where it ran",
                f"{gmean(measured or [1]):,.0f}",
            )
        ]
        * (0 < len(measured) < len(known)),
    ]
    heading = [f"Over the {len(known)} tables with an InterpretML loss", "Result"]
    return f"{text}\n\n{markdown_table(heading, totals)}"


def plot(results: list[Result], path: Path) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(8, 4.6), layout="constrained")
    points: dict[str, list[tuple[float, float]]] = {}
    for result in (r for r in results if r.interpret_loss and not r.is_rare_event):
        seconds = {**result.seconds, INTERPRET: (result.speed_up or 1) * result.seconds[OURS]}
        for name, loss in {**result.loss, INTERPRET: result.interpret_loss or 1}.items():
            points.setdefault(name, []).append((seconds[name], loss / (result.interpret_loss or 1)))
    for position, (name, found) in enumerate(points.items()):
        times, losses = np.transpose(found)
        look: dict[str, Any] = {"marker": "osD^v"[position], "color": f"C{position}"}
        axes.scatter(times, losses, s=22, alpha=0.45, linewidths=0, **look)
        axes.scatter(gmean(times), gmean(losses), s=150, edgecolors="black", label=name, **look)
    axes.set(
        xscale="log", xlabel="Fit time on one thread, seconds", ylabel="Test loss ÷ InterpretML's"
    )
    axes.set_title("Lower and further left is better. Large marks are geometric means", fontsize=10)
    axes.axhline(1, color="grey", linewidth=0.6, zorder=0)
    axes.legend(labelspacing=1)
    figure.savefig(path, dpi=110)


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
        "--write", action="store_true", help="update docs/performance.md and its plot"
    )
    given = parser.parse_args()
    slow = {INTERPRET: given.interpret, learners.T_BOOST: given.t_boost}
    learners.warm_up([OURS, LIGHTGBM, XGBOOST])
    results = []
    for entry in manifest.entries(given.folder, given.only):
        asked = [
            name for name, on in slow.items() if on is not None and (not on or entry["name"] in on)
        ]
        results.append(measure(given.folder, entry, [OURS, LIGHTGBM, XGBOOST, *asked]))
    publish("tables", summarise(results), write=given.write)
    if given.write:
        plot(results, DOCS / "time-against-loss.png")


if __name__ == "__main__":
    main()
