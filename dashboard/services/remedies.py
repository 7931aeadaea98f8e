"""Runs that train a stored model again, with one thing changed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from dashboard.storage import Workspace
from dashboard.storage.shelf import Item
from ebm_engine import Finding
from ebm_engine.data import ColumnRule, Recipe
from ebm_engine.model import IDENTIFIER, LEAK, REDUNDANT, SUSPICIOUS_VALUE, THIN_DATA, THIN_ROWS
from ebm_engine.studies import check_request
from ebm_engine.text import listing, number_text


def remedy_name(model: Item, finding: Finding) -> str | None:
    if finding.kind == SUSPICIOUS_VALUE:
        return "Treat it as missing"
    if finding.kind == THIN_DATA:
        is_pooled = model.facts["parameters"].get("min_samples_leaf", 1) >= THIN_ROWS
        return None if is_pooled else "Pool it"
    return {LEAK: "Drop it", IDENTIFIER: "Drop it", REDUNDANT: "Keep only the first"}.get(
        finding.kind
    )


def retrain(workspace: Workspace, model: Item, change: str, **new: Any) -> str:
    """Add the run. `new` replaces the model's reading, recipe or parameters."""
    old = workspace.models.model(model.id)
    kept = {"cutoff": old.cutoff, "purpose": old.purpose}
    return _add_run(workspace, model.facts | new, before=model.id, change=change, **kept)


def refit(workspace: Workspace, model: Item) -> str:
    more = {"refit": model.id, "model_name": f"{model.name}, all rows"}
    return _add_run(workspace, model.facts, before=model.id, change="Refitted on all rows", **more)


def _add_run(workspace: Workspace, facts: Mapping[str, Any], **more: Any) -> str:
    recipe = Recipe(**facts["recipe"])
    check_request(recipe, facts["parameters"])
    request = facts["data"], facts["reading"], facts["subject"], recipe, facts["parameters"]
    return workspace.runs.add(*request, **more)


def apply_remedy(workspace: Workspace, model: Item, finding: Finding) -> str:
    if finding.kind == SUSPICIOUS_VALUE:
        assert isinstance(finding.value, float)
        return treat_as_missing(workspace, model, finding.value, [finding.feature])
    if finding.kind == THIN_DATA:
        change = f"In every feature, a cut or a level needs {THIN_ROWS} rows to stand alone"
        parameters = model.facts["parameters"] | {"min_samples_leaf": THIN_ROWS}
        return retrain(workspace, model, change, parameters=parameters)
    dropped, recipe = set(finding.others or [finding.feature]), model.facts["recipe"]
    return retrain(
        workspace,
        model,
        f"Dropped {listing(sorted(dropped))}",
        recipe=recipe | {"features": [name for name in recipe["features"] if name not in dropped]},
        parameters=_parameters_without(model.facts["parameters"], dropped),
    )


def shared_codes(findings: Iterable[Finding]) -> dict[float, list[str]]:
    """Each value that is suspicious in several columns, and those columns."""
    columns: dict[Any, list[str]] = {}
    for finding in findings:
        if finding.kind == SUSPICIOUS_VALUE:
            columns.setdefault(finding.value, []).append(finding.feature)
    return {value: names for value, names in columns.items() if len(names) > 1}


def treat_as_missing(workspace: Workspace, model: Item, value: float, columns: list[str]) -> str:
    where = columns[0] if len(columns) == 1 else f"{len(columns)} columns"
    change = f"{number_text(value, 7)} in {where} is treated as missing"
    reading = _reading_without(workspace, model, value, columns)
    return retrain(workspace, model, change, reading=reading)


def _reading_without(workspace: Workspace, model: Item, value: float, columns: list[str]) -> str:
    """The Data page follows, unless it has moved on from the model's reading."""
    data, datasets = model.facts["data"], workspace.datasets
    how = datasets.table(data, model.facts["reading"]).reading
    text = repr(value).removesuffix(".0").replace(".", how.form.decimal or ".")
    rules = dict(how.options.columns)
    for column in columns:
        rule = rules.get(column, ColumnRule())
        rules[column] = replace(rule, missing=(*rule.missing, text))
    reading = datasets.add_reading(data, replace(how.options, columns=rules))
    if datasets.get(data).facts["reading"] == model.facts["reading"]:
        datasets.update(data, reading=reading)
    return reading


def _parameters_without(parameters: Mapping[str, Any], dropped: set[str]) -> dict[str, Any]:
    kept = dict(parameters)
    for name in ("interactions", "exclude"):
        if isinstance(kept.get(name), list):
            kept[name] = [term for term in kept[name] if dropped.isdisjoint(term)]
    if constraints := kept.get("monotone_constraints"):
        kept["monotone_constraints"] = {
            k: way for k, way in constraints.items() if k not in dropped
        }
    return kept
