"""Setting the names, units and labels by which readers know the columns."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ebm_engine.errors import ParameterError
from ebm_engine.model.labels import UNNAMED_TARGET, class_names
from ebm_engine.model.model import Model
from ebm_engine.model.schema import Caption
from ebm_engine.text import as_number, level_name, near_match


def captioned_columns(model: Model) -> list[str]:
    """List what can have a caption: the target, the features, and any event, exposure or weight."""
    schema = model.schema
    roles = [
        column.name for column in (schema.target.event, schema.exposure, schema.weight) if column
    ]
    features = [feature.name for feature in model.features]
    target = model.target_name or UNNAMED_TARGET
    return list(dict.fromkeys([target, *features, *schema.column_by_name, *roles]))


def known_codes(model: Model, name: str) -> list[str] | None:
    """List the levels that a column's labels can be for. None means that any number can."""
    if name == (model.target_name or UNNAMED_TARGET):
        return class_names(model)
    feature = next((one for one in model.features if one.name == name), None)
    return (
        None if feature and feature.kind == "continuous" else [*(feature.levels if feature else ())]
    )


def with_captions(
    model: Model,
    names: Mapping[str, Any] | None = None,
    units: Mapping[str, Any] | None = None,
    labels: Mapping[str, Mapping[Any, Any] | None] | None = None,
) -> Model:
    """Lay these over the model's captions. Empty text, or None, takes one away."""
    captions, columns = dict(model.schema.captions), captioned_columns(model)
    for part, given in (("name", names), ("unit", units), ("labels", labels)):
        for column, entry in _entries(given, f"The {part.rstrip('s')}s").items():
            if column not in columns:
                hint = near_match(str(column), columns)
                raise ParameterError(f"The model has no column {column!r}{hint}.")
            value: Any = _labels(model, column, entry) if part == "labels" else _tidy(entry)
            captions[column] = replace(captions.get(column, Caption()), **{part: value})
    kept = {column: caption for column, caption in captions.items() if caption != Caption()}
    model = replace(model, schema=replace(model.schema, captions=kept))
    _refuse_twins({column: model.title(column) for column in columns}, "The columns")
    return model


def worded_like(model: Model, other: Model) -> Model:
    """Take over another model's captions, groups and points, as far as they still apply."""
    columns, features = captioned_columns(model), {one.name for one in model.features}
    groups = {
        name: kept
        for name, members in other.schema.groups.items()
        if (kept := tuple(member for member in members if member in features))
        and len(kept) >= min(len(members), 2)
        and (name not in features or name in kept)
    }
    captions = {name: one for name, one in other.schema.captions.items() if name in columns}
    schema = replace(model.schema, captions=captions, groups=groups)
    return replace(model, schema=schema, point_scale=other.point_scale if model.is_binary else None)


def _entries(given: Any, what: str) -> Mapping[Any, Any]:
    if not isinstance(given, Mapping | None):
        raise ParameterError(f"{what} must be a dict, not {given!r:.60}.")
    return given or {}


def _tidy(text: Any) -> str:
    return "" if text is None else " ".join(str(text).split())


def _labels(model: Model, column: str, given: Any) -> dict[str, str]:
    known = known_codes(model, column)
    labels = {} if given is None else dict(model.schema.caption(column).labels)
    for code, label in _entries(given, f"The labels of {column!r}").items():
        name = level_name(code)
        if name not in (known or ()) and (number := as_number(name)) is not None:
            name = level_name(number)
        elif known is None:
            raise ParameterError(f"{column!r} holds numbers, so {code!r} is not one of its codes.")
        if known is not None and name not in known:
            raise ParameterError(f"{column!r} has no code {code!r}{near_match(name, known)}.")
        labels[name] = _tidy(label)
    labels = {code: label for code, label in labels.items() if label}
    if known:
        _refuse_twins({code: labels.get(code, code) for code in known}, f"In {column!r}, the codes")
    return labels


def _refuse_twins(shown: Mapping[str, str], what: str) -> None:
    first: dict[str, str] = {}
    for own, text in shown.items():
        if first.setdefault(text, own) != own:
            raise ParameterError(f"{what} {first[text]!r} and {own!r} would both read {text!r}.")
