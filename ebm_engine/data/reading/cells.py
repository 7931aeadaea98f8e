"""A file's table before typing: names, and columns of cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from ebm_engine.data.reading.notes import Notes

FILE_KINDS = "CSV, TSV, TXT, Excel, Parquet, JSON, SPSS, Stata, SAS or ARFF (also .gz or .zip)"
_FORMATS_WITH_NAMES = {
    "parquet": "Parquet",
    "json": "JSON records",
    "arff": "ARFF",
    "spss": "SPSS",
    "stata": "Stata",
    "sas": "SAS",
}


class Expected(NamedTuple):
    """Expected is what a model knows of a file: the columns it `needs`, and columns' `types`."""

    needs: tuple[str, ...] = ()
    types: Mapping[str, str | None] = {}


NOTHING_EXPECTED = Expected()


@dataclass
class Form:
    """A Form records how a file turned out to be written. `first_lines` are shown to the user."""

    format: str = "text"
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: tuple[int, ...] = ()
    footer_rows: int = 0
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    day_first: bool | None = None
    first_lines: list[str] = field(default_factory=list)

    @property
    def has_layout(self) -> bool:
        """Say whether the header and the foot have to be found among the file's rows."""
        return self.format in ("text", "workbook")

    @property
    def has_encoding(self) -> bool:
        return self.format not in ("workbook", "parquet", "frame")

    def describe(self) -> str:
        if not self.has_layout:
            return f"{_FORMATS_WITH_NAMES.get(self.format, 'Table')}."
        lines = " to ".join(
            str(line) for line in sorted({*self.header_row[:1], *self.header_row[-1:]})
        )
        header = f"header on line {lines}" if lines else "no header"
        if self.format == "workbook":
            return f"Workbook, sheet {self.sheet!r}, {header}."
        return (
            f"Text in {self.encoding}, separator {self.separator!r}, decimal mark "
            f"{self.decimal!r}, {header}."
        )


@dataclass
class Cells:
    """Cells are a file's table before its columns are typed.

    Columns hold text, or null for an empty cell; formats that store types give others too.
    """

    names: list[str]
    columns: list[pa.ChunkedArray]
    form: Form
    notes: Notes

    @property
    def rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def preview(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n")[:400] for line in lines[:20]]
