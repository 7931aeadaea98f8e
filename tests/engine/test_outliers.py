"""A few extreme targets or weights do not wreck a fit, and one that learned nothing says so."""

import warnings

import numpy as np
import pandas as pd
import pytest
import simulated
from lightgbm import LGBMRegressor
from sklearn.metrics import mean_tweedie_deviance

from ebm_engine import DataWarning, diagnose, load_model, read_table, train_table
from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor

# Our objective, LightGBM's, and the power of the deviance.
OBJECTIVES = [
    ("rmse", "l2", 0),
    ("poisson_deviance", "poisson", 1),
    ("tweedie_deviance:variance_power=1.5", "tweedie", 1.5),
    ("gamma_deviance", "gamma", 2),
]
each_objective = pytest.mark.parametrize("objective", [name for name, _, _ in OBJECTIVES])


def prices(rows, seed):
    X, score = simulated.additive(rows, seed)
    noise = np.random.default_rng([seed, 1]).gamma(8, 1 / 8, rows)
    return X.astype({"colour": "category"}), pd.Series(100 * np.exp(score / 2) * noise, name="cost")


X, y = prices(2000, 0)
X_TEST, Y_TEST = prices(4000, 1)


def deviance(model, power):
    return mean_tweedie_deviance(Y_TEST, model.predict(X_TEST), power=power)


def mistyped(rows, times):
    return y.mask(y.index.isin(rows), y.mean() * times + y)


def quietly(fit, *arguments, **more):
    with warnings.catch_warnings(action="error", category=DataWarning):
        return fit(*arguments, **more)


def of_kind(kind, *arguments, **more):
    return [one for one in diagnose(*arguments, **more) if one.kind == kind]


@pytest.mark.parametrize(("rows", "times"), [([17], 300), ([17], 10_000), ([5, 900, 1500], 1000)])
@pytest.mark.parametrize(("objective", "peer", "power"), OBJECTIVES)
def test_mistyped_targets_cost_little_and_are_named(objective, peer, power, rows, times):
    spoiled = mistyped(rows, times)
    with pytest.warns(DataWarning, match="Extreme values of cost"):
        ebm = Regressor(objective=objective).fit(X, spoiled)
    clean = Regressor(objective=objective).fit(X, y)
    lightgbm = LGBMRegressor(objective=peer, verbose=-1, n_jobs=1).fit(X, spoiled)
    assert deviance(ebm, power) < min(1.1 * deviance(clean, power), deviance(lightgbm, power))

    [found] = of_kind("outlier", ebm, X, spoiled)
    assert (found.feature, found.rows) == ("cost", tuple(rows))
    assert f"{rows[-1] + 1} make" in found.message


def test_the_finding_gives_the_rows_share_of_the_loss():
    spoiled = mistyped([17], 300)
    with pytest.warns(DataWarning):
        ebm = Regressor(objective="gamma_deviance").fit(X, spoiled)
    ratio = spoiled / ebm.predict(X)
    losses = ratio - 1 - np.log(ratio)
    [found] = of_kind("outlier", ebm, X, spoiled)
    assert found.message.startswith(f"Row 18 makes up {losses[17] / losses.sum():.0%} of the loss")


def test_the_findings_conditions_leave_out_those_rows_alone(tmp_path):
    table = X.assign(cost=mistyped([5, 900], 1000).mask(y.index == 40, -1e6))
    table.to_csv(file := tmp_path / "prices.csv", index=False)
    with pytest.warns(DataWarning, match="Extreme"):
        ebm = train_table(file, "cost")
    ebm.save(tmp_path / "model.json")
    [found] = (
        one for one in load_model(tmp_path / "model.json")._model.findings if one.kind == "outlier"
    )
    assert found.rows == (5, 40, 900)
    kept = read_table(file, leave_out=found.leave_out).frame
    np.testing.assert_allclose(kept["cost"], table["cost"].drop(list(found.rows)))


@each_objective
def test_clean_rows_give_the_model_that_keeping_everything_gives(objective):
    weights = np.random.default_rng(0).lognormal(0, 1, len(y))
    limited, kept = (
        quietly(Regressor(objective=objective, outliers=how).fit, X, y, weights)
        for how in ("auto", "keep")
    )
    np.testing.assert_array_equal(limited.predict(X_TEST), kept.predict(X_TEST))
    assert of_kind("outlier", limited, X, y, sample_weight=weights) == []


