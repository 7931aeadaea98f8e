"""`read_table`: the one reader behind Python, the command line and the dashboard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ebm_engine.arrays import Flags
from ebm_engine.data.reading.cells import Cells, Form
from ebm_engine.data.reading.columns import ColumnReader, Request
from ebm_engine.data.reading.conditions import parse_condition, rows_meeting
from ebm_engine.data.reading.containers import Source, read_cells
from ebm_engine.data.reading.dates import date_part
from ebm_engine.data.reading.limits import Limits
from ebm_engine.data.reading.missing_codes import listed_codes
from ebm_engine.data.reading.names import find_column
from ebm_engine.data.reading.notes import Notes
from ebm_engine.data.reading.odd_values import note_odd_values
from ebm_engine.errors import DataError, ParameterError
from ebm_engine.model import ColumnRule, Habits, Notation, ReadOptions, TrainingFile, part_name
from ebm_engine.text import count

EVERY_COLUMN = "*"


@dataclass(frozen=True)
class Reading:
    """A Reading records what the user said about a file, what was found, and the columns' units.

    `notations` is as in a TrainingFile. `doubt_columns` gives the columns that a doubt is about.
    """

    options: ReadOptions
    form: Form
    units: dict[str, str]
    notations: dict[str, Notation] | None = None
    doubt_columns: dict[str, list[str]] = field(default_factory=dict)

    def for_model(self) -> TrainingFile:
        habits = Habits(self.form.separator, self.form.decimal, self.form.day_first)
        return TrainingFile(self.options, habits, self.units, self.notations)


@dataclass(frozen=True)
class Table:
    """A file's table.

    Attributes
    ----------
    frame : DataFrame
        Numbers, text, ordered categories, dates, times of day and durations.
    notes : list of str
        Every guess, skip and conversion, as a sentence.
    doubts : list of str
        Those of the notes that ask you to check something.
    """

    frame: pd.DataFrame = field(repr=False)
    notes: list[str]
    doubts: list[str] = field(repr=False)
    _reading: Reading = field(repr=False)


def reading_of(table: Table) -> Reading:
    """Say how a table was read. It is no attribute, as those of a Table are public."""
    return table._reading


def read_table(
    path: str | PathLike[str],
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | str | Sequence[int] | None = None,
    footer_rows: int | None = None,
    sheet: str | int | None = None,
    day_first: bool | None = None,
    merge_levels: bool = True,
    columns: Mapping[str, str | Mapping[str, Any]] | None = None,
    leave_out: str | Sequence[str] = (),
) -> Table:
    """Read a CSV, TSV, TXT, Excel, Parquet, JSON, SPSS, Stata, SAS or ARFF file.

    It may be gzipped or zipped. Whatever is not given is worked out from the file, and noted.

    Parameters
    ----------
    path : str or path-like
        The file.
    encoding, separator, decimal : str, optional
        The text's encoding, the character between its cells, and its decimal mark.
    header_row : int or list of int, optional
        The line or lines that hold the names, counted from 1 as in a spreadsheet. 0 for none.
    footer_rows : int, optional
        How many rows at the foot are totals or notes. Empty rows do not count.
    sheet : str or int, optional
        A sheet's name or position (from 0), a file in a zip archive, or a key of JSON.
    day_first : bool, optional
        Whether 01/02/2024 is in February.
    merge_levels : bool, default=True
        Whether "Yes" and "yes" are one level.
    columns : dict by column name, optional
        A type, or a dict of "type", "order" (the levels), "missing" (values that mean missing)
        and "parts" (any of "year", "month", "weekday" and "hour", each added as a column). A type
        is "number", "category", "ordered", "date", "time", "duration", "identifier", "ignored",
        or a style that a doubt names, such as "multiples". The name "*" gives missing values to
        every column.
    leave_out : str or list of str, optional
        Conditions such as "age < 18". Rows that meet any of them are left out.

    Returns
    -------
    Table
        The typed columns, and a note of each guess.

    Raises
    ------
    DataError
        If the file is empty, binary, ragged, damaged or past a limit.

    Examples
    --------
    >>> from pathlib import Path
    >>> from ebm_engine import read_table
    >>> _ = Path("prices.csv").write_text("item;price\\nbread;2,5\\nmilk;-1\\n")
    >>> read_table("prices.csv", columns={"price": {"missing": -1}}).frame["price"].tolist()
    [2.5, nan]
    """
    given = {name: value for name, value in locals().items() if name != "path"}
    return read_with(Path(path), ReadOptions(**{**given, "columns": columns or {}}))


def read_with(source: Source, options: ReadOptions) -> Table:
    return typed_table(read_cells(source, options, Limits.from_environment()), options)


def typed_table(cells: Cells, options: ReadOptions, earlier: TrainingFile | None = None) -> Table:
    """Type the columns, and free their text. An `earlier` file settles any doubts of notation."""
    rules = column_rules(cells, options)
    reader = ColumnReader(cells, options, earlier.habits if earlier else None)

    def request(name: str) -> Request:
        asked = Request(name, cells.columns.pop(0), rules.get(name, ColumnRule()))
        if earlier is None or asked.rule.type is None or asked.rule.style:
            return asked
        return asked._replace(unit=earlier.units.get(name), notation=earlier.notation(name))

    columns = reader.read(list(map(request, cells.names)))
    frame = _with_parts(dict(zip(cells.names, columns, strict=True)), rules)
    pa.default_memory_pool().release_unused()
    note_odd_values(frame, cells.notes)
    if not (kept := _not_meeting(frame, options.leave_out, reader.notations, cells.notes)).all():
        frame = frame[kept].reset_index(drop=True)
    options, doubts = replace(options, columns=rules), cells.notes.doubts()
    reading = Reading(options, cells.form, reader.units, reader.notations, doubts)
    return Table(frame, cells.notes.sentences(), list(doubts), reading)


def column_rules(cells: Cells, options: ReadOptions) -> dict[str, ColumnRule]:
    """Return the columns' rules, under the names as the file spells them.

    Each column gets the missing codes that were declared for all.
    """
    given = dict(options.columns)
    shared = ColumnRule() if EVERY_COLUMN in cells.names else given.pop(EVERY_COLUMN, ColumnRule())
    if shared.type:
        raise ParameterError(f"{EVERY_COLUMN!r} stands for every column only with missing values.")
    rules = dict.fromkeys(cells.names if shared.missing else (), ColumnRule())
    rules |= {find_column(name, cells.names): rule for name, rule in given.items()}
    texts = {name: (*rule.missing, *shared.missing) for name, rule in rules.items()}
    codes = listed_codes(texts, cells, options.decimal)
    return {name: replace(rule, missing=codes[name]) for name, rule in rules.items()}


def rows_to_keep(cells: Cells, options: ReadOptions) -> Flags:
    """Mark the rows that `read_with` would keep. Only the columns of the conditions are typed."""
    if not options.leave_out:
        return np.ones(cells.rows, bool)
    rules, origins = column_rules(cells, options), {name: name for name in cells.names}
    origins |= {part_name(name, part): name for name in rules for part in rules[name].parts}
    names = {origins[parse_condition(one, list(origins))[0]] for one in options.leave_out}
    requests = {
        name: Request(name, column, rules.get(name, ColumnRule()))
        for name, column in zip(cells.names, cells.columns, strict=True)
        if name in names
    }
    reader = ColumnReader(replace(cells, notes=Notes()), options)
    columns = reader.read(list(requests.values()))
    frame = _with_parts(dict(zip(requests, columns, strict=True)), rules)
    return _not_meeting(frame, options.leave_out, reader.notations, cells.notes)


def _with_parts(columns: Mapping[str, pd.Series], rules: Mapping[str, ColumnRule]) -> pd.DataFrame:
    typed = {}
    for name, column in columns.items():
        typed[name], rule = column, rules.get(name, ColumnRule())
        for part in rule.parts if rule.type == "date" else ():
            if part_name(name, part) in columns:
                raise DataError(f"The file already has a column {part_name(name, part)!r}.")
            typed[part_name(name, part)] = date_part(typed[name], part)
    return pd.DataFrame(typed, copy=False)


def _not_meeting(
    frame: pd.DataFrame, conditions: Sequence[str], notations: Mapping[str, Notation], notes: Notes
) -> Flags:
    dropped = np.zeros(len(frame), bool)
    for condition in conditions:
        meeting = rows_meeting(frame, condition, notations)
        notes.add(f"Left out {count(int(meeting.sum()), 'row')} where {condition}.")
        dropped |= meeting
    if dropped.all():
        raise DataError(f"That would leave out every row: {' or '.join(conditions)}.")
    return ~dropped
