"""The scorecard's points, reasons and ranges, against plain arithmetic and in three databases."""

import numpy as np
import pandas as pd
import pytest
import simulated
from engine.export.applicants import (
    JOB,
    QUICK,
    UNSEEN,
    band_of,
    lender,
    loans,
    looked_up,
    new_people,
)
from engine.export.databases import connected
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

from dashboard.cli import main
from ebm_engine import (
    DataWarning,
    EBMError,
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    load_model,
)
from ebm_engine.export import DIALECTS

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")


@pytest.mark.parametrize("scale", [(600, 50, 20), (0, 0.5, 7.5), (1000, 19, 400)])
def test_a_total_is_the_sum_of_its_bands_and_follows_the_odds(scale):
    ebm, X = lender(), new_people()
    totals, table = ebm.points(X, *scale), ebm.points_table(*scale, all_bands=True)
    assert table["points"].dtype.kind == totals.dtype.kind == "i"
    pd.testing.assert_frame_equal(ebm.points_by_feature(X, *scale), looked_up(table, X, "points"))
    assert totals.tolist() == looked_up(table, X, "points").sum(axis=1).tolist()
    good, bad = ebm.predict_proba(X).T
    exact = scale[0] + scale[2] * np.log2(good / bad / scale[1])
    assert np.abs(totals - exact).max() <= X.shape[1] / 2


def test_many_weak_features_do_not_all_round_the_same_way():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 40)), rng.random(400) < 0.3
    ebm = ExplainableBoostingClassifier(interactions=0, max_rounds=1, learning_rate=1e-4, **QUICK)
    good, bad = ebm.fit(X, y).predict_proba(X).T
    for base in (600, 610, 620):
        assert np.abs(ebm.points(X, base) - base - 20 * np.log2(good / bad / 50)).max() < 1


def test_the_table_counts_the_training_rows_of_each_band():
    ebm, (X, y) = lender(), loans()
    table, is_bad = ebm.points_table(), y == "yes"
    assert list(table.columns[:5]) == ["feature", "band", "rows", "observed", "points"]
    for name, own in table.set_index("band").groupby("feature"):
        groups = is_bad.groupby(np.array([band_of(value, own.index) for value in X[name]]))
        assert own["rows"].to_dict() == groups.size().to_dict()
        bad, good = groups.sum()[own.index], (groups.size() - groups.sum())[own.index]
        np.testing.assert_allclose(own["observed"], bad / (bad + good))
        bad, good = bad / bad.sum(), good / good.sum()
        mixed = bad * good > 0
        np.testing.assert_allclose(own["weight_of_evidence"][mixed], np.log(good / bad)[mixed])
        value = ((good - bad) * np.log(good / bad))[mixed]
        np.testing.assert_allclose(own["information_value"][mixed], value)
    assert np.isfinite(table["information_value"]).all()
    every = ebm.points_table(all_bands=True).query("feature == 'region'").set_index("band")
    assert every.index.tolist() == ["N or S", "E", "W", "missing", UNSEEN]
    average = np.average(every["points"], weights=every["rows"])
    assert abs(every["points"][UNSEEN] - average) <= 1


def test_reasons_are_the_points_lost_in_the_users_words(tmp_path):
    words = {"late": "Payments", "debt": "Payments", "age": "=Age", "region": "Home"}
    lender().set_point_scale(pdo=40, reasons=words).set_point_scale(reasons={"region": None}).save(
        tmp_path / "model.json"
    )
    ebm, X = load_model(tmp_path / "model.json"), new_people().set_axis(range(100, 140))
    assert (ebm.points(X) == lender().points(X, 600, 50, 40)).all()
    table = ebm.points_table()
    shares = table["rows"] / table.groupby("feature")["rows"].transform("sum")
    best = table[shares >= 0.02].groupby("feature")["points"].max()
    lost = (best - looked_up(ebm.points_table(all_bands=True), X, "points")).clip(lower=0)
    lost = (
        lost[X.columns]
        .T.groupby(lambda name: (words | {"region": "region"}).get(name, name), sort=False)
        .sum()
    )
    for at, (index, line) in enumerate(ebm.adverse_reasons(X, 9).iterrows()):
        ranked = sorted(lost[at].items(), key=lambda one: -one[1])
        assert index == 100 + at
        assert line.dropna().tolist()[1:] == [part for one in ranked if one[1] for part in one]


