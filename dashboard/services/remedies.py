"""Remedies for findings: mostly runs that train a stored model again, with one thing changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from dashboard.services.wording_choices import save_groups
from dashboard.storage import Workspace
from dashboard.storage.errors import no_data_set
from dashboard.storage.records import (
    ModelRecord,
)
from ebm_engine import Finding
from ebm_engine.data import Reading, code_text, with_code
from ebm_engine.model import (
    CANCELLING,
    IDENTIFIER,
    LEAK,
    OUTLIER,
    REDUNDANT,
    SUSPICIOUS_VALUE,
    THIN_DATA,
    THIN_ROWS,
    TOO_GOOD,
    ReadOptions,
    Recipe,
    group_name,
    without_value,
)
from ebm_engine.studies import check_request
from ebm_engine.text import listing, number_text
from ebm_engine.training import BY_FEATURE, TrainingSettings

_DROPPING = {
    LEAK: "Drop it",
    IDENTIFIER: "Drop it",
    TOO_GOOD: "Drop them",
    REDUNDANT: "Keep only the first",
    CANCELLING: "Keep only the first",
}


def remedy_name(model: ModelRecord, finding: Finding) -> str | None:
    if finding.kind == SUSPICIOUS_VALUE:
        return "Treat it as missing"
    if finding.leave_out:
        return "Leave them out" if len(finding.rows) > 1 else "Leave it out"
    if finding.kind == TOO_GOOD and model.recipe and _leaves_nothing(model.recipe, finding):
        return None
    if finding.kind == THIN_DATA:
        is_pooled = (model.parameters or {}).get("min_samples_leaf", 1) >= THIN_ROWS
        return None if is_pooled else "Pool it"
    return _DROPPING.get(finding.kind)


def group_them(workspace: Workspace, model_id: str, finding: Finding) -> None:
    """Make one group of a finding's features, and of any group that one of them is in."""
    model, members = workspace.models.model(model_id), [finding.feature, *finding.others]
    groups = dict(model.schema.groups)
    joined = [name for name, own in groups.items() if not set(own).isdisjoint(members)]
    members = list(dict.fromkeys([*members, *(one for name in joined for one in groups[name])]))
    # A name that the user chose is kept. One that only lists the members must list them anew.
    chosen = [name for name in joined if name != group_name(model, groups[name])]
    others = {name: own for name, own in groups.items() if name not in joined}
    name = chosen[0] if chosen else group_name(model, members)
    save_groups(workspace, model_id, {**others, name: members})


def _training_request(model: ModelRecord) -> tuple[str, str, Recipe, dict[str, Any]]:
    """Give the data set, reading, recipe and parameters that the model was trained with."""
    if not (model.data and model.reading and model.recipe) or model.parameters is None:
        raise no_data_set()
    return model.data, model.reading, model.recipe, model.parameters


def retrain(
    workspace: Workspace,
    model: ModelRecord,
    change: str,
    *,
    read_with: ReadOptions | None = None,
    recipe: Recipe | None = None,
    parameters: dict[str, Any] | None = None,
) -> str:
    """Add the run, with whichever of these are given in place of the model's own."""
    old = workspace.models.model(model.id)
    parameters = model.parameters if parameters is None else parameters
    if recipe and parameters and "formulas" in parameters:
        parameters = {**parameters, "formulas": dict(recipe.formulas) or None}
    changed = structs.replace(model, recipe=recipe or model.recipe, parameters=parameters)
    return _add_run(
        workspace,
        changed,
        change=change,
        read_with=read_with,
        cutoff=old.cutoff,
        purpose=old.purpose,
    )


def retrain_with(
    workspace: Workspace, model: ModelRecord, change: str, settings: Mapping[str, Any]
) -> str:
    """Add the run, with these settings laid over the model's parameters."""
    return retrain(workspace, model, change, parameters={**(model.parameters or {}), **settings})


def add_formula(workspace: Workspace, model: ModelRecord, name: str, text: str) -> str:
    recipe, parameters = _recipe_and_parameters(model)
    formulas = {**dict(recipe.formulas), name: text}
    recipe, parameters = recipe.with_formulas(formulas), {**parameters, "formulas": formulas}
    return retrain(workspace, model, f"Added {name}", recipe=recipe, parameters=parameters)


def refit(workspace: Workspace, model: ModelRecord) -> str:
    change, name = "Refitted on all rows", f"{model.name}, all rows"
    return _add_run(workspace, model, change=change, refit_of=model.id, model_name=name)


