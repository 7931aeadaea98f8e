"""Banding and retraining a stored model, in the command and in the dashboard's job."""

import numpy as np
import pandas as pd
import pytest
import simulated
from stocked import run_here

from dashboard.cli import main
from dashboard.services.reshaping import start_banding, start_retraining
from dashboard.storage import Workspace
from ebm_engine import DataError, ExplainableBoostingClassifier, load_model, retrain, train_table
from ebm_engine.model import Recipe
from ebm_engine.studies import BandRequest

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
TABLE = simulated.churn_table(2400).drop(columns=["customer", "noise"])
TABLE["zone"] = np.resize(["007", "012", "A1"], len(TABLE))
TABLE.loc[::9, "step"] = -999
FIRST, LATER = TABLE[:1200], TABLE[1200:].query("zone != 'A1'")


@pytest.fixture
def first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FIRST.to_csv("first.csv", index=False)
    ebm = train_table("first.csv", "bought", missing={"step": -999}, leave_out="slope > 1.9")
    ebm.monotonize("slope", increasing=True).save("first.json")
    return ebm


def untidy(table):
    """The same rows from another program: other case and order, semicolons and decimal commas."""
    table = table.assign(colour=table["colour"].str.upper(), bought=table["bought"].str.title())
    return table.rename(columns=str.upper).iloc[:, ::-1].to_csv(index=False, sep=";", decimal=",")


def test_a_later_file_is_read_as_the_first_was(first, tmp_path, capsys):
    LATER.to_csv("clean.csv", index=False)
    (tmp_path / "untidy.csv").write_text(untidy(LATER))
    for name in ("clean", "untidy"):
        assert main(["retrain", "first.json", f"{name}.csv", "--out", f"{name}.json"]) == 0
    clean, other = load_model("clean.json"), load_model("untidy.json")
    assert (clean.predict_proba(FIRST) == other.predict_proba(FIRST)).all()
    assert clean.classes_.tolist() == first.classes_.tolist()
    assert clean._model.levels_by_name["zone"] == ("007", "012")  # and not the numbers 7 and 12
    assert clean._model.features[clean._model.input_names.index("step")].lowest[0] > -999
    metrics = clean._model.test_metrics
    assert metrics.training_rows + metrics.test_rows == (~(LATER["slope"] > 1.9)).sum()
    assert len(clean.edit_history_) == 1
    assert "No shape moved" in capsys.readouterr().out


def test_a_kept_term_stays_and_a_changed_one_is_named(first, capsys):
    LATER.assign(wave=-LATER["wave"]).to_csv("later.csv", index=False)
    assert main(["retrain", "first.json", "later.csv", "--keep", "slope", "--out", "n.json"]) == 0
    slopes = [one.contributions(FIRST)["slope"] for one in (first, load_model("n.json"))]
    assert slopes[0].equals(slopes[1])
    assert capsys.readouterr().out.startswith("wave")


@pytest.mark.parametrize(
    ("table", "flags", "says"),
    [
        (LATER.drop(columns="wave"), [], "needs the column(s) 'wave'"),
        (LATER.drop(columns="bought"), [], "needs the column(s) 'bought'"),
        (LATER.replace({"yes": "maybe"}), [], "The model's classes are"),
        (LATER, ["--keep", "waves"], "waves"),
    ],
)
def test_what_cannot_be_retrained_is_explained(first, tmp_path, capsys, table, flags, says):
    table.to_csv("later.csv", index=False)
    assert main(["retrain", "first.json", "later.csv", *flags, "--out", "n.json"]) == 1
    assert says in capsys.readouterr().err
    assert not (tmp_path / "n.json").exists()


