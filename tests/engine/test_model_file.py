import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import simulated

from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine import ModelFileError, load_model
from ebm_engine.model import read_model


@pytest.fixture
def saved(tmp_path):
    Classifier(interactions=1, max_bins=8).fit(*simulated.classification(300)).save(
        tmp_path / "model.json"
    )
    return tmp_path / "model.json"


@pytest.mark.parametrize(
    ("estimator", "table"),
    [
        (
            Classifier(class_weight={"yes": 2}, monotone_constraints={1: 1}),
            simulated.classification,
        ),
        (Classifier(max_bins=np.int64(20)), simulated.multiclass),
        (Regressor(objective="tweedie_deviance:variance_power=1.3"), simulated.regression),
    ],
)
def test_a_loaded_model_is_the_same_estimator(estimator, table, tmp_path):
    X, y = table(500, pair=1)
    X["day"] = pd.date_range("2020-01-01", periods=500)
    estimator.fit(X, y.abs() if y.dtype == float else y).save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert type(loaded) is type(estimator)
    assert loaded.get_params() == estimator.get_params()
    np.testing.assert_array_equal(loaded.eval_terms(X), estimator.eval_terms(X))
    np.testing.assert_array_equal(loaded.predict(X), estimator.predict(X))
    pd.testing.assert_frame_equal(
        *(one.explain_global().to_frame("day") for one in (loaded, estimator))
    )


def test_a_newer_format_is_refused_by_name(saved):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"format_version": 99}))
    with pytest.raises(ModelFileError, match="format_version 99"):
        load_model(saved)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda document: document.pop("terms"), "lacks 'terms'"),
        (lambda document: document["terms"][0]["scores"].pop(), "scores for 'wave'"),
        (
            lambda document: document["features"][1]["cuts"].reverse(),
            "cuts of 'step' are out of order",
        ),
        (lambda document: document["terms"][-1].update(features=[0, 99]), "refers to the features"),
        (lambda document: document.update(intercept=[None]), "intercept"),
        (lambda document: document.update(link="log"), "link"),
        (lambda document: document.clear(), "not a model file"),
    ],
)
def test_damage_is_named(saved, damage, cause):
    document = json.loads(saved.read_text())
    damage(document)
    saved.write_text(json.dumps(document))
    with pytest.raises(ModelFileError, match=cause):
        load_model(saved)


@pytest.mark.parametrize("content", [b"", b'{"format_version": 1, "feat', b"\x80\x04\x95"])
def test_a_file_that_is_not_json_is_named(saved, content):
    saved.write_bytes(content)
    with pytest.raises(ModelFileError, match=r"model\.json is damaged"):
        load_model(saved)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    before, model = saved.read_bytes(), load_model(saved)
    monkeypatch.setattr(
        "os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device"))
    )
    with pytest.raises(OSError, match="No space"):
        model.save(saved)
    assert list(saved.parent.iterdir()) == [saved]
    assert saved.read_bytes() == before


def test_the_documented_sum_of_tables_gives_the_prediction(saved):
    X, document = simulated.classification(50)[0], json.loads(saved.read_text())
    X.loc[0, "wave"] = document["features"][0]["cuts"][2]

    def bin_of(feature, value):
        return 1 + (
            feature["levels"].index(value)
            if "levels" in feature
            else sum(cut <= value for cut in feature["cuts"])
        )

    for row, expected in zip(X.to_numpy(), load_model(saved).decision_function(X), strict=True):
        score = document["intercept"][0]
        for term in document["terms"]:
            cell = term["scores"]
            for position, axis in zip(term["features"], term["axes"], strict=True):
                cell = cell[axis[bin_of(document["features"][position], row[position])]]
            score += cell[0]
        assert score == pytest.approx(expected, abs=1e-12)


def _leaves(node, path=()):
    """The path of each value, but of a list only its last."""
    if isinstance(node, dict):
        return [found for key in node for found in _leaves(node[key], (*path, key))]
    return _leaves(node[-1], (*path, -1)) if node and isinstance(node, list) else [path]


def _altered(text, path):
    """By as little as the value's type allows."""
    document = parent = json.loads(text)
    for key in path[:-1]:
        parent = parent[key]
    value = parent[path[-1]]
    if isinstance(value, float):
        parent[path[-1]] = float(np.nextafter(value, np.inf))
    else:
        parent[path[-1]] = value + 1 if isinstance(value, int) else f"{value}x"
    return json.dumps(document)


def test_the_least_change_of_a_score_is_refused_by_the_checksum(saved):
    saved.write_text(_altered(saved.read_text(), ("terms", 0, "scores", 3, 0)))
    with pytest.raises(ModelFileError, match="does not match its checksum"):
        load_model(saved)


def test_a_change_that_keeps_the_files_layout_is_refused(saved):
    text = saved.read_text()
    assert '"cutoff":0.5,' in text
    saved.write_text(text.replace('"cutoff":0.5,', '"cutoff":0.4,'))
    with pytest.raises(ModelFileError, match="does not match its checksum"):
        load_model(saved)


def test_a_note_with_half_a_character_loads(saved):
    load_model(saved).smooth("wave", note="cut \ud83d").save(saved)
    assert read_model(saved).revisions[0].note == "cut \ud83d"


def test_a_change_of_any_other_value_is_refused(saved):
    load_model(saved).smooth("wave", note="Why").set_cutoff(0.3).save(saved)
    text = saved.read_text()
    paths = _leaves(json.loads(text))
    assert {("cutoff",), ("edit_history", -1, "note"), ("checksum",)} < set(paths)
    for path in paths:
        saved.write_text(_altered(text, path))
        with pytest.raises(ModelFileError, match=r"altered|damaged|format_version 3"):
            load_model(saved)


@pytest.mark.parametrize("style", [{"indent": 2}, {"ensure_ascii": False}])
def test_a_reformatted_file_loads(saved, style):
    model, X = load_model(saved).smooth("wave", note="왜"), simulated.classification(50)[0]
    model.save(saved)
    text = json.dumps(json.loads(saved.read_text()), **style)
    saved.write_text(text.replace("\n", "\r\n"), "utf-8")
    np.testing.assert_array_equal(load_model(saved).eval_terms(X), model.eval_terms(X))


@pytest.mark.parametrize("opening", ["[", '{"rows": ['])
def test_a_large_json_that_is_no_model_is_refused_unparsed(tmp_path, opening):
    (path := tmp_path / "rows.json").write_text(opening + "[]," * 3_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(ModelFileError, match=r"rows\.json is not a model file"):
            load_model(path)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_large_model_file_loads_though_it_was_indented(saved, encoding):
    expected = load_model(saved).intercept_
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=2) + " " * 2**23, encoding)
    assert load_model(saved).intercept_ == expected
