"""A file's table before typing: names, and columns of cells."""

from dataclasses import dataclass, field

import pyarrow as pa

from ebm_engine.data.reading.notes import Notes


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

    def describe(self) -> str:
        if self.format == "parquet":
            return "Parquet."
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

    Columns hold text, or null for an empty cell; only Parquet and frames give other types.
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
