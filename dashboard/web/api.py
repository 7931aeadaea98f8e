"""The HTTP routes that describe a stored model, and score JSON rows with it."""

import json
from typing import Any

from flask import Blueprint, Flask, Response, request
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge

from dashboard.storage import Workspace, WorkspaceError
from dashboard.storage.errors import UnreadableError
from dashboard.wording import explain
from ebm_engine import ParameterError
from ebm_engine.model import at_horizon, at_level, class_names
from ebm_engine.scoring import (
    REASON_OPTIONS,
    RecordError,
    answer_of,
    describe_fields,
    example_row,
    reason_style,
)

MOST_ROWS, MOST_BYTES = 10_000, 10_000_000
_USUAL_REASONS = 3
_SHAPE = 'The body must be a JSON object such as {"rows": [{"age": 42}], "reasons": 3}'


def register(server: Flask, workspace: Workspace) -> None:
    api = Blueprint("api", __name__, url_prefix="/api/models/<model_id>")

    @api.get("")
    def describe(model_id: str) -> Response:
        model = workspace.models.model(model_id)
        return _answer(
            {
                "name": workspace.models.get(model_id).name,
                "target": model.target_name,
                "classes": class_names(model) or None,
                "cutoff": model.cutoff if model.is_binary else None,
                "link": model.loss.link.name,
                "fields": describe_fields(model),
                "example": {"rows": [example_row(model)], "reasons": _USUAL_REASONS},
                "limits": {"rows": MOST_ROWS, "bytes": MOST_BYTES},
            }
        )

    @api.post("/score")
    def score(model_id: str) -> Response:
        model, body = workspace.models.model(model_id), _body()
        model = at_horizon(model, body.get("horizon"))
        model = at_level(model, body["interval"]) if "interval" in body else model
        reasons = body.get("reasons", _USUAL_REASONS)
        by, scale, toward = map(body.get, REASON_OPTIONS)
        style = reason_style(model, by, scale, toward, "reasons_")
        return _answer(answer_of(model, body["rows"], reasons, style))

    api.register_error_handler(Exception, _refusal)
    server.register_blueprint(api)


def _body() -> dict[str, Any]:
    """NaN passes here, so that its row and field can be named."""
    request.max_content_length = MOST_BYTES + 1  # a chunked body is cut there, without an error
    try:
        if len(text := request.get_data()) > MOST_BYTES:
            raise RequestEntityTooLarge
        body = json.loads(text)
    except RequestEntityTooLarge:
        raise RequestEntityTooLarge(f"The body is over {MOST_BYTES:,} bytes.") from None
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"{_SHAPE}, and is not JSON ({error}).") from None
    if not (isinstance(body, dict) and isinstance(body.get("rows"), list)):
        raise BadRequest(f"{_SHAPE}.")
    if unknown := sorted(body.keys() - {"rows", "reasons", "interval", "horizon", *REASON_OPTIONS}):
        raise BadRequest(f"{_SHAPE}, without {unknown[0]!r:.40}.")
    if len(body["rows"]) > MOST_ROWS:
        raise RequestEntityTooLarge(
            f"There are {len(body['rows']):,} rows, and one request takes {MOST_ROWS:,}."
        )
    return body


def _refusal(error: Exception) -> Response:
    if isinstance(error, RecordError):
        return _answer({"error": str(error), "row": error.row, "field": error.field}, 422)
    if isinstance(error, HTTPException):
        return _answer({"error": error.description}, error.code or 400)
    statuses: dict[type[Exception], int] = {
        ParameterError: 400,
        WorkspaceError: 404,
        UnreadableError: 503,
    }
    return _answer({"error": explain(error)}, statuses.get(type(error), 500))


def _answer(document: dict[str, Any], status: int = 200) -> Response:
    """Flask's own encoder would sort the keys."""
    return Response(
        json.dumps(document, allow_nan=False) + "\n", status, mimetype="application/json"
    )
