"""A check's main points, in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from ebm_engine.evaluation.drift.captions import CLASSES, Captions
from ebm_engine.evaluation.drift.stability import LARGE, MODERATE
from ebm_engine.text import count, number_text

if TYPE_CHECKING:
    from ebm_engine.evaluation.drift.check import DataCheck

Point = tuple[float, str, str]  # the rows that it touches, the feature, and the sentence
_MOST_LEVELS_NAMED = _MOST_TERMS_NAMED = 3


def check_sentences(check: "DataCheck") -> list[str]:
    """List the absent columns, then the features' faults by the rows they touch, then the shift."""
    words = Captions(check.captions)
    faults = [
        *_unseen_levels(check, words),
        *_new_missing(check, words),
        *_out_of_range(check, words),
    ]
    points = sorted([*faults, *_drift(check, words, faults)], key=lambda point: -point[0])
    sentences = [sentence for _, _, sentence in points]
    if len(check.missing_columns):
        absent = ", ".join(_with_nearest(*line) for line in check.missing_columns.to_numpy())
        sentences.insert(0, f"The model needs the column(s) {absent}.")
    if check.drift["label"].isin([LARGE, MODERATE]).any():
        sentences += _shift(check, words)
    return sentences


def _lines(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.to_dict("records")


def _with_nearest(name: str, nearest: Any) -> str:
    return f"{name!r}" if pd.isna(nearest) else f"{name!r} (nearest: {nearest!r})"


def _unseen_levels(check: "DataCheck", words: Captions) -> Iterator[Point]:
    for feature, levels in check.unseen_levels.groupby("feature", sort=False):
        rows, named = int(levels["rows"].sum()), _lines(levels.head(_MOST_LEVELS_NAMED))
        shown = ", ".join(_with_nearest(line["level"], line["nearest"]) for line in named)
        yield (
            rows,
            str(feature),
            f"{words.title(str(feature))!r} has a level that training did not see in "
            f"{count(rows, 'row')}, where it contributes zero: "
            f"{shown}{' and others' if len(levels) > len(named) else ''}.",
        )


def _new_missing(check: "DataCheck", words: Captions) -> Iterator[Point]:
    for feature, rows in check.new_missing.to_numpy():
        title = words.title(feature)
        sentence = f"{title!r} is missing in {count(rows, 'row')}, and never was in training."
        yield rows, feature, sentence


def _out_of_range(check: "DataCheck", words: Captions) -> Iterator[Point]:
    for line in _lines(check.out_of_range[check.out_of_range["unusual"]]):
        rows, name = line["below"] + line["above"], line["feature"]
        trained, now = (words.span(name, line[key]) for key in ("training_range", "range"))
        yield (
            rows,
            name,
            f"{words.title(name)!r} is outside its training range ({trained}) in "
            f"{count(rows, 'row')}, where the end bin is used. It runs from {now}.",
        )


def _drift(check: "DataCheck", words: Captions, faults: list[Point]) -> Iterator[Point]:
    for line in _lines(check.drift[check.drift["label"].isin([LARGE, MODERATE])]):
        feature, rows = line["feature"], line["moved"] * check.rows
        if sum(touched for touched, name, _ in faults if name == feature) >= 0.9 * rows:
            continue  # those faults are the drift, and were said
        groups = _lines(check.groups[check.groups["feature"] == feature])
        changes = [round(group["new"] - group["training"], 9) for group in groups]
        most = groups[changes.index(max(changes, key=lambda change: (abs(change), change)))]
        yield (
            rows,
            feature,
            f"{words.title(feature)!r} has a {line['label']} drift (PSI {line['psi']:.2f}): "
            f"{words.group(feature, most['group'])!r} went from {most['training']:.0%} to "
            f"{most['new']:.0%} of the rows.",
        )


def _shift(check: "DataCheck", words: Captions) -> list[str]:
    """Say how the mean score moved: with three or more classes, for the one that moved most."""
    means = max(_lines(check.mean_scores), key=lambda line: abs(line["shift"]), default=None)
    if means is None or not means["shift"]:
        return []
    terms, subject = check.shifts, "The mean score"
    if not pd.isna(means["class"]):
        terms = terms[terms["class"] == means["class"]]
        subject += f" of {words.group(CLASSES, means['class'])!r}"
    largest = terms[terms["shift"].abs() >= terms["shift"].abs().max() / 10]
    causes = ", ".join(
        f"{words.title(line['term'])!r} "
        f"({'+' * (line['shift'] > 0)}{number_text(line['shift'], 3)})"
        for line in _lines(largest.head(_MOST_TERMS_NAMED))
    )
    before, after = (number_text(means[side], 4) for side in ("training", "new"))
    return [f"{subject} went from {before} in training to {after}, moved most by {causes}."]
