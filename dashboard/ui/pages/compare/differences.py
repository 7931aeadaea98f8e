"""Two models' metrics and settings, as tables."""

from functools import partial
from typing import Any

import numpy as np
from dash import html

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.records import (
    ModelRecord,
)
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table, with_interval
from dashboard.wording import (
    difference_text,
    metric_text,
    model_settings,
    staleness,
    time_column,
    value_text,
)
from ebm_engine.evaluation import METRIC_NAMES, differences, estimate_columns
from ebm_engine.model import LEAK, USUAL_OBJECTIVE, HoldoutMetrics, Model, class_names, find_loss
from ebm_engine.scoring import score_rows
from ebm_engine.studies import TEST

_LOSS = "loss"
_LUCK_OF_A_RUN = 0.005  # other bags can move the out-of-bag loss by this share
_ADVICE = "Choose by the out-of-bag loss, so that the test rows stay a fair check."
_ADVICE_BY_TIME = (
    "The out-of-bag loss mixes earlier and later rows, so it understates the error on later ones. "
    "The test rows are the latest."
)
_OTHER_OBJECTIVE = (
    "The objectives differ, so the two models' own losses do not compare. Choose the objective "
    "that suits the target: RMSE and R² tend to favour squared error."
)
_OTHER_ROWS = (
    "These models were not tested on the same rows and target, so their figures do not compare "
    "directly."
)
_FEWER_ROWS = (
    "Rows that are left out no longer count in the out-of-bag loss, and leaving any out draws new "
    "test rows. So neither a fall nor a rise here shows a better model: compare the shapes below."
)
_NO_ROWS = "Without the data of both, it cannot be checked that they were tested on the same rows."


def _test_differences(
    workspace: Workspace, items: tuple[ModelRecord, ModelRecord]
) -> dict[str, float] | None:
    """Return None unless both models were tested on the same rows and target."""
    if items[0].data != items[1].data or not items[0].data:
        return None
    try:
        old, new = (ScoredRows.of(workspace, item.id) for item in items)
    except WorkspaceError:
        return None
    first, second = old.known(TEST), new.known(TEST)
    is_same = (
        len(first)
        and np.array_equal(old.having(TEST), new.having(TEST))
        and np.array_equal(first.values, second.values)
        and np.array_equal(first.weights_or_ones, second.weights_or_ones)
        and class_names(old.model) == class_names(new.model)
    )
    if not is_same:
        return None
    contestants = [score_rows(old.model, first), score_rows(new.model, second)]
    return estimate_columns(differences(second, contestants)[1][1])


def _figures(model: Model) -> dict[tuple[str, str], float | None]:
    """Give the model's figures by metric and label. Each kind of deviance has its own label."""
    measured, loss = model.test_metrics or HoldoutMetrics(), model.loss
    labels = {name: one if one.isupper() else one.lower() for name, one in METRIC_NAMES.items()}
    labels[loss.metric.key] = loss.full_name
    tested = {(name, f"Test {labels[name]}"): value for name, value in measured.model.items()}
    return {(_LOSS, f"Out-of-bag {loss.full_name}"): measured.validation_loss} | tested


def _metric_lines(models: list[Model], gaps: dict[str, float] | None) -> list[list[Any]]:
    old, new = map(_figures, models)
    order, lines = [_LOSS, *METRIC_NAMES], []
    for key in sorted(old | new, key=lambda key: order.index(key[0])):
        name, label = key
        line: list[Any] = [html.Strong(label) if name == _LOSS else label]
        for own in (old, new):
            is_absent = key not in own or (name == _LOSS and own[key] is None)
            line.append("none" if is_absent else metric_text(name, own[key]))
        if gaps:
            is_shared = name in gaps and key in old and key in new
            line.append(
                with_interval(gaps, name, partial(difference_text, name)) if is_shared else ""
            )
        lines.append(line)
    return lines


