"""Training again: the same choices and edits, kept terms that stay, and others that adapt."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ParameterError,
    band,
    load_model,
    moved_shapes,
    retrain,
    train_table,
)


def month(seed, rows=3000, slope=1.0, towns="abc"):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, rows)
    X = pd.DataFrame(
        {"x": x, "twin": x + 0.2 * rng.normal(size=rows), "z": rng.uniform(-2, 2, rows)}
    )
    X["town"] = rng.choice(list(towns), rows)
    y = 2 * x + slope * X["z"] + (X["town"] == "b") + 0.5 * x * X["z"] + 0.5 * rng.normal(size=rows)
    return X, y


@pytest.fixture(scope="module")
def ebm():
    return ExplainableBoostingRegressor(interactions=[("x", "z"), ("z", "town")]).fit(*month(0))


def term(ebm, X, name):
    return ebm.eval_terms(X)[:, ebm.term_names_.index(name)]


def test_the_same_rows_give_the_same_model(ebm):
    X, y = month(0)
    edited = ebm.copy().shift("z", 1, (1, None), note="why").set_captions({"z": "Zed"})
    again = retrain(edited, X, y)
    np.testing.assert_allclose(again.predict(X), edited.predict(X), atol=1e-9)
    pd.testing.assert_frame_equal(again.edit_history_, edited.edit_history_)
    assert (again.get_params(), again.captions_) == (edited.get_params(), edited.captions_)


def test_a_twin_takes_over_from_a_flattened_shape_that_is_kept(ebm):
    (X, y), flat = month(1), ebm.copy().flatten("x", note="not allowed")
    kept = retrain(flat, X, y, keep=["x"])
    np.testing.assert_array_equal(term(kept, X, "x"), term(flat, X, "x"))
    assert np.polyfit(X["twin"], term(kept, X, "twin"), 1)[0] == pytest.approx(1.94, abs=0.1)
    assert kept.score(X, y) > 0.9 > 0.6 > retrain(flat, X, y).score(X, y)
    assert kept.predict(X).mean() == pytest.approx(y.mean())
    assert kept.edit_history_["note"].tolist() == ["not allowed"]


def test_a_pair_does_not_bring_back_what_was_edited_out_of_a_kept_shape():
    X, y = month(0)
    X = X.drop(columns="twin")
    flat = ExplainableBoostingRegressor(interactions=[("x", "z")]).fit(X, y).flatten("x")
    kept = retrain(flat, X, y, keep="x")
    assert abs(np.polyfit(X["x"], kept.predict(X), 1)[0]) < 0.1
    assert np.corrcoef(term(kept, X, "x & z"), X["x"] * X["z"])[0, 1] > 0.9


def test_a_kept_monotone_shape_keeps_the_whole_prediction_monotone(ebm):
    X, y = month(1)
    kept = retrain(ebm.copy().monotonize("z", False), X, y, keep="z")
    probe = X.iloc[np.arange(40).repeat(30)].assign(z=np.tile(np.linspace(-2, 2, 30), 40))
    assert np.diff(kept.predict(probe).reshape(40, 30)).max() < 1e-9


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
def test_kept_terms_stay_when_levels_come_and_go_and_are_kept_again(ebm, tmp_path):
    X, y = month(2, towns="bcd")
    retrain(ebm, X, y, keep=["town", ("z", "town")]).save(tmp_path / "model.json")
    again, every = (
        retrain(load_model(tmp_path / "model.json"), *month(3)),
        month(4, towns="abcde")[0],
    )
    assert again.term_names_ == ebm.term_names_
    for name in ("town", "z & town"):
        np.testing.assert_array_equal(term(again, every, name), term(ebm, every, name))
    assert (term(retrain(again, X, y, keep=[]), X, "town") != term(ebm, X, "town")).all()


def test_an_edit_of_a_level_that_is_gone_is_named(ebm):
    edited = ebm.copy().shift("town", 3, ["a"]).shift("town", 5, ["a", "c"])
    X, y = month(2, towns="bc")
    with pytest.warns(DataWarning, match="was left out: Raised the effect by 3 where town is a"):
        again = retrain(edited, X, y)
    errors = (again.predict(X) - y).groupby(X["town"]).mean()
    np.testing.assert_allclose(errors, [0, 5], atol=0.05)


def test_bands_stay_and_their_scores_follow_the_new_rows(ebm):
    banded = band(ebm, *month(0), features="z")
    again, (X, _) = retrain(banded, *month(1, slope=-1)), month(2)
    assert again.bands == banded.bands
    assert np.corrcoef(term(again, X, "z"), term(banded, X, "z"))[0, 1] < -0.99


def test_only_the_shape_that_changed_has_moved():
    ebm = ExplainableBoostingRegressor(interactions=0, exclude=["twin"]).fit(*month(0))
    X, y = month(1, slope=1.5)
    moves = moved_shapes(ebm, retrain(ebm, X, y), X).set_index("term")
    assert moves.index[moves["has_moved"]].tolist() == ["z"]
    assert moves["move"]["z"] == pytest.approx(0.5, abs=0.06)


def test_a_classifier_keeps_its_cutoff_and_needs_its_classes():
    X, y = month(0)
    ebm = ExplainableBoostingClassifier(interactions=0).fit(X, y > 0).set_cutoff(0.3)
    kept = retrain(ebm.shift("z", 2, (1, None)), X, y > 0, keep="z")
    assert kept._model.cutoff == 0.3
    assert kept.predict_proba(X)[:, 1].mean() == pytest.approx((y > 0).mean())
    with pytest.raises(DataError, match="the classes are"):
        retrain(ebm, X, np.where(y > 0, "yes", "no"))
    with pytest.raises(ParameterError, match="no term 'zz'"):
        retrain(ebm, X, y > 0, keep="zz")


def amounts(rows=4000, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(0, 100, (rows, 3)).round(), columns=list("abc"))
    return X, rng.poisson(np.exp(X["a"] / 50 + (X["b"] > 50) * (1 + (X["c"] > 50)) / 2))


def test_a_capped_tariff_keeps_its_total_on_new_rows():
    X, y = amounts()
    tariff = band(ExplainableBoostingRegressor(objective="poisson").fit(X, y), X, y)
    tariff.adjust_rates(X, lowest=0.8, highest=1.2, round_to=0.05)
    later, claims = amounts(seed=1)
    for keep in ([], ["a"]):
        with pytest.warns(DataWarning) as caught:
            new = retrain(tariff, later, 2 * claims, keep)
        assert new.predict(later).sum() == pytest.approx(2 * claims.sum(), rel=0.002)
        assert "The base rate was fitted to the rows again" in str(caught[0].message)


def test_a_removed_term_stays_out_of_every_banding():
    X, y = amounts()
    ebm = ExplainableBoostingRegressor(objective="poisson", interactions=[("b", "c")]).fit(X, y)
    assert "b & c" not in band(ebm.copy().remove_terms("b & c"), X, y, features="b").term_names_
    card = band(ebm.remove_terms("b"), X, y)
    assert card.term_names_ == band(card, X, y).term_names_ == ["a", "c"]


def test_a_monotone_range_does_not_bind_the_rest_of_a_kept_shape():
    X, _ = amounts()
    y = (X["a"] - 50) * (X["b"] - 50) + 20 * X["a"]
    ebm = ExplainableBoostingRegressor(interactions=[("a", "b")]).fit(X, y)
    assert retrain(ebm.monotonize("a", True, where=(0, 2)), X, y, keep="a").score(X, y) > 0.95


def test_special_codes_reach_given_bands_and_rows_to_come():
    X, y = amounts()
    X.loc[::9, "a"] = -1
    ebm = ExplainableBoostingRegressor(objective="poisson", interactions=0).fit(X, y)
    assert band(ebm, X, y, bands={"a": [30, 60]}, special=[-1]).special == {"a": [-1]}
    table = band(ebm, X, y, special={"b": [999]}).rating_table(all_bands=True)
    assert "999" in table.query("feature == 'b'")["band"].tolist()


def test_dates_as_edges_survive_the_model_file(tmp_path):
    X, y = amounts()
    X["a"] = pd.Timestamp("2020-12-01") + pd.to_timedelta(X["a"], "D")
    ebm = ExplainableBoostingRegressor(
        bands={"a": [pd.Timestamp("2021-01-01")]}, interactions=0
    ).fit(X, y)
    ebm.save(tmp_path / "model.json")
    assert (retrain(load_model(tmp_path / "model.json"), X, y).predict(X) == ebm.predict(X)).all()


def test_a_column_that_only_a_formula_reads_is_no_feature_of_a_clone():
    X, y = amounts()
    ebm = train_table(X.assign(y=y), "y", formulas={"f": "a / (c + 1)"}, drop="c", interactions=0)
    assert clone(ebm).fit(X, y).term_names_ == retrain(ebm, X, y).term_names_ == ["a", "b", "f"]
    with pytest.raises(ParameterError, match="formulas has changed"):
        retrain(ebm.set_params(formulas={"f": "b * 2"}), X, y)
