"""What the unsaved edits would do."""

from functools import partial
from typing import Any

from dash import html

from dashboard.services.drafts import StoredDraft
from dashboard.services.scored_rows import ScoredRows
from dashboard.ui.components.table import small_table, with_interval
from dashboard.wording import difference_text, metric_text
from ebm_engine.evaluation import (
    METRIC_NAMES,
    RowChanges,
    estimate_columns,
    row_changes,
    validation_changes,
)
from ebm_engine.model import Model, class_titles, size_text
from ebm_engine.studies import TEST, TRAINING
from ebm_engine.text import count

_MOST_FLIPS = 6
_ABOUT = (
    "The model averages many fits, each of which left some training rows out. The edits are made "
    "to each fit, which is then judged on those rows. Differences have 95% intervals."
)


def summary(stored: StoredDraft) -> html.Div:
    scored = ScoredRows.of(stored.workspace, stored.model_id)
    rows = scored.known(TRAINING, TEST)
    changes = row_changes(scored.model, stored.draft().model, rows)
    lines = [
        [
            METRIC_NAMES[name],
            metric_text(name, before),
            metric_text(name, after),
            with_interval(estimate_columns({name: gap}), name, partial(difference_text, name)),
        ]
        for name, (before, after, gap) in validation_changes(
            *stored.bags(), scored.known(TRAINING)
        ).items()
    ]
    metrics = (
        small_table("edit-metrics", ["Validation", "Before", "After", "Difference"], lines)
        if lines
        else html.P("There are no validation metrics, as the validation share was 0.")
    )
    said = [*_about_rows(scored.model, changes, len(rows)), html.P(_ABOUT, className="muted")]
    return html.Div([html.Div(said, className="stack"), metrics], className="halves")


def _about_rows(model: Model, changes: RowChanges, total: int) -> list[Any]:
    affected = f"{changes.affected:,} of {total:,} rows are affected"
    if not changes.affected:
        return [html.H3("No row is affected.", id="edit-rows")]
    what = "probability" if model.predicts_chances else "prediction"
    mean, largest = (size_text(model, move) for move in (changes.mean_move, changes.largest_move))
    parts = [
        html.H3(f"{affected} ({changes.affected / total:.1%})", id="edit-rows"),
        html.P(f"Their {what} moves by {mean} on average, and by {largest} at most."),
    ]
    if model.classes is None:
        return parts
    names, ranked = class_titles(model), sorted(changes.flips.items(), key=lambda flip: -flip[1])
    ways = [
        f"{rows:,} from {names[old]} to {names[new]}" for (old, new), rows in ranked[:_MOST_FLIPS]
    ]
    flipped = f"The edits flip {count(sum(changes.flips.values()), 'prediction')}"
    listed = f": {', '.join(ways)}{', and others' * (len(ranked) > _MOST_FLIPS)}" * bool(ways)
    return [*parts, html.P(f"{flipped}{listed}.", id="edit-flips")]
