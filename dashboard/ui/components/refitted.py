"""What stands in for a page that needs test rows, when the model has learned from them."""

from dash import html

from dashboard.services.place import Place, url
from dashboard.storage import Workspace
from dashboard.ui.components.messages import empty_state


def no_test_rows(workspace: Workspace, place: Place) -> html.Div:
    assert place.model
    original = place.model.refit_of
    address = url(place.page, model=original, view=place.query.get("view"))
    step = (
        ("See the model that it came from", address)
        if any(item.id == original for item in workspace.models.items())
        else ("Train a model", place.link("train"))
    )
    why = "This model was refitted on all rows, so none is left to test it on."
    return empty_state("No test rows", why, step)
