"""Metrics on the new rows whose target is known, gathered a chunk at a time."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.data import NO_TARGET, LeftOut, Rows, follow_up_values, target_values
from ebm_engine.evaluation.metrics import measure
from ebm_engine.model import Column, Metrics, Model, as_numbers, class_names
from ebm_engine.scoring import Outputs, Predictions


def has_target(model: Model, frame: pd.DataFrame) -> bool:
    columns = model.schema.target.columns
    return bool(columns) and all(column.name in frame.columns for column in columns)


def known_targets(model: Model, frame: pd.DataFrame) -> Floats:
    """Give each row's target as a number or a class's position, or NaN where there is none."""
    if not has_target(model, frame):
        return np.full(len(frame), np.nan)
    if (target := model.schema.target).event:
        return follow_up_values(target, frame[target.name], frame[target.event.name])
    return target_values(model.schema.target, model.classes, frame[model.target_name])


def unweighted_remark(weight: Column) -> str:
    return f"The metrics are not weighted, as the rows have no {weight.name!r}."


class Measuring:
    """Measuring keeps each usable row's target, weight and scores, as the AUC needs them all."""

    def __init__(self, model: Model) -> None:
        self._model, self._left_out = model, LeftOut()
        self._kept: list[Floats] = []
        self._is_weighted = False
        self.rows = 0

    def add(self, outputs: Outputs) -> None:
        model, frame, weight = self._model, outputs.frame, self._model.schema.weight
        if not has_target(model, frame):
            return
        values, weights = known_targets(model, frame), np.ones(len(frame))
        if weight and weight.name in frame.columns:
            self._is_weighted, weights = True, as_numbers(frame[weight.name], weight.name)
        rows = Rows(frame, model.schema, values, model.classes, weights, outputs.offset)
        usable = self._left_out.usable(rows, frame[model.target_name])
        self._kept.append(np.vstack([values, weights, outputs.scores.T])[:, usable])
        self.rows += int(usable.sum())

    def finish(self) -> tuple[Metrics | None, list[str]]:
        """Give the metrics, if any row can be used, and what the user should know about them."""
        model = self._model
        if not self.rows and set(self._left_out.faults) == {NO_TARGET}:
            self._left_out.faults.clear()  # a blank target column is usual in new rows
        remarks = self._left_out.sentences(model)
        if not self.rows:
            return None, remarks
        kept, self._kept = np.hstack(self._kept), []
        values = kept[0]
        if model.schema.weight and not self._is_weighted:
            remarks.append(unweighted_remark(model.schema.weight))
        if model.classes is not None and values.min() == values.max():
            only = class_names(model)[int(values[0])]
            remarks.append(f"Every measured row has the class {only!r}, so there is no AUC.")
        rows = Rows(pd.DataFrame(), model.schema, values, model.classes, kept[1])
        return measure(rows, Predictions(model, kept[2:].T)), remarks
