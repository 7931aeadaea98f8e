"""Contributions by feature and group, in the outcome's units, and what a model keeps for them."""

import numpy as np
import pandas as pd
import pytest
import simulated
from scipy.special import expit, softmax

from ebm_engine import (
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ParameterError,
    load_model,
    train_table,
)
from ebm_engine.explain import influence_table
from ebm_engine.model import (
    Finding,
    amount_text,
    change_text,
    every_loss,
    finding_text,
    outcome_name,
    shown_labels,
    shown_value,
)

PAIR = [("wave", "slope")]


@pytest.fixture(scope="module")
def binary():
    X, y = simulated.classification(1500, pair=1)
    return ExplainableBoostingClassifier(interactions=PAIR).fit(X, y), X, y


@pytest.fixture(scope="module")
def claims():
    """Simulated policies. Those of brand B claim twice as often, but are insured half as long."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"brand": rng.choice(["A", "B"], 6000), "age": rng.integers(18, 80, 6000)})
    table["years"] = rng.uniform(0.5, 1, 6000) * np.where(table["brand"] == "B", 0.5, 1)
    table["claims"] = rng.poisson(table["years"] * np.where(table["brand"] == "B", 1, 0.5))
    return train_table(table, "claims", exposure="years"), table


def test_a_pair_is_shared_equally_and_a_group_is_its_members_sum(binary):
    ebm, X, _ = binary
    terms = pd.DataFrame(ebm.eval_terms(X), columns=ebm.term_names_)
    by_feature = ebm.contributions(X, by="feature")
    assert list(by_feature) == ["baseline", *X]
    np.testing.assert_allclose(by_feature["wave"], terms["wave"] + terms["wave & slope"] / 2)
    np.testing.assert_allclose(by_feature.sum(axis=1), ebm.decision_function(X))
    grouped = ebm.copy().set_groups({"both": ["slope", "wave"]}).contributions(X, by="group")
    assert list(grouped) == ["baseline", "both", "step", "noise", "colour"]
    np.testing.assert_allclose(
        grouped["both"], terms[["wave", "slope", "wave & slope"]].sum(axis=1)
    )


def test_points_are_scores_scaled_to_add_up_to_the_probability(binary):
    ebm, X, _ = binary
    X = X.set_axis(X.index + 7)
    points, scores = ebm.contributions(X, scale="outcome"), ebm.eval_terms(X)
    start, chance = expit(ebm.intercept_), ebm.predict_proba(X)
    assert points.index.equals(X.index)
    np.testing.assert_allclose(points["baseline"], start[0])
    scaled = scores * ((chance[:, 1] - start) / scores.sum(axis=1))[:, None]
    np.testing.assert_allclose(points.iloc[:, 1:], scaled, atol=1e-10)
    other = ebm.contributions(X, "feature", "outcome", class_label="no")
    np.testing.assert_allclose(other.sum(axis=1), chance[:, 0])


@pytest.mark.parametrize(
    "link", dict.fromkeys(loss.link for loss in every_loss()), ids=lambda link: link.name
)
def test_parts_that_cancel_get_the_slope_at_the_baseline(link):
    start, step = np.array([[0.3, -1.0, 0.2]]), np.array([1.0, 0, 0])
    slope = (link.inverse(start + 1e-6 * step) - link.inverse(start - 1e-6 * step)) / 2e-6
    found = link.in_outcome_units(start, np.array([[step, -step]]))
    np.testing.assert_allclose(found[0], [slope[0], -slope[0]], atol=1e-8)


def test_three_classes_add_up_and_a_feature_only_moves_probability():
    X, y = simulated.multiclass(900)
    ebm = ExplainableBoostingClassifier(interactions=PAIR).fit(X, y)
    tables = [ebm.contributions(X, "feature", "outcome", class_label=one) for one in ebm.classes_]
    sums = np.column_stack([table.sum(axis=1) for table in tables])
    np.testing.assert_allclose(sums, ebm.predict_proba(X), atol=1e-12)
    np.testing.assert_allclose([one["baseline"][0] for one in tables], softmax(ebm.intercept_))
    np.testing.assert_allclose(sum(tables).iloc[:, 1:], 0, atol=1e-12)
    assert np.corrcoef(tables[0]["step"], X["step"] > 0.5)[0, 1] > 0.7
    predicted = ebm.contributions(X, scale="outcome").sum(axis=1)
    np.testing.assert_allclose(predicted, ebm.predict_proba(X).max(axis=1))


def test_the_baseline_is_at_the_rows_own_exposure(claims):
    ebm, table = claims
    table = table.assign(years=table["years"].mask(table.index == 0, 0))
    parts = ebm.contributions(table, "feature", "outcome")
    rates = ebm.predict(table, init_score=np.zeros(len(table)))
    np.testing.assert_allclose(parts["baseline"], np.exp(ebm.intercept_) * table["years"])
    np.testing.assert_allclose(parts.sum(axis=1), rates * table["years"])


def test_observed_is_per_unit_of_exposure(claims):
    observed = (
        claims[0]
        .explain_global()
        .to_frame("brand", whole_model=True)
        .set_index("value")["observed"]
    )
    np.testing.assert_allclose(observed[["A", "B"]], [0.5, 1], rtol=0.1)


def test_observed_and_predicted_follow_the_rows_weights_but_not_the_classes():
    X, y = simulated.classification(800, pair=1)
    weights = np.random.default_rng(0).uniform(0.1, 3, len(X))
    ebm = ExplainableBoostingClassifier(interactions=PAIR, class_weight={"yes": 5})
    term = ebm.fit(X, y, weights)._model.terms[4]
    for bin_, colour in enumerate(ebm._model.features[4].levels, 1):
        own = (X["colour"] == colour).to_numpy()
        means = [
            np.average(values[own], weights=weights[own])
            for values in (y == "yes", ebm.predict_proba(X)[:, 1])
        ]
        np.testing.assert_allclose([term.observed[bin_, 0], term.predicted[bin_, 0]], means)


def test_a_group_is_measured_by_its_summed_contribution():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=3000), "c": rng.normal(size=3000)})
    X["b"] = X["a"] + 0.3 * rng.normal(size=3000)
    ebm = ExplainableBoostingRegressor(interactions=0).fit(X, 2 * (X["a"] - X["b"]) + X["c"])

    def line(*rows):
        model = ebm.set_groups({"twins": ["a", "b"]}, *rows)._model
        return influence_table(model, "group", "outcome").set_index("group").loc["twins"]

    bound, measured = line(), line(X)
    summed = ebm.eval_terms(X)[:, [0, 2]].sum(axis=1)
    assert measured["importance"] == pytest.approx(np.abs(summed).mean())
    assert bound["is_bound"] and not measured["is_bound"]
    assert bound["importance"] > 3 * measured["importance"]


def test_groups_and_captions_are_kept_in_the_file(binary, tmp_path):
    ebm, X, _ = binary
    ebm = ebm.copy().set_groups({"both": ["wave", "slope"]}, X)
    ebm.set_captions({"bought": "Sale", "wave": "Tide"}, {"wave": "m"}, {"bought": {"yes": "won"}})
    ebm.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert (loaded.groups_, loaded.captions_) == ({"both": ["wave", "slope"]}, ebm.captions_)
    model = loaded._model
    assert model.influences == ebm._model.influences
    np.testing.assert_array_equal(
        model.terms[0].bag_differences, ebm._model.terms[0].bag_differences
    )
    assert (outcome_name(model), model.term_titles[-1]) == ("Sale = won", "Tide & slope")
    assert loaded.term_names_[-1] == "wave & slope"
    finding = Finding("capped", "wave", None, "wave is a wave, unlike a microwave.")
    assert finding_text(model, finding) == "Tide is a wave, unlike a microwave."
    assert loaded.set_captions({"wave": None}, {"wave": ""}).captions_.keys() == {"bought"}


def test_values_are_shown_with_labels_and_units(claims):
    ebm = claims[0].copy()
    ebm.set_captions(units={"claims": "$", "age": "years"}, labels={"age": {"18.0": "new"}})
    model = ebm._model
    assert [shown_value(model, "age", age) for age in (18, 19.0, np.nan)] == [
        "new",
        "19 years",
        "missing",
    ]
    assert shown_labels(model, model.features[1], model.terms[1].axes[0])[1:3] == ["new", "19"]
    assert (amount_text(model, 181200.4), change_text(model, -12.34)) == ("$181,200", "\u2212$12.3")


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda ebm, X: ebm.contributions(X, by="pair"), "by must be one of"),
        (lambda ebm, X: ebm.contributions(X, scale="odds"), "scale must be one of"),
        (lambda ebm, X: ebm.set_groups({"g": ["wav"]}), "nearest: 'wave'"),
        (lambda ebm, X: ebm.set_groups({"g": ["wave"], "h": ["wave"]}), "both the groups"),
        (lambda ebm, X: ebm.set_groups({"step": ["wave"]}), "name of a feature"),
        (lambda ebm, X: ebm.set_groups({"g": []}), "has no feature"),
        (lambda ebm, X: ebm.set_captions({"wave": "step"}), "would both read 'step'"),
        (lambda ebm, X: ebm.set_captions({"waves": "Tide"}), "no column 'waves'"),
        (lambda ebm, X: ebm.set_captions(labels={"colour": {"pink": "P"}}), "no code 'pink'"),
        (lambda ebm, X: ebm.set_captions(labels={"wave": {"high": "H"}}), "holds numbers"),
    ],
)
def test_a_wrong_choice_is_named_and_changes_nothing(binary, call, said):
    ebm, X, _ = binary
    with pytest.raises(ParameterError, match=said):
        call(ebm, X)
    assert not ebm.groups_ and not ebm.captions_


def test_contributions_follow_sorted_classes():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=500)})
    table["y"] = np.where(table["x"] + rng.normal(size=500) > 0, "bad", "good")
    ebm = train_table(table, "y", positive="bad", sort_classes=True)
    total = ebm.contributions(table, scale="outcome").sum(axis=1)
    np.testing.assert_allclose(total, ebm.predict_proba(table)[:, 1])
    np.testing.assert_allclose(ebm.contributions(table)["x"], ebm.eval_terms(table)[:, 0])
