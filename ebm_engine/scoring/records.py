"""Scoring and explaining rows that come as JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import (
    MISSING,
    UNSEEN,
    Bins,
    Feature,
    Model,
    class_names,
    training_counts,
    value_texts,
)
from ebm_engine.scoring.predictions import checked_reasons, features_of, with_exposure
from ebm_engine.scoring.reasons import largest_terms
from ebm_engine.scoring.sources import role
from ebm_engine.scoring.values import RecordError, frame_of_records
from ebm_engine.text import near_match

_MOST_NEAR_MATCHES = 20  # for each feature, as every one searches all its levels


def score_records(model: Model, records: Sequence[Any], reasons: int = 3) -> list[dict[str, Any]]:
    """An answer for each row, ready for JSON: `intercept + effects + remainder = score`.

    The score leaves out any exposure, which multiplies the prediction. With three or more classes
    it is that of the predicted one. A row that cannot be scored raises a RecordError.
    """
    most, frame = checked_reasons(model, reasons), frame_of_records(model, records)
    features = features_of(model, frame)
    bins = model.bins(features)
    scores = model.scores(bins, len(frame))
    terms, effects = largest_terms(model, bins, scores, most)
    answers = _predictions(model, frame, scores)
    values = {position: _json_values(features.iloc[:, position]) for position in bins}
    notes, classes = _notes(model, features, bins), class_names(model)
    for row, answer in enumerate(answers):
        klass = int(scores[row].argmax())
        score, intercept = float(scores[row, klass]), float(model.intercept[klass])
        if classes:
            answer["explained_class"] = classes[klass if model.is_multiclass else 1]
        answer["score"], answer["intercept"] = score, intercept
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
        rest = score - sum(effects[row].tolist(), intercept)
        answer["remainder"] = rest if most < len(model.terms) else 0.0
        answer["notes"] = notes[row]
    return answers


def _predictions(model: Model, frame: pd.DataFrame, scores: Floats) -> list[dict[str, Any]]:
    with np.errstate(over="ignore"):
        predictions = model.predictions(with_exposure(model, frame, scores))
    answers = [{"prediction": prediction} for prediction in predictions.tolist()]
    if model.classes is not None:
        names = class_names(model)
        for answer, shares in zip(answers, model.probabilities(scores).tolist(), strict=True):
            answer["probabilities"] = dict(zip(names, shares, strict=True))
    elif np.isinf(predictions).any():
        row = int(np.isinf(predictions).argmax())
        raise RecordError(row, role(model, "exposure"), "gives a prediction too large to hold")
    return answers


def _json_values(column: pd.Series) -> list[Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, pd.Timestamp):
            return value.isoformat().removesuffix("T00:00:00")
        is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
        return int(value) if is_whole else value

    present = column.notna().tolist()
    return [plain(v) if known else None for v, known in zip(column.tolist(), present, strict=True)]


def _notes(model: Model, features: pd.DataFrame, bins: Bins) -> list[list[dict[str, str]]]:
    """For each row, the values that training gave no ground for."""
    notes: list[list[dict[str, str]]] = [[] for _ in range(len(features))]
    for position, (_, counts) in training_counts(model).items():
        feature, column = model.features[position], features.iloc[:, position]
        found = (
            _unseen(feature, column, bins[position])
            if feature.has_levels
            else _outside(feature, column)
        )
        if not counts[MISSING]:
            rows = np.flatnonzero(bins[position] == MISSING).tolist()
            found += [(row, "new_missing", "was never missing in training") for row in rows]
        for row, kind, remark in found:
            message = f"{feature.name!r} {remark}."
            notes[row].append({"feature": feature.name, "kind": kind, "message": message})
    return notes


def _unseen(feature: Feature, column: pd.Series, bins: Ints) -> list[tuple[int, str, str]]:
    levels = column[bins == UNSEEN]
    hints = {one: near_match(one, feature.levels) for one in levels.unique()[:_MOST_NEAR_MATCHES]}
    remark = "has a level that training did not see, and contributes zero: {!r}{}"
    return [
        (row, "unseen_level", remark.format(level, hints.get(level, "")))
        for row, level in zip(levels.index.tolist(), levels.tolist(), strict=True)
    ]


def _outside(feature: Feature, column: pd.Series) -> list[tuple[int, str, str]]:
    values, ends = feature.numbers(column), np.array([feature.lowest[0], feature.highest[-1]])
    low, high = value_texts(feature, ends)
    remark = f"is outside its training range ({low} to {high}); the end bin is used"
    rows = np.flatnonzero((values < ends[0]) | (values > ends[1])).tolist()
    return [(row, "out_of_range", remark) for row in rows]