def test_the_command_bands_a_model_that_was_fitted_in_python(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("all.csv", index=False)
    X = TABLE.drop(columns="bought")
    ExplainableBoostingClassifier().fit(X, TABLE["bought"] == "yes").save("own.json")
    TABLE.assign(bought=TABLE["bought"] == "yes").to_csv("all.csv", index=False)
    flags = ["--max-bands", "3", "--special", "*", "-999", "--monotone", "wave", "auto"]
    assert main(["band", "own.json", "all.csv", *flags, "--out", "card.json"]) == 0
    assert load_model("card.json").classes_.tolist() == [False, True]
    assert main(["validate", "card.json", "all.csv", "--out", "report.html"]) == 0
    assert "Points</th>" in (tmp_path / "report.html").read_text("utf-8")
    table = load_model("card.json").points_table()
    assert "-999" in table.query("feature == 'step'")["band"].tolist()
    wave = table.query("feature == 'wave' and band != 'missing'")
    assert 1 < len(wave) <= 3
    assert wave["points"].is_monotonic_decreasing or wave["points"].is_monotonic_increasing
    assert "; ".join(wave["band"]) in capsys.readouterr().out


def test_the_dashboard_keeps_bands_through_another_data_set(tmp_path):
    stored = Workspace(tmp_path)
    data = stored.datasets.add("first.csv", lambda path: FIRST.to_csv(path, index=False))
    later = stored.datasets.add("later.csv", lambda path: path.write_text(untidy(LATER)))

    def made(run):
        status = run_here(stored, run)
        assert status.model, status.message
        return stored.models.get(status.model), load_model(stored.models.file(status.model))

    recipe = Recipe("bought", "classification", tuple(TABLE.columns))
    item, _ = made(stored.runs.add(data, stored.datasets.get(data).reading, "bought", recipe, {}))
    item, banded = made(start_banding(stored, item, BandRequest(max_bands=3)))
    assert item.parameters["bands"] == banded.bands
    item, again = made(start_retraining(stored, item, later, ()))
    assert again.bands == banded.bands
    assert item.data == later
    frame = stored.datasets.table(later, item.reading).frame
    pd.testing.assert_series_equal(
        frame["colour"], LATER["colour"].reset_index(drop=True), check_dtype=False
    )
    _, refitted = made(start_retraining(stored, item, later, (("wave",),)))
    assert refitted.contributions(FIRST)["wave"].equals(again.contributions(FIRST)["wave"])


def test_a_model_that_was_retrained_is_validated_on_its_own_file(first, tmp_path, capsys):
    (tmp_path / "untidy.csv").write_text(untidy(LATER))
    assert main(["retrain", "first.json", "untidy.csv", "--out", "new.json"]) == 0
    for model, file in (("first.json", "first.csv"), ("new.json", "untidy.csv")):
        capsys.readouterr()
        assert main(["validate", model, file, "--out", "report.html"]) == 0
        assert "differs" not in "".join(capsys.readouterr())


def test_a_negative_target_is_refused_as_the_automatic_choice_in_every_generation(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(0, 2, (800, 3)), columns=list("abc"))
    table = X.assign(cost=np.exp(X.sum(axis=1)) * rng.gamma(100, 0.01, 800))
    refunds = table.assign(cost=table["cost"].mask(table.index < 2, -7))
    stored = Workspace(tmp_path)
    first, later, last = (
        stored.datasets.add("t.csv", lambda path, rows=rows: rows.to_csv(path, index=False))
        for rows in (table, table[100:], refunds)
    )

    def trained(data, objective):
        reading, recipe = stored.datasets.get(data).reading, Recipe("cost", "regression", tuple(X))
        run = stored.runs.add(data, reading, "cost", recipe, {"objective": objective})
        return run_here(stored, run).model

    def again(model_id, data):
        return run_here(stored, start_retraining(stored, stored.models.get(model_id), data, ()))

    says = "cost is below zero in 2 rows (the lowest is -7). The automatic objective chose"
    second = again(trained(first, "auto"), later).model
    assert again(second, last).message.startswith(says)
    with pytest.raises(DataError, match="The automatic objective chose"):
        retrain(load_model(stored.models.file(second)), X, refunds["cost"])
    assert "automatic" not in again(trained(first, "poisson"), last).message
    assert stored.models.model(trained(last, "auto")).loss.link.is_additive
