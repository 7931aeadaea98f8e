"""Metrics on the new rows whose target is known, gathered a chunk at a time."""

from collections import Counter

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.data import Rows
from ebm_engine.evaluation.metrics import Metrics, measure
from ebm_engine.model import Model, as_numbers, class_names
from ebm_engine.scoring import known_outcomes, role, target_name
from ebm_engine.text import count, level_name, listing


class Measuring:
    """Keeps each usable row's target, weight and scores, as the AUC needs them all at once."""

    def __init__(self, model: Model) -> None:
        self._model, self._name, self._weight = model, target_name(model), role(model, "weight")
        self._kept: list[Floats] = []
        self._faults, self._unknown = Counter[str](), Counter[str]()
        self._is_weighted = False
        self.rows = 0

    def add(self, frame: pd.DataFrame, scores: Floats) -> None:
        if self._name is None or self._name not in frame.columns:
            return
        values, weights = known_outcomes(self._model, frame), np.ones(len(frame))
        usable = ~np.isnan(values)
        unknown = frame[self._name][~usable].dropna()
        self._unknown.update({level_name(k): n for k, n in unknown.value_counts().items()})
        self._faults["without a target"] += int((~usable).sum()) - len(unknown)
        self._is_weighted = self._weight in frame.columns
        if self._is_weighted:
            weights = as_numbers(frame[self._weight], self._weight)
        for fault, is_sound in (
            ("without a weight above 0", np.isfinite(weights) & (weights > 0)),
            ("without an exposure above 0", np.isfinite(scores[:, 0])),
        ):
            self._faults[fault] += int((usable & ~is_sound).sum())
            usable &= is_sound
        self._kept.append(np.vstack([values, weights, scores.T])[:, usable])
        self.rows += int(usable.sum())

    def finish(self) -> tuple[Metrics | None, list[str]]:
        """The metrics, if any row can be used, and what the user should know about them."""
        remarks = self._left_out()
        if not self.rows:
            return None, remarks
        kept, self._kept = np.hstack(self._kept), []
        model, values = self._model, kept[0]
        if self._weight and not self._is_weighted:
            remarks.append(f"The metrics are not weighted, as the file has no {self._weight!r}.")
        if model.classes is not None and values.min() == values.max():
            only = class_names(model)[int(values[0])]
            remarks.append(f"Every measured row has the class {only!r}, so there is no AUC.")
        rows = Rows(pd.DataFrame(), self._name, values, model.classes, kept[1])
        return measure(model, rows, kept[2:].T), remarks

    def _left_out(self) -> list[str]:
        remarks = []
        if self._unknown:
            commonest = sorted(self._unknown, key=lambda level: (-self._unknown[level], level))
            what = "finite" if self._model.classes is None else "a class of the model"
            remarks.append(
                f"The metrics leave out {count(self._unknown.total(), 'row')} where "
                f"{self._name!r} is not {what}: {listing(commonest)}."
            )
        faults = [f"{count(rows, 'row')} {fault}" for fault, rows in self._faults.items() if rows]
        if faults and (self.rows or self._faults.total() > self._faults["without a target"]):
            remarks.append(f"The metrics leave out {', '.join(faults)}.")
        return remarks
