"""Total rows and notes below a table."""

import re

import numpy as np
import pyarrow as pa
from pyarrow import compute

from ebm_engine.data.reading.cell_kinds import RULE, Row, cell_kind, count_values, filled_cells
from ebm_engine.data.reading.grid import Grid, holds_values
from ebm_engine.data.reading.numbers import NumberReader

_MOST_FOOT_ROWS, _MOST_NOTE_ROWS = 40, 2_000
_TOTAL_WORDS = (
    r"(grand |sub-? ?|overall )?(totals?|sum|average|mean)"
    r"|totale?s?|totaal|summe|gesamt(summe|ergebnis)?"
    r"|insgesamt|suma|합 ?계|총 ?계|총합계?|소 ?계|계|合 ?計|総計|合计|总计|計"
)
_TOTAL = re.compile(rf"({_TOTAL_WORDS})\s*:?", re.IGNORECASE)
_MENTIONS_TOTAL = re.compile(rf"\b({_TOTAL_WORDS}|all)\b", re.IGNORECASE)
_NOTE = re.compile(
    r"[*※©†#`]|\(?\d+\)\s|\(?\d+ rows?\b"
    r"|(sources?|(foot)?notes?|notas?|quelle|fuente|fonte|источник|примечани[ея]|자료|출처|주"
    r"|[备備]?[注註]释?|出典|出所|備考|[说說]明|(数据|[资資]料)?[来來]源|資料)\s*\d*\s*[:：)]",
    re.IGNORECASE,
)


def is_remark(record: Row) -> bool:
    """Say whether a line reads as prose or a total, and not as a row that was cut short."""
    cells = filled_cells(record)
    if not cells or _NOTE.match(cells[0]) or _MENTIONS_TOTAL.search(cells[0]):
        return True
    return cell_kind(cells[0]) == "word" and (cells[0].count(" ") >= 2 or cells[0].endswith(":"))


def count_foot_rows(grid: Grid, after_gap: int) -> int:
    """Count the last rows that are not data. The last `after_gap` rows follow an empty one."""
    foot = small_print = _count_small_print(grid)
    table, after_gap = grid.part(0, len(grid) - foot), after_gap - foot
    most = min(_MOST_FOOT_ROWS, len(table) - 2)
    for taken, (at, row) in enumerate(table.upwards(most), 1):
        cells, above = list(row), [column[:at] for column in table.columns]
        if at in table.odd:
            if not is_remark(cells):
                break
            foot = small_print + taken
        elif _is_total(cells, above) or _is_note(cells, above, taken <= after_gap <= most):
            foot = small_print + taken
        elif len(cells) < 3 or sum(map(bool, cells)) > 1:  # a lone cell may be a note below a total
            break
    return foot


def _count_small_print(grid: Grid) -> int:
    """Count the last rows from one that opens the notes, as a rule or "Source:" does.

    Only text follows it, though that may be in any language and have any number of commas.
    """
    if len(grid.columns) < 2 and not grid.odd:
        return 0
    start = len(grid)
    for at, row in grid.upwards(min(_MOST_NOTE_ROWS, len(grid) - 1)):
        cells = filled_cells(row)
        if at in grid.odd:
            is_lone_text = len(cells) == 1 and not count_values(cells)
            # Only the last line can be a row that was cut short within its first cell.
            opens = is_remark(row) or (is_lone_text and (at < len(grid) - 1 or _is_prose(cells[0])))
            is_text = not count_values(cells[:1]) or len(cells) == 1
        else:
            is_text = len(cells) == 1 or _has_words_for_values(row, grid)
            opens = (
                is_text
                and _opens_notes(row[0])
                and not any(
                    map(_opens_notes, grid.columns[0][: min(at, 50)].drop_null().to_pylist())
                )
            )
        if opens:
            start = at
        elif not is_text:
            break
    return len(grid) - start


def _opens_notes(cell: str) -> bool:
    return bool(_NOTE.match(cell) or RULE.fullmatch(cell))


def _is_prose(cell: str) -> bool:
    return bool(re.search(r"[:：。]|\w \w.*\.$", cell) or RULE.fullmatch(cell))


def _has_words_for_values(row: Row, grid: Grid) -> bool:
    return not count_values(row) and any(
        cell_kind(cell) == "word" and holds_values(column)
        for cell, column in zip(row[:_MOST_FOOT_ROWS], grid.columns, strict=False)
    )


def _is_new(cell: str, column: pa.ChunkedArray) -> bool:
    return bool(compute.index(column, cell).as_py() < 0)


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
    return after_gap or holds_values(above[0]) or (is_remark(cells) and len(cells[0]) > longest)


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
