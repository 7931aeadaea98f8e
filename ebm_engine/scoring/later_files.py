"""Reading a later file whole, as the training file was read, to train a model again on it."""

from dataclasses import replace

import pandas as pd

from ebm_engine.data import (
    IN_MEMORY,
    Expected,
    Source,
    Table,
    column_rules,
    in_known_spelling,
    matching_column,
    typed_table,
)
from ebm_engine.model import (
    Column,
    ColumnKind,
    ColumnRule,
    Model,
    ReadOptions,
    Recipe,
    TrainingFile,
)
from ebm_engine.scoring.new_files import cells_with, refuse_absent


def read_like(model: Model, recipe: Recipe, source: Source, options: ReadOptions) -> Table:
    """Give the columns their names, types, missing codes and spellings in the model.

    Rows are left out as they were before. What `options` say of a column goes first.
    """
    schema, trained = model.schema, model.schema.training_file or TrainingFile()
    roles = *schema.target.columns, schema.weight, schema.exposure
    known = {column.name: column for column in (*schema.columns, *roles) if column}
    splitters = (name for name in (recipe.group, recipe.time) if name)
    needed = [*known, *(name for name in splitters if name not in schema.derived_by_name)]
    types = {name: column.kind.value for name, column in known.items()}
    cells = cells_with(Expected(tuple(needed), types), source, options, trained, IN_MEMORY)

    found = {
        name: matching_column(name, cells.names) for name in (*trained.options.columns, *needed)
    }
    spare = [name for name in cells.names if name not in found.values()]
    refuse_absent([name for name in dict.fromkeys(needed) if not found[name]], spare)
    as_trained = {now: name for name, now in found.items() if now}
    given = {as_trained.get(now, now): rule for now, rule in column_rules(cells, options).items()}
    cells.names[:] = [as_trained.get(name, name) for name in cells.names]

    rules = {name: rule for name, rule in trained.options.columns.items() if found[name]}
    rules |= {name: _rule(column, rules.get(name, ColumnRule())) for name, column in known.items()}
    for name, rule in given.items():
        earlier = rules.get(name, ColumnRule())
        codes = tuple(dict.fromkeys((*earlier.missing, *rule.missing)))
        typed = replace(rule, parts=earlier.parts or rule.parts) if rule.type else earlier
        rules[name] = replace(typed, missing=codes)
    options = replace(
        options,
        columns=rules,
        merge_levels=trained.options.merge_levels and options.merge_levels,
        leave_out=tuple(dict.fromkeys((*trained.options.leave_out, *options.leave_out))),
    )
    table = typed_table(cells, options, trained)
    for name in known:
        table.frame[name] = _respelled(table.frame[name], model.levels_by_name.get(name, ()))
    return table


def _rule(column: Column, said: ColumnRule) -> ColumnRule:
    """Fix the type that was worked out before, as other rows could suggest another."""
    if said.type not in (None, "ignored"):
        return said
    if column.kind == ColumnKind.CATEGORY and column.order:
        return replace(said, type="ordered", order=column.order)
    return replace(said, type=column.kind.value)


def _respelled(cells: pd.Series, levels: tuple[str, ...]) -> pd.Series:
    if isinstance(cells.dtype, pd.CategoricalDtype) and levels:
        spelled = in_known_spelling(cells.cat.categories.to_series(), levels)
        return cells.cat.rename_categories(spelled.tolist()) if spelled.is_unique else cells
    is_text = pd.api.types.is_string_dtype(cells.dtype)
    return in_known_spelling(cells, levels) if is_text and levels else cells
