"""From a typed table to the rows that training and the metrics take."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
from pandas.api import types

from ebm_engine.arrays import Flags
from ebm_engine.data.arguments import group_codes
from ebm_engine.data.by_schema import exposure_offset
from ebm_engine.data.events import check_times, follow_up_values, with_event
from ebm_engine.data.formula_rows import Describe, schema_with_formulas, with_formulas
from ebm_engine.data.rows import Rows
from ebm_engine.data.splits import time_ranks
from ebm_engine.data.targets import EncodedTarget, levels_in_order, make_target
from ebm_engine.model import (
    Column,
    ColumnKind,
    Model,
    Recipe,
    Schema,
    Target,
    TrainingFile,
    as_levels,
    as_numbers,
    as_read,
    table_schema,
    temporal_kind,
)
from ebm_engine.text import count, listing

NO_TARGET = "without a target"


def rows_by_recipe(frame: pd.DataFrame, recipe: Recipe, file: TrainingFile) -> Rows:
    """Encode every row, with a schema that the whole table decides, and so every fold shares."""
    made = target_by_recipe(frame, recipe, file)
    schema = table_schema(recipe, file, made.target, lambda name: _typed(name, frame[name]))
    rows = Rows(
        frame[list(recipe.features)],
        schema,
        made.values,
        made.classes,
        as_numbers(frame[recipe.weight], recipe.weight) if recipe.weight else None,
        exposure_offset(frame[recipe.exposure]) if recipe.exposure else None,
        group_codes(frame[recipe.group]) if recipe.group else None,
        time_ranks(frame[recipe.time], recipe.time) if recipe.time else None,
    )
    return with_formulas(rows, dict(recipe.formulas), frame, _describer(frame, file))


def target_by_recipe(frame: pd.DataFrame, recipe: Recipe, file: TrainingFile) -> EncodedTarget:
    made = make_target(times := frame[recipe.target], recipe)
    if recipe.event is None:
        return made
    check_times(times, recipe.target)
    column, events = _describer(frame, file)(recipe.event), frame[recipe.event]
    how = "Say which value is the event, with --event-value or event_value=."
    target = with_event(made.target, column, events, recipe.event_level, how)
    return EncodedTarget(target, None, follow_up_values(target, times, events))


def formula_schema(
    frame: pd.DataFrame, formulas: Mapping[str, str], file: TrainingFile, target: str | None
) -> Schema:
    """Check formulas against a table before its features are chosen, and give a schema of them."""
    schema = Schema(target=Target.of(target, None), training_file=file)
    return schema_with_formulas(schema, formulas, frame, _describer(frame, file))


def _describer(frame: pd.DataFrame, file: TrainingFile) -> Describe:
    return lambda name: as_read(_typed(name, frame[name]), file)


def _typed(name: str, cells: pd.Series) -> Column:
    """Describe a column by the type of its cells.

    The reader has settled each column's kind, so text is a category even if it is all digits.
    """
    if kind := temporal_kind(cells):
        return Column(name, ColumnKind(kind))
    if types.is_numeric_dtype(cells) or not cells.count():
        return Column(name, ColumnKind.NUMBER)
    order = levels_in_order(cells) if getattr(cells.dtype, "ordered", False) else ()
    return Column(name, ColumnKind.CATEGORY, order=tuple(order))


class LeftOut:
    """LeftOut counts the rows that can be neither learned from nor measured on, by first fault."""

    def __init__(self) -> None:
        self.faults, self.unknown_levels = Counter[str](), Counter[str]()

    def usable(self, rows: Rows, target_cells: pd.Series | None = None) -> Flags:
        """Mark the usable rows, and count the others.

        With the target's cells, unknown levels are told from blank ones.
        """
        usable = np.full(len(rows), True)
        if target_cells is not None and rows.schema.target.event is None:
            codes, levels = as_levels(target_cells[np.isnan(rows.values)])
            sizes = np.bincount(codes[codes >= 0]).tolist()
            self.unknown_levels.update(dict(zip(levels, sizes, strict=True)))
            usable[np.isnan(rows.values)] = codes < 0
        tests = {NO_TARGET: ~np.isnan(rows.values)}
        if rows.weights is not None:
            tests["without a weight above 0"] = np.isfinite(rows.weights) & (rows.weights > 0)
        if rows.offset is not None:
            tests["without an exposure above 0"] = np.isfinite(rows.offset[:, 0])
        for fault, is_sound in tests.items():
            self.faults += Counter({fault: int((usable & ~is_sound).sum())})
            usable &= is_sound
        return usable

    def sentences(self, model: Model) -> list[str]:
        said, unknown = [], self.unknown_levels
        if unknown:
            commonest = sorted(unknown, key=lambda level: (-unknown[level], level))
            what = "finite" if model.classes is None else "a class of the model"
            said.append(
                f"The metrics leave out {count(unknown.total(), 'row')} where "
                f"{model.target_name or 'y'!r} is not {what}: {listing(commonest)}."
            )
        if faults := [f"{count(rows, 'row')} {fault}" for fault, rows in self.faults.items()]:
            said.append(f"The metrics leave out {', '.join(faults)}.")
        return said
