"""Many rows' contributions as one long table, with no Python step for each line."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ebm_engine.arrays import Floats, Ints
from ebm_engine.scoring import Novelty, Outputs
from ebm_engine.text import CELL_DIGITS, cell_text

_NOTES = ("level not seen in training", "never missing in training", "outside the training range")
# Every set of notes, at the position whose bits name them.
_NOTE_SETS = [
    "; ".join(note for bit, note in enumerate(_NOTES) if bits >> bit & 1)
    for bits in range(1 << len(_NOTES))
]
_PLAIN_SIZES = (1e-4, 9_999)  # where a number has neither an exponent nor a separator


def term_lines(outputs: Outputs, classes: Ints, first: Mapping[str, Floats] = {}) -> pd.DataFrame:
    """Tabulate each row's terms for its class, the largest first, under the terms' positions.

    The parts in `first`, such as the intercept, come before each row's terms.
    """
    model, rows, fixed = outputs.model, len(outputs), len(first)
    contributions = outputs.contributions()[np.arange(rows), :, classes]
    order = np.argsort(-np.abs(contributions), axis=1, kind="stable") + fixed
    order = np.hstack([np.broadcast_to(np.arange(fixed), (rows, fixed)), order])
    texts = {at: _cell_texts(outputs.column(at)) for at in outputs.bins}
    bits = {at: _note_bits(outputs.novelty(at)) for at in outputs.bins}
    values = [pa.repeat("", rows)] * fixed + [
        pc.binary_join_element_wise(*map(texts.get, term.features), ", ") for term in model.terms
    ]
    notes: list[Ints] = [np.zeros(rows, np.uint8)] * fixed
    notes += [bits[term.features[0]] | bits[term.features[-1]] for term in model.terms]
    line = (order * rows + np.arange(rows)[:, None]).ravel()  # in arrays that go term by term
    columns = {
        "term": pa.array([*first, *model.term_names], pa.string()).take(order.ravel()),
        "value": pa.chunked_array(values, pa.string()).combine_chunks().take(line),
        "contribution": np.vstack([*first.values(), contributions.T]).take(line),
        "note": pa.array(_NOTE_SETS).take(np.array(notes, np.uint8).take(line)),
    }
    return pd.DataFrame(pa.table(columns).to_pandas().set_axis(order.ravel() - fixed))


def _note_bits(novelty: Novelty) -> Ints:
    marks = (novelty.unseen_level, novelty.newly_missing, novelty.below | novelty.above)
    return np.packbits(marks, axis=0, bitorder="little").ravel()


def _cell_texts(column: pd.Series) -> pa.Array:
    """Give each cell's `cell_text`. Arrow writes the plain numbers, which are seldom repeated."""
    is_plain, plain = np.full(len(column), False), pa.nulls(len(column), pa.string())
    if column.dtype in (np.float32, np.float64):
        numbers = column.to_numpy(np.float64)
        is_plain = (np.abs(numbers) >= _PLAIN_SIZES[0]) & (np.abs(numbers) < _PLAIN_SIZES[1])
        numbers = np.where(is_plain, numbers, 1)
        scale = 10 ** (CELL_DIGITS - 1 - np.floor(np.log10(np.abs(numbers))))
        plain = pa.array(np.round(numbers * scale) / scale).cast(pa.string())
    codes, distinct = pd.factorize(column[~is_plain], use_na_sentinel=False)
    others = pa.array(map(cell_text, distinct), pa.string()).take(codes)
    return pc.replace_with_mask(plain, ~is_plain, others)
