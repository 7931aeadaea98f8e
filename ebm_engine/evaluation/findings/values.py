"""Findings about single values: suspicious ones, and caps."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ebm_engine.data import Rows
from ebm_engine.evaluation.findings.heaps import BOTTOM, CODE, TOP, Heap, find_heaps
from ebm_engine.evaluation.findings.words import class_name, effect_text, rows_and_share
from ebm_engine.model import BAND_WIDTH, CAPPED, SUSPICIOUS_VALUE, Finding, Model
from ebm_engine.text import number_text

_NEARBY_SHARE = 0.06
_VISIBLE_SHARE = 0.02  # of the shape's height


def value_findings(model: Model, rows: Rows) -> Iterator[Finding]:
    if not model.predicts_chances:
        for heap in find_heaps(rows.values):
            yield _finding(rows.name or "y", heap, len(rows), "It is the target.")
    for position in model.used_features:
        if (feature := model.features[position]).kind == "continuous":
            for heap in find_heaps(feature.numbers(rows.features.iloc[:, position])):
                if heap.value in feature.special:  # the user has given it a band of its own
                    continue
                remark, klass = _jump(model, position, heap.value)
                found = _finding(feature.name, heap, len(rows), remark)
                yield replace(found, class_name=class_name(model, klass))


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


def _jump(model: Model, position: int, value: float) -> tuple[str, int]:
    """Say how the shape at the value differs from that nearby, and give the class."""
    if (term := model.main_term(position)) is None:
        return "", 0
    at = int(model.features[position].bins(pd.Series([value]))[0])
    sides, errors = [], []
    for side in (np.arange(at - 1, 0, -1), np.arange(at + 1, len(term.counts))):
        before = term.counts[side].cumsum() - term.counts[side]
        if len(
            near := side[(before < _NEARBY_SHARE * term.counts.sum()) & (term.counts[side] > 0)]
        ):
            sides.append(np.average(term.scores[near], axis=0, weights=term.counts[near]))
            errors.append(np.average(term.standard_errors[near], axis=0, weights=term.counts[near]))
    if not sides:
        return "", 0
    jumps = term.scores[at] - np.mean(sides, axis=0)
    klass = int(np.abs(jumps).argmax())
    # Bins on both sides share the smoothing that the heap has; those on one side err on their own.
    error = np.hypot(term.standard_errors[at, klass], errors[0][klass] * (len(sides) == 1))
    scores = term.scores[1:, klass]
    beside = np.delete(scores[max(at - 2, 0) : at + 1], min(at - 1, 1))
    # An edit leaves no error to judge by, but it does leave a shape with no noise.
    is_edited = term.edited is not None and term.edited[at, klass]
    is_smooth = is_edited and beside.min() <= term.scores[at, klass] <= beside.max()
    if is_smooth or abs(jumps[klass]) <= max(BAND_WIDTH * error, _VISIBLE_SHARE * np.ptp(scores)):
        return "The shape does not jump there.", klass
    way = "down" if jumps[klass] < 0 else "up"
    return f"The shape jumps {way} there, which {effect_text(model, jumps[klass], klass)}.", klass
