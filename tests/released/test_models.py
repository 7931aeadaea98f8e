"""The release's model files give what they gave: in Python, by command and over HTTP."""

import pytest
from released import observing
from released.observing import FROZEN, changes, recorded

from ebm_engine import load_model

MODELS = recorded("models")
each_model = pytest.mark.parametrize("name", MODELS)


def file_of(name):
    return FROZEN / "models" / f"{name}.json"


@pytest.fixture(scope="module")
def client(serve, tmp_path_factory):
    return serve(tmp_path_factory.mktemp("workspace"))


@each_model
def test_it_loads_as_the_same_estimator_and_survives_saving(name, tmp_path):
    case = MODELS[name]
    load_model(file_of(name)).save(again := tmp_path / "again.json")
    for model in map(load_model, (file_of(name), again)):
        rows = observing.inputs(model, FROZEN / case["file"], case["how"])
        assert changes(case["estimator"], observing.estimator(model, *rows)) == []


@each_model
def test_ebm_predict_writes_the_same_columns_and_prints_the_same_metrics(name, tmp_path):
    case = MODELS[name]
    scored = observing.scored_file(file_of(name), FROZEN / case["scored"], tmp_path / "out.csv")
    assert changes(case["command"], scored) == []


@each_model
def test_it_is_uploaded_described_scored_and_downloaded(name, client, tmp_path):
    case, model_id = MODELS[name], observing.import_model(client, file_of(name))
    assert changes(case["api"], observing.api(client, model_id, case["body"])) == []
    (path := tmp_path / "model.json").write_bytes(client.get(f"/_download/{model_id}").data)
    model = load_model(path)
    rows = observing.inputs(model, FROZEN / case["file"], case["how"])
    assert (
        changes(case["estimator"]["predict"], observing.predictions(model, *rows)["predict"]) == []
    )


def test_refusals_keep_their_status_row_and_field(serve, tmp_path):
    client, name = serve(tmp_path), "poisson_exposure"
    model_id, row = observing.import_model(client, file_of(name)), MODELS[name]["body"]["rows"][0]
    assert changes(recorded("refusals"), observing.refusals(client, model_id, row)) == []


def test_the_health_check_answers(client):
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json["status"]) == (200, "ok")
