"""A model's saved edits."""

import re
from collections.abc import Mapping
from typing import Any

from dash import html

from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.wording import moment_text
from ebm_engine.editing import is_rerating
from ebm_engine.model import MONOTONIZE, SET, Edit, Model, Revision, Term
from ebm_engine.text import all_of, count

_MOST_SHOWN, _MOST_FOLDED = 6, 200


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


def _rates_summary(model: Model, revision: Revision) -> str:
    """Sum up a rating table's edits. Any warning is at the end of the last of them."""
    terms = dict.fromkeys(edit.features for edit in revision.edits if edit.action == SET)
    names = [" & ".join(map(model.title, features)) for features in terms]
    listed = all_of(names) if len(names) <= _MOST_SHOWN else count(len(names), "term")
    said = f"Changed the relativities of {listed}." if names else "Changed the base levels."
    last = edit_text(model, revision.edits[-1], revision.changes[-1])
    return f"{said} {last}" if not revision.edits[-1].features or "monotone" in last else said


def _what_changed(model: Model, revision: Revision) -> Any:
    made = list(zip(revision.edits, revision.changes, strict=True))
    is_folded = is_rerating(revision.edits) and len(made) > _MOST_SHOWN
    lines = [
        html.Div(edit_text(model, *both)) for both in made[: _MOST_FOLDED if is_folded else None]
    ]
    if not is_folded:
        return lines
    if more := len(made) - len(lines):
        lines.append(html.Div(f"And {more:,} more, which the model file lists.", className="muted"))
    folded = html.Details([html.Summary(count(len(made), "edit")), html.Div(lines)])
    return [html.Div(_rates_summary(model, revision)), folded]


def history_card(model: Model, *links: Any) -> html.Section:
    lines = [
        [f"v{version}", moment_text(one.when), _what_changed(model, one), one.note]
        for version, one in enumerate(model.revisions, 2)
    ]
    heading = html.Div([html.H2("Edit history"), *links], className="split")
    table = small_table("edit-history", ["Version", "When", "What changed", "Why"], lines)
    return html.Section([heading, table], className="card", hidden=not lines)


def edit_notices(model: Model, term: Term) -> list[html.Div]:
    """Describe the saved edits that touched this term."""
    return [
        notice(
            [
                html.Strong(f"Edited {moment_text(one.when)}. "),
                said,
                f" Why: {one.note}" * bool(one.note),
            ],
            "plain",
        )
        for one in model.revisions
        for said in _about_term(model, term, one)
    ]


def _about_term(model: Model, term: Term, revision: Revision) -> list[str]:
    names = set(model.feature_names(term))
    own = [
        (edit, change)
        for edit, change in zip(revision.edits, revision.changes, strict=True)
        if names == set(edit.features)
        or (edit.action == MONOTONIZE and edit.features[0] in names and term.edited is not None)
    ]
    if is_rerating(revision.edits):
        own = [(edit, change) for edit, change in own if edit.action == SET]
        if len(own) > 1:
            return [f"The rating table set its relativities, in {count(len(own), 'edit')}."]
    return [edit_text(model, *both) for both in own]
