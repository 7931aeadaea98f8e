"""Reading a new file as the training file was read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ebm_engine.data import (
    IN_MEMORY,
    Cells,
    ColumnReader,
    Expected,
    LimitError,
    Limits,
    Reading,
    Request,
    Source,
    Storage,
    Table,
    column_rules,
    formula_columns,
    goes_by_name,
    in_own_spelling,
    is_text,
    matching_column,
    model_columns,
    parse_condition,
    read_cells,
    rows_meeting,
    rows_to_keep,
)
from ebm_engine.errors import DataError, EBMError
from ebm_engine.model import Column, ColumnKind, ColumnRule, Model, ReadOptions, TrainingFile
from ebm_engine.text import count, near_match

_MOST_NAMED = 10


class NewFile:
    """A NewFile holds a file's cells, and finds the model's columns among them.

    `absent` lists the needed columns that it lacks, and `spare` the columns that are not needed.
    `kept` marks the rows that the user's conditions leave.
    """

    def __init__(
        self, model: Model, source: Source, options: ReadOptions, storage: Storage, *, target: bool
    ) -> None:
        self._model, self._trained = model, model.schema.training_file or TrainingFile()
        self._is_early = model.schema.training_file is not None and self._trained.notations is None
        needed = model.needed_columns
        for_metrics = [*model.schema.target.columns, model.schema.weight] * target
        wanted = {column.name: column for column in (*for_metrics, *needed) if column}
        types = {name: column.kind.value for name, column in wanted.items()}
        expected = Expected(tuple(column.name for column in needed), types)
        self.cells = cells = cells_with(expected, source, options, self._trained, storage)
        self._found = {name: matching_column(name, cells.names) for name in wanted}
        self._given: dict[str, pd.Series] = {}
        if isinstance(source, pd.DataFrame) and model.schema.training_file is None:
            self._line_up_as_predict(source)
        self._columns: list[Column] = [
            column for name, column in wanted.items() if self._found[name]
        ]
        self.absent = [column.name for column in needed if not self._found[column.name]]
        self.spare = [name for name in cells.names if name not in self._found.values()]
        self._rules = column_rules(cells, options)
        self.kept = rows_to_keep(cells, options)
        self.reader = ColumnReader(
            cells, replace(options, merge_levels=False), self._trained.habits
        )

    def _line_up_as_predict(self, frame: pd.DataFrame) -> None:
        """Find the features of a model that was fitted in Python, by name or else by position."""
        features, names = list(self._model.input_names), list(map(str, frame.columns))
        is_as_wide = len(features) == len(names) == len(self.cells.names)
        if is_as_wide and not goes_by_name(self._model, frame, is_named=True):
            self._found |= zip(features, self.cells.names, strict=True)
            names = features
        self._given = {name: frame.iloc[:, at] for at, name in enumerate(names)}

    def refuse_absent(self) -> None:
        refuse_absent(self.absent, self.spare)

    def columns(self) -> Iterator[tuple[str, pd.Series]]:
        """Yield one whole column at a time, so that how a cell is read never depends on a chunk."""
        names = [column.name for column in self._columns] + list(self._model.schema.derived_by_name)
        conditions = _conditions_by_column(self._trained.options.leave_out, names)
        formulas, inputs = self._model.used_formulas.values(), {}
        for column in self._columns:
            for name, values in self._model_columns(column).items():
                for condition in conditions.get(name, ()):
                    self._note_rows_unlike_training(values.to_frame(name), condition)
                if any(name in formula.columns for formula in formulas):
                    inputs[name] = values
                yield name, values
        yield from formula_columns(self._model, inputs).items()

    def _model_columns(self, column: Column) -> dict[str, pd.Series]:
        """Keep the spaces that reading trims, as they may tell apart levels that `fit` saw."""
        found = self._found[column.name]
        assert found is not None
        cells = self.cells.columns[self.cells.names.index(found)]
        typed = self._typed(column, cells, self._rules.get(found, ColumnRule()))
        if column.kind == ColumnKind.CATEGORY and self._model.schema.training_file is None:
            if (given := self._given.get(column.name)) is not None:
                levels = in_own_spelling(given).set_axis(typed.index)
                return {column.name: levels.where(typed.notna())}
            if is_text(cells):
                typed = pd.Series(cells, name=column.name, dtype="str").where(typed.notna())
        return model_columns(self._model, column, typed)

    def _typed(self, column: Column, cells: pa.ChunkedArray, given: ColumnRule) -> pd.Series:
        said = self._trained.options.columns.get(column.name, ColumnRule())
        is_clock = pa.types.is_duration(cells.type) or pa.types.is_time(cells.type)
        was_retyped = said.missing or said.type not in (None, "identifier", "ignored")
        if self._is_early and is_clock and was_retyped:
            cells = cells.cast(pa.large_string())  # the first release learned ticks, not seconds
        kind = given.type if given.kind == column.kind else column.kind.value
        rule = ColumnRule(kind, missing=(*column.missing, *given.missing))
        notation = self._model.schema.notation(column)
        # Where training met text beside the numbers and found no unit, there is none to find here.
        has_no_unit = notation.style and self._trained.notations is not None
        unit = column.unit or ("" if has_no_unit else None)
        unit = None if given.style else unit
        request = Request(column.name, cells, rule, unit, notation, keeps_guards=self._is_early)
        return self.reader.read([request])[0]

    def _note_rows_unlike_training(self, frame: pd.DataFrame, condition: str) -> None:
        try:
            rows = int((rows_meeting(frame, condition, self._trained.notations) & self.kept).sum())
        except EBMError:  # it compared levels by an order that scoring does not keep
            return
        if rows:
            remark = (
                f"Training left out rows where {condition}. "
                f"{count(rows, 'row')} like that got a prediction."
            )
            self.cells.notes.add(remark, doubt=True)


def refuse_absent(absent: list[str], spare: list[str]) -> None:
    if absent:
        shown, more = absent[:_MOST_NAMED], len(absent) - _MOST_NAMED
        named = ", ".join(f"{name!r}{near_match(name, spare)}" for name in shown)
        rest = f" and {more:,} more" if more > 0 else ""
        raise DataError(f"The model needs the column(s) {named}{rest}.")


def read_for_scoring(model: Model, path: Path, options: ReadOptions) -> Table:
    """Read the columns that a prediction needs, typed as in training."""
    file = NewFile(model, path, options, IN_MEMORY, target=False)
    file.refuse_absent()
    frame = pd.DataFrame(dict(file.columns()), index=pd.RangeIndex(file.cells.rows))
    if not file.kept.all():
        frame = frame[file.kept].reset_index(drop=True)
    notes = file.cells.notes.sentences(), file.cells.notes.sentences(only_doubts=True)
    return Table(frame, *notes, Reading(options, file.cells.form, file.reader.units))


def cells_with(
    expected: Expected,
    source: Source,
    options: ReadOptions,
    trained: TrainingFile,
    storage: Storage,
) -> Cells:
    """Read the file in the layout it shows or, if that lacks columns, in the training file's."""
    needed, said = expected.needs, trained.options
    layout: dict[str, Any] = {
        name: getattr(said, name)
        for name in ("encoding", "separator", "header_row", "sheet")
        if getattr(options, name) is None and getattr(said, name) is not None
    }
    # One column can pass for spaced ones, and the first release split ARFF and JSON like any text.
    may_mislead = len(needed) == 1 or trained.notations is None
    if may_mislead and options.separator is None and trained.habits.separator:
        layout["separator"] = trained.habits.separator
    attempts = [{}, *({name: value} for name, value in layout.items())]
    failures, lacking = [], []
    for attempt in attempts + [layout] * (len(layout) > 1):
        try:
            cells = read_cells(
                source, replace(options, **attempt), Limits.from_environment(), storage, expected
            )
        except DataError as error:
            if isinstance(error, LimitError) and not attempt:
                raise
            failures.append(error)
            continue
        absent = sum(matching_column(name, cells.names) is None for name in needed)
        if not absent:
            return cells
        if absent < len(needed) or not failures:
            lacking.append((absent, cells))
    if not lacking:
        raise failures[0]
    return min(lacking, key=lambda tried: tried[0])[1]


def _conditions_by_column(conditions: Sequence[str], names: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for condition in conditions:
        try:
            found.setdefault(parse_condition(condition, names)[0], []).append(condition)
        except EBMError:  # it was about a column that scoring does not need
            continue
    return found
