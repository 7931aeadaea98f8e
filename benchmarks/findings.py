"""How often filled-in values are found in real tables, and how often nothing is taken for one."""

import argparse
import sys
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import learners, manifest
from benchmarks.learners import OURS, Rows
from benchmarks.report import markdown_table, publish
from ebm_engine import diagnose

_FILLS, _PATTERNS = ("mean", "median", "code"), ("at random", "by outcome")
_ALARMS = ("suspicious_value", "leak", "too_good", "cancelling")
_CONTINUOUS_VALUES, _MOST_ROWS, _MOST_LISTED_ROWS = 30, 20_000, 60_000


def _with_gaps_filled(
    column: pd.Series, y: pd.Series, fill: str, pattern: str, rng: np.random.Generator
) -> tuple[pd.Series, float]:
    """By outcome, the rows with the highest target are five times as likely to be gaps."""
    chances = 1 + 4 * y.rank(pct=True).to_numpy() ** 2 * (pattern == "by outcome")
    size = round(rng.uniform(0.03, 0.3) * len(y))
    is_gap = np.isin(np.arange(len(y)), rng.choice(len(y), size, False, chances / chances.sum()))
    rest = column[~is_gap]
    # As people choose one: the shortest run of nines that cannot be a real value.
    nines = 10.0 ** max(2, np.ceil(np.log10(2 * rest.abs().max()))) - 1
    code = rng.choice([nines, -nines])
    value = float({"mean": rest.mean(), "median": rest.median(), "code": code}[fill])
    return column.astype(float).mask(is_gap, value), value


def _trials(rows: Rows, repeats: int, rng: np.random.Generator) -> Iterator[tuple[str, str, bool]]:
    rows = rows.take(rng.permutation(len(rows.y))[:_MOST_ROWS])
    # A column that is mostly one value has that value for its median, and no filling can show.
    continuous = [
        str(name)
        for name, column in rows.X.select_dtypes("number").items()
        if column.nunique() >= _CONTINUOUS_VALUES and column.value_counts(True).iloc[0] < 0.4
    ]
    for fill, pattern, _ in product(_FILLS, _PATTERNS, range(repeats * bool(continuous))):
        name = str(rng.choice(continuous))
        column, value = _with_gaps_filled(rows.X[name], rows.y, fill, pattern, rng)
        filled = Rows(rows.X.assign(**{name: column}), rows.y, rows.classifying, rows.exposure)
        findings = diagnose(learners.fit(OURS, filled, -1)[0], filled.X, filled.y)
        found = ("suspicious_value", name, value) in [
            (one.kind, one.feature, one.value) for one in findings
        ]
        if not found:
            print(f"  missed the {fill} {value:g} of {name}, {pattern}", file=sys.stderr)
        yield fill, pattern, found


def _untouched(rows: Rows) -> dict[str, Any]:
    fits, diagnoses = [], []
    for _ in range(3):
        model, seconds = learners.fit(OURS, rows, -1)
        start = time.perf_counter()
        findings = diagnose(model, rows.X, rows.y)
        fits.append(seconds)
        diagnoses.append(time.perf_counter() - start)
    alarms = [one for one in findings if one.kind in _ALARMS]
    for alarm in alarms:
        print(f"  {alarm.message}", file=sys.stderr)
    kinds = [alarm.kind for alarm in alarms]
    return {kind: kinds.count(kind) for kind in _ALARMS} | {"time": min(diagnoses) / min(fits)}


def _list_alarms(folder: Path) -> None:
    for entry in manifest.entries(folder):
        rows = manifest.load(folder, entry)
        rows = rows.take(np.random.default_rng(0).permutation(len(rows.y))[:_MOST_LISTED_ROWS])
        for one in diagnose(learners.fit(OURS, rows, -1)[0], rows.X, rows.y):
            if one.kind in _ALARMS:
                print(entry["name"], one.kind, one.feature, *one.others, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=5, help="trials of each kind on each table")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    parser.add_argument("--list", action="store_true", help="only list each table's alarms")
    given = parser.parse_args()
    if given.list:
        return _list_alarms(given.folder)
    learners.warm_up([OURS])
    rng, untouched = np.random.default_rng(given.seed), []
    trials: list[tuple[str, str, bool]] = []
    for entry in manifest.entries(given.folder):
        print(entry["name"], file=sys.stderr)
        untouched.append(_untouched(rows := manifest.load(given.folder, entry)))
        trials += _trials(rows, given.repeats, rng)
    found, clean = (
        pd.DataFrame(trials, columns=["fill", "pattern", "found"]),
        pd.DataFrame(untouched),
    )
    rates = found.groupby(["fill", "pattern"])["found"].mean()
    table = markdown_table(
        ["Filled with", *(f"Found, gaps {pattern}" for pattern in _PATTERNS)],
        [[fill.title(), *(f"{rates[fill, one]:.1%}" for one in _PATTERNS)] for fill in _FILLS],
    )
    summary = (
        f"In all, {found['found'].mean():.1%} of {len(found)} were found. The {len(clean)} "
        f"untouched tables gave {clean['suspicious_value'].sum()} `suspicious_value` findings "
        f"({clean['suspicious_value'].mean():.2f} a table), {clean['leak'].sum()} `leak`, "
        f"{clean['too_good'].sum()} `too_good` and {clean['cancelling'].sum()} `cancelling` "
        f"findings. Diagnosis took {clean['time'].median():.2f} times the fit's time at the "
        f"median, and {clean['time'].max():.2f} at most."
    )
    publish("findings", f"{table}\n\n{summary}", write=given.write)


if __name__ == "__main__":
    main()