def metrics_table(
    workspace: Workspace, items: tuple[ModelRecord, ModelRecord], names: list[str]
) -> html.Div:
    models, gaps = (
        [workspace.models.model(item.id) for item in items],
        _test_differences(workspace, items),
    )
    heading = ["", *names, *["Difference"] * bool(gaps)]
    table = small_table("two-metrics", heading, _metric_lines(models, gaps))
    said = _cautions(models, names)
    if not gaps:
        kept = {data.id for data in workspace.datasets.listing()}
        said.append(_OTHER_ROWS if all(item.data in kept for item in items) else _NO_ROWS)
        said += [_FEWER_ROWS] * (_conditions(models[0]) != _conditions(models[1]))
    answer = None if said or not gaps else _answer(gaps, models, names)
    if gaps and models[0].loss.objective != models[1].loss.objective:
        said.append(_OTHER_OBJECTIVE)
    is_by_time = any(map(time_column, models))
    advice = (
        None
        if said
        else html.P(_ADVICE_BY_TIME if is_by_time else _advice(models, names), className="muted")
    )
    doubts = (notice(one, "doubt") for one in said)
    return html.Div([answer, table, *doubts, advice], className="stack")


def _advice(models: list[Model], names: list[str]) -> str:
    losses = [(model.test_metrics or HoldoutMetrics()).validation_loss or 0 for model in models]
    if min(losses) <= 0:
        return _ADVICE
    if (fall := 1 - min(losses) / max(losses)) < _LUCK_OF_A_RUN:
        return (
            f"{_ADVICE} It is about the same for both, so take the one that is easier to explain."
        )
    return f"{_ADVICE} It is {fall:.1%} lower for “{names[int(np.argmin(losses))]}”."


def _answer(gaps: dict[str, float], models: list[Model], names: list[str]) -> html.P | None:
    """Judge by the models' own loss. Two ways to predict the mean share only the RMSE."""
    loss = models[1].loss
    if models[0].loss.objective != loss.objective:
        if not all(model.loss.fits_mean for model in models):
            return None
        loss = find_loss(USUAL_OBJECTIVE)
    lower, upper = (gaps.get(f"{loss.metric.key}_{end}", np.nan) for end in ("lower", "upper"))
    if np.isnan(lower + upper):
        return None
    better = f"“{names[int(upper < 0)]}”" if upper < 0 or lower > 0 else "neither model"
    said = f"Judged by {loss.full_name} on the test rows, {better} is measurably more accurate."
    return html.P(said, className="answer")


def _cautions(models: list[Model], names: list[str]) -> list[str]:
    said = []
    for name, model, other in zip(names, models, models[::-1], strict=True):
        said += [f"{name}: {remark}" for remark in staleness(model)]
        said += [
            f"{name}: {model.title(column)} looks like a leak, which flatters these figures."
            for column in sorted(_leaks(model) - _leaks(other))
        ]
    return said


def _conditions(model: Model) -> tuple[str, ...]:
    return file.options.leave_out if (file := model.schema.training_file) else ()


def _leaks(model: Model) -> set[str]:
    return {finding.feature for finding in model.findings or () if finding.kind == LEAK}


def _described(model: Model) -> dict[str, Any]:
    return model_settings(model) | {
        "terms": len(model.terms),
        "of which pairs": sum(term.is_pair for term in model.terms),
        "training rows": int(model.terms[0].counts.sum()) if model.terms else None,
        "edits": sum(len(revision.edits) for revision in model.revisions),
    }


def settings_table(models: tuple[Model, Model], names: list[str]) -> html.Div:
    old, new = map(_described, models)
    schemas = [model.schema for model in models]
    own = [{feature.name for feature in model.features} for model in models]
    old["features not in both"], new["features not in both"] = (
        sorted(map(models[0].title, own[0] - own[1])),
        sorted(map(models[1].title, own[1] - own[0])),
    )
    columns = [{*one.columns, one.target.column, one.weight, one.exposure} for one in schemas]
    for column in filter(None, columns[0] & columns[1]):
        if (key := f"{column.name}: type") not in old:  # training again only spells it out
            new.pop(key, None)
    texts = {name: [value_text(side.get(name)) for side in (old, new)] for name in old | new}
    lines = [[name, *both] for name, both in texts.items() if both[0] != both[1]]
    if not lines:
        return html.Div(html.P("The two have the same settings.", className="muted"))
    return small_table("two-settings", ["What differs", *names], lines)
