"""The link and the formulas that training chooses, the smooth blend, and finer tails."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine

from ebm_engine import (
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ParameterError,
    load_model,
    retrain,
    suggest_formulas,
    train_table,
)
from ebm_engine.training import blending
from ebm_engine.training import fit as fitting


def table(rows=1500, seed=0, names="abcd"):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.uniform(1, 3, (rows, len(names))), columns=list(names)), rng


def multiplying(seed=0):
    X, rng = table(seed=seed)
    return X, pd.Series(rng.poisson(np.exp(X.sum(axis=1) - 5)), name="count")


def by_ratio(seed=0, names="abcd"):
    X, rng = table(seed=seed, names=names)
    ratio = X.iloc[:, 0] / X.iloc[:, 1]
    return X, (ratio + np.sin(8 * ratio) + rng.normal(0, 0.2, len(X))).rename("y")


def error(ebm, X, y):
    return np.sqrt(np.mean((ebm.predict(X) - y) ** 2))


def test_effects_that_multiply_get_the_log_link_and_predict_new_rows_better():
    auto, plain = (ExplainableBoostingRegressor(objective=one) for one in ("auto", "rmse"))
    assert auto.fit(*multiplying()).link_ == "log"
    assert auto.get_params()["objective"] == "auto"
    assert error(auto, *multiplying(1)) < error(plain.fit(*multiplying()), *multiplying(1))


@pytest.mark.parametrize("shift", [0, -8], ids=["above zero", "below zero"])
def test_effects_that_add_give_the_very_model_of_the_usual_objective(shift):
    X, rng = table()
    y = X.sum(axis=1) + rng.normal(0, 0.3, len(X)) + shift
    auto = ExplainableBoostingRegressor(objective="auto").fit(X, y)
    assert auto.link_ == "identity"
    assert (auto.predict(X) == ExplainableBoostingRegressor().fit(X, y).predict(X)).all()


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
def test_pure_noise_gets_neither_a_log_link_nor_a_formula():
    for seed in range(12):
        X, rng = table(300, seed, "abcdef")
        ebm = ExplainableBoostingRegressor(objective="auto", formulas="auto")
        ebm.fit(X, rng.exponential(1, len(X)))
        assert (ebm.link_, ebm.term_names_[:7]) == ("identity", list("abcdef"))


def test_a_model_trained_again_keeps_the_link_and_the_formulas_that_were_chosen():
    X, y = multiplying()
    ebm = ExplainableBoostingRegressor(objective="auto").fit(X, y)
    assert retrain(ebm, X, X.sum(axis=1)).link_ == "log"
    ebm = ExplainableBoostingRegressor(formulas="auto").fit(*by_ratio())
    assert "a per b" in retrain(ebm, X, y).term_names_
    assert "a per b" not in clone(ebm).fit(X, X.sum(axis=1)).term_names_


def test_an_init_score_needs_a_named_objective_and_an_exposure_gets_the_log_link():
    X, y = multiplying()
    with pytest.raises(ParameterError, match="name the objective"):
        ExplainableBoostingRegressor(objective="auto").fit(X, y, init_score=np.ones(len(X)))
    assert train_table(X.assign(count=y), "count", objective="auto", exposure="d").link_ == "log"


def test_a_found_ratio_helps_on_new_rows_and_survives_the_model_file(tmp_path):
    auto = ExplainableBoostingRegressor(formulas="auto", feature_types=[None] * 4).fit(*by_ratio())
    plain, (X, y) = ExplainableBoostingRegressor().fit(*by_ratio()), by_ratio(1)
    assert "a per b" in auto.term_names_
    assert error(auto, X, y) < 0.85 * error(plain, X, y)
    auto.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert (loaded.predict(X) == auto.predict(X)).all()
    assert (clone(loaded).fit(*by_ratio()).predict(X) == auto.predict(X)).all()


def test_a_suggestion_can_be_added_as_it_is_and_gains_about_what_it_says():
    names = ["owed [$]", "limit {0}", "c", "d"]
    plain = ExplainableBoostingRegressor().fit(*by_ratio(0, names))
    best = suggest_formulas(plain, *by_ratio(0, names)).iloc[0]
    better = ExplainableBoostingRegressor(formulas={best["name"]: best["formula"]})
    errors = [error(one, *by_ratio(1, names)) for one in (better.fit(*by_ratio(0, names)), plain)]
    assert 1 - errors[0] / errors[1] == pytest.approx(best["gain"], abs=0.1)


def test_a_table_gets_found_formulas_beside_its_own_and_classes_get_them_too():
    X, y = by_ratio()
    ebm = train_table(X.assign(y=y), "y", formula={"mine": "c + 1"}, formulas="auto")
    assert {"mine", "a per b"} <= set(ebm.term_names_)
    assert "a per b" in ExplainableBoostingClassifier(formulas="auto").fit(X, y > 1).term_names_


@pytest.mark.parametrize(
    "limit", [{"monotone_constraints": {"a": 1}}, {"exclude": ["a"]}, {"exclude": [("a", "b")]}]
)
def test_no_formula_gets_round_a_limit_that_the_user_set(limit):
    ebm = ExplainableBoostingRegressor(formulas="auto", **limit).fit(*by_ratio())
    assert not any("a" in one.columns and "b" in one.columns for one in formulas_of(ebm))


def test_no_formula_gets_round_a_limit_on_the_users_own():
    X, y = by_ratio()
    own = {"formula": {"f": "a / b"}, "monotone": {"f": "up"}}
    ebm = train_table(X.assign(y=y), "y", formulas="auto", **own)
    assert [one.text for one in formulas_of(ebm)] == ["a / b"]


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
def test_a_mistyped_target_changes_neither_choice():
    X, y = multiplying()
    assert ExplainableBoostingRegressor(objective="auto").fit(X, [1e6, *y[1:]]).link_ == "log"
    X, y = by_ratio()
    ebm = ExplainableBoostingRegressor(formulas="auto").fit(X, [1e6, *y[1:]])
    assert "a per b" in ebm.term_names_


def test_a_negative_target_rules_out_the_log_link_even_among_the_test_rows():
    X, y = multiplying()
    latest = X.assign(count=[*y[:-1], -1], day=range(len(X)))
    assert train_table(latest, "count", objective="auto", time="day").link_ == "identity"


def test_a_stop_while_choosing_ends_the_whole_fit():
    stages = []

    def stop_once(progress):
        stages.append(progress.stage)
        return progress.stage == "choosing" and stages.count("choosing") == 1

    ExplainableBoostingRegressor(objective="auto", callback=stop_once).fit(*multiplying())
    assert "main effects" not in stages


def test_rows_in_groups_get_no_blend(monkeypatch):
    monkeypatch.setattr(fitting, "blend_with_smooth_fit", lambda *_: pytest.fail("blended"))
    X, y = by_ratio()
    assert ExplainableBoostingRegressor().fit(X, y, groups=X.index // 20).score(X, y) > 0.5


@pytest.mark.parametrize("bags", [3, 16, 20])
def test_the_blend_keeps_a_monotone_constraint_under_weights(bags):
    X, y = by_ratio()
    ebm = ExplainableBoostingRegressor(monotone_constraints={"a": 1}, outer_bags=bags)
    ebm.fit(X, y, sample_weight=X["c"])
    along = [ebm.predict(X[:50].assign(a=value)) for value in np.linspace(1, 3, 40)]
    assert np.diff(along, axis=0).min() > -1e-9


def formulas_of(ebm):
    return ebm._model.schema.formulas.values()


def test_the_blend_comes_nearer_to_smooth_effects_than_trees_alone(monkeypatch):
    def miss():
        misses = []
        for seed in range(4):
            X, rng = table(600, seed)
            truth = np.sin(2 * X["a"]) + X["b"] + (X["c"] - 2) ** 2
            y = truth + rng.normal(0, 0.5, len(X))
            misses.append(error(ExplainableBoostingRegressor().fit(X, y), X, truth))
        return np.mean(misses)

    blended = miss()
    monkeypatch.setattr(fitting, "may_blend", lambda *_: False)
    assert blended < 0.95 * miss()


@pytest.mark.parametrize("seed", range(3))
def test_the_smooth_fit_settles_where_classes_are_nearly_separable(monkeypatch, seed):
    losses, share = [], blending._smooth_share

    def watched(evaluator, trees, smooth):
        losses.append(evaluator.validation_loss_at(smooth))
        return share(evaluator, trees, smooth)

    monkeypatch.setattr(blending, "_smooth_share", watched)
    for sweeps in (3, 12):
        monkeypatch.setattr(blending, "_SWEEPS", sweeps)
        ExplainableBoostingClassifier(random_state=seed).fit(*load_wine(return_X_y=True))
    assert losses[1] < 1.2 * losses[0]


def test_a_long_tail_gets_finer_bins_within_the_limit_and_an_even_column_does_not():
    X, rng = table(8000)
    X["a"] = rng.lognormal(0, 1.5, len(X))
    ebm = ExplainableBoostingRegressor(interactions=0, max_bins=64).fit(X, X["b"])
    tail, even = (term.counts[1:] for term in ebm._model.terms[:2])
    assert len(tail) <= 63
    assert tail[-1] < np.median(tail) / 4
    assert even.min() > 0.9 * even.max()


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
def test_one_row_alone_is_predicted_as_it_is_among_others():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "narrow": (rng.integers(0, 9, 200) / 10).astype("f4"),
            "whole": rng.integers(0, 9, 200),
            "gaps": rng.choice([0.5, 1.5, np.nan, np.inf], 200),
            "word": rng.choice(["x", "y", " ", None], 200),
            "code": pd.Categorical(rng.integers(0, 3, 200)),
            "nullable": pd.array(rng.choice([1, 2, None], 200), "Int64"),
        }
    )
    y = sum(pd.factorize(X[name])[0] for name in X)
    ebm = ExplainableBoostingRegressor(binning="quantile_humanized").fit(X, y)
    X.loc[0, "word"] = "new"
    assert [ebm.predict(X[at : at + 1])[0] for at in range(40)] == ebm.predict(X[:40]).tolist()
