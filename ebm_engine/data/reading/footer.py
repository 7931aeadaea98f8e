"""Total rows and notes below a table."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyarrow import compute

from ebm_engine.data.reading.header import cell_kind
from ebm_engine.data.reading.numbers import NumberReader

_MOST_FOOT_ROWS = 40
_TOTAL_WORDS = (
    r"(grand |sub-? ?|overall )?(totals?|sum|average|mean)"
    r"|totale?s?|totaal|summe|gesamt(summe|ergebnis)?"
    r"|insgesamt|suma|합 ?계|총 ?계|총합계?|소 ?계|계|合 ?計|総計|合计|总计|計"
)
_TOTAL = re.compile(rf"({_TOTAL_WORDS})\s*:?", re.IGNORECASE)
_MENTIONS_TOTAL = re.compile(rf"\b({_TOTAL_WORDS}|all)\b", re.IGNORECASE)
_NOTE = re.compile(
    r"[*※©†#`]|\(?\d+\)\s|\(?\d+ rows?\b"
    r"|(sources?|notes?|quelle|fuente|자료|출처|주|注|出典|資料)\s*\d*\s*[:：)]",
    re.IGNORECASE,
)


def is_remark(record: Sequence[str]) -> bool:
    """Say whether a line reads as prose or a total, and not as a row that was cut short."""
    cells = [cell.strip() for cell in record if cell.strip()]
    if not cells or _NOTE.match(cells[0]) or _MENTIONS_TOTAL.search(cells[0]):
        return True
    return cell_kind(cells[0]) == "word" and (cells[0].count(" ") >= 2 or cells[0].endswith(":"))


def count_foot_rows(columns: list[pa.ChunkedArray], after_gap: int) -> int:
    """Count the last rows that are not data. The last `after_gap` rows follow an empty one."""
    rows = len(columns[0])
    most = min(_MOST_FOOT_ROWS, rows - 2)
    if most < 1:
        return 0
    tail = list(zip(*(column[rows - most :].to_pylist() for column in columns), strict=True))
    foot = 0
    for taken, row in enumerate(reversed(tail), 1):
        cells = [(cell or "").strip() for cell in row]
        above = [column[: rows - taken] for column in columns]
        if _is_total(cells, above) or _is_note(cells, above, taken <= after_gap <= most):
            foot = taken
        elif len(cells) < 3 or sum(map(bool, cells)) > 1:  # a lone cell may be a note below a total
            break
    return foot


def _is_new(cell: str, column: pa.ChunkedArray) -> bool:
    return bool(compute.index(column, cell).as_py() < 0)


def _holds_values(column: pa.ChunkedArray) -> bool:
    kinds = [cell_kind(cell.strip()) for cell in column[:50].drop_null().to_pylist()]
    return len(kinds) - kinds.count("blank") > 2 * kinds.count("word")


def _is_note(cells: list[str], above: list[pa.ChunkedArray], after_gap: bool) -> bool:
    filled = sum(map(bool, cells))
    if not cells[0] or len(cells) < 2 or not _is_new(cells[0], above[0]):
        return False
    if _NOTE.match(cells[0]) and not any(
        _NOTE.match(cell) for cell in above[0][:50].drop_null().to_pylist()
    ):
        return filled <= 2 or all(cell_kind(cell) in ("word", "blank") for cell in cells)
    if filled > max(1, min(2, len(cells) // 2)) or cell_kind(cells[0]) != "word":
        return False
    longest = compute.max(compute.utf8_length(above[0][:1000])).as_py() or 0
    return after_gap or _holds_values(above[0]) or (is_remark(cells) and len(cells[0]) > longest)


def _is_total(cells: list[str], above: list[pa.ChunkedArray]) -> bool:
    labels = [
        (cell, column)
        for cell, column in zip(cells, above, strict=True)
        if cell_kind(cell) == "word"
    ]
    if len(labels) > 2 or not all(_is_new(*label) for label in labels):
        return False
    figures = [j for j, cell in enumerate(cells) if cell_kind(cell) in ("number", "year")]
    if figures and any(_TOTAL.fullmatch(cell) for cell, _ in labels):
        return True
    mentioned = any(_MENTIONS_TOTAL.search(cell) for cell, _ in labels)
    unlabelled = not labels and not cells[0]
    if not (figures and (mentioned or unlabelled)) or len(above[0]) < 3:
        return False
    sums = [_is_sum(cells[j], above[j]) for j in figures[:8]]
    return any(sums) if mentioned else all(sums)


def _is_sum(cell: str, column: pa.ChunkedArray) -> bool:
    together = pa.chunked_array([*column.chunks, pa.array([cell], column.type)])
    numbers = NumberReader(None, ".").read(together, forced=True)
    assert numbers is not None
    values = np.asarray(numbers.values, dtype=np.float64)
    parts = values[:-1][np.isfinite(values[:-1])]
    return bool(
        np.count_nonzero(parts) > 2 and np.isclose(parts.sum(), values[-1], rtol=1e-3, atol=0)
    )
