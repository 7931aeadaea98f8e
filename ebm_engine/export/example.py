"""A worked row. It is put together from a typical bin of each feature, not taken from the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.data import read_values
from ebm_engine.export.inputs import CATEGORY, NUMBER, Input, InputColumn
from ebm_engine.export.scorecard import Scorecard
from ebm_engine.model import Read, Schema, as_positions, width_model
from ebm_engine.scoring import example_row, frame_of_records, score


@dataclass(frozen=True, eq=False)
class Example:
    """An Example is a worked row, from its values to its prediction.

    `values` has text, a number or seconds for each column, or None for missing. `bins` go
    with the scorecard's inputs. `contributions` has shape (terms, classes). `steps` has each
    input's working, which is empty unless it is a formula. `more` goes with the scorecard's
    `more_names`, and `widths` with its own. `band` is the score's, for an interval.
    """

    values: dict[InputColumn, Any]
    bins: list[int]
    contributions: Floats
    scores: Floats
    probabilities: list[float]
    prediction: Any
    steps: list[list[float | None]]
    more: list[float]
    widths: Floats
    band: int


def worked_row(card: Scorecard) -> Example:
    model, row = card.model, example_row(card.model)
    outputs = score(model, frame_of_records(model, [row]))
    prediction, *more = (one.tolist()[0] for one in outputs.reported().values())
    spread = model.spread
    steps = [_working(model.schema, item, outputs.frame) for item in card.inputs]
    return Example(
        {column: _value(column, row[column.name]) for column in card.columns},
        list(map(_own_bin, card.inputs, map(outputs.column, model.used_features), steps)),
        outputs.contributions()[0],
        outputs.scores[0],
        [] if model.classes is None else outputs.probabilities[0].tolist(),
        prediction,
        steps,
        more,
        width_model(model).contributions(outputs.bins, 1)[0, :, 0] if spread else np.empty(0),
        int(spread.bands(outputs.scores[0])[0]) if spread else 0,
    )


def _working(schema: Schema, item: Input, row: pd.DataFrame) -> list[float | None]:
    def values(read: Read) -> Floats:
        return read_values(schema, schema.column_by_name[read.column], read, row[read.column])

    steps = item.formula.working(values) if item.formula else []
    return [None if np.isnan(step[0]) else float(step[0]) for step in steps]


def _value(column: InputColumn, value: Any) -> Any:
    if column.kind in (NUMBER, CATEGORY) or value is None:
        return value
    return as_positions(pd.Series([value]), column.name, column.kind).item()


def _own_bin(item: Input, values: pd.Series, steps: list[float | None]) -> int:
    if steps and steps[-1] is not None:
        return 1 + int(np.count_nonzero(item.cuts <= steps[-1]))
    if not item.part or values.isna().all():
        return int(item.feature.bins(values)[0])
    number = values.cat.codes[0] if item.part == "weekday" else values[0]
    return 1 + int(np.count_nonzero(item.cuts <= number))
