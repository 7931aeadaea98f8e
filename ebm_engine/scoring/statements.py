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
        _statement(outputs, part, chosen, style)
        for part, chosen in zip(reasons.parts, by_part, strict=False)
        if len(chosen)
    ]
    said = pa.concat_arrays(pieces).take(compute.inverse_permutation(order))
    return [
        pd.Series(said[start : start + rows], dtype="str") for start in range(0, len(flat), rows)
    ]


def partners(outputs: Outputs, part: Part, rows: Ints, style: ReasonStyle | None) -> Ints:
    """Give the other feature of the pair that a one-sided reason mostly comes from, or NO_REASON.

    Without it, a harmless value such as "not late" would stand alone as a reason for a refusal.
    """
    model, none = outputs.model, np.full(len(rows), NO_REASON)
    pairs = [at for at in part.shares if model.terms[at].is_pair]
    if style is None or style.toward is None or len(part.features) > 1 or not pairs:
        return none
    klass = style.class_on_axis(model) or 0
    bins = {at: outputs.bins[at][rows] for own in part.shares for at in model.terms[own].features}
    effects = {
        at: share * model.terms[at].contributions(bins)[:, klass]
        for at, share in part.shares.items()
    }
    total = np.sum(list(effects.values()), axis=0)
    pushes = np.array([effects[at] for at in pairs]) * np.sign(total)
    others = np.array([sum(model.terms[at].features) - part.features[0] for at in pairs])
    return np.where(pushes.sum(axis=0) > np.abs(total) / 2, others[pushes.argmax(axis=0)], none)


def _statement(outputs: Outputs, part: Part, rows: Ints, style: ReasonStyle | None) -> pa.Array:
    model, used = outputs.model, [at for at in part.features if at in outputs.bins]
    sides = (_values_said(outputs, at, rows, style is not None) for at in used)
    said = compute.binary_join_element_wise(*sides, " & ")
    if is_group(model, part):
        names = [model.title(model.features[at].name) for at in used]
        if sorted(part.title.split(" + ")) != sorted(names):  # or it would say them twice
            said = compute.binary_join_element_wise(part.title, said, ": ")
    found = partners(outputs, part, rows, style)
    for other in np.unique(found[found != NO_REASON]).tolist():
        partner = _values_said(outputs, other, rows, for_readers=True)
        both = compute.binary_join_element_wise(said, partner, " with ")
        said = compute.if_else(found == other, both, said)
    return said


def _values_said(outputs: Outputs, position: int, rows: Ints, for_readers: bool) -> pa.Array:
    model, feature = outputs.model, outputs.model.features[position]
    codes, values = pd.factorize(outputs.column(position).iloc[rows])
    name = model.title(feature.name) if for_readers else feature.name
    texts = _for_readers(model, feature, values) if for_readers else _as_they_are(values)
    said = compute.binary_join_element_wise(name, pa.array([MISSING_LABEL, *texts]), " = ")
    return said.take(codes + 1)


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
