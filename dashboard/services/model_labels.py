"""A few words that tell a model from the others of its data set. Only their records are read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from typing import Any

from dashboard.storage import Workspace
from dashboard.storage.records import ModelRecord
from dashboard.wording import time_text, value_text
from ebm_engine import EBMError
from ebm_engine.model import OBJECTIVES, REGRESSION, USUAL_OBJECTIVE, Recipe
from ebm_engine.text import count

Title = Callable[[str], str]
# Describes each of some models. Those that it describes alike go on to the next trait.
_Trait = Callable[[Sequence[ModelRecord], Title], list[str]]
_MOST_NAMED = 2


def _each(describe: Callable[[Recipe, dict[str, Any], Title], str]) -> _Trait:
    def trait(items: Sequence[ModelRecord], title: Title) -> list[str]:
        return [
            describe(item.recipe, item.parameters or {}, title) if item.recipe else ""
            for item in items
        ]

    return trait


def _objective(recipe: Recipe, parameters: dict[str, Any], _: Title) -> str:
    if recipe.task != REGRESSION:
        return "balanced classes" if parameters.get("class_weight") else "classes"
    name, _colon, option = parameters.get("objective", USUAL_OBJECTIVE).partition(":")
    words = OBJECTIVES[name].purpose.partition(":")[0] if name in OBJECTIVES else name
    return f"{words} {option.partition('=')[2]}".strip()


def _exposure(recipe: Recipe, _: object, title: Title) -> str:
    return f"per {title(recipe.exposure)}" if recipe.exposure else "no exposure"


def _weight(recipe: Recipe, _: object, title: Title) -> str:
    return f"weighted by {title(recipe.weight)}" if recipe.weight else "unweighted"


def _split(recipe: Recipe, _: object, title: Title) -> str:
    column = recipe.time or recipe.group
    return f"split by {title(column)}" if column else "random split"


def _columns(items: Sequence[ModelRecord], title: Title) -> list[str]:
    used = [item.recipe.feature_names if item.recipe else () for item in items]
    every = dict.fromkeys(name for own in used for name in own)

    @cache
    def describe(own: tuple[str, ...]) -> str:
        lacking = every.keys() - own
        if 0 < len(lacking) <= _MOST_NAMED:
            return "without " + " or ".join(title(name) for name in every if name in lacking)
        if lacking and len(own) <= _MOST_NAMED:
            return "only " + " and ".join(map(title, own))
        return count(len(own), "column")

    return [describe(own) if own else "" for own in used]


def _changes(items: Sequence[ModelRecord], _: Title) -> list[str]:
    return [item.change or "original" for item in items]


def _settings(items: Sequence[ModelRecord], _: Title) -> list[str]:
    given = [item.parameters or {} for item in items]
    names = sorted({name for own in given for name in own} - {"objective", "class_weight"})
    varied = [name for name in names if any(own.get(name) != given[0].get(name) for own in given)]
    return [
        ", ".join(_setting(name, own[name]) for name in varied if name in own) or "usual settings"
        for own in given
    ]


def _setting(name: str, value: Any) -> str:
    if name != "interactions":
        return f"{name.replace('_', ' ')} {value_text(value, 1)}"
    if isinstance(value, list):
        return count(len(value), "listed pair")
    return f"pairs: {value or 'none'}"


def _times(items: Sequence[ModelRecord], _: Title) -> list[str]:
    moments = [datetime.fromtimestamp(item.created) for item in items]
    if len({moment.date() for moment in moments}) > 1:
        return [time_text(item.created) for item in items]
    return [f"made at {moment:%H:%M:%S}" for moment in moments]


_TRAITS: tuple[_Trait, ...] = (
    _each(_objective),
    _each(_exposure),
    _columns,
    _each(_split),
    _each(_weight),
    _changes,
    _settings,
    _times,
)


def _grouped(items: Sequence[ModelRecord], keys: Iterable[Any]) -> dict[Any, list[ModelRecord]]:
    groups = defaultdict(list)
    for item, key in zip(items, keys, strict=True):
        groups[key].append(item)
    return groups


def distinctions(items: Sequence[ModelRecord], title: Title = str) -> dict[str, str]:
    """Give each model's id the traits that it takes to tell it from the others: often none."""
    said: dict[str, list[str]] = {item.id: [] for item in items}
    groups = list(_grouped(items, ((item.data, item.subject) for item in items)).values())
    for item in items if len(groups) > 1 else ():
        if item.subject not in item.name:
            said[item.id].append(item.subject)
    for trait in _TRAITS:
        alike, groups = [group for group in groups if len(group) > 1], []
        for group in alike:
            parts = _grouped(group, trait(group, title))
            groups += parts.values()
            for words, part in parts.items() if len(parts) > 1 else ():
                for item in part:
                    said[item.id] += [words] * bool(words)
    return {model_id: ", ".join(words) for model_id, words in said.items()}


def titles_of(workspace: Workspace, item: ModelRecord | None) -> Title:
    """Name columns as this model does. It is read only if a name is needed."""
    return cache(partial(_title, workspace, item)) if item else str


def _title(workspace: Workspace, item: ModelRecord, name: str) -> str:
    with suppress(EBMError):  # the menus must lead away from a damaged model
        return workspace.models.model(item.id).title(name)
    return name


def labelled(name: str, distinction: str) -> str:
    return f"{name} · {distinction}" if distinction else name
