"""Adding formulas to rows and to their schema."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.data.by_schema import formula_values, read_values
from ebm_engine.data.reading.names import name_key
from ebm_engine.data.rows import Rows
from ebm_engine.errors import ParameterError
from ebm_engine.model import (
    MAX_BINS,
    Column,
    ColumnKind,
    DerivedColumn,
    Formula,
    Read,
    Schema,
    as_levels,
    compile_formula,
    date_parts,
    is_automatic,
    offers_of,
)
from ebm_engine.text import level_name, near_match

Describe = Callable[[str], Column]

_MOST_FORMULAS, _LONGEST_NAME = 500, 200
_ROWS_FOR_A_TYPICAL_VALUE = 10_000


def checked_formulas(given: Any, columns: Iterable[str] = ()) -> dict[str, str]:
    """Check the `formulas` parameter, and that its names differ from those of the `columns`."""
    if given is None or is_automatic(given):
        return {}
    if not isinstance(given, Mapping) or not all(
        isinstance(part, str) for entry in given.items() for part in entry
    ):
        raise ParameterError(
            "formulas must be a dict of names and texts, such as "
            f"{{'use': 'owed / limit'}}, or 'auto', not {given!r:.60}."
        )
    if len(given) > _MOST_FORMULAS:
        raise ParameterError(f"A model may have at most {_MOST_FORMULAS} formulas.")
    taken = {name_key(name): f"the column {name!r}" for name in columns} if given else {}
    for name in given:
        if not name.strip() or len(name) > _LONGEST_NAME:
            raise ParameterError(f"Each formula needs a name, of up to {_LONGEST_NAME} characters.")
        if other := taken.get(name_key(name)):
            raise ParameterError(f"The formula {name!r} has the name of {other}. Choose another.")
        taken[name_key(name)] = f"the formula {name!r}"
    return dict(given)


def with_formulas(
    rows: Rows,
    formulas: Mapping[str, str],
    table: pd.DataFrame | None = None,
    describe: Describe | None = None,
) -> Rows:
    """Give the rows a feature for each formula, after their others, and a schema that knows them.

    `table` has the columns that formulas may use, with a line for each row. By default they are the
    rows' features. `describe` gives the kind of a column that the schema does not know yet.
    """
    if not formulas:
        return rows
    checked_formulas(formulas, rows.features.columns)
    table = rows.features if table is None else table
    schema = schema_with_formulas(rows.schema, formulas, table, describe)
    added = {name: formula_values(schema, name, table).values for name in formulas}
    features = pd.concat([rows.features, pd.DataFrame(added, rows.features.index)], axis=1)
    return replace(rows, features=features, schema=schema)


def schema_with_formulas(
    schema: Schema, formulas: Mapping[str, str], table: pd.DataFrame, describe: Describe | None
) -> Schema:
    """Check the formulas against the table, and add them and the columns that they use."""
    roles = [one.name for one in (*schema.target.columns, schema.weight, schema.exposure) if one]
    checked_formulas(formulas, [*schema.column_by_name, *schema.derived_by_name, *roles])
    parts = date_parts(schema.training_file)
    names = [name for name in table.columns if name not in parts and name not in formulas]
    known = {
        name: column
        for name in names
        if (column := schema.column_by_name.get(name) or (describe and describe(name)))
        and name not in schema.formulas
    }
    offers = offers_of(known.values(), parts.values())
    nested = "That is a formula too. Write its text here instead."
    refusals = dict.fromkeys([*schema.formulas, *formulas], nested) | {
        name: "That is the target, which is not known when a prediction is made."
        for name, offer in offers.items()
        if offer.column in [column.name for column in schema.target.columns]
    }
    columns, derived = dict(schema.column_by_name), dict(schema.derived_by_name)
    sample = table.iloc[:: 1 + len(table) // _ROWS_FOR_A_TYPICAL_VALUE]
    for name, text in formulas.items():
        formula = compile_formula(name, text, offers, refusals)
        columns |= {one: known[one] for one in formula.columns}
        derived |= {one: parts[one] for one in formula.names if one in parts}
        typical = tuple(_typical(schema, known[one], sample[one]) for one in formula.columns)
        derived[name] = DerivedColumn(name, formula=text, typical=typical)
    return replace(schema, columns=tuple(columns.values()), derived=tuple(derived.values()))


def _typical(schema: Schema, column: Column, cells: pd.Series) -> float | str | None:
    """Give a column's commonest level, or its median."""
    if column.kind == ColumnKind.CATEGORY:
        codes, levels = as_levels(cells)
        return levels[np.bincount(codes[codes >= 0]).argmax()] if levels else None
    values = read_values(schema, column, Read(column.name), cells)
    values = np.sort(values[np.isfinite(values)])
    return float(values[len(values) // 2]) if len(values) else None


def formula_doubts(schema: Schema, table: pd.DataFrame) -> list[str]:
    """Say what looks like a slip: a level that no row has, or a result that never varies."""
    doubts = []
    for name, formula in schema.formulas.items():
        doubts += [f"The formula {name!r} {doubt}" for doubt in _absent(schema, formula, table)]
        values = formula_values(schema, name, table)
        if not values.count():
            doubts.append(f"The formula {name!r} is missing in every row.")
        elif formula.combines:
            doubts += [f"The formula {name!r} {doubt}" for doubt in _poor(formula, values, table)]
        elif values.count() == len(values) and values.min() == values.max():
            doubts.append(f"The formula {name!r} is {level_name(values.min())} in every row.")
    return doubts


def _poor(formula: Formula, values: pd.Series, table: pd.DataFrame) -> Iterable[str]:
    """Find a combination that has too many levels, or no more than one of its columns."""
    if (size := values.nunique()) >= MAX_BINS:
        yield f"makes {size:,} combinations, and the limit is {MAX_BINS - 1:,}."
    size += int(values.hasnans)
    for column in formula.columns:
        if len(np.unique(as_levels(table[column])[0])) == size:
            yield f"tells no more rows apart than {column!r} does alone."
            break


def _absent(schema: Schema, formula: Formula, table: pd.DataFrame) -> Iterable[str]:
    for read in formula.reads.values():
        column, cells = schema.column_by_name[read.column], table[read.column]
        for level in read.levels or ():
            if not (read_values(schema, column, replace(read, levels=(level,)), cells) == 1).any():
                hint = near_match(level, as_levels(cells)[1])
                yield f"looks for {level!r} in {column.name!r}, but no row has it{hint}."
