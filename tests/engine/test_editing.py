import numpy as np
import pandas as pd
import pytest
from simulated import classification, multiclass, regression
from sklearn.isotonic import IsotonicRegression

from ebm_engine import (
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ParameterError,
    load_model,
)
from ebm_engine.editing import drafted
from ebm_engine.evaluation import row_changes, validation_changes
from ebm_engine.model import REGRESSION, REMOVE, Edit, Recipe, TrainingFile
from ebm_engine.studies import TRAINING, refit_on_all_rows, run_experiment
from ebm_engine.training import TrainingSettings

PAIRS = [("wave", "slope"), ("wave", "colour"), ("step", "slope")]
X, y = regression(pair=1)
X.loc[::10, "wave"] = X.loc[::13, "slope"] = np.nan


@pytest.fixture(scope="module")
def original():
    return ExplainableBoostingRegressor(interactions=PAIRS).fit(X, y)


@pytest.fixture
def ebm(original):
    return original.copy()


def shape(ebm, term):
    return ebm.explain_global().to_frame(term)


def steps_along(ebm, name, values=None):
    """How each of some rows' predictions moves as one feature sweeps its values."""
    values = np.sort(X[name].dropna())[::4] if values is None else values
    rows = X.iloc[:60].assign(colour=X["colour"].mask(X.index % 9 == 0))
    swept = rows.loc[rows.index.repeat(len(values))].assign(**{name: np.tile(values, len(rows))})
    return np.diff(ebm.predict(swept).reshape(len(rows), -1))


@pytest.mark.parametrize("sign", [1, -1])
def test_monotone_holds_for_the_whole_prediction(ebm, original, sign):
    assert (sign * steps_along(ebm, "wave")).min() < -0.1
    assert ebm.monotonize("wave", increasing=sign > 0) is ebm
    assert (sign * steps_along(ebm, "wave")).min() >= 0
    assert shape(ebm, "wave")["score"][0] == pytest.approx(shape(original, "wave")["score"][0])
    assert ebm.predict(X).mean() == pytest.approx(original.predict(X).mean())
    gaps = X[X["wave"].isna()]
    np.testing.assert_allclose(ebm.predict(gaps), original.predict(gaps), atol=1e-6)
    assert "'wave & slope'" in ebm.edit_history_["change"][0]


def test_without_pairs_monotone_is_isotonic_regression():
    ebm = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    old = shape(ebm, "step")
    expected = IsotonicRegression().fit_transform(
        old.index, old["score"], sample_weight=old["rows"]
    )
    np.testing.assert_allclose(shape(ebm.monotonize(1), "step")["score"], expected, atol=1e-9)
    assert steps_along(ebm.monotonize("slope"), "slope").max() <= 0