def test_the_baseline_does_without_the_rows_that_training_set_aside():
    with pytest.warns(DataWarning, match="Extreme values of cost in 2 rows"):
        spoiled = train_table(X.assign(cost=mistyped([17, 900], 10_000)), "cost")
    clean = train_table(X.assign(cost=y), "cost")
    found, expected = (one._model.test_metrics.baseline["mae"] for one in (spoiled, clean))
    assert found == pytest.approx(expected, rel=0.01)


def test_keep_gives_an_extreme_target_its_say():
    spoiled = mistyped([17], 10_000)
    ebm = Regressor(outliers="keep").fit(X, spoiled)
    assert ebm.predict(X).mean() == pytest.approx(spoiled.mean(), rel=0.01)


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("objective", ["rmse", "poisson_deviance"])
def test_a_real_heavy_tail_keeps_its_total(objective, seed):
    rng = np.random.default_rng(seed)
    spend = y * rng.lognormal(0, 1.8, len(y)) * (rng.random(len(y)) < 0.7)
    predicted = Regressor(objective=objective).fit(X, spend).predict(X)
    assert predicted.sum() == pytest.approx(spend.sum(), rel=0.1)


def test_large_values_that_a_feature_explains_are_no_outliers():
    is_tower = y.index < 8
    table, cost = X.assign(kind=np.where(is_tower, "tower", "house")), y.mask(is_tower, 1e5 + y)
    ebm = quietly(Regressor().fit, table, cost)
    np.testing.assert_allclose(ebm.predict(table[is_tower]), cost[is_tower], rtol=0.1)


@pytest.mark.filterwarnings("ignore:The model learned nothing")
@pytest.mark.parametrize("accounts", [3, 5, 8])
def test_large_accounts_with_large_bills_keep_their_total(accounts):
    rng = np.random.default_rng(1)
    size = np.r_[rng.uniform(20_000, 40_000, accounts), rng.uniform(0, 100, len(y) - accounts)]
    table, bill = X.assign(size=size), 2 * size + rng.normal(0, 5, len(y))
    ebm, kept = (Regressor(outliers=how).fit(table, bill) for how in ("auto", "keep"))
    np.testing.assert_array_equal(ebm.predict(table), kept.predict(table))
    assert ebm.predict(table).sum() == pytest.approx(bill.sum(), rel=0.05)
    assert not any("mistake" in one.message for one in of_kind("outlier", ebm, table, bill))


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
@each_objective
def test_more_mistakes_than_training_sets_aside_are_still_named(objective):
    rows = list(range(7, 2000, 140))
    spoiled = mistyped(rows, 10_000)
    ebm = Regressor(objective=objective).fit(X, spoiled)
    [found] = of_kind("outlier", ebm, X, spoiled)
    assert found.rows == tuple(rows)
    assert "and 5 more make up" in found.message
    assert "training keeps them" in found.message