def _add_run(workspace: Workspace, model: ModelRecord, **more: Any) -> str:
    data, reading, recipe, parameters = _training_request(model)
    check_request(recipe, TrainingSettings(**parameters))
    return workspace.runs.add(
        data, reading, model.subject, recipe, parameters, before=model.id, **more
    )


def apply_remedy(workspace: Workspace, model: ModelRecord, finding: Finding) -> str:
    if finding.kind == SUSPICIOUS_VALUE:
        assert isinstance(finding.value, float)
        return treat_as_missing(workspace, model, finding.value, [finding.feature])
    if finding.kind == OUTLIER:
        return _leave_out(workspace, model, finding.leave_out)
    if finding.kind == THIN_DATA:
        change = f"In every feature, a cut or a level needs {THIN_ROWS} rows to stand alone"
        return retrain_with(workspace, model, change, {"min_samples_leaf": THIN_ROWS})
    recipe, parameters = _recipe_and_parameters(model)
    dropped = dropped_columns(finding)
    if finding.kind in (LEAK, TOO_GOOD, IDENTIFIER):  # a formula would bring the column back in
        formulas = workspace.models.model(model.id).schema.formulas
        dropped |= {name for name, one in formulas.items() if dropped & {*one.names, *one.columns}}
    return retrain(
        workspace,
        model,
        f"Dropped {listing(sorted(dropped))}",
        recipe=replace(
            recipe,
            features=tuple(name for name in recipe.features if name not in dropped),
            formulas=tuple(one for one in recipe.formulas if one[0] not in dropped),
        ),
        parameters=_parameters_without(parameters, dropped),
    )


def dropped_columns(finding: Finding) -> set[str]:
    """Name what a remedy leaves out: all of a leak, or all but the strongest of twins."""
    if finding.kind in (REDUNDANT, CANCELLING):
        return set(finding.others)
    return {finding.feature, *finding.others}


def _leaves_nothing(recipe: Recipe, finding: Finding) -> bool:
    return dropped_columns(finding).issuperset(recipe.feature_names)


def _recipe_and_parameters(model: ModelRecord) -> tuple[Recipe, dict[str, Any]]:
    """Give the recipe, with any formulas that only the parameters name, and the parameters."""
    _, _, recipe, parameters = _training_request(model)
    formulas = parameters.get("formulas")
    return recipe.with_formulas(formulas) if formulas else recipe, parameters


def shared_codes(findings: Iterable[Finding]) -> dict[float, list[str]]:
    """Map each value that is suspicious in several columns to those columns."""
    columns: dict[Any, list[str]] = {}
    for finding in findings:
        if finding.kind == SUSPICIOUS_VALUE:
            columns.setdefault(finding.value, []).append(finding.feature)
    return {value: names for value, names in columns.items() if len(names) > 1}


def treat_as_missing(
    workspace: Workspace, model: ModelRecord, value: float, columns: list[str]
) -> str:
    where = columns[0] if len(columns) == 1 else f"{len(columns)} columns"
    change = f"{number_text(value, 7)} in {where} is treated as missing"
    how = _reading(workspace, model)
    text = code_text(value, how.form.decimal)
    recipe, parameters = _recipe_and_parameters(model)
    formulas = {
        name: without_value(formula, value) if name in columns else formula
        for name, formula in recipe.formulas
    }
    read = [name for name in columns if name not in formulas]
    return retrain(
        workspace,
        model,
        change,
        read_with=with_code(how.options, text, read) if read else None,
        recipe=recipe.with_formulas(formulas),
        parameters=parameters,
    )


def _leave_out(workspace: Workspace, model: ModelRecord, conditions: Sequence[str]) -> str:
    options = _reading(workspace, model).options
    return retrain(
        workspace,
        model,
        f"Left out the rows where {' or '.join(conditions)}",
        read_with=replace(options, leave_out=(*options.leave_out, *conditions)),
    )


def _reading(workspace: Workspace, model: ModelRecord) -> Reading:
    return workspace.datasets.table(_training_request(model)[0], model.reading).reading


def _parameters_without(parameters: Mapping[str, Any], dropped: set[str]) -> dict[str, Any]:
    kept = dict(parameters)
    for name in ("interactions", "exclude"):
        if isinstance(kept.get(name), list):
            kept[name] = [term for term in kept[name] if dropped.isdisjoint(term)]
    for name in BY_FEATURE:
        if isinstance(entries := kept.get(name), Mapping):
            kept[name] = {key: entry for key, entry in entries.items() if key not in dropped}
    return kept
