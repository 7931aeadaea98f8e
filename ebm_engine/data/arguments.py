"""y, weights, init_score and groups as users pass them, checked."""

from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints, Labels
from ebm_engine.errors import DataError
from ebm_engine.model import Loss, as_array, as_numbers
from ebm_engine.text import listing

MAX_CLASSES = 100
_MOST_FRACTIONAL_CLASSES = 10


def one_per_row(values: Any, name: str, rows: int) -> pd.Series:
    if not isinstance(values, pd.Series):
        # NumPy would turn a NaN among text into the text "nan".
        listed = isinstance(values, list | tuple)
        array = as_array(pd.DataFrame(list(values)) if listed else values)
        array = array.ravel() if listed and array.shape[1] < 2 else array
        if array.ndim == 2 and array.shape[1] == 1:
            from sklearn.utils import column_or_1d  # slow to import

            array = column_or_1d(array, warn=True)
        if array.ndim != 1:
            raise DataError(f"{name} should be a 1d array, but has shape {array.shape}.")
        values = pd.Series(array)
    if len(values) != rows:
        raise DataError(f"X has {rows:,} rows, but {name} has {len(values):,}.")
    column: pd.Series = values.reset_index(drop=True)
    return column


def _refuse_rows(wrong: Flags, complaint: str) -> None:
    if wrong.any():
        rows = np.flatnonzero(wrong).tolist()
        raise DataError(f"{complaint} in {len(rows):,} row(s), at position {listing(rows)}.")


def finite_numbers(column: pd.Series, name: str) -> Floats:
    numbers = as_numbers(column, name)
    _refuse_rows(np.isnan(numbers), f"{name} is missing (NaN)")
    _refuse_rows(np.isinf(numbers), f"{name} is infinite")
    return numbers


def checked_weights(weights: Any, rows: int, name: str = "sample_weight") -> Floats | None:
    if weights is None:
        return None
    numbers = finite_numbers(one_per_row(weights, name, rows), name)
    _refuse_rows(numbers < 0, f"{name} is negative")
    if not numbers.any():
        raise DataError(f"{name} is zero in every row; at least one weight must be non-zero.")
    return numbers


def checked_offset(
    init_score: Any, table: Any, shape: tuple[int, int], loss: Loss
) -> Floats | None:
    """Return scores of this shape, (rows, classes), from numbers or another model's predictions."""
    if init_score is None:
        return None
    if hasattr(init_score, "predict_proba"):
        shares = np.clip(init_score.predict_proba(table), 1e-12, 1 - 1e-12)
        init_score = loss.link.apply(shares[:, 1:] if shape[1] == 1 else shares)
    elif hasattr(init_score, "predict") and loss.is_survival:
        init_score = init_score.predict(table)
    elif hasattr(init_score, "predict"):
        init_score = loss.link.apply(init_score.predict(table))
    offset = as_array(init_score).astype(np.float64, copy=False)
    offset = offset[:, None] if offset.ndim == 1 else offset
    if offset.shape != shape:
        wanted = shape if shape[1] > 1 else shape[:1]
        raise DataError(f"init_score must have shape {wanted}, not {np.shape(init_score)}.")
    _refuse_rows(~np.isfinite(offset.sum(axis=1)), "init_score is missing or infinite")
    return offset


def group_codes(groups: pd.Series) -> Ints:
    """Number the groups from 0. A row without a group is a group of its own."""
    codes, names = pd.factorize(groups)
    alone = codes < 0
    codes[alone] = len(names) + np.arange(alone.sum())
    if codes.max() == 0:
        raise DataError("Every row is in the same group, so none can be left out for validation.")
    return codes


def class_labels(target: pd.Series) -> Labels:
    name = "y" if target.name is None else repr(target.name)
    _refuse_rows(target.isna().to_numpy(), f"The target {name} is missing (NaN)")
    labels: Labels = np.asarray(target.infer_objects())
    if labels.dtype.kind in "fc":
        finite_numbers(pd.Series(labels), f"The target {name}")
    return labels


def find_classes(labels: Labels) -> tuple[Labels, Ints]:
    """Return the sorted classes, and each row's position among them."""
    codes, found = pd.factorize(labels)
    if found.dtype == object and not all(isinstance(label, str) for label in found):
        raise DataError(
            "Unknown label type: classes must be all text, all numbers or all booleans, not "
            f"{listing(found.tolist())}."
        )
    fractional = found.dtype.kind == "f" and bool((found > np.floor(found)).any())
    if len(found) > (_MOST_FRACTIONAL_CLASSES if fractional else MAX_CLASSES):
        raise DataError(
            f"Unknown label type: the target has {len(found):,} different values, so it looks "
            "continuous. To predict a number, use regression (ExplainableBoostingRegressor)."
        )
    if len(found) < 2:
        raise DataError(
            f"The target has only one class, {listing(found.tolist())}. Training needs two or more."
        )
    order = np.argsort(found)
    return found[order], np.argsort(order)[codes]
