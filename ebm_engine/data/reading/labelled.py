"""SPSS, Stata and SAS files, whose codes may have labels."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import IO, Any, NamedTuple, cast

import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ebm_engine.data.reading.cells import Cells, Form, is_text
from ebm_engine.data.reading.limits import NUMBER_BYTES, Limits
from ebm_engine.data.reading.names import name_key
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.typed import (
    arrow_table,
    typed_cells,
    unpacked_bytes,
    whole_if_possible,
)
from ebm_engine.data.reading.unread import knowing
from ebm_engine.errors import DataError
from ebm_engine.text import level_name, listing


class Dialect(NamedTuple):
    """A Dialect is a kind of file: its program, how it starts, and pyreadstat's reader for it."""

    program: str
    start: bytes
    reader: str


_DIALECTS = (
    Dialect("SPSS", rb"\$FL[23]@\(#\)", "read_sav"),
    Dialect("SPSS", rb"(?s).{40}ASCII SPSS PORT FILE", "read_por"),
    Dialect("Stata", rb"<stata_dta>|[h-s][\x01\x02]\x01\x00", "read_dta"),
    Dialect("SAS", rb"\x00{12}\xc2\xea\x81\x60", "read_sas7bdat"),
    Dialect("SAS", rb"HEADER RECORD\*{7}LIB", "read_xport"),
)
_FIRST_ROWS = 256


def find_dialect(start: bytes) -> Dialect | None:
    return next((dialect for dialect in _DIALECTS if re.match(dialect.start, start)), None)


def read_labelled(
    file: IO[bytes],
    dialect: Dialect,
    encoding: str | None,
    types: Mapping[str, str | None],
    limits: Limits,
    catalog: IO[bytes] | None = None,
) -> Cells:
    """Read the table. `types` are those asked of its columns, and `catalog` has SAS's labels."""
    import pyreadstat  # only these files need it, and it is slow to load

    def read(**arguments: Any) -> Any:
        file.seek(0)
        if encoding and dialect.reader != "read_por":
            arguments["encoding"] = encoding
        return getattr(pyreadstat, dialect.reader)(file, **arguments)

    form = Form(dialect.program.lower(), encoding)
    with knowing(format=form.format):
        try:
            declared = {"user_missing": True} if dialect.reader == "read_sav" else {}
            _, details = read(metadataonly=True, **declared)
            limits.check("columns", details.number_columns)
            stated_rows = max(details.number_rows or 0, 0)
            limits.check("rows", stated_rows)
            limits.check_unpacked(stated_rows * details.number_columns * NUMBER_BYTES)
            parts = _parts(partial(read, dates_as_pandas_datetime=True), limits)
            table = arrow_table(pd.concat(list(parts), ignore_index=True))
            labels = details.variable_value_labels
            if catalog and dialect.program == "SAS":
                formats = pyreadstat.read_sas7bcat(cast(Any, catalog))[1].value_labels
                used = details.variable_to_label.items()
                labels = {name: formats[one] for name, one in used if one in formats}
        except (
            pyreadstat.ReadstatError,
            pyreadstat.PyreadstatError,
            OverflowError,
            ValueError,
        ) as error:
            if isinstance(error, DataError):
                raise
            raise DataError(
                f"The {dialect.program} file is damaged or cut short, or its encoding must be "
                f"named ({error})."
            ) from None
    cells, asked = typed_cells(table, form, Notes()), {name_key(k): v for k, v in types.items()}
    for at, name in enumerate(cells.names):
        column = cells.columns[at]
        if is_text(column):  # these files have no other way to leave a text out
            column = compute.if_else(compute.equal(column, ""), None, column)
        column = whole_if_possible(column)
        if name in details.missing_ranges:
            cells.notes.add("the codes that the file declares as missing are missing.", name)
        if name in labels:
            is_ordered = details.variable_measure.get(name) == "ordinal"
            coded = _Coded(name, column, labels[name], is_ordered)
            column = coded.as_type(asked.get(name_key(name)), cells.notes)
        cells.columns[at] = column
    limits.check_unpacked(sum(map(unpacked_bytes, cells.columns)))
    return cells


def _parts(read: Callable[..., Any], limits: Limits) -> Iterator[pd.DataFrame]:
    """Read a few rows, and then as many as the limits would allow if the rest were like them."""
    rows, size, step = 0, 0, _FIRST_ROWS
    while True:
        part, _ = read(row_offset=rows, row_limit=step)
        limits.check("rows", rows := rows + len(part))
        cell_bytes = part.memory_usage(index=False, deep=True).sum()
        limits.check_unpacked(size := size + int(cell_bytes))
        if len(part) or not rows:
            yield part
        if len(part) < step:
            return
        allowed = min(limits.rows - rows, (limits.bytes - size) * rows // max(size, 1))
        step = min(allowed + 1, 2**31 - 1)


class _Coded(NamedTuple):
    """A _Coded is a column of codes, with the labels of some or all of them."""

    name: str
    codes: pa.ChunkedArray
    labels: Mapping[Any, str]
    is_ordered: bool

    def as_type(self, wanted: str | None, notes: Notes) -> pa.ChunkedArray:
        """Give the labels or the codes.

        Numbers with only some labels, such as ages with 99 for "Refused", stay numbers.
        """
        present = sorted(compute.unique(self.codes).drop_null().to_pylist())
        labelled = [code for code in present if self.labels.get(code)]
        if not labelled or wanted in ("number", "date"):
            return self.codes
        if wanted in ("category", "ordered") or labelled == present or is_text(self.codes):
            notes.add("the codes were replaced by their labels.", self.name)
            return self._levels(present, self.is_ordered or wanted == "ordered")
        shown = listing([f"{level_name(code)} = {self.labels[code]}" for code in labelled])
        remark = (
            f"kept as numbers, as only some have labels: {shown}. Declare any that mean missing, "
            "or make the column a category."
        )
        notes.add(remark, self.name, doubt=True)
        return self.codes

    def _levels(self, present: list[Any], is_ordered: bool) -> pa.ChunkedArray:
        names = {code: self.labels.get(code) or level_name(code) for code in present}
        uses = Counter({**self.labels, **names}.values())
        levels = [
            name if uses[name] == 1 else f"{name} ({level_name(code)})"
            for code, name in names.items()
        ]
        positions = compute.index_in(self.codes, pa.array(present, self.codes.type))
        return pa.chunked_array(
            [pa.DictionaryArray.from_arrays(positions.combine_chunks(), levels, ordered=is_ordered)]
        )
