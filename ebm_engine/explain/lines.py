"""Many rows' contributions as one long table, with no Python step for each line."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ebm_engine.arrays import Floats, Ints
from ebm_engine.model import parts_of
from ebm_engine.scoring import Novelty, Outputs
from ebm_engine.text import CELL_DIGITS, cell_text

_NOTES = ("level not seen in training", "never missing in training", "outside the training range")
# Every set of notes, at the position whose bits name them.
_NOTE_SETS = [
    "; ".join(note for bit, note in enumerate(_NOTES) if bits >> bit & 1)
    for bits in range(1 << len(_NOTES))
]
_PLAIN_SIZES = (1e-4, 9_999)  # where a number has neither an exponent nor a separator


def contribution_lines(
    outputs: Outputs, by: str, contributions: Floats, first: Mapping[str, Floats]
) -> pd.DataFrame:
    """Tabulate each row's terms, features or groups, the largest first.

    `contributions` has a column for each of `parts_of(model, by)`. The lines in `first`, such as
    the intercept, come before each row's others, and have negative numbers in the index. The rest
    have their parts' positions.
    """
    rows, fixed, every = len(outputs), len(first), parts_of(outputs.model, by)
    used = np.flatnonzero([bool(part.shares) for part in every])
    if len(used) < len(every):
        contributions = contributions[:, used]
    order = np.argsort(-np.abs(contributions), axis=1, kind="stable") + fixed
    order = np.hstack([np.broadcast_to(np.arange(fixed), (rows, fixed)), order])
    texts = {at: _cell_texts(outputs.column(at)) for at in outputs.bins}
    bits = {at: _note_bits(outputs.novelty(at)) for at in outputs.bins}
    members = [[at for at in every[part].features if at in texts] for part in used]
    values = [pa.repeat("", rows)] * fixed + [
        pc.binary_join_element_wise(*map(texts.get, own), ", ") for own in members
    ]
    notes: list[Ints] = [np.zeros(rows, np.uint8)] * fixed
    notes += [reduce(np.bitwise_or, [bits[at] for at in own]) for own in members]
    names = [*first, *(every[part].name for part in used)]
    line = (order * rows + np.arange(rows)[:, None]).ravel()  # in arrays that go part by part
    columns = {
        by: pa.array(names, pa.string()).take(order.ravel()),
        "value": pa.chunked_array(values, pa.string()).combine_chunks().take(line),
        "contribution": np.vstack([*first.values(), contributions.T]).take(line),
        "note": pa.array(_NOTE_SETS).take(np.array(notes, np.uint8).take(line)),
    }
    positions = np.append(np.arange(-fixed, 0), used).take(order.ravel())
    return pd.DataFrame(pa.table(columns).to_pandas().set_axis(positions))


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
