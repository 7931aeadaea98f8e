"""What a model's schema keeps: declared types, missing codes, grouped classes and the exposure."""

import json
import warnings
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import cross_val_score

from dashboard.cli import main
from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ModelFileError,
    compare,
    counterfactuals,
    evaluate,
    load_model,
    score_table,
    simplify,
    train_table,
    tune,
)
from ebm_engine.export import FORMATS
from ebm_engine.model.file import checksum, compact
from ebm_engine.scoring import score_records
from ebm_engine.training import main_terms

ROWS = 600
RNG = np.random.default_rng(0)
X = RNG.normal(size=ROWS).round(3)
YEARS = RNG.uniform(0.5, 8, ROWS).round(2)
CLAIMS = pd.DataFrame({"x": X, "years": YEARS, "claims": RNG.poisson(YEARS * np.exp(X / 2))})
GRADES = ["Novice", "L3", "L2", "L1"]
PLAYERS = pd.DataFrame({"x": X, "grade": np.take(GRADES, np.digitize(X, [-0.7, 0, 0.7]))})
LEAVERS = pd.DataFrame({"x": X, "y": np.where(X + RNG.normal(size=ROWS) > 0.5, "churn", "stay")})


@contextmanager
def without_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", DataWarning)
        yield


@pytest.fixture
def command(saved, tmp_path):
    """Train on a frame with `ebm train`, and give the model file."""

    def train(frame, *flags):
        path, model = saved(frame.to_csv(index=False)), tmp_path / "model.json"
        assert main(["train", str(path), "--out", str(model), *flags]) == 0
        return model

    return train


@pytest.fixture
def kinds_fitted(monkeypatch):
    """The kind that each fit gave each column."""
    found, fit_feature = [], main_terms.fit_feature

    def recording(*arguments):
        feature, bins = fit_feature(*arguments)
        found.append((feature.name, feature.kind))
        return feature, bins

    monkeypatch.setattr(main_terms, "fit_feature", recording)
    return lambda name: {kind for own, kind in found if own == name}


def test_a_declared_type_reaches_every_fit(command, kinds_fitted):
    table = pd.DataFrame({"x": X, "zip": np.resize([10115, 20095, 80331], ROWS)})
    y = X + (table["zip"] == 20095)
    ebm = load_model(command(table.assign(y=y), "--target", "y", "--type", "zip", "category"))
    compare(ebm, table, y, folds=2)
    tune(ebm, table, y, trials=2)
    simplify(ebm, table, y)
    cross_val_score(ebm, table, y, cv=2)
    assert kinds_fitted("zip") == {"nominal"}
    assert clone(ebm).fit(table[["x"]], y).feature_types_in_ == ["continuous"]


def test_a_declared_order_reaches_a_fit_on_plain_text():
    ebm = train_table(PLAYERS, "x", order={"grade": GRADES})
    again = clone(ebm).fit(PLAYERS[["grade"]], X)
    assert again.explain_global().to_frame("grade")["value"].tolist() == GRADES


def test_a_word_among_codes_may_fall_in_any_part_of_a_split(kinds_fitted):
    for row in range(10):  # some of these are test rows
        table = pd.DataFrame({"rooms": np.resize(["1", "2", "3"], 30), "y": X[:30]})
        table.loc[row, "rooms"] = "4+"
        train_table(table, "y", type={"rooms": "category"})
    ebm = ExplainableBoostingRegressor().fit(table[["rooms"]], table["y"])
    compare(ebm, table, table["y"], folds=2)
    assert kinds_fitted("rooms") == {"nominal"}


@pytest.fixture
def rates(command):
    return load_model(command(CLAIMS, "--target", "claims", "--exposure", "years"))


def test_the_exposure_is_applied_as_by_the_command(rates, tmp_path):
    files = [str(tmp_path / name) for name in ("model.json", "table.csv", "scored.csv")]
    assert main(["predict", *files[:2], "--out", files[2]]) == 0
    written = pd.read_csv(files[2])["prediction"]
    with without_warnings():
        np.testing.assert_allclose(score_table(rates, CLAIMS)["prediction"], written)
        found = evaluate(rates, CLAIMS, CLAIMS["claims"]).metrics()["value"]
    assert found["r2"] == pytest.approx(metrics.r2_score(CLAIMS["claims"], written))
    assert written.mean() == pytest.approx(CLAIMS["claims"].mean(), rel=0.05)


def test_predict_gives_the_rate_and_warns(rates):
    with pytest.warns(DataWarning, match="exposure 'years' is left out"):
        rate = rates.predict(CLAIMS)
    np.testing.assert_allclose(rate * YEARS, score_table(rates, CLAIMS)["prediction"])
    for ask in (
        lambda: rates.score(CLAIMS, CLAIMS["claims"]),
        lambda: rates.explain_local(CLAIMS),
        lambda: counterfactuals(rates, CLAIMS[:1], 2),
        lambda: evaluate(rates, CLAIMS[["x"]], CLAIMS["claims"]),
    ):
        with pytest.warns(DataWarning, match="exposure 'years' is left out"):
            ask()