def test_ranges_say_what_each_cutoff_approves():
    ebm, (X, y) = lender(), loans(600, 1)
    points, is_bad, weights = ebm.points(X), (y == "yes").to_numpy(), np.arange(600) % 3 + 1
    table = ebm.score_ranges(X, y, sample_weight=weights)
    assert 6 <= len(table) <= 17 and table["rows"].sum() == 600
    highs = [np.inf, *table["cutoff"][:-1]]
    for line, high in zip(table.fillna({"cutoff": 0}).itertuples(), highs, strict=True):
        approved = points >= line.cutoff
        assert line.rows == (inside := approved & (points < high)).sum()
        assert line.observed == pytest.approx(np.average(is_bad, weights=weights * inside))
        chances = ebm.predict_proba(X)[:, 1]
        assert line.expected == pytest.approx(
            np.average(chances, weights=weights * inside), abs=0.02
        )
        assert line.approval_rate == pytest.approx(np.average(approved, weights=weights))
        assert line.bad_rate_approved == pytest.approx(
            np.average(is_bad, weights=weights * approved)
        )
        assert line.bads_declined == pytest.approx(np.average(~approved, weights=weights * is_bad))
    labels = ebm.score_ranges(X, y, [520, 500, 501])["range"].tolist()
    assert labels == ["520 or more", "501 to 519", "500", "under 500"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_query_gives_the_same_points(dialect, tmp_path):
    ebm, X = lender().set_point_scale(700, 20, 50), new_people()
    ebm.set_captions({"bad": "Bad\n; DROP TABLE data"})
    ebm.export("scorecard-sql", tmp_path / "points.sql", dialect=dialect)
    with connected(dialect) as database:
        database.load(X)
        names, rows = database.run((tmp_path / "points.sql").read_text("utf-8"))
    assert names == [*X.columns, "points"]
    assert [row[-1] for row in rows] == ebm.points(X).tolist()


def test_other_models_are_told_what_to_do():
    quick = {"max_rounds": 2, **QUICK}
    X, y = simulated.classification(200)
    for ebm, advice in (
        (
            ExplainableBoostingClassifier(interactions=[[0, 1]], **quick).fit(X, y),
            r"1 pair.*band\(.*ebm band",
        ),
        (ExplainableBoostingClassifier(**quick).fit(*simulated.multiclass(200)), "this one has 3"),
        (
            ExplainableBoostingRegressor(**quick).fit(*simulated.regression(200)),
            "predicts a number",
        ),
    ):
        with pytest.raises(EBMError, match=advice):
            ebm.points_table()
    weighted = ExplainableBoostingClassifier(interactions=0, class_weight="balanced", **quick)
    with pytest.warns(DataWarning, match="class weights"):
        table = weighted.fit(X, y).points_table().query("feature == 'colour'")
    assert table["observed"].tolist() == pytest.approx(
        (y == "yes").groupby(X["colour"]).mean().tolist()
    )


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda ebm: ebm.points_table(pdo=0), "double the odds"),
        (lambda ebm: ebm.points_table(base_odds=-1), "base odds must be from"),
        (lambda ebm: ebm.points_table("600"), "must be a number, not '600'"),
        (lambda ebm: ebm.points_table(np.nan), "must be a number"),
        (lambda ebm: ebm.set_point_scale(reasons={"agee": "Age"}), "nearest: 'age'"),
        (lambda ebm: ebm.adverse_reasons(new_people(), -1), "0 or more"),
        (lambda ebm: ebm.score_ranges(*loans(50), [500.5]), "whole number"),
        (lambda ebm: ebm.export("scorecard", "unwritten.xlsx", X=new_people()), "both X and y"),
        (lambda ebm: ebm.rating_table(), "log link"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(EBMError, match=message):
        mistake(lender())


def test_the_command_keeps_a_scale_and_scores_a_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ebm, (X, y) = lender(), loans(300, 2)
    ebm.save("model.json")
    X.assign(bad=y).to_csv("new.csv", index=False)
    scale = ["--pdo", "40", "--wording", JOB, "=Work"]
    assert (
        main(
            ["scorecard", "model.json", "new.csv", *scale, "--cutoffs", "450", "--out", "card.json"]
        )
        == 0
    )
    ebm.set_point_scale(pdo=40, reasons={JOB: "=Work"})
    points, is_bad, said = ebm.points(X), y == "yes", capsys.readouterr().out
    distance = ks_2samp(points[is_bad], points[~is_bad]).statistic
    assert (
        f"Gini of {2 * roc_auc_score(~is_bad, points) - 1:.3f} and a KS of {distance:.3f}" in said
    )
    assert f"450      {np.mean(points >= 450):.1%}" in said
    assert main(["predict", "card.json", "new.csv", "--points", "--out", "scored.csv"]) == 0
    scored, expected = pd.read_csv("scored.csv"), ebm.adverse_reasons(X)
    assert scored["points"].tolist() == points.tolist()
    assert (
        scored["adverse_reason_2"].tolist()
        == expected["adverse_reason_2"].replace("=Work", "'=Work").tolist()
    )
    assert main(["predict", "card.json", "new.csv", "--pdo", "9", "--out", "scored.csv"]) == 1
    assert "--pdo needs --points" in capsys.readouterr().err