def test_pairs_that_the_shape_outweighs_are_left_alone():
    table = pd.DataFrame({"a": np.arange(4000) % 5, "b": np.arange(4000) // 5 % 4})
    ebm = ExplainableBoostingRegressor(interactions=1).fit(table, table["a"] * (3.0 + table["b"]))
    before = ebm.predict(table)
    assert (ebm.monotonize("a", increasing=True).predict(table) == before).all()
    assert ebm.edit_history_["change"][0].endswith("as it already did.")


@pytest.mark.parametrize("exclude", [None, ["wave"], ["slope"]])
def test_a_second_monotone_feature_keeps_the_first(exclude):
    ebm = ExplainableBoostingRegressor(interactions=PAIRS, exclude=exclude).fit(X, y)
    ebm.monotonize("wave", increasing=True).monotonize("slope", increasing=False)
    assert steps_along(ebm, "wave").min() >= 0 >= steps_along(ebm, "slope").max()


def test_monotone_in_a_range_and_being_told_when_it_ends(ebm):
    ebm.monotonize("wave", increasing=True, where=(0, None))
    assert steps_along(ebm, "wave", np.linspace(0, 2, 200)).min() >= 0
    assert steps_along(ebm, "wave", np.linspace(-2, -0.5, 200)).min() < 0
    ebm.shift("wave", -1, (1, 2))
    assert "no longer monotone in 'wave'." in ebm.edit_history_["change"][1]


def test_a_shift_moves_its_rows_alone_and_the_books_balance(ebm, original):
    ebm.shift("colour", 2, ["red", "blue"], note="Asked for")
    moves = ebm.predict(X) - original.predict(X)
    np.testing.assert_allclose(moves, 2 * (X["colour"] != "green"), atol=1e-12)
    assert ebm.intercept_ == pytest.approx(original.intercept_ + moves.mean())
    np.testing.assert_allclose(ebm.term_importances(), np.abs(ebm.eval_terms(X)).mean(axis=0))
    table = shape(ebm, "colour").set_index("value")
    assert table["edited"].to_dict() == {"red": True, "green": False, "blue": True}
    assert ((table["lower"] == table["upper"]) == table["edited"]).all()


def edited_part(ebm, term):
    table = shape(ebm, term)
    return table[table["edited"]]


def test_interpolate_flatten_and_set(original):
    old = shape(original, "wave")
    line = edited_part(original.copy().interpolate("wave", (-1, 1)), "wave")
    assert line["from"].iloc[0] <= -1 < line["below"].iloc[0]
    assert line["from"].iloc[-1] <= 1 < line["below"].iloc[-1]
    assert np.ptp(line["score"]) == pytest.approx(
        abs(np.diff(old["score"][line.index[[0, -1]]])[0])
    )
    assert np.corrcoef(line["from"], line["score"])[0, 1] > 0.9999
    flat = edited_part(original.copy().flatten("wave", (0, 1)), "wave")
    mean = np.average(old["score"][flat.index], weights=flat["rows"])
    np.testing.assert_allclose(flat["score"], mean)
    ebm = original.copy().set_score("wave", 5, (1, None))
    taken_up = ebm.intercept_ - original.intercept_
    np.testing.assert_allclose(edited_part(ebm, "wave")["score"] + taken_up, 5)


def test_smoothing_removes_wiggles_and_keeps_the_trend(ebm):
    old, new = shape(ebm, "slope")["score"][1:], shape(ebm.smooth("slope"), "slope")["score"][1:]
    assert np.abs(np.diff(new, 2)).sum() < np.abs(np.diff(old, 2)).sum() / 10
    truth = -0.6 * np.linspace(-2, 2, len(old))
    assert np.std(new - truth) < np.std(old - truth) / 2


def test_the_missing_score_can_be_set_where_training_had_no_gaps(ebm, original):
    gaps = X.assign(noise=np.nan)
    ebm.set_missing_score("noise", 3)
    np.testing.assert_allclose(ebm.predict(gaps), original.predict(gaps) + 3)
    np.testing.assert_allclose(ebm.predict(X), original.predict(X))
    assert shape(ebm, "noise").loc[0, ["value", "score"]].tolist() == ["missing", pytest.approx(3)]


def test_zeroing_a_region_of_a_pair(ebm, original):
    ebm.zero_region("wave & colour", (0, None), "red")
    pair = original.eval_terms(X)[:, original.term_names_.index("wave & colour")]
    moves, is_red = ebm.predict(X) - original.predict(X), X["colour"] == "red"
    inside, outside = is_red & (X["wave"] >= 0), ~is_red | ~(X["wave"] > -0.3)
    assert np.abs(pair[inside]).max() > 1e-4
    np.testing.assert_allclose(moves[inside], -pair[inside], atol=1e-12)
    np.testing.assert_allclose(moves[outside], 0, atol=1e-12)


def test_a_side_left_out_of_a_region_covers_its_gaps_too(ebm):
    pair = ebm.zero_region("wave & colour", second="red").eval_terms(X)[:, 6]
    assert np.ptp(pair[X["colour"] == "red"]) == 0


def test_removing_terms_leaves_the_others_with_their_features(ebm, original):
    ebm.remove_terms(["wave", 5])
    assert ebm.term_names_ == ["step", "slope", "noise", "colour", "wave & colour", "step & slope"]
    expected = np.delete(original.eval_terms(X), [0, 5], axis=1)
    np.testing.assert_allclose(ebm.predict(X), original.intercept_ + expected.sum(axis=1))
    assert np.ptp(ebm.remove_terms(ebm.term_names_).predict(X)) == 0


def test_one_class_of_several_is_edited():
    X, y = multiclass(600)
    ebm = ExplainableBoostingClassifier().fit(X, y)
    before = ebm.decision_function(X)
    moves = ebm.shift("colour", 1, "red", class_label="low").decision_function(X) - before
    np.testing.assert_allclose(moves, np.outer(X["colour"] == "red", [0, 1, 0]), atol=1e-12)
    for edit, cause in (
        (lambda: ebm.shift("wave", 1), "class_label"),
        (lambda: ebm.monotonize("wave"), "two classes"),
    ):
        with pytest.raises(ParameterError, match=cause):
            edit()


def test_dates_and_ordered_levels():
    X, y = classification(1000)
    X["day"] = pd.Timestamp("2024-06-01") + pd.to_timedelta((X.pop("step") * 20).round(), "D")
    X["size"] = pd.cut(X.pop("wave"), 4, labels=["S", "M", "L", "XL"])
    ebm = ExplainableBoostingClassifier().fit(X, y)
    before = ebm.decision_function(X)
    moves = ebm.shift("day", 1, ("2024-06-10", None)).decision_function(X) - before
    np.testing.assert_allclose(moves, X["day"] >= "2024-06-10", atol=1e-12)
    ebm.monotonize("size", increasing=True)
    by_size = [ebm.decision_function(X.assign(size=size)) for size in ("S", "M", "L", "XL")]
    assert np.diff(by_size, axis=0).min() >= 0


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("smooth", ["colour"], "need an order"),
        ("interpolate", ["wave", (0, 0)], "3 or more bins"),
        ("flatten", ["wave", (1, 0)], "ends before it starts"),
        ("shift", ["wave", 1, (100, 200)], r"'wave' goes from -1\.99\d* to 1\.99"),
        ("set_score", ["wave", 1, (None, -5)], "lies outside"),
        ("flatten", ["wave", 3], "lies outside"),
        ("zero_region", ["wave & slope", None, (7, None)], "'slope' goes from"),
        ("flatten", ["colour", "reed"], "nearest: 'red'"),
        ("shift", ["wave", np.nan], "finite number"),
        ("monotonize", ["wave & slope"], "is a pair"),
        ("monotonize", ["wave", "up"], "True, False or 'auto'"),
        ("remove_terms", [["wave", "waves"]], "no term 'waves'"),
    ],
)
def test_a_refused_edit_changes_nothing(ebm, original, method, arguments, cause):
    with pytest.raises(ParameterError, match=cause):
        getattr(ebm, method)(*arguments)
    assert (ebm.predict(X) == original.predict(X)).all()
    assert ebm.edit_history_.empty


