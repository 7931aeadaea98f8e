"""Measuring a sheet before it is loaded, since a small workbook can stand for a huge table.

The library holds a sheet's whole rectangle, and a copy of a shared text for each cell that has it.
"""

import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from pathlib import PurePosixPath
from xml.etree import ElementTree

from ebm_engine.data.reading.limits import LimitError, Limits
from ebm_engine.data.reading.storage import BLOCK_BYTES

CELL_BYTES = 32
_MOST_SPARSE_CELLS = 6_000_000
_LEAST_SHARE_FILLED = 1 / 50
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c [^>]*?\br=[\"']([A-Z]+)(\d+)[^>]*(?<!/)><(?!/)")
_SHARED_CELL = re.compile(rb"t=[\"']s[\"'][^>]*>\s*<(?:\w+:)?v>(\d+)")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b(?:/>|.*?si>)", re.DOTALL)
_MARKUP_BYTES = len("<si><t></t></si>")


def check_sheet(archive: zipfile.ZipFile, sheet: str, limits: Limits) -> None:
    """Refuse a sheet of an .xlsx file that is past the limits, or has a stray cell far away."""
    if not (part := _part_of(archive, sheet)):
        return
    lengths = [
        max(0, len(text) - _MARKUP_BYTES)
        for name in archive.namelist()
        if name.lower().endswith("sharedstrings.xml")
        for block in _blocks(archive, name, b"si>")
        for text in _SHARED_TEXT.findall(block)
    ]
    letters, last_row, filled, text_bytes = {b"A"}, 0, 0, 0
    for block in _blocks(archive, part, b"row>"):
        if cells := _FILLED_CELL.findall(block):
            columns, rows = zip(*cells, strict=True)
            letters.update(columns)
            last_row, filled = max(last_row, *map(int, set(rows))), filled + len(cells)
        shared = map(int, _SHARED_CELL.findall(block))
        text_bytes += sum(lengths[at] for at in shared if at < len(lengths))
        limits.check_unpacked(text_bytes + filled * CELL_BYTES)
    last_column = max(letters, key=_column_number)
    area = _column_number(last_column) * last_row
    if area > _MOST_SPARSE_CELLS and filled < area * _LEAST_SHARE_FILLED:
        raise LimitError(
            f"The sheet {sheet!r} reaches column {last_column.decode()} and row {last_row:,}, but "
            f"has only {filled:,} filled cells. That is past the limit for a nearly empty sheet: "
            "delete the stray cells outside the table."
        )
    limits.check_unpacked(text_bytes + area * CELL_BYTES)


def _column_number(letters: bytes) -> int:
    return reduce(lambda total, letter: total * 26 + letter - ord("A") + 1, letters, 0)


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    """Find the archive's file that holds a sheet. Other kinds of workbook have none."""
    parts = {name.lower(): name for name in archive.namelist()}
    try:
        book, links = (
            ElementTree.fromstring(archive.read(parts[name]))
            for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
    except (KeyError, ElementTree.ParseError):
        return None
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for entry in book.iterfind(".//{*}sheet"):
        if entry.get("name") == sheet:
            link = next((value for key, value in entry.items() if key.endswith("}id")), None)
            target = targets.get(link, "").removeprefix("xl/")
            return parts.get(str(PurePosixPath("xl", target)).lstrip("/").lower())
    return None


def _blocks(archive: zipfile.ZipFile, name: str, closing: bytes) -> Iterator[bytes]:
    """Yield a file of the archive in pieces, each of which ends with a tag like `closing`."""
    rest = b""
    with archive.open(name) as file:
        while block := file.read(BLOCK_BYTES):
            whole, tag, unfinished = block.rpartition(closing)
            if tag:
                yield rest + whole + tag
            rest = unfinished if tag else rest + block
    yield rest
