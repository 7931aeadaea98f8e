"""What a program sees of the package, as plain JSON.

record.py stores these observations of a release, and the tests make them again. Both go through
the public surface alone, so moving a private module never calls for a change in this folder.
"""

import csv
import dataclasses
import gzip
import inspect
import io
import json
import math
import re
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np
import pandas as pd

import dashboard
import ebm_engine

FROZEN = Path(__file__).parent / "6bd4e4f"
PACKAGES = {"ebm_engine": ebm_engine, "dashboard": dashboard}
FITTED = ("term_names_", "term_features_", "intercept_", "link_", "n_features_in_")
FITTED += ("feature_types_in_", "feature_names_in_", "classes_", "cutoff_")


@cache
def recorded(name):
    return json.loads(gzip.decompress((FROZEN / f"{name}.json.gz").read_bytes()))


def plain(value):
    if isinstance(value, pd.DataFrame):
        return {str(name): plain(column.tolist()) for name, column in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    if pd.isna(value):
        return None
    return value if isinstance(value, str | int | float) else str(value)


def changes(old, new, at=""):
    """Where `new` departs from `old`. A dict may gain keys, and a number may move by 1e-9."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{at}/{key} is gone" for key in old if key not in new]
        kept = (key for key in old if key in new)
        return gone + [one for key in kept for one in changes(old[key], new[key], f"{at}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [one for i, part in enumerate(old) for one in changes(part, new[i], f"{at}/{i}")]
    if {type(old), type(new)} <= {int, float}:
        is_same = math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-9)
    else:
        is_same = type(old) is type(new) and old == new
    return [] if is_same else [f"{at} was {old!r:.200}, and is {new!r:.200}"]


def ebm(*words):
    """The command's exit status, output and complaints."""
    (command,) = entry_points(group="console_scripts", name="ebm")
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            status = command.load()([str(word) for word in words])
        except SystemExit as ending:
            status = ending.code
    return status or 0, out.getvalue(), err.getvalue()


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return [
        [one.name, one.kind.name, None if one.default is one.empty else repr(one.default)]
        for one in parameters
    ]


def members(kind):
    """Every public attribute of a class, and its dataclass fields."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return {name for name in (*dir(kind), *(one.name for one in fields)) if name[0] != "_"}


def _cell(text):
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?(e[+-]?\d+)?", text) else text


def scored_file(model, file, out):
    """What `ebm predict` writes, and the metrics that it prints."""
    status, printed, complaints = ebm("predict", model, file, "--out", out, "--reasons", 2)
    assert status == 0, complaints
    content = out.read_bytes()
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    first = header.index("prediction")
    computed = [name for name in header[first:] if re.match(r"predi|proba|.*_effect$", name)]
    has_classes = any(name.startswith("probability_") for name in header)
    numeric = set(computed) - ({"prediction"} if has_classes else set())
    columns = {
        name: [_cell(row[i]) if name in numeric else row[i] for row in rows]
        for i, name in enumerate(header)
    }
    table = [re.split(r" {2,}", line) for line in printed.splitlines() if "  " in line]
    return {
        "starts": content[:3].hex(),
        "header": header,
        "columns": columns,
        "metrics": {name: cells for name, *cells in table[1:]},
    }


def inputs(model, file, how):
    """The rows and further arguments for `predict`."""
    if how == "recipe":
        return model.read_for_scoring(file).frame, {}
    frame = pd.read_csv(file)
    if how == "array":
        return frame[["age", "income"]].to_numpy(), {}
    return frame, {"init_score": np.log(frame["weight"].to_numpy())} if how == "offset" else {}


def predictions(model, X, more):
    methods = ("predict", "predict_proba", "decision_function")
    return {
        name: plain(getattr(model, name)(X, **more)) for name in methods if hasattr(model, name)
    }


def estimator(model, X, more):
    classes = getattr(model, "classes_", ())
    label = {"class_label": classes[1]} if len(classes) > 2 else {}
    explanation = model.explain_global()
    return predictions(model, X, more) | plain(
        {
            "type": type(model).__name__,
            "eval_terms": model.eval_terms(X),
            "get_params": model.get_params(),
            "fitted": {
                name: value for name in FITTED if (value := getattr(model, name, None)) is not None
            },
            "term_importances": model.term_importances(),
            "edit_history": model.edit_history_,
            "terms": {name: explanation.to_frame(name, **label) for name in model.term_names_},
        }
    )


def answer(response):
    """Sentences may be reworded, so only their presence counts."""

    def unworded(entry):
        said = ("error", "message")
        return {key: bool(part) if key in said else part for key, part in entry.items()}

    body = json.loads(response.data, object_hook=unworded)
    return {"status": response.status_code, "type": response.mimetype, "body": body}


def upload(client, route, name, content):
    return client.post(route, data=content, headers={"X-File-Name": name})


def import_model(client, path):
    address = upload(client, "/_upload/model", path.name, path.read_bytes()).json["url"]
    return re.search(r"model=(\w+)", address)[1]


def api(client, model_id, body):
    route = f"/api/models/{model_id}"
    return {
        "describe": answer(client.get(route)),
        "score": answer(client.post(f"{route}/score", json=body)),
    }


def refusals(client, model_id, row):
    """`row` is a good one for the model, which has an exposure and a date."""
    route = f"/api/models/{model_id}/score"
    bodies = {
        "a list": [row],
        "no rows": {"reasons": 1},
        "negative reasons": {"rows": [row], "reasons": -1},
        "too many rows": {"rows": [{}] * 10_001},
        "absent field": {"rows": [row, {key: row[key] for key in row if key != "age"}]},
        "text for a number": {"rows": [row | {"age": "old"}]},
        "nested value": {"rows": [row, row, row | {"region": ["North"]}]},
        "bad date": {"rows": [row | {"joined": "someday"}]},
        "NaN": {"rows": [row | {"income": math.nan}]},
        "Infinity": {"rows": [row | {"income": math.inf}]},
        "negative exposure": {"rows": [row | {"years": -1}]},
    }
    texts = {name: json.dumps(body) for name, body in bodies.items()}
    texts |= {"not JSON": "rows", "too many bytes": '{"rows": []}' + " " * 10_000_000}
    answers = {
        name: client.post(route, data=text, content_type="application/json")
        for name, text in texts.items()
    }
    absent = "0" * 12
    answers |= {
        "describe no model": client.get(f"/api/models/{absent}"),
        "score no model": client.post(f"/api/models/{absent}/score", json={"rows": [row]}),
        "download no model": client.get(f"/_download/{absent}"),
        "download no scores": client.get(f"/_download/scored/{absent}"),
    }
    return {name: answer(response) for name, response in answers.items()}
