"""Findings about single values: suspicious ones, and caps."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ebm_engine.data import Rows
from ebm_engine.evaluation.findings.heaps import BOTTOM, CODE, TOP, Heap, find_heaps
from ebm_engine.evaluation.findings.words import effect_text, rows_and_share
from ebm_engine.model import BAND_WIDTH, CAPPED, SUSPICIOUS_VALUE, Finding, Model
from ebm_engine.text import number_text

_NEARBY_SHARE = 0.06


def value_findings(model: Model, rows: Rows) -> Iterator[Finding]:
    if rows.classes is None:
        for heap in find_heaps(rows.values):
            yield _finding(rows.name or "y", heap, len(rows), "It is the target.")
    for position in model.used_features:
        if (feature := model.features[position]).kind == "continuous":
            for heap in find_heaps(feature.numbers(rows.features.iloc[:, position])):
                yield _finding(feature.name, heap, len(rows), _jump(model, position, heap.value))


def _finding(name: str, heap: Heap, total: int, remark: str) -> Finding:
    where = f"{name} is exactly {number_text(heap.value, 7)} in {rows_and_share(heap.rows, total)}"
    if heap.kind in (TOP, BOTTOM):
        beyond = "higher" if heap.kind == TOP else "lower"
        said = (
            f"{where}, at the {heap.kind} of its range. Any {beyond} values may have been capped."
        )
        return Finding(CAPPED, name, heap.value, said)
    if heap.kind == CODE:
        others = f"{number_text(heap.low)} to {number_text(heap.high)}"
        said = f"{where}, while the rest run from {others}. That looks like a code for missing."
    else:
        said = f"{where}, which is the {heap.kind} of the rest. Gaps may have been filled with it."
    return Finding(SUSPICIOUS_VALUE, name, heap.value, f"{said} {remark}".strip())


def _jump(model: Model, position: int, value: float) -> str:
    """Say how the shape at the value differs from that over the nearest rows on each side."""
    if (term := model.main_term(position)) is None:
        return ""
    at = int(model.features[position].bins(pd.Series([value]))[0])
    sides, errors = [], []
    for side in (np.arange(at - 1, 0, -1), np.arange(at + 1, len(term.counts))):
        before = term.counts[side].cumsum() - term.counts[side]
        if len(near := side[before < _NEARBY_SHARE * term.counts.sum()]):
            sides.append(np.average(term.scores[near], axis=0, weights=term.counts[near]))
            errors.append(np.average(term.standard_errors[near], axis=0, weights=term.counts[near]))
    if not sides:
        return ""
    jumps = term.scores[at] - np.mean(sides, axis=0)
    klass = int(np.abs(jumps).argmax())
    # Bins on both sides share the smoothing that the heap has; those on one side err on their own.
    error = np.hypot(term.standard_errors[at, klass], errors[0][klass] * (len(sides) == 1))
    if abs(jumps[klass]) <= BAND_WIDTH * error:
        return "The shape does not jump there."
    way = "down" if jumps[klass] < 0 else "up"
    return f"The shape jumps {way} there, by {effect_text(model, jumps[klass], klass)}."