def test_a_range_may_reach_past_the_values_or_name_an_end_that_was_float32():
    table = pd.DataFrame({"dose": np.tile(np.float32([0.1, 0.4, 0.7]), 50)})
    ebm = ExplainableBoostingRegressor().fit(table, table["dose"])
    before = ebm.predict(table[:3])
    ebm.shift("dose", 1, 0.1).shift("dose", 2, 0.7).shift("dose", 4, (0.4, 900))
    np.testing.assert_allclose(ebm.predict(table[:3]) - before, [1, 4, 6])


def test_an_edit_that_changes_nothing_is_not_recorded(ebm):
    ebm.shift("wave", 0, (0, 1)).flatten("colour", "red").set_missing_score("noise", 0)
    assert ebm.edit_history_.empty and "edited" not in shape(ebm, "wave")
    assert len(ebm.flatten("step", (0, 1)).flatten("step", (0, 1)).edit_history_) == 1


def test_the_history_says_where_centring_has_put_a_score_that_was_set(ebm, original):
    ebm.set_score("colour", 0, "red")
    drawn = shape(ebm, "colour").set_index("value")["score"]["red"]
    was = shape(original, "colour").set_index("value")["score"]["red"]
    assert drawn == pytest.approx(was * (X["colour"] == "red").mean())
    (said,) = ebm.edit_history_["change"]
    assert said.startswith("Set the effect to 0 where colour is red")
    assert f"raised all its effects by {drawn:.3g}" in said
    assert said.endswith(f"drawn at {drawn:.3g}.")
    assert "re-centred" not in ebm.flatten("step", (0, 1)).edit_history_["change"][1]


