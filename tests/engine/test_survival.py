"""Times to an event, against plain sums over pairs and risk sets, and against a known hazard."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from dashboard.cli import main
from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingRegressor,
    ExplainableBoostingSurvival,
    ParameterError,
    band,
    compare,
    diagnose,
    evaluate,
    load_model,
    retrain,
    score_table,
    simplify,
    train_table,
    validation_report,
)


def patients(rows=2000, seed=0, pair=0.0):
    """The hazard is 0.1 × exp(score). Times are rounded, so that many are tied and some are 0."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({name: rng.uniform(-1, 1, rows) for name in ("age", "dose", "noise")})
    X["arm"] = rng.choice(["new", "old"], rows)
    score = X["age"] + 0.8 * (X["arm"] == "old") - 0.4 + pair * np.sign(X["age"] * X["dose"])
    times, ends = rng.exponential(10 / np.exp(score)), rng.uniform(0, 25, rows)
    y = np.rec.fromarrays([times <= ends, np.minimum(times, ends).round(1)], names="died,years")
    return X, y, score.to_numpy()


X, Y, SCORE = patients()
SOME, WEIGHTS = slice(300), 1.0 + np.arange(300) % 3


@pytest.fixture(scope="module")
def ebm():
    return ExplainableBoostingSurvival(horizon=5).fit(X, Y)


def test_it_finds_the_hazard(ebm):
    assert np.abs(ebm.predict(X) - (SCORE - SCORE.mean())).mean() < 0.12
    true = np.exp(-0.1 * np.outer(np.exp(SCORE), [2, 5, 10]))
    assert np.abs(ebm.predict_survival(X, [2, 5, 10]) - true).mean() < 0.035
    assert not [one for one in diagnose(ebm, X, Y) if one.kind != "capped"]


def test_the_concordance_counts_pairs(ebm):
    (died, years), risk = (Y["died"][SOME], Y["years"][SOME]), ebm.predict(X[SOME])
    is_first = (years[:, None] < years) | ((years[:, None] == years) & ~died)
    pairs = died[:, None] * is_first * np.outer(WEIGHTS, WEIGHTS)
    right = (risk[:, None] > risk) + (risk[:, None] == risk) / 2
    assert ebm.score(X[SOME], Y[SOME], WEIGHTS) == pytest.approx(
        (pairs * right).sum() / pairs.sum()
    )


def test_the_likelihood_and_the_baseline_hazard_are_breslows():
    (died, years), weights = (Y["died"][SOME], Y["years"][SOME]), WEIGHTS / WEIGHTS.mean()
    ebm = ExplainableBoostingSurvival().fit(X[SOME], Y[SOME], WEIGHTS)
    risk = ebm.predict(X[SOME])
    at_risk = (years >= years[:, None]) @ (weights * np.exp(risk))
    found = evaluate(ebm, X[SOME], Y[SOME], sample_weight=WEIGHTS).metrics()["value"]["cox"]
    assert found == pytest.approx(np.mean(weights * died * (np.log(at_risk) - risk)))
    times = np.array([0, 0.05, 3, 7.7])
    hazard = (years <= times[:, None]) @ (weights * died / at_risk)
    np.testing.assert_allclose(
        ebm.predict_survival(X[SOME], times), np.exp(-np.outer(np.exp(risk), hazard))
    )
    curve = ebm.predict_survival_function(X[:1])[0]
    np.testing.assert_allclose(curve(times), ebm.predict_survival(X[:1], times)[0])


def test_calibration_is_by_kaplan_and_meier(ebm):
    new, y, _ = patients(400, seed=1)
    line = evaluate(ebm, new, y).risk_calibration(8, groups=1).iloc[0]
    times = np.unique(y["years"][y["died"] & (y["years"] <= 8)])
    left = [1 - (y["died"] & (y["years"] == t)).sum() / (y["years"] >= t).sum() for t in times]
    assert line["observed"] == pytest.approx(1 - np.prod(left))
    assert line["predicted"] == pytest.approx(1 - ebm.predict_survival(new, 8).mean())
    assert line["observed_lower"] < line["predicted"] < line["observed_upper"]


