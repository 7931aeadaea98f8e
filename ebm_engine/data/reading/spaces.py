"""Tables whose columns are set apart by spaces, as programs print them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ebm_engine.data.reading.cell_kinds import cell_kind

_QUOTED = rb'(?:"[^"]*")+(?!\S)'
_WORDS = re.compile(_QUOTED + rb"|\S+")
_PHRASES = re.compile(_QUOTED + rb"|\S+(?: \S+)*")  # it takes two spaces or a tab to end one
_NUMBER = re.compile(rb"[-+]?(?:\d+[.,]\d+|\d+\.?|\.\d+)(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(rb"[-+]?\d{1,3}(?: \d{3})+(?:[.,]\d+)?")
_WIDE_GAP = re.compile(rb'\S(?:\s{2,}|\t)\S|" [\d"-]|\d "')
_LEAST_SHARE_AGREEING = 0.6


class Spacing(NamedTuple):
    """A Spacing finds the cells of a line. `agreeing` first lines have `width` of them."""

    cell: re.Pattern[bytes]
    width: int
    agreeing: int

    def with_tabs(self, text: bytes) -> bytes:
        """Put one tab between the cells of each line. A line of prose stays one cell."""
        return b"".join(self._line(line) + b"\n" for line in text.splitlines())

    def head_with_tabs(self, lines: Sequence[bytes]) -> list[bytes]:
        """Do the same to the first lines, where a header may lack a name for the row labels."""
        tabbed = [self._line(line) + b"\n" for line in lines]
        first = next(at for at, line in enumerate(tabbed) if line.count(b"\t") == self.width - 1)
        if first and _count_numbers(self.cell.findall(lines[first])):
            above = lines[first - 1]
            if len(names := self.cell.findall(above.lstrip(b"#"))) == self.width:
                tabbed[first - 1] = b"\t".join(names) + b"\n"
            elif len(names) == self.width - 1 and above[:1] in b' \t"':
                tabbed[first - 1] = b"\t".join([b"", *names]) + b"\n"
        return tabbed

    def _line(self, line: bytes) -> bytes:
        cells = self.cell.findall(line)
        is_prose = line.startswith(b"# ") or (
            len(cells) != self.width and _count_numbers(cells) * 2 < len(cells)
        )
        return (b" " if is_prose else b"\t").join(cells)


def find_spacing(lines: Sequence[bytes]) -> Spacing | None:
    """Find how spaces split most of the lines into the same number of cells, if they do."""
    lines = _table_lines(lines)

    def spacing(cell: re.Pattern[bytes]) -> Spacing:
        widths = Counter(width for line in lines if (width := len(cell.findall(line))) > 1)
        return Spacing(cell, *(widths.most_common(1) or [(1, 0)])[0])

    best = max(map(spacing, (_WORDS, _PHRASES)), key=lambda found: found.agreeing)
    return best if best.agreeing > max(1, len(lines) * _LEAST_SHARE_AGREEING) else None


def is_spaced_table(lines: Sequence[bytes], spacing: Spacing, separator: str | None) -> bool:
    """Say whether the spaces set columns apart, rather than the words of a cell.

    `separator` is another one that splits the lines as evenly.
    """
    lines = _table_lines(lines)
    rows = {
        line: cells for line in lines if len(cells := spacing.cell.findall(line)) == spacing.width
    }
    numbers = sum(map(_count_numbers, rows.values())) / len(rows)
    if separator:
        parts = [[part.strip() for part in line.split(separator.encode())] for line in rows]
        has_figures = numbers >= sum(map(_count_numbers, parts)) / len(rows) + 0.5
        is_decimal_comma = separator == "," and b"," not in lines[0] and numbers >= 1.5
        is_mixed = separator == "\t" and any(b"  " in part for one in parts for part in one)
        return is_decimal_comma or (has_figures and is_mixed)
    if looks_aligned(list(rows)):
        return True
    is_one_value = sum(_is_one_value(line, cells) for line, cells in rows.items()) > len(rows) / 2
    return not is_one_value and numbers >= (0.5 if lines[0] in rows else 1.5)


def looks_aligned(lines: Sequence[bytes]) -> bool:
    return sum(bool(_WIDE_GAP.search(line)) for line in lines) > max(1, len(lines) / 2)


def _table_lines(lines: Sequence[bytes]) -> list[bytes]:
    return [text for line in lines if (text := line.strip()) and not line.startswith(b"# ")]


def _count_numbers(cells: Sequence[bytes]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _is_one_value(line: bytes, cells: Sequence[bytes]) -> bool:
    """Say whether a line is a single value with a space in it, such as 12 kg or 1 200."""
    kind = cell_kind(line.decode(errors="replace"))
    if kind == "date":
        return not _count_numbers(cells) or bool(_NUMBER.fullmatch(cells[0]))
    return bool(_THOUSANDS.fullmatch(line)) or (kind == "number" and _count_numbers(cells) < 2)