def test_an_init_score_replaces_the_exposure_without_a_warning(rates):
    rate, twice = score_table(rates, CLAIMS)["prediction"] / YEARS, np.full(ROWS, np.log(2))
    with without_warnings():
        for found in (
            rates.predict(CLAIMS, init_score=twice),
            score_table(rates, CLAIMS, init_score=twice)["prediction"],
            score_table(rates, CLAIMS[["x"]], init_score=twice)["prediction"],
            evaluate(rates, CLAIMS, CLAIMS["claims"], init_score=twice).residuals()["predicted"],
        ):
            np.testing.assert_allclose(found, 2 * rate)


def test_evaluate_leaves_out_rows_without_an_exposure(rates):
    table = CLAIMS.assign(years=[0, np.nan, *YEARS[2:]])
    with pytest.warns(DataWarning, match="leave out 2 rows without an exposure above 0"):
        performance = evaluate(rates, table, table["claims"])
    assert performance.residuals().index.tolist() == list(range(2, ROWS))
    assert performance.by_group(["a"] * 3 + ["b"] * (ROWS - 3))["rows"].tolist() == [ROWS - 3, 1]


def test_evaluate_finds_the_weight_as_the_command_does():
    table = CLAIMS.rename(columns={"years": "weight"})
    ebm = train_table(table, "claims", weight="weight")
    error = metrics.mean_absolute_error(table["claims"], ebm.predict(table), sample_weight=YEARS)
    assert evaluate(ebm, table, table["claims"]).metrics()["value"]["mae"] == pytest.approx(error)
    with pytest.warns(DataWarning, match="not weighted"):
        evaluate(ebm, table[["x"]], table["claims"])


def test_a_fit_with_an_init_score_warns_wherever_that_is_left_out(tmp_path, capsys):
    features, y, offset = CLAIMS[["x"]], CLAIMS["claims"], np.log(YEARS)
    fitted = ExplainableBoostingRegressor(objective="poisson").fit(features, y, init_score=offset)
    fitted.save(path := tmp_path / "model.json")
    ebm = load_model(path)
    for ask in (
        lambda: ebm.predict(features),
        lambda: ebm.score(features, y),
        lambda: evaluate(ebm, features, y),
        lambda: score_table(ebm, features),
        *(lambda name=name: ebm.export(name, tmp_path / name) for name in (*FORMATS, "html")),
    ):
        with pytest.warns(DataWarning, match="fitted with an init_score"):
            ask()
    for name in ("python", "sql", "onnx", "html"):
        assert b"fitted with an init_score" in (tmp_path / name).read_bytes()
    assert main(["export", str(path), "--format", "sql", "--out", str(tmp_path / "sql")]) == 0
    assert "init_score" in capsys.readouterr().err
    assert score_records(ebm._fitted, [{"x": 0}])[0]["notes"][0]["kind"] == "no_init_score"
    with without_warnings():
        expected = metrics.r2_score(y, ebm.predict(features, offset))
        assert ebm.score(features, y, init_score=offset) == expected > 0.5
        ebm.fit(features, y).predict(features)


def test_unsorted_classes_stay_and_can_be_sorted_for_scikit_learn(command, tmp_path):
    path, y = command(LEAVERS, "--target", "y", "--positive", "churn"), LEAVERS["y"]
    with pytest.warns(DataWarning, match=r"load_model\(path, sort_classes=True\)"):
        own = load_model(path).set_cutoff(0.3)
    with without_warnings():
        ebm = load_model(path, sort_classes=True).set_cutoff(0.3)
    assert (own.classes_.tolist(), ebm.classes_.tolist()) == (["stay", "churn"], ["churn", "stay"])
    chance = own.predict_proba(LEAVERS)[:, 1]
    np.testing.assert_array_equal(ebm.predict_proba(LEAVERS)[:, 0], chance)
    np.testing.assert_array_equal(ebm.predict(LEAVERS), own.predict(LEAVERS))
    area = metrics.roc_auc_score(y == "churn", chance)
    assert metrics.get_scorer("roc_auc")(ebm, LEAVERS, y) == pytest.approx(area) and area > 0.75
    calibrated = CalibratedClassifierCV(FrozenEstimator(ebm)).fit(LEAVERS, y)
    np.testing.assert_allclose(calibrated.predict_proba(LEAVERS)[:, 0], chance, atol=0.1)
    total = ebm.eval_terms(LEAVERS).sum(axis=1) + ebm.intercept_
    np.testing.assert_allclose(ebm.decision_function(LEAVERS, init_score=X), total + X)


