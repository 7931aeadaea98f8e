"""Reading options, from the command's flags or from keywords of the same names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from ebm_engine.errors import ParameterError
from ebm_engine.model import ColumnRule, ReadOptions
from ebm_engine.text import level_name

_RULE_PARTS = {"type": "type", "order": "order", "missing": "missing", "date_parts": "parts"}
_PLAIN = tuple(option.name for option in fields(ReadOptions))
READING_FLAGS = (*_PLAIN, *_RULE_PARTS, "keep_case", "month_first")


def options_from_flags(
    given: Mapping[str, Any], spelled: Callable[[str], str] = "{}=".format
) -> ReadOptions:
    """Make the reading options from the flags' values.

    A flag about columns is a dict by column, or lists that each start with a column.
    """
    options = ReadOptions(**{name: given[name] for name in _PLAIN if given.get(name) is not None})
    rules = {name: asdict(rule) for name, rule in options.columns.items()}
    for flag, part in _RULE_PARTS.items():
        for name, *values in by_column(given.get(flag), spelled(flag)):
            if not values:
                raise ParameterError(
                    f"{spelled(flag)} needs a column, and then one or more values."
                )
            rule = rules.setdefault(name, {})
            rule[part] = values[-1] if part == "type" else [*rule.get(part, ()), *values]
    return replace(
        options,
        columns={name: ColumnRule(**rule) for name, rule in rules.items()},
        merge_levels=options.merge_levels and not given.get("keep_case"),
        day_first=False if given.get("month_first") else options.day_first,
    )


def one_or_more(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def by_column(given: Any, flag: str) -> list[list[str]]:
    """Give lists of text that each start with a column's name, as a repeated flag does."""
    if isinstance(given, Mapping):
        given = [[name, *one_or_more(values)] for name, values in given.items()]
    entries = one_or_more(given)
    if entries and isinstance(entries[0], str):  # the flag was given once
        entries = [entries]
    if not all(isinstance(entry, list | tuple) and entry for entry in entries):
        raise ParameterError(f"{flag} takes a dict by column, not {given!r}.")
    return [list(map(level_name, entry)) for entry in entries]
