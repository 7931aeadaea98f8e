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
from ebm_engine.model import LEAK, HoldoutMetrics, Model, class_names
from ebm_engine.scoring import score_rows
from ebm_engine.studies import TEST

_ADVICE = "Choose by the out-of-bag loss, so that the test rows stay a fair check."
_ADVICE_BY_TIME = (
    "The out-of-bag loss mixes earlier and later rows, so it understates the error on later ones. "
    "The test rows are the latest."
)
_OTHER_ROWS = (
    "These models were not tested on the same rows and target, so their figures do not compare "
    "directly."
)
_NO_ROWS = "Without the data of both, it cannot be checked that they were tested on the same rows."


def _test_differences(
    workspace: Workspace, items: tuple[ModelRecord, ModelRecord]
) -> dict[str, float] | None:
    """Return None unless both models were tested on the same rows, target and scale."""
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
        and old.model.loss.objective == new.model.loss.objective
        and class_names(old.model) == class_names(new.model)
    )
    contestants = [score_rows(old.model, first), score_rows(new.model, second)]
    return estimate_columns(differences(second, contestants)[1][1]) if is_same else None


def metrics_table(
    workspace: Workspace, items: tuple[ModelRecord, ModelRecord], names: list[str]
) -> html.Div:
    models, gaps = (
        [workspace.models.model(item.id) for item in items],
        _test_differences(workspace, items),
    )
    measured = [model.test_metrics or HoldoutMetrics() for model in models]

    lines: list[list[Any]] = [
        [
            html.Strong(f"Out-of-bag {loss}"),
            *(
                metric_text("loss", own.validation_loss)
                if model.loss.name == loss and own.validation_loss is not None
                else "none"
                for model, own in zip(models, measured, strict=True)
            ),
            "",
        ]
        for loss in dict.fromkeys(model.loss.name for model in models)
    ]
    lines += [
        [
            f"Test {label if label.isupper() else label.lower()}",
            *(
                metric_text(name, own.model[name]) if name in own.model else "none"
                for own in measured
            ),
            with_interval(gaps, name, partial(difference_text, name)) if gaps else "",
        ]
        for name, label in METRIC_NAMES.items()
        if any(name in own.model for own in measured)
    ]
    heading, width = ["", *names, "Difference"], 4 if gaps else 3
    table = small_table("two-metrics", heading[:width], [line[:width] for line in lines])
    said = _cautions(models, names)
    if not gaps:
        kept = {data.id for data in workspace.datasets.listing()}
        said.append(_OTHER_ROWS if all(item.data in kept for item in items) else _NO_ROWS)
    is_by_time = any(map(time_column, models))
    advice = None if said else html.P(_ADVICE_BY_TIME if is_by_time else _ADVICE, className="muted")
    return html.Div([table, *(notice(one, "doubt") for one in said), advice], className="stack")


def _cautions(models: list[Model], names: list[str]) -> list[str]:
    said = []
    for name, model, other in zip(names, models, models[::-1], strict=True):
        said += [f"{name}: {remark}" for remark in staleness(model)]
        said += [
            f"{name}: {column} looks like a leak, which flatters these figures."
            for column in sorted(_leaks(model) - _leaks(other))
        ]
    return said


def _leaks(model: Model) -> set[str]:
    return {finding.feature for finding in model.findings or () if finding.kind == LEAK}


def _described(model: Model) -> dict[str, Any]:
    return model_settings(model) | {
        "terms": len(model.terms),
        "training rows": int(model.terms[0].counts.sum()) if model.terms else None,
        "edits": sum(len(revision.edits) for revision in model.revisions),
    }


def settings_table(models: tuple[Model, Model], names: list[str]) -> html.Div:
    old, new = map(_described, models)
    own = [{feature.name for feature in model.features} for model in models]
    old["features not in both"], new["features not in both"] = (
        sorted(own[0] - own[1]),
        sorted(own[1] - own[0]),
    )
    texts = {name: [value_text(side.get(name)) for side in (old, new)] for name in old | new}
    lines = [[name, *both] for name, both in texts.items() if both[0] != both[1]]
    if not lines:
        return html.Div(html.P("The two have the same settings.", className="muted"))
    return small_table("two-settings", ["What differs", *names], lines)