def test_edits_and_their_history_travel_in_the_file(ebm, tmp_path):
    ebm.monotonize("wave", note='정책 "A"').flatten("colour", ["red", "blue"], note="Merged")
    ebm.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert (loaded.predict(X) == ebm.predict(X)).all()
    assert loaded.edit_history_.equals(ebm.edit_history_)
    assert loaded.edit_history_["note"].tolist() == ['정책 "A"', "Merged"]
    assert shape(loaded, "wave").equals(shape(ebm, "wave"))
    assert loaded.fit(X, y).edit_history_.empty


def test_validation_tells_a_harmless_removal_from_a_harmful_one():
    """In training rows, even a term of pure noise seems to help."""
    rng = np.random.default_rng(0)
    table = X.assign(amount=y, code=rng.integers(0, 300, len(X)).astype(float))
    recipe = Recipe("amount", REGRESSION, tuple(table))
    settings = TrainingSettings(interactions=0, early_stopping_rounds=0, max_rounds=300)
    found = run_experiment(table, recipe, settings, TrainingFile())
    training, gaps = found.part(TRAINING), {}
    for name in ("code", "step"):
        edits = [Edit(REMOVE, (name,))]
        bags = found.bags.changed(lambda bag, edits=edits: drafted(bag, edits).model)
        gaps[name] = validation_changes(found.bags, bags, training)["rmse"][2]
        assert row_changes(
            found.model, drafted(found.model, edits).model, training
        ).affected == len(training)
    assert gaps["code"].value < 0 < gaps["step"].lower


def test_a_refit_on_all_rows_keeps_pairs_edits_and_the_earlier_metrics(ebm):
    table, settings = X.assign(amount=y), TrainingSettings(interactions=3)
    recipe = Recipe("amount", REGRESSION, tuple(X))
    ebm._model = run_experiment(table, recipe, settings, TrainingFile()).model
    ebm.remove_terms(len(ebm.term_names_) - 1).monotonize("wave", increasing=True, note="Policy")
    refitted = ebm.copy()
    refitted._model = refit_on_all_rows(table, ebm._model, settings, None).model
    assert shape(refitted, "step")["rows"].sum() == len(X)
    assert sorted(refitted.term_names_) == sorted(ebm.term_names_)
    assert steps_along(refitted, "wave").min() >= 0
    assert refitted.edit_history_[["when", "note"]].equals(ebm.edit_history_[["when", "note"]])
    assert refitted._model.test_metrics.model == ebm._model.test_metrics.model
    assert refitted._model.test_metrics.before_refit


def test_a_side_left_out_of_a_region_covers_its_missing_values(ebm):
    ebm.zero_region("wave & slope", (0, None))
    effects = ebm.eval_terms(X[X["wave"] > 0.3])[:, ebm.term_names_.index("wave & slope")]
    assert X["slope"][X["wave"] > 0.3].isna().any() and np.ptp(effects) == 0


def test_an_amount_that_would_overflow_is_refused():
    ebm = ExplainableBoostingClassifier(interactions=0).fit(*classification(300))
    with pytest.raises(ParameterError, match="from -100 to 100"):
        ebm.set_score("wave", 1e300, (0, 1))
    assert ebm.edit_history_.empty