def test_rare_claims_are_no_outliers():
    claims = y.where(y.index % 250 == 0, 0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ebm = Regressor(objective="tweedie_deviance").fit(X, claims)
    assert not any("Extreme" in str(one.message) for one in caught)
    assert ebm.predict(X).sum() == pytest.approx(claims.sum(), rel=0.25)


@pytest.mark.parametrize(("objective", "_", "power"), OBJECTIVES)
def test_one_huge_weight_is_limited_and_named(objective, _, power):
    weights = np.where(y.index == 17, 1e6, 1)
    with pytest.warns(DataWarning, match="1 row had up to 1,000,000 times the weight"):
        ebm = Regressor(objective=objective).fit(X, y, weights)
    clean = Regressor(objective=objective).fit(X, y)
    assert deviance(ebm, power) == pytest.approx(deviance(clean, power), rel=0.02)
    [found] = of_kind("outlier", ebm, X, y, sample_weight=weights)
    assert (found.feature, found.rows) == ("sample_weight", (17,))


def test_a_classifier_limits_one_huge_weight_but_not_those_of_a_rare_class():
    table, bought = simulated.classification(2000)
    with pytest.warns(DataWarning, match="weight"):
        ebm = Classifier().fit(table, bought, np.where(bought.index == 17, 1e6, 1))
    clean = Classifier().fit(table, bought)
    np.testing.assert_allclose(ebm.predict_proba(table), clean.predict_proba(table), atol=0.02)

    is_rare = table["wave"].rank() <= 8
    balanced = quietly(Classifier().fit, table, is_rare, np.where(is_rare, 250, 1))
    assert balanced.predict(table[is_rare]).all()


def test_one_mistyped_exposure_is_limited_and_named():
    years = np.random.default_rng(0).uniform(0.2, 1, len(y))
    claims = pd.Series(np.random.default_rng(1).poisson(years * y / 100), name="claims")
    offset = np.log(np.where(y.index == 17, 1e6, years))
    with pytest.warns(DataWarning, match="exposure"):
        ebm = Regressor(objective="poisson_deviance").fit(X, claims, init_score=offset)
    assert ebm.predict(X, np.log(years)).sum() == pytest.approx(claims.sum(), rel=0.05)
    [found] = of_kind("outlier", ebm, X, claims, init_score=offset)
    assert found.rows == (17,)


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
@pytest.mark.parametrize("seed", range(4))
def test_cauchy_noise_gets_a_finding_with_its_largest_row(seed):
    table, score = simulated.additive(2000, seed)
    noisy = pd.Series(score + np.random.default_rng(seed).standard_cauchy(2000))
    [found] = of_kind("outlier", Regressor().fit(table, noisy), table, noisy)
    assert noisy.abs().idxmax() in found.rows


@pytest.mark.parametrize("learner", [Classifier, Regressor])
def test_a_model_of_noise_says_that_it_learned_nothing(learner):
    rng = np.random.default_rng([0, 2])  # the seed 0 alone would repeat a feature's draws
    noise = pd.Series(
        rng.random(len(y)) < 0.3 if learner is Classifier else rng.normal(size=len(y))
    )
    with pytest.warns(DataWarning, match="learned nothing"):
        ebm = learner().fit(X, noise)
    assert [one.kind for one in diagnose(ebm, X, noise)] == ["no_signal"]


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
def test_fifteen_rows_of_noise_give_about_the_classes_shares():
    """A column now and then separates so few rows by luck, which no method could tell."""
    furthest = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        table, labels = rng.normal(size=(15, 4)), rng.permutation(np.arange(15) < 7)
        shares = Classifier().fit(table, labels).predict_proba(table)[:, 1]
        furthest.append(np.abs(shares - 7 / 15).max())
    assert np.quantile(furthest, 0.9) < 0.1


def test_thirty_rows_with_a_clear_signal_are_still_learned():
    table = np.random.default_rng(0).normal(size=(30, 4))
    ebm = quietly(Classifier().fit, table, table[:, 0] > 0)
    assert ebm.predict_proba([[1.5, 0, 0, 0]])[0, 1] > 0.85


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
def test_a_real_effect_on_twenty_events_is_learned():
    slopes = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        table = rng.normal(size=(1500, 4))
        ebm = Classifier().fit(table, rng.random(1500) < 1 / (1 + np.exp(5 - 1.2 * table[:, 0])))
        slopes.append(np.polyfit(table[:, 0], ebm.decision_function(table), 1)[0])
    assert np.quantile(slopes, 0.25) > 0.3


def test_noise_without_early_stopping_is_not_called_a_constant():
    noise = np.random.default_rng([0, 2]).normal(size=300)
    with pytest.warns(DataWarning, match="may have fitted noise"):
        Regressor(early_stopping_rounds=0, max_rounds=100).fit(X[:300], noise)


@pytest.mark.filterwarnings("ignore:The model learned nothing")
@pytest.mark.filterwarnings("error:Extreme values")
def test_a_value_that_many_rows_share_is_never_extreme():
    table, target = pd.DataFrame({"x": [1, 1, 2, 2] * 40}), np.array([0.5, 10.5] * 80)
    for seed in range(10):
        rows = np.random.default_rng(seed).choice(160, 130, replace=False)
        weights = np.where(target[rows] < 1, 9, 1)
        ebm = Regressor().fit(table.iloc[rows], target[rows], weights)
        mean = np.average(ebm.predict(table.iloc[rows]), weights=weights)
        assert mean == pytest.approx(np.average(target[rows], weights=weights), abs=0.02)
