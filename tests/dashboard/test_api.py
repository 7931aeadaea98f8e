"""Scoring JSON rows over HTTP."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import simulated
from flask import Flask
from stocked import run_here

from dashboard.storage import Workspace
from dashboard.web import api
from ebm_engine import load_model
from ebm_engine.model import ReadOptions, Recipe

FEATURES = ("wave", "step", "slope", "colour", "day (weekday)", "day (month)")
ROW = {"wave": 1, "step": 0.5, "slope": None, "colour": "red", "day": "2021-03-01", "years": 2}


class Served:
    def __init__(self, workspace, data, recipe, **parameters):
        reading = workspace.datasets.get(data).reading
        run = workspace.runs.add(data, reading, "a run", recipe, parameters)
        run_here(workspace, run)
        model = workspace.runs.status(run).model
        self.estimator = load_model(workspace.models.file(model))
        api.register(server := Flask(__name__), workspace)
        self.client, self.url = server.test_client(), f"/api/models/{model}"

    def post(self, body):
        text = body if isinstance(body, str | bytes) else json.dumps(body)
        return self.client.post(f"{self.url}/score", data=text)

    def score(self, rows, **more):
        answer = self.post({"rows": rows, **more})
        assert answer.status_code == 200, answer.text
        return answer.json["rows"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    table = simulated.churn_table().assign(
        day=pd.date_range("2021-01-01", periods=600),
        years=np.linspace(0.5, 2, 600),
        claims=np.arange(600) % 4,
        grade=simulated.multiclass(600)[1],
    )
    table.loc[::7, "step"] = -200
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    data = workspace.datasets.add("churn.csv", lambda path: table.to_csv(path, index=False))
    rules = {"step": {"missing": ["-200", "unknown"]}, "day": {"parts": ["weekday", "month"]}}
    workspace.datasets.read_again(data, ReadOptions(columns=rules))
    return workspace, data


@pytest.fixture(scope="module")
def binary(stored):
    recipe = Recipe("bought", "classification", FEATURES)
    return Served(*stored, recipe, interactions=[["wave", "slope"]])


@pytest.fixture(scope="module")
def claims(stored):
    recipe = Recipe("claims", "regression", ("wave", "colour", "day"), exposure="years")
    return Served(*stored, recipe, objective="poisson", interactions=0)


def new_rows():
    """As JSON rows, and as the features that an estimator takes."""
    table = simulated.churn_table(40, seed=1).assign(day=pd.date_range("2021-05-20", periods=40))
    rows = json.loads(table.assign(day=table["day"].astype(str)).to_json(orient="records"))
    days = table["day"].dt
    return rows, table.assign(**{"day (weekday)": days.day_name(), "day (month)": days.month})


def test_rows_get_the_estimators_numbers_and_reasons_that_add_up(binary):
    (rows, X), estimator = new_rows(), binary.estimator
    answers = binary.score(rows, reasons=2)
    assert [one["prediction"] for one in answers] == estimator.predict(X).tolist()
    assert [one["score"] for one in answers] == estimator.decision_function(X).tolist()
    for row, one, shares, terms in zip(
        rows, answers, estimator.predict_proba(X), estimator.eval_terms(X), strict=True
    ):
        assert one["probabilities"] == {"no": shares[0], "yes": shares[1]}
        order = np.argsort(-np.abs(terms), kind="stable")
        assert [(reason["term"], reason["effect"]) for reason in one["reasons"]] == [
            (estimator.term_names_[term], terms[term]) for term in order[:2]
        ]
        assert one["intercept"] == estimator.intercept_
        assert one["remainder"] == pytest.approx(terms[order[2:]].sum(), abs=1e-14)
        assert one["reasons"][0]["values"].items() <= row.items()
    assert binary.score(rows[3:4], reasons=2) == answers[3:4]
    assert binary.score([]) == []


def test_three_classes_explain_the_predicted_one(stored):
    served, (rows, X) = Served(*stored, Recipe("grade", "classification", FEATURES)), new_rows()
    for one, scores in zip(
        served.score(rows, reasons=99), served.estimator.decision_function(X), strict=True
    ):
        assert one["explained_class"] == one["prediction"] and one["score"] == scores.max()
        effects = sum(reason["effect"] for reason in one["reasons"])
        assert one["intercept"] + effects == pytest.approx(scores.max()) and not one["remainder"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ({"step": -200.0}, {"step": None}),
        ({"step": "Unknown"}, {"step": None}),
        ({"colour": " RED"}, {"colour": "red"}),
        ({"colour": ""}, {"colour": None}),
        ({"day": "2021-02-28T23:00:00-02:00"}, {"day": "2021-03-01"}),
        ({"extra": {"ignored": []}}, {}),
    ],
)
def test_the_recipe_is_applied(binary, written, meant):
    first, second = binary.score([ROW | written, ROW | meant], reasons=9)
    assert first == second


def test_an_exposure_multiplies_the_prediction(claims):
    rate = claims.estimator.predict(pd.DataFrame([ROW]))[0]
    answers = claims.score([ROW | {"years": years} for years in (0, 1, 2.5)])
    assert [one["prediction"] for one in answers] == pytest.approx([0, rate, 2.5 * rate])
    assert [one["score"] for one in answers] == pytest.approx([np.log(rate)] * 3)


def test_values_without_ground_in_training_get_notes(binary):
    plain, odd = binary.score([ROW, ROW | {"wave": 1e300, "colour": "gren", "day": None}])
    assert plain["notes"] == []
    assert [(note["feature"], note["kind"]) for note in odd["notes"]] == [
        ("wave", "out_of_range"),
        ("colour", "unseen_level"),
        ("day (weekday)", "new_missing"),
        ("day (month)", "new_missing"),
    ]
    assert "nearest: 'green'" in odd["notes"][1]["message"]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("wave", value) for value in ("1.5", True, [1], {"a": 1}, np.nan, np.inf, 10**400)),
        *(("colour", value) for value in (["red"], {}, np.nan, "\ud800")),
        *(("day", value) for value in ("01/02/2021", "2021-02-30", 20210301, "")),
        *(("years", value) for value in (None, -1, 1.7e308)),
    ],
    ids=lambda given: ascii(given)[:12],
)
def test_a_bad_value_is_named_by_row_and_field(claims, field, value):
    answer = claims.post({"rows": [ROW, ROW | {field: value}]})
    assert (answer.status_code, answer.json["row"], answer.json["field"]) == (422, 1, field)
    assert answer.json["error"].startswith(f"rows[1]: {field!r} ")


def test_an_absent_field_is_named_with_its_near_match(claims):
    row = {name.replace("colour", "color"): value for name, value in ROW.items()}
    answer = claims.post({"rows": [row]})
    assert answer.status_code == 422
    assert "'colour' is absent (nearest: 'color')" in answer.json["error"]


BODIES = {
    "not JSON": ("rows", 400, "not JSON"),
    "not text": (b"\xff\xfe\xfd", 400, "not JSON"),
    "deeply nested": ("[" * 100_000, 400, "not JSON"),
    "a bare list": ([ROW], 400, '"rows"'),
    "a misspelt key": ({"rows": [], "reason": 1}, 400, "'reason'"),
    "negative reasons": ({"rows": [], "reasons": -1}, 400, "reasons"),
    "reasons as text": ({"rows": [], "reasons": "3"}, 400, "reasons"),
    "a row as a list": ({"rows": [[1, 2]]}, 422, "rows[0]"),
    "too many rows": ({"rows": [{}] * 10_001}, 413, "10,001 rows"),
    "too large": (" " * 10_000_001, 413, "10,000,000 bytes"),
}


@pytest.mark.parametrize(("body", "status", "cause"), BODIES.values(), ids=BODIES)
def test_a_bad_body_is_refused_with_its_cause(binary, body, status, cause):
    answer = binary.post(body)
    assert answer.status_code == status and cause in answer.json["error"]


@pytest.mark.parametrize("model", ["0123456789ab", "nonsense"])
def test_an_unknown_model_is_not_found(binary, model):
    url = f"/api/models/{model}"
    for answer in (binary.client.get(url), binary.client.post(f"{url}/score", json={"rows": []})):
        assert answer.status_code == 404 and "model" in answer.json["error"]


def test_the_description_lists_the_fields_with_an_example_that_scores(binary, claims):
    described = binary.client.get(binary.url).json
    fields = {field["name"]: field for field in described["fields"]}
    assert [field["type"] for field in fields.values()] == [*["number"] * 3, "category", "date"]
    assert sorted(fields["colour"]["levels"]) == ["blue", "green", "red"]
    assert fields["step"]["missing_values"] == ["-200", "unknown"]
    assert described["classes"] == ["no", "yes"]
    median = simulated.churn_table()["wave"].median()
    assert described["example"]["rows"][0]["wave"] == pytest.approx(median, abs=0.2)
    for served in (binary, claims):
        (answer,) = served.score(**served.client.get(served.url).json["example"])
        assert answer["notes"] == []


@pytest.mark.parametrize(("over", "status"), [(0, 200), (1, 413), (5000, 413)])
def test_a_chunked_body_has_the_same_limit(claims, over, status):
    """This is how gunicorn hands on a body whose length was not given."""
    body = json.dumps({"rows": [ROW]}).encode().rjust(api.MOST_BYTES + over)
    chunked = {"wsgi.input": io.BytesIO(body), "wsgi.input_terminated": True}
    answer = claims.client.post(
        f"{claims.url}/score", headers={"Transfer-Encoding": "chunked"}, environ_overrides=chunked
    )
    assert answer.status_code == status


def test_an_interval_at_any_level(stored):
    served = Served(*stored, Recipe("years", "regression", FEATURES), intervals=True)
    for level, asked in ((0.9, {}), (0.5, {"interval": 0.5})):
        (answer,), rows = served.score([ROW], **asked), pd.DataFrame([ROW])
        ends = answer["prediction_low"], answer["prediction_high"]
        assert ends == pytest.approx(served.estimator.predict_interval(rows, level)[0])
    assert served.post({"rows": [ROW], "interval": 90}).status_code == 400
    assert served.post({"rows": [ROW], "horizon": 1}).status_code == 400


def test_a_survival_models_reasons_add_up_to_its_risk(stored):
    recipe = Recipe("years", "regression", FEATURES, event="bought", event_level="yes")
    served = Served(*stored, recipe, objective="cox")
    (answer,) = served.score([ROW], horizon=1.5, reasons=1, reasons_scale="outcome")
    total = answer["baseline"] + answer["reasons"][0]["effect"] + answer["remainder"]
    chance = served.estimator.predict_survival(pd.DataFrame([ROW]), 1.5).item()
    assert (answer["survival_at_1.5"], 1 - total) == pytest.approx((chance, chance))
