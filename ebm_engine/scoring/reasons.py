"""Each row's largest contributions, and the words for them."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types
from pyarrow import compute

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import ParameterError
from ebm_engine.model import Model
from ebm_engine.scoring.outputs import Outputs
from ebm_engine.text import MISSING_LABEL, cell_text, number_text

_BATCH_CELLS = 1 << 19


def checked_reasons(model: Model, reasons: Any) -> int:
    """Check the number of reasons, and cap it at the model's number of terms."""
    if isinstance(reasons, bool) or not isinstance(reasons, int | np.integer) or reasons < 0:
        raise ParameterError(f"reasons must be a whole number, 0 or more, not {reasons!r:.40}.")
    return min(int(reasons), len(model.terms))


def largest_terms(outputs: Outputs, most: int) -> tuple[Ints, Floats]:
    """Return the positions and effects of each row's largest terms, of shape (rows, most).

    Of equal effects, the earlier term is first. Effects are on the link scale; with three or more
    classes, for the predicted one.
    """
    model, scores = outputs.model, outputs.scores
    terms, effects = np.empty((len(scores), most), np.intp), np.empty((len(scores), most))
    if not most:
        return terms, effects
    size = max(256, _BATCH_CELLS // (len(model.terms) * scores.shape[1]))
    for start in range(0, len(scores), size):
        batch = slice(start, start + size)
        klass = scores[batch].argmax(axis=1)
        rows = np.arange(len(klass))
        every = outputs.contributions(batch)
        own = every[rows, :, klass] if model.is_multiclass else every[:, :, 0]
        sizes = np.abs(own)
        for rank in range(most):  # for a few reasons, much quicker than sorting
            terms[batch, rank] = largest = sizes.argmax(axis=1)
            effects[batch, rank], sizes[rows, largest] = own[rows, largest], -1
    return terms, effects


def statements(outputs: Outputs, terms: Ints) -> list[pd.Series]:
    """Return texts such as "age = 42 & region = North", for each column of `terms`."""
    if not terms.size:
        return [pd.Series(dtype="str")] * terms.shape[1]
    model, rows, flat = outputs.model, len(terms), terms.ravel(order="F")
    order = np.argsort(flat.astype(np.min_scalar_type(len(model.terms))), kind="stable")
    by_term = np.split(order % rows, np.bincount(flat).cumsum()[:-1])
    pieces = [
        compute.binary_join_element_wise(
            *(_said(model.features[i].name, outputs.column(i).iloc[chosen]) for i in term.features),
            " & ",
        )
        for term, chosen in zip(model.terms, by_term, strict=False)
        if len(chosen)
    ]
    said = pa.concat_arrays(pieces).take(compute.inverse_permutation(order))
    return [
        pd.Series(said[start : start + rows], dtype="str") for start in range(0, len(flat), rows)
    ]


def _said(name: str, column: pd.Series) -> pa.Array:
    codes, values = pd.factorize(column)
    if types.is_float_dtype(column):  # `cell_text` would ask each of many numbers for its type
        texts = [number_text(value, 7) for value in values.tolist()]
    else:
        texts = [cell_text(value) for value in values.tolist()]
    said = compute.binary_join_element_wise(name, pa.array([MISSING_LABEL, *texts]), " = ")
    return said.take(codes + 1)
