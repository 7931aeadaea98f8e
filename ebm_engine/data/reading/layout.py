"""From a grid of cells to a table: no empty rows, no foot, and a name for every column."""

import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
from pyarrow import compute

from ebm_engine.arrays import Flags
from ebm_engine.data.reading.cells import Cells
from ebm_engine.data.reading.footer import count_foot_rows
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.storage import Storage
from ebm_engine.model import ReadOptions
from ebm_engine.text import count, listing


def _blank(column: pa.ChunkedArray) -> Flags:
    return np.asarray(compute.utf8_is_space(column).fill_null(True))


def _empty_rows(columns: list[pa.ChunkedArray], storage: Storage) -> Flags:
    empty = _blank(columns[0])
    for column in columns[1:]:
        if empty.any():
            empty = empty & _blank(column)
            storage.release()
    return empty


def _without(
    empty: Flags, columns: list[pa.ChunkedArray], storage: Storage
) -> list[pa.ChunkedArray]:
    filtered = (pa.table({"cells": column.filter(~empty)}) for column in columns)
    return [table[0] for table in storage.keep(filtered)]


def trim(cells: Cells, options: ReadOptions, storage: Storage) -> Cells:
    if not cells.rows:
        return cells
    notes = cells.notes
    named = zip(cells.names, cells.columns, strict=True)
    kept = [(name, column) for name, column in named if name or not _blank(column).all()]
    if len(kept) < len(cells.names):
        notes.add(f"Skipped {count(len(cells.names) - len(kept), 'empty column')}.")
    names, columns = [name for name, _ in kept], [column for _, column in kept]
    if not columns:
        return Cells([], [], cells.form, notes)
    empty, after_gap = _empty_rows(columns, storage), 0
    if empty.any():
        notes.add(f"Skipped {count(int(empty.sum()), 'empty row')}.")
        columns = _without(empty, columns, storage)
        if len(gaps := np.flatnonzero(np.diff(np.flatnonzero(~empty)) > 1)):
            after_gap = len(columns[0]) - 1 - int(gaps[-1])
    foot = (
        count_foot_rows(columns, after_gap) if options.footer_rows is None else options.footer_rows
    )
    if foot := min(foot, len(columns[0])):
        first = next(text for column in columns if (text := (column[-foot].as_py() or "").strip()))
        notes.add(
            f"Skipped {count(foot, 'row')} of totals or notes at the foot, from {first[:60]!r}."
        )
        columns = [column[: len(column) - foot] for column in columns]
    cells.form.footer_rows = foot
    return Cells(names, columns, cells.form, notes)


def distinct_names(given: list[str], notes: Notes) -> list[str]:
    tidy = [unicodedata.normalize("NFC", " ".join(name.splitlines()).strip()) for name in given]
    taken, seen, names = set(tidy), Counter[str](), []
    for position, name in enumerate(tidy, 1):
        base = name or f"column_{position}"
        seen[base] += 1
        new, number = base, seen[base]
        while (new != name or seen[base] > 1) and new in taken:
            new, number = f"{base}_{max(number, 2)}", max(number, 2) + 1
        taken.add(new)
        names.append(new)
    renamed = [new for new, old in zip(names, tidy, strict=True) if new != old]
    if renamed and any(tidy):
        notes.add(f"Columns with a repeated or empty name became {listing(renamed)}.")
    return names
