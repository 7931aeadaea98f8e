"""A worked row. It is put together from a typical bin of each feature, not taken from the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.data import date_part
from ebm_engine.export.inputs import DATE, Column, Input
from ebm_engine.export.scorecard import Scorecard
from ebm_engine.model import as_seconds
from ebm_engine.scoring import example_row


@dataclass(frozen=True, eq=False)
class Example:
    """`values` has text, a number or a date's seconds for each column, or None for missing.

    `bins` go with the scorecard's inputs. `contributions` has shape (terms, classes).
    """

    values: dict[Column, Any]
    bins: list[int]
    contributions: Floats
    scores: Floats
    probabilities: list[float]
    prediction: Any


def worked_row(card: Scorecard) -> Example:
    model, row = card.model, example_row(card.model)
    features = [_feature_values(item, row[item.column.name]) for item in card.inputs]
    bins = {
        position: model.features[position].bins(values)
        for position, values in zip(model.used_features, features, strict=True)
    }
    scores = model.scores(bins, 1)  # any exposure is 1
    return Example(
        {column: _value(column, row[column.name]) for column in card.columns},
        list(map(_own_bin, card.inputs, features)),
        model.contributions(bins, 1)[0],
        scores[0],
        [] if model.classes is None else model.probabilities(scores)[0].tolist(),
        model.predictions(scores).tolist()[0],
    )


def _value(column: Column, value: Any) -> Any:
    if column.kind != DATE or value is None:
        return value
    return as_seconds(pd.Series([value]), column.name).item()


def _feature_values(item: Input, value: Any) -> pd.Series:
    values = pd.Series([value], dtype=object)
    return date_part(pd.to_datetime(values), item.part) if item.part else values


def _own_bin(item: Input, values: pd.Series) -> int:
    if not item.part or values.isna().all():
        return int(item.feature.bins(values)[0])
    number = values.cat.codes[0] if item.part == "weekday" else values[0]
    return 1 + int(np.count_nonzero(item.cuts <= number))
