"""Estimators that the release pickled load, and can do all that a new one can."""

import json
import pickle
import runpy

import joblib
import numpy as np
import pandas as pd
import pytest
from released import observing
from released.observing import FROZEN, changes, plain, recorded
from sklearn.base import clone, is_classifier

from ebm_engine import load_model

FITTED, NEW = recorded("pickles")["fitted"], FROZEN / "new.csv"
each_estimator = pytest.mark.parametrize("name", [name for name in FITTED if name != "pipeline"])


@pytest.fixture(params=["pickle", "joblib"])
def load(request):
    def loaded(name):
        path = FROZEN / "pickles" / f"{name}.{request.param}"
        return joblib.load(path) if request.param == "joblib" else pickle.loads(path.read_bytes())

    return loaded


def rows_for(model, name):
    return observing.inputs(model, NEW, FITTED[name]["how"])[0]


@each_estimator
def test_it_is_the_same_estimator_also_once_copied_saved_or_pickled(load, name, tmp_path):
    model, seen = load(name), FITTED[name]["seen"]
    model.save(path := tmp_path / "model.json")
    for one in (model, model.copy(), load_model(path), pickle.loads(pickle.dumps(model))):
        assert changes(seen, observing.estimator(one, rows_for(one, name), {})) == []
    assert changes(seen["get_params"], plain(clone(model).get_params())) == []


@each_estimator
def test_it_explains_a_row_and_takes_an_edit(load, name):
    model = load(name)
    X, classes = rows_for(model, name), getattr(model, "classes_", ())
    label = {"class_label": classes[0]} if len(classes) > 2 else {}
    assert len(model.explain_local(X[:2]).to_frame(1, **label)) >= len(model.term_names_)
    assert model.explain_global().visualize("age", **label).data
    edits, position = len(model.edit_history_), model.term_names_.index("age")
    assert np.ptp(model.eval_terms(X)[:, position], axis=0).min() > 0.01
    model.flatten("age")
    assert np.ptp(model.eval_terms(X)[:, position], axis=0).max() < 1e-9
    assert len(model.edit_history_) == edits + 1


@each_estimator
def test_its_export_predicts_the_same(load, name, tmp_path):
    model = load(name)
    model.export("python", path := tmp_path / "exported.py")
    predict = runpy.run_path(str(path))["predict"]
    rows = json.loads(pd.read_csv(NEW).assign(years=1).to_json(orient="records"))
    assert changes(FITTED[name]["seen"]["predict"], [predict(row) for row in rows]) == []


def test_a_loaded_model_keeps_its_findings_metrics_and_exposure(load, tmp_path):
    load("loaded").save(path := tmp_path / "model.json")
    scored = observing.scored_file(path, NEW, tmp_path / "out.csv")
    assert changes(recorded("models")["poisson_exposure"]["command"], scored) == []
    released = json.loads((FROZEN / "models" / "poisson_exposure.json").read_bytes())
    assert changes(released["findings"], json.loads(path.read_bytes())["findings"]) == []


def test_a_pipeline_predicts_the_same_and_fits_again(load):
    pipeline = load("pipeline")
    X, y = rows_for(pipeline, "pipeline"), pd.read_csv(NEW)["bought"]
    assert changes(FITTED["pipeline"]["seen"], observing.predictions(pipeline, X, {})) == []
    assert len(pipeline[-1].explain_global().to_frame()) == len(pipeline[-1].term_names_)
    assert clone(pipeline).fit(X, y).predict_proba(X).shape == (len(X), 2)


def test_an_unfitted_estimator_keeps_its_parameters_and_fits(load):
    model, table = load("unfitted"), pd.read_csv(NEW)
    assert is_classifier(model)
    for one in (clone(model), model):
        assert changes(recorded("pickles")["unfitted"], plain(one.get_params())) == []
        assert one.fit(table[["age", "income"]], table["bought"]).classes_.tolist() == ["no", "yes"]