def test_reasons_add_up_to_the_risk_by_the_horizon(ebm):
    parts = ebm.contributions(X, by="feature", scale="outcome")
    np.testing.assert_allclose(parts.sum(axis=1), 1 - ebm.predict_survival(X, 5)[:, 0])
    assert "died by 5 years" in ebm.explain_local(X[:1]).describe(0, scale="outcome")


def test_pairs_and_monotone_constraints():
    table, y, _ = patients(pair=0.6)
    ebm = ExplainableBoostingSurvival(monotone_constraints={"noise": 1}).fit(table, y)
    assert "age & dose" in ebm.term_names_
    line = table.iloc[[0] * 50].assign(noise=np.linspace(-1, 1, 50))
    assert (np.diff(ebm.predict(line)) >= -1e-12).all()


def test_an_effect_that_wears_off_is_found():
    rng = np.random.default_rng(0)
    early = rng.exponential(np.where(X["arm"] == "old", 1.5, 8))
    times = np.where(early < 2, early, 2 + rng.exponential(8, len(X)))
    y = pd.DataFrame({"died": times < 20, "years": np.minimum(times, 20)})
    found = diagnose(ExplainableBoostingSurvival().fit(X, y), X, y)
    assert [one.feature for one in found if one.kind == "changing_hazard"] == ["arm"]


def test_it_is_an_estimator_like_the_others(ebm, tmp_path):
    ebm.save(tmp_path / "model.json")
    frame = pd.DataFrame({"years": Y["years"], "died": Y["died"].astype(int)})
    for other in (
        load_model(tmp_path / "model.json"),
        pickle.loads(pickle.dumps(ebm)),
        clone(ebm).fit(X, frame),
    ):
        assert (other.predict_survival(X, [1, 9]) == ebm.predict_survival(X, [1, 9])).all()
    assert cross_val_score(ebm, X, Y, cv=2).min() > 0.65
    edited = ebm.copy().flatten("age")
    for made in (band(ebm, X, Y), retrain(edited, X, Y, keep="age")):
        assert made.predict_survival(X, 5).mean() == pytest.approx(
            np.exp(-np.exp(SCORE) / 2).mean(), abs=0.02
        )
    assert simplify(ebm, X, Y)["term_names"].iloc[-1] == ["age"]


def test_a_linear_cox_model_is_compared(ebm):
    table = compare(ebm, X[:800], Y[:800], folds=2).table.set_index("learner")
    assert table["concordance"].min() > 0.6
    linear = table.loc["Linear Cox model"]  # which has the form of the true hazard
    assert linear["cox"] < table["cox"].min() + 0.005
    assert linear["concordance"] > table["concordance"].max() - 0.01


def test_a_table_names_its_event_and_goes_through_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = X.assign(years=Y["years"], status=np.where(Y["died"], "Dead", "Alive"))
    table.to_csv("rows.csv", index=False)
    flags = ["--target", "years", "--event", "status", "--event-value", "dead"]
    assert main(["train", "rows.csv", *flags, "--out", "m.json"]) == 0
    assert main(["predict", "m.json", "rows.csv", "--horizon", "3", "--out", "out.csv"]) == 0
    assert main(["export", "m.json", "--format", "html", "--out", "report.html"]) == 0
    assert main(["retrain", "m.json", "rows.csv", "--out", "again.json"]) == 0
    ebm, scored = load_model("m.json"), pd.read_csv("out.csv")
    assert "status" not in ebm.term_names_
    np.testing.assert_allclose(scored["prediction"], ebm.predict(X))
    np.testing.assert_allclose(scored["survival_at_3"], ebm.predict_survival(X, 3)[:, 0])
    assert score_table(ebm, table, horizon=3)["survival_at_3"].tolist() == pytest.approx(
        scored["survival_at_3"].tolist()
    )
    assert (
        ebm.score(X, table[["status", "years"]]) == ebm.score(X, table[["years", "status"]]) > 0.65
    )
    checks = validation_report(
        ebm, "validation.html", "rows.csv", fairness="arm", summary="one.html"
    )
    assert "Concordance is 0." in checks["found"]["Discrimination"]
    assert checks["status"]["Data"] == "no concern"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"years": Y["years"] - 1}, "The time 'years' is negative in"),
        ({"died": np.arange(len(X)) % 3}, "has 3 values"),
        ({"died": 0}, "No row has the event"),
        ({"died": np.where(Y["died"], "D", "A")}, "not 1 or true"),
    ],
)
def test_a_bad_outcome_is_named(changes, message):
    y = pd.DataFrame(Y).assign(**changes)
    with pytest.raises(DataError, match=message):
        ExplainableBoostingSurvival().fit(X, y)
    with pytest.raises(DataError, match=message):
        train_table(X.join(y), "years", event="died")


