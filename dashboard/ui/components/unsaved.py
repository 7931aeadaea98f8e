"""The warning that a page leaves out the model's unsaved edits."""

from typing import Any

from dash import html

from dashboard.services.place import url
from dashboard.storage import Workspace
from dashboard.storage.records import ModelRecord
from dashboard.ui.components.messages import notice
from ebm_engine import EBMError
from ebm_engine.text import count


def unsaved_edits(workspace: Workspace, item: ModelRecord, consequence: str) -> html.Div | None:
    """Link to each edited term, in the class that was edited last."""
    try:
        if not (edits := workspace.models.draft(item.id).edits):
            return None
    except EBMError:  # the editor tells of a damaged draft
        return None
    links: list[Any] = []
    for features, klass in {edit.features: edit.klass for edit in edits}.items():
        page, term = "pairs" if len(features) == 2 else "features", " & ".join(features)
        where = {"term": term, "mode": "edit", "class": klass or None}
        links += [", ", html.A(term, href=url(page, data=item.data, model=item.id, **where))]
    said = f"This model has {count(len(edits), 'unsaved edit')}. {consequence} Save or undo: "
    return notice([said, *links[1:]], "doubt unsaved-edits")
