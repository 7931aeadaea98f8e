"""Features that move together: effects that cancel, joint leaks, and suggested groups."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine import diagnose, suggest_groups, train_table

ROWS = 2000


def normal(seed, columns):
    return np.random.default_rng(seed).normal(size=(columns, ROWS))


def twins(correlation):
    first, own, other, noise = normal(0, 4)
    second = correlation * first + np.sqrt(1 - correlation**2) * own
    return pd.DataFrame({"rooms": first, "people": second, "income": other}), noise / 2


def found(kind, ebm, X, y):
    return [one for one in diagnose(ebm, X, y) if one.kind == kind]


def test_effects_that_cancel_are_found_until_they_are_grouped():
    X, noise = twins(0.9)
    rooms, people = 2.4 * X["rooms"], -2 * X["people"]
    ebm = Regressor(interactions=0).fit(X, y := rooms + people + X["income"] + noise)
    [finding] = found("cancelling", ebm, X, y)
    assert (finding.feature, finding.others) == ("rooms", ("people",))
    left = (rooms + people).abs().mean() / (rooms.abs().mean() + people.abs().mean())
    said = int(finding.message.split("only ")[1].split("%")[0]) / 100
    assert said == pytest.approx(left, abs=0.04)
    assert found("cancelling", ebm.set_groups({"other": ["rooms", "income"]}), X, y)
    assert not found("cancelling", ebm.set_groups({"size": ["rooms", "people"]}), X, y)


@pytest.mark.parametrize("scale", ["score", "outcome"])
def test_a_groups_importance_is_that_of_its_summed_contribution(scale):
    X, noise = twins(0.9)
    ebm = Classifier().fit(X, 2.4 * X["rooms"] - 2 * X["people"] + X["income"] + 2 * noise > 0)
    shapes = ebm.set_groups({"size": ["rooms", "people"]}, X).explain_global()
    sizes = ebm.contributions(X, "group", scale).drop(columns="baseline").abs().mean()
    table = shapes.to_frame(by="group", scale=scale).set_index("group")
    assert table["importance"].to_dict() == pytest.approx(sizes.to_dict())
    bars = [x for trace in shapes.visualize(by="group", scale=scale).data[:-1] for x in trace.x]
    assert sorted(bars) == pytest.approx(sorted(sizes * (100 if scale == "outcome" else 1)))


def test_a_group_is_measured_with_the_tables_weights_and_changes_no_other_importance():
    X, noise = twins(0)
    table = X.assign(y=X.sum(axis=1) + noise, w=np.where(X["rooms"].abs() < 0.5, 20, 1))
    ebm = train_table(table, "y", weight="w", interactions=0)
    before = ebm.explain_global().to_frame(by="feature")
    shapes = ebm.set_groups({"size": ["rooms", "people"]}, table).explain_global()
    pd.testing.assert_frame_equal(shapes.to_frame(by="feature"), before)
    size = np.average(ebm.contributions(table, "group")["size"].abs(), weights=table["w"])
    assert shapes.to_frame(by="group").set_index("group")["importance"]["size"] == pytest.approx(
        size
    )


@pytest.mark.parametrize(("correlation", "slope"), [(0.9, 2), (0.9, 0), (-0.9, -2), (0.4, -2)])
def test_features_that_are_merely_correlated_do_not_cancel(correlation, slope):
    X, noise = twins(correlation)
    y = 2 * X["rooms"] + slope * X["people"] + X["income"] + noise
    assert not found("cancelling", Regressor(interactions=0).fit(X, y), X, y)


def test_near_twins_that_slope_in_opposite_ways_cancel_though_one_bends():
    X, noise = twins(0.9)
    y = 2.4 * X["rooms"].abs() - X["rooms"] + X["people"] + X["income"] + noise
    [finding] = found("cancelling", Regressor(interactions=0).fit(X, y), X, y)
    assert {finding.feature, *finding.others} == {"rooms", "people"}


def test_a_category_and_a_number_can_cancel():
    X, noise = twins(0)
    fires = (X["rooms"] > 0) * (1 + (X["people"] > 1))
    X = X[["income"]].assign(fires=fires + X["people"] / 4, quality=np.where(fires, "good", "none"))
    y = X["income"] + 3 * (fires > 0) - 2 * X["fires"] + noise / 4
    [finding] = found("cancelling", Regressor(interactions=0).fit(X, y), X, y)
    assert {finding.feature, *finding.others} == {"fires", "quality"}


def test_two_columns_that_give_a_class_away_are_found_in_training_too():
    risk, stay, later, luck = normal(1, 4)
    died, stay = risk + luck > 0.8, np.exp(2.5 + stay).round() + 1
    followed = np.where(died, stay, stay * np.exp(1 + np.abs(later)).round())
    X = pd.DataFrame({"risk": risk, "stay": stay, "followed": followed})
    ebm = train_table(X.assign(died=died), "died")
    for findings in (ebm._model.findings, diagnose(ebm, X, died)):
        [finding] = [one for one in findings if one.kind in ("too_good", "leak")]
        assert {finding.feature, *finding.others} == {"stay", "followed"}


def test_a_total_of_three_parts_is_too_good():
    X = pd.DataFrame(np.random.default_rng(0).random((ROWS, 5)), columns=list("abcde"))
    y = X["a"] + X["c"] + X["e"] + normal(5, 1)[0] / 100
    [finding] = found("too_good", Regressor(interactions=0).fit(X, y), X, y)
    assert {finding.feature, *finding.others} == set("ace")


def test_a_table_that_is_honestly_easy_is_not_too_good():
    kind = np.arange(ROWS) % 2
    X = pd.DataFrame((normal(2, 4) + 2.6 * kind).T, columns=list("abcd"))
    ebm = Classifier().fit(X, kind)
    assert ebm.score(X, kind) > 0.99
    assert not found("too_good", ebm, X, kind)


def test_groups_hold_numbers_categories_and_places_but_no_chain():
    size, kind, latitude, longitude, noise = normal(3, 5)
    X = pd.DataFrame({"area": size, "band": pd.qcut(size, 5, list("dbeac")).astype(str)})
    X["shop"] = pd.qcut(kind, 8, list("hagbfced")).astype(str)
    X["chain"] = X["shop"].map(dict(zip("abcdefgh", "xxyyzzww", strict=True)))
    X["pickupLat"], X["pickupLng"], X["long_wait"] = 40 + latitude, longitude - 70, noise
    X["customer"] = [f"c{row % 500}" for row in range(ROWS)]
    steps = normal(4, 12)
    for at in range(1, 12):  # each month is like the next, and unlike those far off
        steps[at] = 0.85 * steps[at - 1] + np.sqrt(1 - 0.85**2) * steps[at]
    X[[f"m{at}" for at in range(12)]] = steps.T
    ebm = Classifier(interactions=0).fit(X, expit(size) > noise.argsort() / ROWS)
    groups = suggest_groups(ebm, X)
    months = [own for own in groups.values() if own[0].startswith("m")]
    assert sorted(sorted(own) for own in groups.values() if own not in months) == [
        ["area", "band"],
        ["chain", "shop"],
        ["pickupLat", "pickupLng"],
    ]
    assert "Pickup location" in groups and len(months) >= 4
    assert all(X[own].corr("spearman").min(axis=None) > 0.74 for own in months)
    assert ebm.set_groups(groups).groups_ == groups
    assert suggest_groups(ebm, X[:3]).keys() == {"Pickup location"}
