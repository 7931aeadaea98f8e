"""A check's main points, in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from ebm_engine.evaluation.drift.stability import LARGE, MODERATE
from ebm_engine.text import count, number_text

if TYPE_CHECKING:
    from ebm_engine.evaluation.drift.check import DataCheck

Point = tuple[float, str, str]  # the rows that it touches, the feature, and the sentence
_MOST_LEVELS_NAMED = _MOST_TERMS_NAMED = 3


def main_points(check: "DataCheck") -> list[str]:
    """List the absent columns, then the features' faults by the rows they touch, then the shift."""
    faults = [*_unseen_levels(check), *_new_missing(check), *_out_of_range(check)]
    points = sorted([*faults, *_drift(check, faults)], key=lambda point: -point[0])
    sentences = [sentence for _, _, sentence in points]
    if len(check.missing_columns):
        absent = ", ".join(_with_nearest(*line) for line in check.missing_columns.to_numpy())
        sentences.insert(0, f"The model needs the column(s) {absent}.")
    if check.drift["label"].isin([LARGE, MODERATE]).any():
        sentences += _shift(check)
    return sentences


def _lines(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.to_dict("records")


def _with_nearest(name: str, nearest: Any) -> str:
    return f"{name!r}" if pd.isna(nearest) else f"{name!r} (nearest: {nearest!r})"


def _unseen_levels(check: "DataCheck") -> Iterator[Point]:
    for feature, levels in check.unseen_levels.groupby("feature", sort=False):
        rows, named = int(levels["rows"].sum()), _lines(levels.head(_MOST_LEVELS_NAMED))
        shown = ", ".join(_with_nearest(line["level"], line["nearest"]) for line in named)
        yield (
            rows,
            str(feature),
            f"{feature!r} has a level that training did not see in {count(rows, 'row')}, where it "
            f"contributes zero: {shown}{' and others' if len(levels) > len(named) else ''}.",
        )


def _new_missing(check: "DataCheck") -> Iterator[Point]:
    for feature, rows in check.new_missing.to_numpy():
        sentence = f"{feature!r} is missing in {count(rows, 'row')}, and never was in training."
        yield rows, feature, sentence


def _out_of_range(check: "DataCheck") -> Iterator[Point]:
    for line in _lines(check.out_of_range[check.out_of_range["unusual"]]):
        rows = line["below"] + line["above"]
        yield (
            rows,
            line["feature"],
            f"{line['feature']!r} is outside its training range ({line['training_range']}) in "
            f"{count(rows, 'row')}, where the end bin is used. It runs from {line['range']}.",
        )


def _drift(check: "DataCheck", faults: list[Point]) -> Iterator[Point]:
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
            f"{feature!r} has a {line['label']} drift (PSI {line['psi']:.2f}): {most['group']!r} "
            f"went from {most['training']:.0%} to {most['new']:.0%} of the rows.",
        )


def _shift(check: "DataCheck") -> list[str]:
    """Say how the mean score moved: with three or more classes, for the one that moved most."""
    means = max(_lines(check.mean_scores), key=lambda line: abs(line["shift"]), default=None)
    if means is None or not means["shift"]:
        return []
    terms, subject = check.shifts, "The mean score"
    if not pd.isna(means["class"]):
        terms, subject = terms[terms["class"] == means["class"]], f"{subject} of {means['class']!r}"
    largest = terms[terms["shift"].abs() >= terms["shift"].abs().max() / 10]
    causes = ", ".join(
        f"{line['term']!r} ({'+' * (line['shift'] > 0)}{number_text(line['shift'], 3)})"
        for line in _lines(largest.head(_MOST_TERMS_NAMED))
    )
    before, after = (number_text(means[side], 4) for side in ("training", "new"))
    return [f"{subject} went from {before} in training to {after}, moved most by {causes}."]
