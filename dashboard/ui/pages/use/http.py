"""How to call the scoring route, with this model's own fields."""

import json
import shlex
from typing import Any

from dash import dcc, html
from flask import request

from dashboard.services.place import Place
from dashboard.storage import Workspace
from dashboard.web.visit import current_user
from ebm_engine.scoring import example_row, score_records


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model, address = (
        workspace.models.model(place.model.id),
        f"{request.url_root}api/models/{place.model.id}",
    )
    rows = [example_row(model)]
    body = json.dumps({"rows": rows, "reasons": 3}, ensure_ascii=False)
    headers = ["-H 'Content-Type: application/json'"]
    headers += ['-H "Authorization: Bearer $EBM_TOKEN"'] * bool(current_user())
    start = f"curl {shlex.quote(f'{address}/score')}"
    command = " \\\n  ".join([start, *headers, f"-d {shlex.quote(body)}"])
    answer = json.dumps({"rows": score_records(model, rows, 3)}, ensure_ascii=False, indent=2)
    exposure = model.schema.exposure
    about: list[Any] = [
        "Send typed values of every field, with null for a missing one. ",
        f"Only the exposure, {exposure.name!r}, cannot be null: send 0 or more, or 1 for a rate. "
        if exposure
        else "",
        "One bad row gets a 422 answer that names it and its field, and no row is scored. ",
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
