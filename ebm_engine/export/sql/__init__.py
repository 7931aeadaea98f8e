"""One SELECT that gives a table's columns, and then those of `ebm predict`."""

from collections.abc import Iterable

from ebm_engine.errors import EBMError, ParameterError
from ebm_engine.export.description import as_lines, describe
from ebm_engine.export.inputs import CATEGORY, DATE, DURATION, NUMBER, TIME
from ebm_engine.export.scorecard import Scorecard, check_limit
from ebm_engine.export.sql.dialects import Dialect
from ebm_engine.export.sql.layout import BREAK, call, case, enclosed, select
from ebm_engine.export.sql.steps import SOURCE, Step, scoring_steps
from ebm_engine.scoring import input_names

_ROW = "ebm_row"


def sql_query(card: Scorecard, table: str, sql: Dialect) -> str:
    """Write the query that scores `table`. A dot in `table` follows a schema's name."""
    if not (isinstance(table, str) and all(table.split("."))):
        raise ParameterError(f"table must be a name such as data or sales.orders, not {table!r}.")
    _check_names(sql, [column.name for column in card.columns], "columns")
    steps = scoring_steps(card, sql)
    widest = max(len(card.columns) + len(card.output_names), *(len(s) + 1 for s in steps.values()))
    check_limit(sql.title, "columns in a SELECT", widest, sql.most_columns)
    source = f"FROM {'.'.join(map(sql.name, table.split('.')))} AS {SOURCE}"
    prefix = "ebm_step_" if table.lower().removeprefix("ebm_") in steps else "ebm_"
    steps = {prefix + name: step for name, step in steps.items()}
    query = (_carrying_rows if sql.whole_row else _row_by_row)(card, sql, steps, source)
    types = {
        NUMBER: "a number",
        DATE: sql.date_types,
        TIME: "a time, text such as '14:30', or seconds since midnight",
        DURATION: "an interval, text such as '1:30:00', or seconds",
        CATEGORY: "text, a number or a boolean",
    }
    header = as_lines(describe(card, types, _usage(card, sql, table)), "-- ")
    return f"{header}\n\n{query.replace(BREAK, chr(10))}\n"


def _usage(card: Scorecard, sql: Dialect, table: str) -> list[str]:
    usage = [
        f"For {sql.title} {sql.needs}. It gives every column of {table!r}, then the prediction"
        f"{''.join(f' and {name}' for name in card.more_names)}"
        f"{'' if card.model.classes is None else ' and the probability of each class'}. "
        "NULL and NaN both mean missing."
    ]
    if shortened := [name for name in card.output_names if sql.stored_name(name) != name]:
        _check_names(sql, card.output_names, "results")
        usage.append(f"{sql.title} {sql.name_rule}, such as {shortened[0]!r}.")
    return usage


def _check_names(sql: Dialect, names: Iterable[str], what: str) -> None:
    seen: dict[bytes, str] = {}
    for name in names:
        if (first := seen.setdefault(sql.name_key(name), name)) != name:
            raise EBMError(
                f"{sql.title} {sql.name_rule}, so it cannot tell the {what} {first!r} and "
                f"{name!r} apart. Rename one, or choose another format."
            )


def _carrying_rows(card: Scorecard, sql: Dialect, steps: dict[str, Step], source: str) -> str:
    """Write a query whose steps hand on the whole row as one value, as its columns are unknown."""
    assert sql.whole_row is not None
    last, results = list(steps.items())[-1]
    given = _given_columns(card, sql, f"({_ROW})") or [sql.whole_row.format(_ROW)]
    columns = [*given, *_outputs(card, sql, list(results))]
    return _chain(sql, steps, source) + BREAK + select(columns, f"FROM {last}")


def _row_by_row(card: Scorecard, sql: Dialect, steps: dict[str, Step], source: str) -> str:
    """Write a query that scores each row in a subquery.

    A subquery can give only one value, so several travel as JSON.
    """
    last, results = list(steps.items())[-1]
    given = _given_columns(card, sql, SOURCE) or [f"{SOURCE}.*"]

    def subquery(value: str) -> str:
        return enclosed("(", _chain(sql, steps, "") + BREAK + select([value], f"FROM {last}"), ")")

    if len(results) == 1:
        return select([*given, *_outputs(card, sql, [subquery(*results)])], source)
    packed = subquery(f"json_array({call('json_array', results)})")
    unpacked = [f"json_extract(ebm_scored.value, '$[{at}]')" for at in range(len(results))]
    columns = [*given, *_outputs(card, sql, unpacked)]
    return select(columns, source, f"CROSS JOIN json_each({packed}) AS ebm_scored")


def _chain(sql: Dialect, steps: dict[str, Step], source: str) -> str:
    carried, definitions = [f"{SOURCE} AS {_ROW}"] if source else [], []
    for name, step in steps.items():
        columns = [
            value if value == alias else f"{value} AS {alias}" for alias, value in step.items()
        ]
        query = select([*carried, *columns], source, sql.barrier)
        definitions.append(enclosed(f"{name} AS (", query, ")"))
        carried, source = [_ROW] * len(carried), f"FROM {name}"
    return "WITH " + f",{BREAK}".join(definitions)


def _given_columns(card: Scorecard, sql: Dialect, row: str) -> list[str]:
    """List the model's columns if any must be renamed, which * cannot do, or else list nothing."""
    names = [column.name for column in card.columns]
    renamed = input_names(card.column_names, card.output_names)
    if renamed == names:
        return []
    pairs = zip(names, renamed, strict=True)
    return [f"{row}.{sql.name(name)} AS {sql.name(new)}" for name, new in pairs]


def _outputs(card: Scorecard, sql: Dialect, results: list[str]) -> list[str]:
    if card.model.classes is not None:
        labels = [(str(k), sql.label(label)) for k, label in enumerate(card.model.classes.tolist())]
        results = [case(labels, of=results[0]), *results[1:]]
    pairs = zip(results, card.output_names, strict=True)
    return [f"{value} AS {sql.name(name)}" for value, name in pairs]
