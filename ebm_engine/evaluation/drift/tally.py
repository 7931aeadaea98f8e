"""Counting new rows a chunk at a time. Counts are whole numbers, so chunks change nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats, Ints
from ebm_engine.data import goes_by_name, named_features, scoring_frame
from ebm_engine.errors import DataError
from ebm_engine.evaluation.drift.captions import caption_lines
from ebm_engine.evaluation.drift.check import DataCheck, Line
from ebm_engine.evaluation.drift.stability import (
    drift_label,
    group_rows,
    share_moved,
    stability_index,
)
from ebm_engine.model import (
    UNSEEN,
    Bins,
    Feature,
    Model,
    as_frame,
    as_levels,
    class_names,
    value_texts,
)
from ebm_engine.scoring import Novelty
from ebm_engine.text import nearest

_FALSE_ALARMS = 0.01  # for a whole check, shared among its features
_MOST_UNSEEN_LISTED = 20


def check_frame(model: Model, frame: Any) -> DataCheck:
    """Check how rows, given as to `predict`, differ from the training rows."""
    table, named = as_frame(frame)
    if not len(table):
        raise DataError("There are no rows to check.")
    names, absent = model.input_names, list[str]()
    spare = [str(name) for name in table.columns if str(name) not in names]
    if goes_by_name(model, table, named):
        frame, absent = named_features(model, table)
        frame = frame.reindex(columns=[*frame.columns, *absent])
    tally = Tally(model)
    unknown = [name for name, one in model.used_formulas.items() if {*one.columns} & {*absent}]
    tally.add(scoring_frame(model, frame).drop(columns=[*absent, *unknown], errors="ignore"))
    return tally.finish(absent, spare)


class _FeatureTally:
    def __init__(self, feature: Feature, axis: Ints, training: Ints) -> None:
        self.feature, self.axis, self.training = feature, axis, training
        self.by_bin = np.zeros(feature.n_bins, np.int64)
        self.unseen, self.newly_missing = Counter[str](), 0
        self.unseen_rows = 0  # new combinations count too, though they are not listed
        self._outside = np.zeros(3, np.int64)  # below, above, far
        self._lowest, self._highest = np.inf, -np.inf

    def add(self, novelty: Novelty) -> None:
        self.by_bin += np.bincount(novelty.bins - UNSEEN, minlength=self.feature.n_bins + 1)[1:]
        self.newly_missing += int(novelty.newly_missing.sum())
        if self.feature.has_levels:
            self.unseen_rows += int(novelty.unseen_level.sum())
            codes, names = as_levels(novelty.column[novelty.surprising_level])
            self.unseen.update(dict(zip(names, np.bincount(codes).tolist(), strict=True)))
            return
        self._lowest = np.fmin.reduce(novelty.numbers, initial=self._lowest)
        self._highest = np.fmax.reduce(novelty.numbers, initial=self._highest)
        self._outside += [
            np.count_nonzero(way) for way in (novelty.below, novelty.above, novelty.far)
        ]

    def unseen_levels(self) -> Iterator[Line]:
        commonest = sorted(self.unseen.items(), key=lambda item: (-item[1], item[0]))
        for level, rows in commonest[:_MOST_UNSEEN_LISTED]:
            yield self.feature.name, level, rows, nearest(level, self.feature.levels)
        if rest := commonest[_MOST_UNSEEN_LISTED:]:
            yield self.feature.name, None, sum(rows for _, rows in rest), None

    def out_of_range(self, false_alarms: float) -> Iterator[Line]:
        feature, trained = self.feature, int(self.training[1:].sum())
        below, above, far = self._outside.tolist()
        if not (trained and below + above):
            return
        # Even rows like the training rows pass their extremes, about 2 in every `trained` + 1.
        rows = int(self.by_bin[1:].sum())
        from scipy.stats import betabinom  # slow to import

        chance = 1 - betabinom.cdf(min(below + above, 1000) - 1, rows, 2, max(trained - 1, 1))
        ends = np.array([self._lowest, self._highest, feature.lowest[0], feature.highest[-1]])
        texts = value_texts(feature, ends)
        ranges = (f"{texts[0]} to {texts[1]}", f"{texts[2]} to {texts[3]}")
        is_unusual = bool(far or chance < false_alarms)
        yield feature.name, below, above, *ends.tolist(), *ranges, is_unusual


class Tally:
    def __init__(self, model: Model) -> None:
        self._model, self._rows = model, 0
        self._counts = model.training_counts
        self._features: dict[int, _FeatureTally] = {}
        self._cells = [np.zeros(term.counts.size, np.int64) for term in model.terms]

    def add(self, frame: pd.DataFrame, known_bins: Bins | None = None) -> None:
        """Count the rows of a frame that has features by name.

        Those that it lacks are passed over.
        """
        self._rows += len(frame)
        bins = dict(known_bins or {})
        for position in self._model.used_features:
            feature = self._model.features[position]
            if feature.name in frame.columns:
                if position not in bins:
                    bins[position] = feature.bins(frame[feature.name])
                if position not in self._features:
                    self._features[position] = _FeatureTally(feature, *self._counts[position])
                self._features[position].add(
                    Novelty(self._model, position, frame[feature.name], bins[position])
                )
        if self._has_every_feature:
            for term, counts in zip(self._model.terms, self._cells, strict=True):
                counts += np.bincount(term.cells(bins), minlength=len(counts))[: len(counts)]

    @property
    def _has_every_feature(self) -> bool:
        return len(self._features) == len(self._model.used_features)

    def finish(self, absent: Sequence[str] = (), spare: Sequence[str] = ()) -> DataCheck:
        """Make the DataCheck of all the rows counted.

        `absent` are the columns that the rows lack, and `spare` those that they may mean.
        """
        tallies = list(self._features.values())
        false_alarms = _FALSE_ALARMS / max(len(tallies), 1)
        groups = {
            t.feature.name: group_rows(t.feature, t.axis, t.training, t.by_bin, t.unseen_rows)
            for t in tallies
        }
        drift = [
            (name, stability_index(one), share_moved(one), drift_label(one, false_alarms))
            for name, one in groups.items()
        ]
        mean_scores, shifts = self._shifts() if self._has_every_feature else ([], [])
        return DataCheck._from_lines(
            self._rows,
            missing_columns=[(name, nearest(name, spare)) for name in absent],
            unseen_levels=[line for tally in tallies for line in tally.unseen_levels()],
            out_of_range=[line for tally in tallies for line in tally.out_of_range(false_alarms)],
            new_missing=[
                (tally.feature.name, tally.newly_missing)
                for tally in tallies
                if tally.newly_missing
            ],
            drift=sorted(drift, key=lambda line: -line[1]),
            groups=[
                (name, group, before / one.training.sum(), after / one.new.sum())
                for name, one in groups.items()
                for group, before, after in zip(*one, strict=True)
            ],
            mean_scores=mean_scores,
            shifts=shifts,
            captions=caption_lines(self._model),
        )

    def _shifts(self) -> tuple[list[Line], list[Line]]:
        """Return the lines of the `mean_scores` and `shifts` tables.

        Both sides use plain means, because training's weights would show a shift in the same rows.
        """
        model, shape = self._model, (len(self._model.terms), len(self._model.intercept))
        before: Floats = np.empty(shape)
        after: Floats = np.empty(shape)
        for at, (term, counts) in enumerate(zip(model.terms, self._cells, strict=True)):
            table = term.scores.reshape(len(counts), -1)
            before[at] = term.counts.ravel() @ table / term.counts.sum()
            after[at] = counts @ table / self._rows
        classes: list[str | None] = [*class_names(model)[-shape[1] :]] or [None]
        means: list[Line] = []
        shifts: list[Line] = []
        for name, intercept, old, new in zip(
            classes, model.intercept, before.T, after.T, strict=True
        ):
            moves, total = new - old, (new - old).sum()
            means.append((name, intercept + old.sum(), intercept + new.sum(), total))
            shares = moves / total if total else np.full(len(moves), np.nan)
            shifts += [
                (name, model.term_names[at], old[at], new[at], moves[at], shares[at])
                for at in np.argsort(-np.abs(moves), kind="stable")
            ]
        return means, shifts
