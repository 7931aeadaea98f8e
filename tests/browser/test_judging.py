"""Findings and their remedies, Performance, Rows and Compare, against independent numbers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import simulated
from analyst import eventually
from scipy.special import expit
from sklearn.metrics import confusion_matrix, f1_score, log_loss, roc_auc_score

PNEUMONIA = pd.read_csv(Path(__file__).parents[2] / "data" / "pneumonia_simulated.csv")
CHURN = simulated.churn_table(1000)


def height_at(curve, value):
    return curve["y"][np.searchsorted(curve["x"], value, "right")]


def show_scores(analyst):
    analyst.switch("feature-scale", "Log-odds")
    analyst.sees("Effect on", "#shape")


def effect(model, rows, term):
    return model.eval_terms(rows)[:, model.term_names_.index(term)]


def test_the_filled_in_value_is_found_and_becomes_a_missing_marker(analyst, newest_model, held_out):
    analyst.train_on_sample("pneumonia")
    before, is_test = newest_model(), held_out()
    filled = (PNEUMONIA["pf_ratio"][~is_test] == 300).sum()

    def marks():
        analyst.go_to("features")
        analyst.choose("feature", "pf_ratio")
        show_scores(analyst)
        return [label["text"] for label in analyst.plot("shape", "pf_ratio")[1]["annotations"]]

    analyst.go_to("summary")
    first = eventually(lambda: analyst.texts("#findings li")[0])
    assert first.startswith("Suspicious value. pf_ratio") and f"{filled:,}" in first
    analyst.click("#findings .dismiss")
    analyst.sees("1 dismissed", "#findings summary")
    assert marks() == []
    analyst.go_to("summary")
    analyst.click("#findings summary", "1 dismissed")
    analyst.click("#findings .dismiss", "Restore")
    analyst.sees("Suspicious value", "#findings > ol")
    assert marks() == ["⚠ Suspicious value"]
    shape, _ = analyst.plot("shape", "pf_ratio")
    assert "Missing" not in shape
    assert height_at(shape["Effect"], 300) < height_at(shape["Effect"], 280) - 0.5

    analyst.go_to("summary")
    analyst.click(".remedy", "Treat it as missing")
    analyst.sees("Before", "#two-metrics", 120)
    after, test = newest_model(), PNEUMONIA[is_test]
    mended = test.assign(pf_ratio=test["pf_ratio"].mask(test["pf_ratio"] == 300))
    assert analyst.table("two-metrics")["Test AUC"][:2] == [
        f"{roc_auc_score(test['died'], model.predict_proba(rows)[:, 1]):.3f}"
        for model, rows in ((before, test), (after, mended))
    ]
    both, _ = analyst.plot("overlay", "pf_ratio")
    assert height_at(both["Before"], 300) == height_at(shape["Effect"], 300)
    assert "After: missing" in both and "Before: missing" not in both

    assert "⚠ Suspicious value" not in marks()
    shape, _ = analyst.plot("shape", "pf_ratio")
    assert shape["Missing rows"]["y"] == [filled]
    gap = effect(after, test[:1].assign(pf_ratio=np.nan), "pf_ratio")
    assert shape["Missing"]["y"] == gap.tolist()
    assert height_at(shape["Effect"], 300) == pytest.approx(
        height_at(shape["Effect"], 290), abs=0.2
    )


def test_a_model_is_judged_questioned_and_compared(analyst, saved, newest_model, held_out):
    """One journey, as training for each part would take longer than the part."""
    analyst.prepare(saved(CHURN.to_csv(index=False), "churn.csv"), "bought")
    analyst.train()
    for part in (choose_a_cut_off_and_question_rows, compare_tune_and_simplify):
        part(analyst, newest_model(), newest_model, CHURN[held_out()])


def choose_a_cut_off_and_question_rows(analyst, churn, newest_model, test):
    actual, chance = test["bought"] == "yes", churn.predict_proba(test)[:, 1]

    analyst.go_to("performance")
    analyst.sees(f"{roc_auc_score(actual, chance):.3f}", ".metric-auc")
    analyst.click("#suggest-costs")
    analyst.sees("costs least", "#cutoff-advice")
    suggested = float(analyst.texts("#cutoff-advice")[0].split()[0])
    assert suggested == pytest.approx(1 / 6, abs=0.12)  # a miss costs five false alarms
    picked = chance > suggested
    analyst.sees(f"F1 {f1_score(actual, picked):.1%}", "#cutoff-figures")
    analyst.click("#cutoff-save")
    analyst.sees(f"The saved cut-off is {suggested:g}.", "#cutoff-figures")
    assert newest_model().cutoff_ == suggested
    cells = analyst.plot("confusion")[0]["Rows"]["text"]
    assert cells == confusion_matrix(actual, picked).astype(str).tolist()

    analyst.click_at("confusion", 1, 0)
    wrong = test.index[picked & ~actual]
    analyst.sees(f"{len(wrong)} of 1,000 rows", "#rows-count")
    analyst.sees(f"Row {wrong[0] + 1} ", "#row-title")
    row = CHURN.loc[wrong[:1]]
    score = churn.decision_function(row)[0]

    analyst.type("#what-if-values label:nth-child(1) input", "1.25")
    name = analyst.texts("#what-if-values label > span")[0]
    moved = churn.decision_function(row.assign(**{name: 1.25}))[0]
    bars, _ = analyst.plot("what-if", f"{expit(score):.1%} → {expit(moved):.1%}")
    assert bars["Differences"]["x"][-1] == pytest.approx(100 * (expit(moved) - expit(score)))

    analyst.switch("row-question", "Against")
    analyst.type("#other-row", "C-0777")
    other = churn.decision_function(CHURN[777:778])[0]
    bars, _ = analyst.plot("two-rows", f"→ {expit(other):.1%}")
    assert sum(bars["Differences"]["x"][:-1]) == pytest.approx(100 * (expit(other) - expit(score)))

    analyst.switch("row-question", "What would")
    for changes, (said, _) in analyst.table("changes-found").items():
        new = {line.split(": ")[0]: line.split(" → ")[1] for line in changes.splitlines()}
        changed = row.assign(**new).astype(row.dtypes)
        assert said.removeprefix("just below ") == f"{churn.predict_proba(changed)[0, 1]:.1%}"
        assert churn.predict_proba(changed)[0, 1] <= suggested

    bars = analyst.plot("contributions", "Probability")[0]["Contributions"]
    at = bars["customdata"].index(["step", "feature"])
    analyst.click_at("contributions", bars["x"][at] / 2, at)
    show_scores(analyst)
    (mark,) = analyst.plot("shape", "step")[1]["annotations"]
    assert (mark["text"], mark["y"]) == (f"Row {wrong[0] + 1}", effect(churn, row, "step")[0])

    analyst.open_tab("performance", "Fairness")
    analyst.choose("fair-column", "colour")
    groups = analyst.table("fair-table")
    for colour, inside in test.reset_index().groupby("colour").groups.items():
        rows, rate, selected = (cell.splitlines()[0] for cell in groups[colour][:3])
        assert (rows, rate) == (str(len(inside)), f"{actual.iloc[inside].mean():.1%}")
        assert selected == f"{picked[inside].mean():.1%}"
    second, first = test["colour"].value_counts().index[:2]
    means = pd.Series(100 * chance).groupby(test["colour"].to_numpy()).mean()
    bars = analyst.plot("fair-gap", f"to colour {first}")[0]["Changes"]
    assert sum(bars["x"][:-3]) == pytest.approx(means[first] - means[second])


def compare_tune_and_simplify(analyst, churn, newest_model, test):
    def loss(model):
        return f"{log_loss(test['bought'], model.predict_proba(test)):.4f}"

    analyst.go_to("compare")
    analyst.click("#compare-start")
    analyst.sees("No black box here is measurably better", "#verdict", 120)
    column = analyst.texts("#learners-table th").index("Log loss") - 1
    losses = {name: line[column][:6] for name, line in analyst.table("learners-table").items()}
    assert {"Logistic regression", "Random forest", "LightGBM", "XGBoost"} < set(losses)
    assert losses["EBM"] == loss(churn) < losses["EBM without pairs"]  # the table has a pair

    analyst.open_tab("compare", "Tune")
    analyst.type("#tune-seconds", "3600")
    analyst.click("#tune-start")
    eventually(lambda: len(analyst.plot("trials")[0]["Trial"]["y"]) > 1, 120)
    trials, _ = analyst.plot("trials")
    assert trials["Best so far"]["y"][-1] == min(trials["Trial"]["y"])
    analyst.click("#run-cancel")
    analyst.sees("cancelled", "#run-ending")

    analyst.open_tab("compare", "Simplify")
    analyst.click("#simplify-start")
    analyst.sees("It keeps", "#size-terms", 120)
    sizes = analyst.plot("sizes", "number of terms")[0]["Loss"]
    assert sizes["x"][0] == len(churn.term_names_) and sizes["x"][-1] == 1
    analyst.click_at("sizes", 3, sizes["y"][sizes["x"].index(3)])
    eventually(lambda: analyst.texts("#size-terms")[0].count(",") == 2)
    (promised,) = analyst.texts("#size-terms")
    analyst.click("#simplify-use")
    analyst.sees("Before", "#two-metrics", 120)
    assert promised == f"It keeps {', '.join(newest_model().term_names_)}."
    assert analyst.table("two-metrics")["Test log loss"][:2] == [loss(churn), loss(newest_model())]
