"""Actual against expected, lift, Gini, KS and the split of a change, against plain sums."""

import numpy as np
import pandas as pd
import pytest
import simulated
from scipy.stats import chi2, ks_2samp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ParameterError,
    evaluate,
    explain_change,
    train_table,
)

QUICK = {"interactions": 0, "outer_bags": 2}


def policies(rows, seed):
    """Rare claims over an exposure. One broker, which no model sees, has twice the rate."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "bonus": rng.integers(50, 130, rows),
            "area": rng.choice(list("ABC"), rows),
            "broker": rng.choice(["north", "south", "west"], rows, p=[0.45, 0.45, 0.1]),
            "years": rng.uniform(0.05, 1, rows).round(2),
        }
    )
    rate = 0.04 * np.exp((table["bonus"] - 50) / 40) * np.where(table["area"] == "C", 1.4, 1)
    table["truth"] = rate * np.where(table["broker"] == "west", 2, 1) * table["years"]
    return table.assign(claims=rng.poisson(table["truth"]))


def amounts(ebm, table):
    return ebm.predict(table, init_score=np.log(table["years"]))


@pytest.fixture(scope="module")
def motor():
    choices = {"exposure": "years", "objective": "poisson_deviance", "task": "regression"}
    ebm = train_table(policies(20_000, 0), "claims", drop=["broker", "truth"], **choices, **QUICK)
    new = policies(20_000, 1)
    return ebm, new, evaluate(ebm, new, new["claims"])


@pytest.fixture(scope="module")
def buyers():
    X, y = simulated.classification(2400, pair=1)
    ebm = ExplainableBoostingClassifier(interactions=1, outer_bags=2).fit(X[:1200], y[:1200])
    return ebm, X[1200:], y[1200:]


def test_totals_by_two_columns_are_plain_sums_and_find_the_column_left_out(motor):
    ebm, new, performance = motor
    sums = new.assign(expected=amounts(ebm, new)).groupby(["area", "broker"]).sum()
    table = performance.actual_vs_expected("area", "broker").set_index(["group", "second_group"])
    assert table.index.tolist() == sums.index.tolist()
    found = table[["exposure", "actual", "expected"]]
    np.testing.assert_allclose(found, sums[["years", "claims", "expected"]])
    np.testing.assert_allclose(table["ratio"], sums["claims"] / sums["expected"])
    west = performance.actual_vs_expected("broker").set_index("group").loc["west"]
    assert 1.5 < west["ratio_lower"] < 2 / 1.1 < west["ratio_upper"]


def test_a_counts_interval_is_near_the_exact_poisson_one(motor):
    table = motor[2].actual_vs_expected(np.arange(20_000) % 200, ranges=200)
    exact = chi2.ppf([[0.025], [0.975]], 2 * table["actual"].to_numpy() + [[0], [2]]) / 2
    found = table[["actual_lower", "actual_upper"]].to_numpy().T
    np.testing.assert_allclose(np.median(found / exact, axis=1), 1, atol=0.06)


@pytest.mark.parametrize("size", [8, 100])
@pytest.mark.parametrize("kind", ["counts", "wide counts", "amounts", "numbers", "classes"])
def test_intervals_hold_the_truth_19_times_in_20(kind, size):
    rng, rows = np.random.default_rng(0), 600 * size
    X = pd.DataFrame({"x": rng.integers(0, 3, rows)})
    mean = (0.2 + 0.25 * X["x"]).to_numpy()
    objective, y = {
        "counts": ("poisson_deviance", rng.poisson(mean)),
        "wide counts": ("poisson_deviance", rng.poisson(mean * rng.gamma(0.5, 2, rows))),
        "amounts": ("gamma_deviance", rng.gamma(2, mean / 2)),
        "numbers": ("rmse", rng.normal(mean)),
        "classes": (None, rng.random(rows) < mean),
    }[kind]
    ebm = ExplainableBoostingClassifier(**QUICK)
    if objective:
        ebm = ExplainableBoostingRegressor(objective=objective, **QUICK)
    cells = np.arange(rows) // size
    table = evaluate(ebm.fit(X[:4000], y[:4000]), X, y).actual_vs_expected(cells, ranges=600)
    truth = np.bincount(cells, mean)
    held = ((table["actual_lower"] <= truth) & (truth <= table["actual_upper"])).mean()
    assert 0.925 < held < (0.985 if size > 8 else 1.001)


def test_lift_judges_rare_counts_that_r2_cannot(motor):
    ebm, new, performance = motor
    lift = performance.lift()
    assert performance.metrics()["value"]["r2"] < 0.1
    np.testing.assert_allclose(lift["exposure"], new["years"].sum() / 10, atol=1)
    assert lift["actual"].sum() == new["claims"].sum()
    assert lift["actual"].iloc[-1] > 5 * lift["actual"].iloc[0]
    assert (lift["expected"] / lift["exposure"]).is_monotonic_increasing
    steps = new.groupby(np.round(amounts(ebm, new) / new["years"], 10))[["years", "claims"]].sum()
    x, y = (np.append(0, steps[name].cumsum() / steps[name].sum()) for name in steps)
    assert performance.gini() == pytest.approx(1 - 2 * np.trapezoid(y, x))
    assert performance.ks() == pytest.approx(np.abs(x - y).max())


def test_a_classifiers_gini_and_ks_are_the_usual_ones(buyers):
    ebm, X, y = buyers
    performance, chance = evaluate(ebm, X, y), ebm.predict_proba(X)[:, 1]
    assert performance.gini() == pytest.approx(2 * roc_auc_score(y, chance) - 1)
    assert performance.ks() == pytest.approx(ks_2samp(chance[y == "yes"], chance[y == "no"])[0])
    auc, gini = performance.metrics().loc["auc"], performance.ranking().loc["gini"]
    assert gini["upper"] - gini["lower"] == pytest.approx(2 * (auc["upper"] - auc["lower"]), 0.25)
    assert performance.lift(4, class_label="no")["actual"].sum() == (y == "no").sum()


def test_double_lift_sides_with_the_truth(motor):
    _, new, performance = motor
    table = performance.double_lift("truth")
    assert table["other"].sum() == pytest.approx(new["truth"].sum())
    assert table["ratio_lower"].iloc[0] > 1.5
    assert table["other_ratio"].iloc[0] == pytest.approx(1, abs=0.1)
    priced = performance.double_lift(900 * new["truth"], rebase=True)
    assert priced["other"].sum() == pytest.approx(priced["expected"].sum())
    assert priced["actual"].tolist() == table["actual"].tolist()
    with pytest.warns(DataWarning, match="leaves out 3 rows"):
        performance.double_lift(new["truth"].mask(new.index < 3))


def test_double_lift_takes_any_estimator_of_the_same_outcome(motor, buyers):
    ebm, X, y = buyers
    other = LogisticRegression().fit(X[["slope"]], y)
    table = evaluate(ebm, X, y).double_lift(other)
    assert table["other"].sum() == pytest.approx(other.predict_proba(X[["slope"]])[:, 1].sum())
    itself = motor[2].double_lift(motor[0])
    np.testing.assert_allclose(itself["other"], itself["expected"])


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda one: one.lift(0), "bands must be"),
        (lambda one: one.actual_vs_expected("brokers"), "broker"),
        (lambda one: one.actual_vs_expected([1, 2]), "20,000"),
        (lambda one: one.double_lift(np.full(20_000, np.nan)), "no number"),
        (lambda one: one.double_lift(np.zeros(20_000), rebase=True), "above zero"),
        (lambda one: one.gini("yes"), "needs a classifier"),
    ],
)
def test_a_mistake_is_named(motor, ask, words):
    with pytest.raises((DataError, ParameterError), match=words):
        ask(motor[2])


def test_a_change_in_exposure_is_its_own_entry(motor):
    ebm, new, _ = motor
    longer = explain_change(ebm, new, new.assign(years=2 * new["years"]))
    expected = {"bonus": 0, "area": 0, "years": amounts(ebm, new).mean()}
    assert longer.to_dict() == pytest.approx(expected, abs=1e-12)
    later = new[new["bonus"] > 90].assign(years=0.3)
    change = explain_change(ebm, new, later, y=(new["claims"], later["claims"]))
    assert change.sum() == pytest.approx(later["claims"].mean() - new["claims"].mean())
    predicted = change.drop("unexplained")
    assert predicted.sum() == pytest.approx(amounts(ebm, later).mean() - amounts(ebm, new).mean())
    assert change["years"] < 0 < change["bonus"]
    np.testing.assert_allclose(explain_change(ebm, later, new), -predicted, atol=1e-12)


@pytest.mark.parametrize("by", ["term", "feature", "group"])
def test_a_change_is_that_of_the_mean_contributions(buyers, by):
    ebm, X, _ = buyers
    ebm = ebm.copy().set_groups({"shapes": ["wave", "step"]})
    sides = X[X["step"] < 0], X[X["step"] >= 0]
    before, after = (ebm.contributions(one, by, "outcome").mean() for one in sides)
    change = explain_change(ebm, *sides, by)
    assert change.to_dict() == pytest.approx((after - before).drop("baseline").to_dict())
    np.testing.assert_allclose(explain_change(ebm, *sides, by, class_label="no"), -change)


def test_a_change_among_three_classes_follows_the_class_and_the_weights():
    X, y = simulated.multiclass(600)
    ebm = ExplainableBoostingClassifier(**QUICK).fit(X, y)
    sides, weights = (X[:200], X[200:]), (np.arange(200), np.ones(400))
    before, after = (
        np.average(ebm.predict_proba(one)[:, 2], weights=own)
        for one, own in zip(sides, weights, strict=True)
    )
    change = explain_change(ebm, *sides, class_label="other", sample_weight=weights)
    assert change.sum() == pytest.approx(after - before)
    with pytest.raises(DataError, match="after has no rows"):
        explain_change(ebm, X, X[:0])
    with pytest.raises(ParameterError, match="must be a pair"):
        explain_change(ebm, X, X, y=y)
