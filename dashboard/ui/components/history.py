"""A model's saved edits."""

from typing import Any

from dash import html

from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.wording import moment_text
from ebm_engine.model import MONOTONIZE, Model, Term


def history_card(model: Model, *links: Any) -> html.Section:
    lines = [
        [
            f"v{version}",
            moment_text(one.when),
            [html.Div(change) for change in one.changes],
            one.note,
        ]
        for version, one in enumerate(model.revisions, 2)
    ]
    heading = html.Div([html.H2("Edit history"), *links], className="split")
    table = small_table("edit-history", ["Version", "When", "What changed", "Why"], lines)
    return html.Section([heading, table], className="card", hidden=not lines)


def edit_notices(model: Model, term: Term) -> list[html.Div]:
    """Describe the saved edits that touched this term."""
    names = {model.features[position].name for position in term.features}
    return [
        notice(
            [
                html.Strong(f"Edited {moment_text(one.when)}. "),
                change,
                f" Why: {one.note}" * bool(one.note),
            ],
            "plain",
        )
        for one in model.revisions
        for edit, change in zip(one.edits, one.changes, strict=True)
        if names == set(edit.features)
        or (edit.action == MONOTONIZE and edit.features[0] in names and term.edited is not None)
    ]
