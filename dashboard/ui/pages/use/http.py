"""How to call the scoring route, with this model's own fields."""

import json
import shlex
from typing import Any

from dash import dcc, html
from flask import request

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.ui.components.reasons import usual_style
from dashboard.web.visit import current_user
from ebm_engine.model import class_names
from ebm_engine.scoring import UP, answer_of, example_row


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model, address = (
        workspace.models.model(place.model.id),
        f"{request.url_root}api/models/{place.model.id}",
    )
    rows, style = [example_row(model)], usual_style(model)
    body = json.dumps({"rows": rows, "reasons": 3, **style.as_options()}, ensure_ascii=False)
    headers = ["-H 'Content-Type: application/json'"]
    headers += ['-H "Authorization: Bearer $EBM_TOKEN"'] * bool(current_user())
    start = f"curl {shlex.quote(f'{address}/score')}"
    command = " \\\n  ".join([start, *headers, f"-d {shlex.quote(body)}"])
    answer = json.dumps(answer_of(model, rows, 3, style), ensure_ascii=False, indent=2)
    exposure = model.schema.exposure
    side = json.dumps((class_names(model) or [UP])[-1], ensure_ascii=False)
    about: list[Any] = [
        "Send typed values of every field, with null for a missing one. ",
        f"Only the exposure, {exposure.name!r}, cannot be null: send 0 or more, or 1 for a rate. "
        if exposure
        else "",
        "One bad row gets a 422 answer that names it and its field, and no row is scored. ",
        f'For reasons in one direction only, add "reasons_toward": {side}. ',
        "Make a token on the Workspace page. " * bool(current_user()),
        html.A("The fields, as JSON", href=address, target="_blank"),
    ]
    parts = [
        html.Div(
            [html.H2("Request"), dcc.Clipboard(target_id="curl", title="Copy")], className="split"
        ),
        html.Pre(command, id="curl", className="code"),
        html.P(about, className="muted"),
        html.H2("Answer"),
        html.Pre(answer, id="curl-answer", className="code"),
    ]
    return [html.Section(parts, className="card")]
