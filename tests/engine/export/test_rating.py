"""The rating table's arithmetic, and the edits that cap, round and rebalance it."""

import numpy as np
import pandas as pd
import pytest
from engine.export.applicants import (
    JOB,
    QUICK,
    UNSEEN,
    band_of,
    insurer,
    new_people,
    policies,
    priced,
    rates,
)

from dashboard.cli import main
from ebm_engine import EBMError, ExplainableBoostingRegressor, load_model
from ebm_engine.editing import drafted
from ebm_engine.estimators import retrain
from ebm_engine.model import REBASE, SET

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
X, CLAIMS, YEARS = policies()
ROWS = {"X": X, "init_score": np.log(YEARS)}


def settable(ebm):
    table = ebm.rating_table(all_bands=True)[1:]
    return table.loc[~table["band"].str.contains(UNSEEN, regex=False), "relativity"]


@pytest.mark.parametrize("bases", [None, {"age": 20, "region": "W", "late": "3", "debt": np.nan}])
def test_the_base_rate_times_the_relativities_is_the_prediction(bases):
    ebm, new = insurer(), new_people()
    np.testing.assert_allclose(priced(ebm, new, base_levels=bases), rates(ebm, new), rtol=1e-11)
    chosen = ebm.rating_table(bases).query("is_base").set_index("feature")
    assert (chosen["relativity"] == 1).all() and len(chosen) == len(ebm.term_names_)
    if bases:
        labels = chosen["band"][["age", "region", "late", "debt", "age & region"]].tolist()
        assert labels == ["under 30", "W", "3", "missing", "under 30 & W"]


def test_each_band_has_its_exposure_and_the_fullest_is_the_base():
    table = insurer().rating_table()
    assert list(table.columns[:4]) == ["feature", "band", "exposure", "relativity"]
    assert table.loc[0, "feature"] == "(base rate)"
    assert table.loc[0, "observed"] == pytest.approx(CLAIMS.sum() / YEARS.sum())
    for name in X.columns:
        own = table[table["feature"] == name].set_index("band")
        bands = np.array([band_of(value, own.index) for value in X[name]])
        years, claims = (pd.Series(one).groupby(bands).sum()[own.index] for one in (YEARS, CLAIMS))
        np.testing.assert_allclose(own[["exposure", "observed"]].T, [years, claims / years])
        assert own.index[own["is_base"]].tolist() == [years.idxmax()]
    young_east = YEARS[(X["age"] < 30) & (X["region"] == "E")].sum()
    exposures = insurer().two_way_table("age & region", "exposure")
    assert exposures.loc["under 30", "E"] == pytest.approx(young_east)


def test_capping_and_rounding_keep_the_total_and_stay_round(tmp_path):
    before, ebm = insurer(), insurer()
    change = ebm.adjust_rates(**ROWS, lowest=0.72, highest=1.3, round_to=0.1, note="Filing")
    old, new = (rates(one, X) * YEARS for one in (before, ebm))
    assert new.sum() == pytest.approx(old.sum(), rel=1e-12)
    assert (change.effect.moved, change.effect.by_size["rows"].sum()) == (
        (old != new).sum(),
        len(X),
    )
    assert change.effect.lowest_move == pytest.approx((new / old).min() - 1)
    assert change.effect.by_size.set_index("move")["rows"]["up over 20%"] == (new > 1.2 * old).sum()
    listed = change.changes[1:]
    np.testing.assert_allclose(listed["after"], listed["before"].round(1).clip(0.8, 1.3))
    ebm.save(tmp_path / "model.json")
    ebm = load_model(tmp_path / "model.json")
    # Capping has merged the bands of `debt`, so that another has the most exposure now.
    debt = ebm.rating_table().query("feature == 'debt'")
    assert not debt.loc[debt["exposure"].idxmax(), "is_base"]
    assert set(settable(ebm)) <= {0.8, 0.9, 1.0, 1.1, 1.2, 1.3}
    np.testing.assert_allclose(priced(ebm, new_people()), rates(ebm, new_people()), rtol=1e-11)
    assert ebm.adjust_rates(**ROWS, lowest=0.72, highest=1.3, round_to=0.1).is_empty
    assert ebm._model.version == 2 and set(ebm.edit_history_["note"]) == {"Filing"}