def test_edge_cases(ebm):
    assert (Y["years"] == 0).any()
    uncensored = pd.DataFrame(Y).assign(died=True)[Y["died"]]
    assert ExplainableBoostingSurvival().fit(X[Y["died"]], uncensored).score(X, Y) > 0.62
    with pytest.warns(DataWarning, match="No training row was followed beyond"):
        ebm.predict_survival(X, 99)
    with pytest.warns(DataWarning, match="and not 99"):
        assert ExplainableBoostingSurvival(horizon=99).fit(X, Y).horizon_ == Y["years"].max()
    with pytest.raises(ParameterError, match="Double lift"):
        evaluate(ebm, X, Y).double_lift(ebm)
    unweighted = evaluate(ebm, X, Y, sample_weight=1.0 * (Y["years"] < 15))
    assert np.isfinite(
        [*unweighted.metrics()["value"], *unweighted.kaplan_meier()["survival"]]
    ).all()
    with pytest.raises(ParameterError, match="ExplainableBoostingSurvival"):
        ExplainableBoostingRegressor(objective="cox").fit(X, Y["years"])
    with pytest.raises(DataError, match="structured array"):
        ExplainableBoostingSurvival().fit(X, Y["years"])


def test_an_edit_outdates_the_baseline_hazard_until_it_is_trained_again(ebm):
    edited = ebm.copy().remove_terms(["age", "arm"])
    with pytest.warns(DataWarning, match="after its baseline hazard was measured"):
        edited.predict_survival(X, 5)
    line = evaluate(retrain(edited, X, Y), X, Y).risk_calibration(groups=1).iloc[0]
    assert line["predicted"] == pytest.approx(line["observed"], abs=0.003)


def test_the_chosen_event_holds_for_a_clone_and_not_for_plain_flags():
    table = X.assign(years=Y["years"], censored=1 - Y["died"])
    ebm = train_table(table, "years", event="censored", event_value=0)
    own = table[["censored", "years"]]
    assert ebm.score(X, own) == ebm.score(X, Y) > 0.65
    assert clone(ebm).fit(X, own).score(X, Y) > 0.65


def test_durations_are_times_too(ebm):
    y = pd.DataFrame({"died": Y["died"], "lived": pd.to_timedelta(Y["years"], "D")})
    in_days = ExplainableBoostingSurvival(horizon=pd.Timedelta(days=5)).fit(X, y)
    found = in_days.predict_survival(X, pd.to_timedelta([5.05], "D"))
    np.testing.assert_allclose(found, ebm.predict_survival(X, 5.05))
    with pytest.raises(DataError, match="holds durations"):
        ebm.score(X, y)


def test_a_later_time_is_a_leak():
    recurred = np.minimum(Y["years"], np.random.default_rng(1).exponential(8, len(X)))
    table = X.assign(recurred=recurred)
    found = diagnose(ExplainableBoostingSurvival(interactions=0).fit(table, Y), table, Y)
    assert (found[0].kind, found[0].feature) == ("leak", "recurred")
