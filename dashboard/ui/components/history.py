"""A model's saved edits."""

import re
from collections.abc import Mapping
from typing import Any

from dash import html

from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.wording import moment_text
from ebm_engine.model import MONOTONIZE, Edit, Model, Term


def edit_text(model: Model, edit: Edit, change: str) -> str:
    """Put display names and the labels of codes into the sentence that an edit recorded."""
    for name in edit.features:
        if labels := model.schema.caption(name).labels:
            change = _with_labels(change, name, labels)
    # A name is known by the words around it, as a column may be called "effect" or "rows".
    titles = {one.name: model.title(one.name) for one in model.features}
    titles |= {repr(n): repr(t) for n, t in zip(model.term_names, model.term_titles, strict=True)}
    if not (changed := [name for name, title in titles.items() if name != title]):
        return change
    names = "|".join(map(re.escape, sorted(changed, key=len, reverse=True)))
    places = (
        rf"(?<= )(?:{names})(?= is | was adjusted)",
        rf"(?:(?<=rise with )|(?<=fall with )|(?<= )(?='))(?:{names})(?!\w)",
        rf"(?<=^Removed )(?:{names})(?!\w)",
    )
    return re.sub("|".join(places), lambda found: titles[found[0]], change)


def _with_labels(change: str, name: str, labels: Mapping[str, str]) -> str:
    """Only the list after "<name> is" holds codes. Other numbers are amounts and counts."""
    codes = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    code = re.compile(rf"(?<= )(?:{codes})(?=$|,? )")
    values = rf"(?<={re.escape(name)} is) .*?(?= \(| and |\.$|\. |$)"
    return re.sub(values, lambda run: code.sub(lambda m: labels[m[0]], run[0]), change, count=1)


def history_card(model: Model, *links: Any) -> html.Section:
    lines = [
        [
            f"v{version}",
            moment_text(one.when),
            [
                html.Div(edit_text(model, *both))
                for both in zip(one.edits, one.changes, strict=True)
            ],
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
                edit_text(model, edit, change),
                f" Why: {one.note}" * bool(one.note),
            ],
            "plain",
        )
        for one in model.revisions
        for edit, change in zip(one.edits, one.changes, strict=True)
        if names == set(edit.features)
        or (edit.action == MONOTONIZE and edit.features[0] in names and term.edited is not None)
    ]