def test_ordered_classes_can_be_sorted_too():
    with pytest.warns(DataWarning, match="sort_classes=True"):
        own = train_table(PLAYERS, "grade", order={"grade": GRADES})
    ebm = train_table(PLAYERS, "grade", order={"grade": GRADES}, sort_classes=True)
    assert (own.classes_.tolist(), ebm.classes_.tolist()) == (GRADES, sorted(GRADES))
    shares = pd.DataFrame(own.predict_proba(PLAYERS), columns=GRADES)[sorted(GRADES)]
    np.testing.assert_array_equal(ebm.predict_proba(PLAYERS), shares)
    offset = np.tile([3.0, 1.0, 0.0, 2.0], (ROWS, 1))
    scores = ebm.decision_function(PLAYERS)
    np.testing.assert_allclose(ebm.decision_function(PLAYERS, offset), scores + offset)


def without_schema(path):
    """Store the model as the first release did."""
    document = json.loads(path.read_text())
    del document["schema"], document["checksum"]
    path.write_text(json.dumps(document | {"checksum": checksum(compact(document))}))


@pytest.mark.filterwarnings("ignore:The classes are in the order")
@pytest.mark.parametrize("has_schema", [True, False])
def test_an_unknown_level_of_grouped_classes_is_left_out(command, saved, capsys, has_schema):
    flags = "--positive", "L2", "--positive", "L1", "--order", "grade", *GRADES
    path = command(PLAYERS, "--target", "grade", *flags)
    if not has_schema:
        without_schema(path)
    new = PLAYERS.assign(grade=PLAYERS["grade"].replace("L2", "Level 2"))
    known, ebm = new[new["grade"] != "Level 2"], load_model(path)
    accuracy = ((ebm.predict(known) == "L2 or above") == (known["grade"] == "L1")).mean()
    left_out = f"leave out {ROWS - len(known)} rows where 'grade' is not a class.*'Level 2'"

    file = saved(new.to_csv(index=False), "new.csv")
    assert main(["predict", str(path), str(file), "--out", str(file.with_name("out.csv"))]) == 0
    printed = capsys.readouterr()
    assert f"On {len(known)} rows with a target" in printed.out and "'Level 2'" in printed.err
    with pytest.warns(DataWarning, match=left_out):
        assert evaluate(ebm, new, new["grade"]).metrics()["value"]["accuracy"] == pytest.approx(
            accuracy
        )
    with without_warnings():
        assert evaluate(ebm, known, ebm.predict(known)).metrics()["value"][
            "accuracy"
        ] == pytest.approx(1)


def test_levels_are_not_read_from_the_classes_names():
    levels = ["red, dark", "green or blue", "red", "blue"]
    table = pd.DataFrame({"x": X, "y": np.resize(levels, ROWS)})
    ebm = train_table(table, "y", positive=["red", "blue"], sort_classes=True)
    with pytest.warns(DataWarning, match="'green'"):
        counts = evaluate(ebm, table[:5], [*levels, "green"]).confusion().sum(axis=1)
    assert counts.tolist() == [2, 2]


def test_a_model_fitted_on_arrays_still_refuses_an_unknown_class():
    ebm = ExplainableBoostingClassifier().fit(LEAVERS[["x"]], LEAVERS["y"])
    with pytest.raises(DataError, match="y has 'gone'"):
        evaluate(ebm, LEAVERS[:2], ["stay", "gone"])


def test_predict_takes_a_missing_code_as_a_value_and_warns_of_it():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(ROWS), "D")
    table = pd.DataFrame({"x": np.where(X > 1, -999, X), "day": days, "y": X + days.day_of_week})
    table["code"] = np.resize(["007", "012"], ROWS)
    ebm = train_table(table, "y", missing={"x": -999}, date_parts={"day": "weekday"}, drop="day")
    blanked = table.assign(day=days.strftime("%Y-%m-%d"), x=table["x"].replace(-999, np.nan))
    with without_warnings():
        np.testing.assert_array_equal(ebm.predict(blanked), score_table(ebm, table)["prediction"])
        as_lowest = ebm.predict(table.assign(x=table["x"].replace(-999, X.min())))
    with pytest.warns(DataWarning, match=r"'x' has a missing code \('-999'\)"):
        np.testing.assert_array_equal(ebm.predict(table), as_lowest)
    assert ebm.explain_global().to_frame("x")["rows"][0] > 0.1 * ROWS


def test_a_schema_that_lacks_a_feature_is_refused(command):
    path = command(LEAVERS, "--target", "y")
    document = json.loads(path.read_text())
    document["schema"]["columns"] = []
    path.write_text(json.dumps(document))
    with pytest.raises(ModelFileError, match="schema lacks"):
        load_model(path)


def test_score_takes_the_levels_behind_grouped_classes():
    table = pd.DataFrame({"x": X, "y": np.select([X > 1, X > 0], ["gold", "silver"], "none")})
    ebm = train_table(table, "y", positive=["gold", "silver"])
    is_right = (ebm.predict(table) == ebm.classes_[1]) == (X > 0)
    assert ebm.score(table, table["y"]) == is_right.mean() > 0.95
