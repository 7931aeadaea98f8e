"""Scoring and explaining rows that come as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import time, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Labels
from ebm_engine.model import (
    BY_TERM,
    OUTCOME,
    WITHOUT_INIT_SCORE,
    Model,
    Part,
    class_names,
    outdated_remarks,
    value_texts,
)
from ebm_engine.scoring.novelty import Novelty
from ebm_engine.scoring.outputs import Outputs, score
from ebm_engine.scoring.reasons import NO_REASON, Reasons, checked_reasons, largest_reasons
from ebm_engine.scoring.statements import statements
from ebm_engine.scoring.styles import ReasonStyle
from ebm_engine.scoring.values import RecordError, frame_of_records
from ebm_engine.text import cell_text, near_match

_MOST_NEAR_MATCHES = 20  # for each feature, as every one searches all its levels


def score_records(
    model: Model, records: Sequence[Any], reasons: int = 3, style: ReasonStyle | None = None
) -> list[dict[str, Any]]:
    """Give a JSON-ready answer for each row, in which `intercept + effects + remainder = score`.

    The score leaves out any exposure, which multiplies the prediction. With three or more classes
    it is that of the predicted one, unless the reasons are toward another. On the outcome's scale,
    `baseline + effects + remainder` is the prediction, or the explained class's probability. A row
    that cannot be scored raises a RecordError.
    """
    most, asked = checked_reasons(model, reasons, style), style or ReasonStyle()
    outputs = score(model, frame_of_records(model, records))
    answers, found = _predictions(outputs), largest_reasons(outputs, most, style)
    listed, notes, classes = _listed(outputs, found, style), _notes(outputs), class_names(model)
    fixed, is_first = asked.class_on_axis(model), asked.is_of_first_class(model)
    sign, parts = -1 if is_first else 1, sum(bool(part.shares) for part in found.parts)
    for row, answer in enumerate(answers):
        klass = int(outputs.term_scores[row].argmax()) if fixed is None else fixed
        total = sign * float(outputs.term_scores[row, klass])
        start = sign * float(model.intercept[klass])
        if classes:
            answer["explained_class"] = classes[klass if model.is_multiclass else 1 - is_first]
        answer["score"], answer["intercept"] = total, start
        if asked.scale == OUTCOME:
            answer["baseline"] = start = float(found.baseline[row])
            total = (
                answer["probabilities"][answer["explained_class"]]
                if classes
                else float(outputs.values[row])
            )
        answer["reasons"] = listed[row]
        rest = total - sum((reason["effect"] for reason in listed[row]), start)
        answer["remainder"] = rest if len(listed[row]) < parts else 0.0
        answer["notes"] = notes[row]
    return answers


def _listed(
    outputs: Outputs, found: Reasons, style: ReasonStyle | None
) -> list[list[dict[str, Any]]]:
    """List each row's reasons. With a style, each also has a `text` for people to read."""
    features, by = outputs.model.features, style.by if style else BY_TERM
    values = {position: _json_values(outputs.column(position)) for position in outputs.bins}
    texts = [said.tolist() for said in statements(outputs, found, style)] if style else []

    def reason(row: int, rank: int, part: Part, effect: float) -> dict[str, Any]:
        own = {features[at].name: values[at][row] for at in part.features if at in values}
        line = {by: part.name, "values": own, "effect": effect}
        return line | {"text": texts[rank][row]} if texts else line

    lines = zip(found.chosen.tolist(), found.effects.tolist(), strict=True)
    return [
        [
            reason(row, rank, found.parts[at], effects[rank])
            for rank, at in enumerate(chosen)
            if at != NO_REASON
        ]
        for row, (chosen, effects) in enumerate(lines)
    ]


def _predictions(outputs: Outputs) -> list[dict[str, Any]]:
    if (overflows := np.isinf(outputs.expected[:, 0])).any():
        exposure = outputs.model.schema.exposure
        field = exposure.name if exposure else None
        raise RecordError(int(overflows.argmax()), field, "gives a prediction too large to hold")
    answers = _by_row(outputs.reported())
    for answer, shares in zip(answers, _by_row(outputs.by_class()), strict=False):
        answer["probabilities"] = shares
    return answers


def _by_row(columns: Mapping[str, Labels]) -> list[dict[str, Any]]:
    lines = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, line, strict=True)) for line in lines]


def _json_values(column: pd.Series) -> list[Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, pd.Timestamp):
            return value.isoformat().removesuffix("T00:00:00")
        if isinstance(value, time | timedelta):
            return cell_text(value)
        is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
        return int(value) if is_whole else value

    present = column.notna().tolist()
    return [plain(v) if known else None for v, known in zip(column.tolist(), present, strict=True)]


def _notes(outputs: Outputs) -> list[list[dict[str, Any]]]:
    """List, for each row, what training gave no ground for."""
    model = outputs.model
    usual = {"feature": None, "kind": "no_init_score", "message": WITHOUT_INIT_SCORE}
    notes = [[usual] * model.schema.needs_init_score for _ in range(len(outputs))]
    for novelty in map(outputs.novelty, model.training_counts):
        name = novelty.feature.name
        for row, kind, remark in _remarks(novelty):
            notes[row].append({"feature": name, "kind": kind, "message": f"{name!r} {remark}."})
    return notes


def _remarks(novelty: Novelty) -> Iterator[tuple[int, str, str]]:
    feature = novelty.feature
    if feature.has_levels:
        levels = novelty.column[novelty.surprising_level]
        hints = {
            one: near_match(one, feature.levels) for one in levels.unique()[:_MOST_NEAR_MATCHES]
        }
        remark = "has a level that training did not see, and contributes zero: {!r}{}"
        for row, level in zip(levels.index.tolist(), levels.tolist(), strict=True):
            yield row, "unseen_level", remark.format(level, hints.get(level, ""))
    else:
        low, high = value_texts(feature, np.array(novelty.training_range))
        remark = f"is outside its training range ({low} to {high}); the end bin is used"
        for row in np.flatnonzero(novelty.below | novelty.above).tolist():
            yield row, "out_of_range", remark
    for row in np.flatnonzero(novelty.newly_missing).tolist():
        yield row, "new_missing", "was never missing in training"


def answer_of(
    model: Model, rows: list[Any], reasons: Any, style: ReasonStyle | None
) -> dict[str, Any]:
    """Give the whole of an HTTP answer."""
    warning = " ".join(outdated_remarks(model))
    return {"rows": score_records(model, rows, reasons, style)} | (
        {"warning": warning} if warning else {}
    )
