"""The words for rows' reasons, such as "age = 42 & region = North"."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types
from pyarrow import compute

from ebm_engine.arrays import Ints
from ebm_engine.model import Feature, Model, Part, shown_value, with_unit
from ebm_engine.scoring.outputs import Outputs
from ebm_engine.scoring.reasons import NO_REASON, Reasons
from ebm_engine.scoring.styles import ReasonStyle
from ebm_engine.text import CELL_DIGITS, MISSING_LABEL, cell_text, level_name, number_text


def feature_text(model: Model, feature: Feature, value: Any) -> str:
    """Write a feature's value for readers, alike whether it is stored as an integer or a float."""
    if feature.has_levels and not pd.isna(value):
        value = level_name(value)
    elif isinstance(value, Integral) and not isinstance(value, bool):
        value = float(value)
    return shown_value(model, feature.name, value)


def is_group(model: Model, part: Part) -> bool:
    return part.name != " & ".join(model.features[at].name for at in part.features)


def statements(outputs: Outputs, reasons: Reasons, style: ReasonStyle | None) -> list[pd.Series]:
    """Return the texts for each rank. With a style, they have display names, units and labels."""
    if not reasons.chosen.size:
        return [pd.Series(dtype="str")] * reasons.chosen.shape[1]
    rows, flat = len(outputs), reasons.chosen.ravel(order="F") - NO_REASON
    order = np.argsort(flat.astype(np.min_scalar_type(len(reasons.parts))), kind="stable")
    blank, *by_part = np.split(order % rows, np.bincount(flat).cumsum()[:-1])
    pieces = [pa.nulls(len(blank), pa.string())] + [
        _statement(outputs, part, chosen, style is not None)
        for part, chosen in zip(reasons.parts, by_part, strict=False)
        if len(chosen)
    ]
    said = pa.concat_arrays(pieces).take(compute.inverse_permutation(order))
    return [
        pd.Series(said[start : start + rows], dtype="str") for start in range(0, len(flat), rows)
    ]


def _statement(outputs: Outputs, part: Part, rows: Ints, for_readers: bool) -> pa.Array:
    model, sides = outputs.model, []
    for at in (at for at in part.features if at in outputs.bins):
        feature, (codes, values) = model.features[at], pd.factorize(outputs.column(at).iloc[rows])
        name = model.title(feature.name) if for_readers else feature.name
        texts = _for_readers(model, feature, values) if for_readers else _as_they_are(values)
        said = compute.binary_join_element_wise(name, pa.array([MISSING_LABEL, *texts]), " = ")
        sides.append(said.take(codes + 1))
    joined = compute.binary_join_element_wise(*sides, " & ")
    if is_group(model, part):
        return compute.binary_join_element_wise(part.title, joined, ": ")
    return joined


def _as_they_are(values: pd.Index) -> list[str]:
    if types.is_float_dtype(values):  # `cell_text` would ask each of many numbers for its type
        return [number_text(value, CELL_DIGITS) for value in values.tolist()]
    return [cell_text(value) for value in values.tolist()]


def _for_readers(model: Model, feature: Feature, values: pd.Index) -> list[str]:
    is_plain = not (feature.has_levels or model.schema.caption(feature.name).labels)
    if is_plain and types.is_float_dtype(values):
        unit = model.schema.unit(feature.name)
        return [with_unit(text, unit) for text in _as_they_are(values)]
    return [feature_text(model, feature, value) for value in values.tolist()]
