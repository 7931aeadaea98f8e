"""A row's reasons in the outcome's units and toward one class, and what would change it."""

import numpy as np
import pandas as pd
import pytest
import simulated
from scipy.special import expit

from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine import ParameterError, counterfactuals, score_table

ROWS = 6000


@pytest.fixture(scope="module")
def credit():
    """Being late is risky, but the few rows that are five months late happen to pay."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "late": rng.choice([0, 1, 2, 5], ROWS, p=[0.6, 0.2, 0.194, 0.006]),
            "limit": rng.integers(1, 9, ROWS) * 10_000,
            "internet": rng.choice(["none", "fibre"], ROWS),
        }
    )
    X["backup"] = np.where(X["internet"] == "none", "no internet", rng.choice(["no", "yes"], ROWS))
    score = X["late"].map({0: -2, 1: -1, 2: 2, 5: -4}) - (X["limit"] - 45_000) / 25_000
    score -= 1.5 * (X["internet"] == "none")
    y = pd.Series(np.where(rng.random(ROWS) < expit(score), "default", "paid"), name="status")
    y = y.map({"default": "yes", "paid": "no"})
    return Classifier(interactions=[("late", "limit")]).fit(X, y), X


def declined(X, **values):
    return X[:1].assign(
        **{"late": 2, "limit": 50_000, "internet": "fibre", "backup": "no"} | values
    )


def by_feature(ebm, X):
    """Share out the terms plainly, with half of a pair for each side."""
    terms = pd.DataFrame(ebm.eval_terms(X), columns=ebm.term_names_)
    pair = terms.pop("late & limit") / 2
    return terms.assign(late=terms["late"] + pair, limit=terms["limit"] + pair)


@pytest.mark.parametrize(("side", "sign"), [("yes", 1), ("no", -1)])
def test_reasons_toward_a_class_are_its_largest_and_never_favourable(credit, side, sign):
    ebm, X = credit[0], credit[1][:300]
    scored, effects = score_table(ebm, X, 3, reasons_toward=side), sign * by_feature(ebm, X)
    wanted = -np.sort(-effects.where(effects > 0).to_numpy(), axis=1)[:, :3]
    np.testing.assert_allclose(scored.filter(like="_effect"), wanted)
    assert scored["reason_3"].isna().tolist() == np.isnan(wanted[:, 2]).tolist()
    named = scored["reason_1"].dropna().str.split(" = ").str[0]
    assert named.tolist() == effects.idxmax(axis=1)[named.index].tolist()
    lines = ebm.explain_local(X).to_frame(toward=side)
    np.testing.assert_allclose(lines["contribution"].sum(), effects[effects > 0].sum().sum())


def test_reasons_in_probability_are_scaled_to_the_step_from_the_baseline(credit):
    ebm, X = credit[0], credit[1][:50]
    effects, start = by_feature(ebm, X), expit(ebm.intercept_[0])
    wanted = effects.mul((ebm.predict_proba(X)[:, 1] - start) / effects.sum(axis=1), axis=0)
    lines = ebm.explain_local(X).to_frame(by="feature", scale="outcome")
    found = lines.pivot(index="row", columns="feature", values="contribution")
    np.testing.assert_allclose(found[wanted.columns], wanted)
    np.testing.assert_allclose(found["baseline"], start)


def test_texts_have_captions_and_groups_but_columns_keep_their_names(credit):
    ebm, row = credit[0].copy(), declined(credit[1], limit=10_000)
    ebm.set_captions(names={"limit": "Limit"}, units={"limit": "$"}, labels={"late": {2: "two"}})
    ebm.set_groups({"Account": ["late", "limit"]})
    scored = score_table(ebm, row, 1, reasons_by="group")
    assert scored["reason_1"][0] == "Account: late = two & Limit = $10,000"
    assert list(scored.columns[:4]) == list(row.columns)
    assert score_table(ebm, row, 1)["reason_1"][0] == "late = 2"
    said = ebm.explain_local(row).describe(scale="outcome", toward="yes")
    assert f"is {ebm.predict_proba(row)[0, 1]:.1%}" in said
    assert "Limit = $10,000 (+" in said
    assert "lowered" not in said


def test_among_three_classes_a_reason_raises_the_probability():
    X, y = simulated.multiclass(600)
    ebm = Classifier(interactions=0).fit(X, y)
    lines = ebm.explain_local(X).to_frame(toward="other")
    moved = ebm.contributions(X, "feature", "outcome", class_label="other").stack()
    assert (moved[list(zip(lines["row"], lines["feature"], strict=True))] > 0).all()
    every = ebm.explain_local(X).to_frame(scale="outcome", class_label="other")
    np.testing.assert_allclose(
        every.groupby("row")["contribution"].sum(), ebm.predict_proba(X)[:, 2]
    )


def test_a_number_has_reasons_up_or_down():
    X, y = simulated.regression(300)
    ebm = Regressor(interactions=0).fit(X, y)
    lowest = ebm.eval_terms(X).min(axis=1)
    found = score_table(ebm, X, 1, reasons_toward="down")["reason_1_effect"]
    np.testing.assert_allclose(found, np.where(lowest < 0, lowest, np.nan))
    with pytest.raises(ParameterError, match="'up' or 'down'"):
        score_table(ebm, X, 1, reasons_toward="yes")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"reasons": 1, "reasons_toward": "Yess"}, "nearest: 'yes'"),
        ({"reasons": 1, "reasons_by": "column"}, "reasons_by must be one of"),
        ({"reasons_scale": "outcome"}, "1 or more"),
    ],
)
def test_bad_options_are_named(credit, options, words):
    with pytest.raises(ParameterError, match=words):
        score_table(credit[0], credit[1][:2], **options)


def test_a_rare_value_is_never_advised(credit):
    ebm, X = credit
    row = declined(X)
    assert ebm.predict(row.assign(late=5))[0] != ebm.predict(row)[0] == "yes"
    [found] = counterfactuals(ebm, row, features="late")
    assert found.changes == {"late": 1}
    assert found.support == {"late": (X["late"] == 1).sum()}
    assert counterfactuals(ebm, row, features="late", directions={"late": "up"}) == []


def test_locks_and_directions_hold(credit):
    ebm, X = credit
    row = declined(X)
    found = counterfactuals(ebm, row, 0.7, locked="late", directions={"limit": "up"})
    assert any("limit" in one.changes for one in found)
    assert all("late" not in one.changes for one in found)
    assert all(one.changes.get("limit", np.inf) > 50_000 for one in found)
    assert counterfactuals(ebm, row, 0.7, features="limit", directions={"limit": "down"}) == []
    for directions, words in (({"internet": "up"}, "no order"), ({"late": 1}, "'up' or 'down'")):
        with pytest.raises(ParameterError, match=words):
            counterfactuals(ebm, row, directions=directions)


def test_values_that_never_occur_together_are_not_advised(credit):
    ebm, X = credit
    row, services = declined(X), ["internet", "backup"]
    goal = ebm.predict_proba(row)[0, 1] - 0.02
    assert len(counterfactuals(ebm, row, goal, features=services)[0].changes) == 1
    found = counterfactuals(ebm, row, goal, features=services, data=X)
    assert [one.changes for one in found] == [{"internet": "none", "backup": "no internet"}]


def test_a_number_is_not_moved_away_from_one_that_it_goes_with():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"months": rng.uniform(1, 72, ROWS), "fee": rng.uniform(20, 100, ROWS)})
    X["paid"] = X["months"] * rng.uniform(45, 55, ROWS)
    ebm = Classifier().fit(X, rng.random(ROWS) < expit(1 - X["months"] / 12 + X["fee"] / 100))
    row, asked = X[:1].assign(months=2.0, paid=100.0, fee=60.0), {"goal": 0.2, "locked": ["paid"]}
    assert counterfactuals(ebm, row, **asked)[0].changes["months"] > 24
    assert counterfactuals(ebm, row, **asked, data=X) == []


def test_a_reason_that_comes_from_a_pair_names_the_other_feature():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"now": rng.choice([0, 2], ROWS), "before": rng.choice([0, 2], ROWS)})
    score = 2 * X["now"] - 2 + np.where(X["now"] == X["before"], -1, 1)
    ebm = Classifier(interactions=[(0, 1)]).fit(X, rng.random(ROWS) < expit(score))
    row = X[:1].assign(now=2, before=0)
    scored = score_table(ebm, row, 2, reasons_toward=True).iloc[0]
    assert (scored["reason_1"], scored["reason_2"]) == ("now = 2", "before = 0 with now = 2")
    assert "before = 0 with now = 2" in ebm.explain_local(row).describe(
        scale="outcome", toward=True
    )


def test_a_goal_is_answered_for_its_own_class(credit):
    ebm, X = credit
    found = counterfactuals(ebm, row := declined(X), 0.3)
    assert found
    for one in found:
        chance = ebm.predict_proba(row.assign(**one.changes))[0, 1]
        assert (one.goal_class, one.goal_probability) == ("yes", pytest.approx(chance))
        assert (one.prediction, one.probability) == ("no", pytest.approx(1 - chance))
        assert chance < 0.3