def test_the_history_has_ordinary_edits_which_can_be_made_again():
    ebm, new = insurer(), new_people()
    change = ebm.adjust_rates(round_to=0.05, base_levels={"region": "E"}, base_rate=2.5)
    (revision,) = ebm._model.revisions
    assert {edit.action for edit in revision.edits} == {SET, REBASE}
    assert ebm.rating_table()["relativity"][0] == 2.5
    assert ebm.rating_table().query("is_base")["band"].tolist()[2] == "E"
    one_by_one = drafted(insurer()._model, revision.edits).saved("")
    for model in (
        one_by_one,
        drafted(insurer()._model, revision.edits, revision.changes).saved(""),
        change.after.as_model(),
    ):
        scores = model.sum_terms(model.bins(new), len(new))[:, 0]
        np.testing.assert_allclose(np.exp(scores), rates(ebm, new), rtol=1e-11)
    later, claims, years = policies(seed=5)
    again = retrain(ebm, later, claims, init_score=np.log(years))
    own, other = (one.rating_table().query("feature == 'region'") for one in (ebm, again))
    assert own["relativity"].tolist() == other["relativity"].tolist()


def test_without_rows_the_total_is_estimated_and_other_terms_can_be_spared():
    ebm, total = insurer(), (rates(insurer(), X) * YEARS).sum()
    change = ebm.adjust_rates(highest=1.05, terms=[JOB])
    assert set(change.changes["feature"]) == {"(base rate)", JOB} and "estimated" in str(change)
    assert (rates(ebm, X) * YEARS).sum() == pytest.approx(total, rel=1e-9)
    unbalanced = insurer()
    unbalanced.adjust_rates(highest=1.05, rebalance=False)
    assert unbalanced.rating_table()["relativity"][0] == pytest.approx(
        insurer().rating_table()["relativity"][0]
    )


def test_a_new_base_level_changes_no_prediction():
    ebm, new = insurer(), new_people()
    assert str(ebm.adjust_rates(base_levels={"age": "under 30"})) == "Only the base levels change."
    assert ebm.rating_table().query("is_base")["band"].tolist()[0] == "under 30"
    np.testing.assert_allclose(rates(ebm, new), rates(insurer(), new), rtol=1e-8)


def test_only_the_finished_table_is_held_to_a_monotone_shape():
    settings = {"monotone_constraints": {"debt": 1}, "interactions": 0, "max_bins": 30, **QUICK}
    ebm = ExplainableBoostingRegressor(objective="poisson_deviance", **settings).fit(X, CLAIMS)
    ebm.adjust_rates(round_to=0.1)
    assert not ebm.edit_history_["change"].str.contains("monotone").any()
    assert ebm.rating_table().query("feature == 'debt'")["relativity"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lowest": 1.2}, "lowest relativity must be from"),
        ({"highest": 0.9}, "highest relativity must be from 1"),
        ({"round_to": 0.3}, "must divide 1"),
        ({"round_to": "0.1"}, "must be a number"),
        ({"base_rate": 0}, "above zero"),
        ({"terms": "agee", "highest": 2}, "nearest: 'age'"),
        ({"base_levels": {"region": "Mars"}}, "no value or band 'Mars'"),
        ({"base_levels": {"age": "old"}}, "no value or band 'old'"),
        ({"base_levels": {"regio": "N"}}, "nearest: 'region'"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(options, message):
    with pytest.raises(EBMError, match=message):
        (ebm := insurer()).adjust_rates(**options)
    assert ebm.edit_history_.empty


def test_the_command_shows_new_rates_and_saves_them_only_if_asked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = X.assign(claims=CLAIMS, years=YEARS)[:600]
    table.to_csv("policies.csv", index=False)
    train = ["train", "policies.csv", "--target", "claims", "--exposure", "years"]
    assert main([*train, "--out", "model.json"]) == 0
    flags = [
        "rating",
        "model.json",
        "policies.csv",
        "--round-to",
        "0.05",
        "--base-level",
        "age",
        "25",
    ]
    assert main(flags) == 0
    assert "The total stays" in (said := capsys.readouterr().out) and "Nothing was saved" in said
    assert main([*flags, "--out", "round.json"]) == 0
    old, new = (load_model(name) for name in ("model.json", "round.json"))
    assert rates(new, table) @ table["years"] == pytest.approx(rates(old, table) @ table["years"])
    assert (settable(new) == settable(new).round(2)).all()
