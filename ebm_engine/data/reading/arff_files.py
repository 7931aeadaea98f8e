"""ARFF, the format of Weka and OpenML."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import arff
import pyarrow as pa

from ebm_engine.data.reading.cells import Cells, Form
from ebm_engine.data.reading.limits import NUMBER_BYTES, Limits
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.storage import Bytes, Storage
from ebm_engine.data.reading.typed import typed_cells, whole_if_possible, within_limits
from ebm_engine.errors import DataError

_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_DECLARATION = re.compile(r"""@attribute\s+('(?:\\.|[^'])*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.I)
_BATCH_CELLS = 1 << 18


def is_arff(start: bytes) -> bool:
    return bool(_START.match(start))


def read_arff(data: Bytes, form: Form, notes: Notes, limits: Limits, storage: Storage) -> Cells:
    lines = _Lines(data, storage)
    try:
        document = arff.load(lines, return_type=arff.DENSE_GEN)
        kinds = dict(document["attributes"])
        limits.check("columns", len(kinds))
        schema = pa.schema({name: _arrow_type(kind) for name, kind in kinds.items()})
        if any(map(_is_sparse, storage.blocks(data))):  # a short line can stand for a wide row
            rows = sum(bytes(block).count(b"}") for block in storage.blocks(data)) - len(kinds)
            limits.check_unpacked(rows * len(kinds) * NUMBER_BYTES)
        table = storage.table(schema, within_limits(_batches(document["data"], schema), limits))
    except (arff.ArffException, ValueError, IndexError) as error:
        if isinstance(error, DataError):
            raise
        cause = _CAUSES.get(type(error), "is not as the format or the declarations require")
        raise DataError(
            f"Line {lines.number:,} of the ARFF file {cause} ({lines.last[:60]!r})."
        ) from None
    cells = typed_cells(table, form, notes)
    cells.columns = [whole_if_possible(column) for column in cells.columns]
    return cells


_CAUSES: dict[type, str] = {
    arff.BadAttributeName: "repeats a column's name",
    arff.BadAttributeType: "declares a type other than numeric, nominal, string or date",
    arff.BadDataFormat: "has too many or too few values",
    arff.BadNominalValue: "has a level that its column does not declare",
    arff.BadNumericalValue: "has text in a numeric column",
}


def _is_sparse(block: memoryview) -> bool:
    return bool(re.search(rb"\n[ \t]*\{", block))


def _arrow_type(kind: str | list[str]) -> pa.DataType:
    if isinstance(kind, list):
        return pa.dictionary(pa.int32(), pa.string())
    return pa.large_string() if kind == "STRING" else pa.float64()


def _batches(rows: Iterator[list[Any]], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    while batch := list(islice(rows, 1 + _BATCH_CELLS // len(schema))):
        columns = zip(zip(*batch, strict=True), schema.types, strict=True)
        yield pa.record_batch([pa.array(*column) for column in columns], schema)


class _Lines:
    """_Lines gives the library a file's lines in the spelling that it takes, and counts them."""

    def __init__(self, data: Bytes, storage: Storage) -> None:
        self._blocks: Iterable[memoryview] = storage.blocks(data)
        self.number, self.last = 0, ""

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            for line in io.TextIOWrapper(io.BytesIO(block), "utf-8-sig"):
                self.number, self.last = self.number + 1, line.strip()
                is_declaration = self.last.startswith("@")
                yield _declaration(self.last) if is_declaration else self.last.removesuffix(",")


def _declaration(line: str) -> str:
    if line.lower().startswith("@relation"):
        return "@relation table"
    if not (declared := _DECLARATION.fullmatch(line)):
        return line
    name, kind = declared.groups()
    if kind.startswith("{"):
        return f"@attribute {name} {kind[: kind.rfind('}') + 1]}"
    word = re.split(r"\W", kind)[0].lower()  # a range, a date's form or a comment may follow
    # The library knows no dates, and would cut the fraction off a number declared as an integer.
    return f"@attribute {name} { {'date': 'string', 'integer': 'real'}.get(word, word) }"
