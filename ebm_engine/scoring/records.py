"""Scoring and explaining rows that come as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import time, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Labels
from ebm_engine.model import (
    WITHOUT_INIT_SCORE,
    Model,
    class_names,
    value_texts,
)
from ebm_engine.scoring.novelty import Novelty
from ebm_engine.scoring.outputs import Outputs, score
from ebm_engine.scoring.reasons import checked_reasons, largest_terms
from ebm_engine.scoring.values import RecordError, frame_of_records
from ebm_engine.text import cell_text, near_match

_MOST_NEAR_MATCHES = 20  # for each feature, as every one searches all its levels


def score_records(model: Model, records: Sequence[Any], reasons: int = 3) -> list[dict[str, Any]]:
    """Give a JSON-ready answer for each row, in which `intercept + effects + remainder = score`.

    The score leaves out any exposure, which multiplies the prediction. With three or more classes
    it is that of the predicted one. A row that cannot be scored raises a RecordError.
    """
    most = checked_reasons(model, reasons)
    outputs = score(model, frame_of_records(model, records))
    terms, effects = largest_terms(outputs, most)
    answers, scores = _predictions(outputs), outputs.term_scores
    values = {position: _json_values(outputs.column(position)) for position in outputs.bins}
    notes, classes = _notes(outputs), class_names(model)
    for row, answer in enumerate(answers):
        klass = int(scores[row].argmax())
        total, intercept = float(scores[row, klass]), float(model.intercept[klass])
        if classes:
            answer["explained_class"] = classes[klass if model.is_multiclass else 1]
        answer["score"], answer["intercept"] = total, intercept
        answer["reasons"] = [
            {
                "term": model.term_names[term],
                "values": {
                    model.features[i].name: values[i][row] for i in model.terms[term].features
                },
                "effect": effect,
            }
            for term, effect in zip(terms[row].tolist(), effects[row].tolist(), strict=True)
        ]
        rest = total - sum(effects[row].tolist(), intercept)
        answer["remainder"] = rest if most < len(model.terms) else 0.0
        answer["notes"] = notes[row]
    return answers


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
        levels = novelty.column[novelty.unseen_level]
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
