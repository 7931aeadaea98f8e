"""Where a model is off and why its number moved, as the pages and the command say it."""

import io
import shlex

import numpy as np
import pandas as pd
import pytest
from stocked import run_here
from visitor import Visitor, components, strings

from dashboard.charts.change import change_sentences
from dashboard.charts.expectation_words import expectation_sentence, is_off
from dashboard.cli import main
from dashboard.services.scored_rows import ScoredRows
from dashboard.services.selection import selected_rows
from dashboard.settings import ServerSettings
from dashboard.ui.app import create_app
from ebm_engine import ExplainableBoostingRegressor, check_data, evaluate, load_model
from ebm_engine.evaluation import Change, Question, ledger_of
from ebm_engine.model import Recipe, with_captions
from ebm_engine.scoring import score

POISSON = {"objective": "poisson_deviance", "interactions": 0, "outer_bags": 2}
WORDING = {"rides": "Hires", "temp": "Warmth", "busy": "Rush hour"}, {"rides": "rides"}
CODES = {"busy": {0: "quiet", 1: "peak"}}


def hours(rows, month, temperatures, boom=1):
    rng = np.random.default_rng(month)
    table = pd.DataFrame(
        {
            "day": [f"2012-{month:02}-{day:02}" for day in rng.integers(1, 29, rows)],
            "temp": rng.uniform(*temperatures, rows).round(2),
            "busy": np.arange(rows) % 2,
        }
    )
    return table.assign(rides=rng.poisson(boom * 60 * np.exp(table["temp"] + table["busy"])))


def policies(rows=12_000):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "bonus": rng.integers(50, 130, rows),
            "broker": rng.choice(["north", "south", "west"], rows, p=[0.45, 0.45, 0.1]),
            "years": rng.uniform(0.05, 1, rows).round(2),
        }
    )
    rate = 0.04 * np.exp((table["bonus"] - 50) / 35) * np.where(table["broker"] == "west", 3, 1)
    return table.assign(price=300 * table["years"], claims=rng.poisson(rate * table["years"]))


TO_OCTOBER = pd.concat([hours(800, 9, (0, 2)), hours(800, 10, (-2, 0))], ignore_index=True)
# Milder than the average hour, but without the hot ones: the mean score rises, and the mean falls.
NOVEMBER = hours(400, 11, (0.1, 0.5), boom=1.5)
POLICIES = policies()


def hires(model, table):
    return model.predict(table[["temp", "busy"]]).mean()


class Site:
    def __init__(self, folder):
        server = create_app(ServerSettings(folder)).server
        self.visitor, self.stored = Visitor(server.test_client()), server.config["EBM_SITE"].common

    def add(self, table):
        return self.stored.datasets.add("table.csv", lambda path: table.to_csv(path, index=False))

    def train(self, data, recipe):
        reading = self.stored.datasets.get(data).reading
        run = self.stored.runs.add(data, reading, recipe.target, recipe, POISSON)
        return run_here(self.stored, run).model

    def score(self, model, table):
        record = self.stored.models.get(model)
        run = self.stored.runs.add_scoring(
            record, "new.csv", lambda path: table.to_csv(path, index=False)
        )
        run_here(self.stored, run)
        return run

    def rows(self, model, role):
        return ScoredRows.of(self.stored, model).having(role)

    def answer(self, address, model, output):
        """Open a page, and give the words and everything else that one callback adds to it."""
        page = self.visitor.page(f"{address}&model={model}")
        values = {
            one["id"]: one.get("value", one.get("data")) for one in components(page) if "id" in one
        }
        found = self.visitor.answer(f"{output}.children", values)["response"]
        return " ".join(strings(found[output])), found


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def bikes(site):
    model = site.train(site.add(TO_OCTOBER), Recipe("rides", "regression", ("temp", "busy")))
    models = site.stored.models
    models.rewrite(model, with_captions(models.model(model), *WORDING, CODES))
    return model, load_model(models.file(model))


@pytest.fixture(scope="module")
def motor(site):
    data = site.add(POLICIES)
    model, rival = (
        site.train(data, Recipe("claims", "regression", features, exposure="years"))
        for features in (("bonus",), ("bonus", "broker"))
    )
    test = POLICIES[site.rows(model, "test")]
    ebm = load_model(site.stored.models.file(model))
    return model, rival, test.assign(expected=ebm.predict(test, init_score=np.log(test["years"])))


def traces(figure):
    return {one["name"]: one for one in figure["data"]}


def bars(found, name):
    figure = found[name]["figure"]
    labels = [
        text.strip("</b>") if "<" in text else text
        for text in figure["layout"]["yaxis"]["ticktext"]
    ]
    return dict(zip(labels, figure["data"][0]["x"], strict=True))


def test_rare_counts_are_judged_by_lift_before_r2(site, motor):
    model, _, test = motor
    page = "\n".join(strings(site.visitor.page(f"performance?model={model}")))
    assert page.index("high from low") < page.index("Where is it off") < page.index("R² stays low")
    words, found = site.answer("performance?", model, "bands-answer")
    drawn = traces(found["bands"]["figure"])
    assert np.mean(drawn["Actual"]["y"]) == pytest.approx(
        test["claims"].sum() / test["years"].sum(), 0.01
    )
    rates = (test["expected"] / test["years"]).to_numpy()
    tenths = np.array_split(np.sort(rates.repeat((100 * test["years"]).round().astype(int))), 10)
    assert drawn["Expected"]["y"] == pytest.approx([one.mean() for one in tenths], 0.005)
    assert drawn["Actual"]["y"][-1] == pytest.approx(0.04 * 1.2 * np.exp(76 / 35), 0.35)
    assert f"mean claims per unit of years was {drawn['Actual']['y'][-1]:.3g}" in words
    table = pd.read_csv(io.StringIO(found["bands"]["figure"]["layout"]["meta"]["csv"]))
    assert table["mean_actual"].tolist() == pytest.approx(drawn["Actual"]["y"])


def test_a_column_outside_the_model_shows_where_it_is_off_and_opens_its_rows(site, motor):
    model, _, test = motor
    words, found = site.answer("performance?by=broker", model, "off-answer")
    sums, drawn = test.groupby("broker").sum(), traces(found["off"]["figure"])
    assert drawn["Actual"]["y"] == pytest.approx((sums["claims"] / sums["years"]).tolist())
    assert drawn["Expected"]["y"] == pytest.approx((sums["expected"] / sums["years"]).tolist())
    assert "The clearest is where broker is west" in words and 2 in drawn["Looks off"]["x"]

    cells = site.answer("performance?by=broker&and=bonus", model, "off-answer")[1]["off"]["figure"]
    cells = cells["data"][0]
    inside, _ = selected_rows(ScoredRows.of(site.stored, model), cells["customdata"][-1][2])
    own = test.loc[np.flatnonzero(inside)]
    assert set(own["broker"]) == {"west"} and own["bonus"].min() > 110
    assert cells["z"][-1][2] == pytest.approx(own["claims"].sum() / own["expected"].sum() - 1)


def test_double_lift_beats_a_flat_price_and_loses_to_a_better_model(site, motor):
    model, rival, test = motor
    words, found = site.answer("performance?other=column:price", model, "rival-answer")
    figure = next(one["figure"] for one in components(found["rival-chart"]) if "figure" in one)
    flat = test["expected"].sum() / test["years"].sum()
    assert traces(figure)["price"]["y"] == pytest.approx([flat] * 10)
    assert "nearer to this model" in words
    words, _ = site.answer(f"performance?other=model:{rival}", model, "rival-answer")
    assert "nearer to this model" not in words and "trained on" not in words
    imported = site.stored.models.add_file("old.json", site.stored.models.file(model))
    words, _ = site.answer(f"performance?other=model:{imported}", model, "rival-answer")
    assert "predict the same" in words and "may have been trained on these rows" in words


def test_a_scored_file_says_that_the_mean_fell_though_the_score_rose(site, bikes):
    model, ebm = bikes
    assert check_data(ebm, NOVEMBER).mean_scores["shift"][0] > 0.2
    address = f"use?run={site.score(model, NOVEMBER)}"
    words, found = site.answer(address, model, "shift-answer")
    training = TO_OCTOBER[site.rows(model, "training")]
    before, after = hires(ebm, training), hires(ebm, NOVEMBER)
    assert f"Hires fell from {before:.4g} rides (the training rows) to {after:.4g} rides" in words
    assert f"to {NOVEMBER['rides'].mean():.4g} rides" in words and "beyond chance" in words
    drawn = bars(found, "shift")
    assert drawn["Warmth"] + drawn["Rush hour"] == pytest.approx(after - before)
    assert drawn["Actual change"] == pytest.approx(
        NOVEMBER["rides"].mean() - training["rides"].mean()
    )
    assert drawn["Not explained"] == pytest.approx(after / 2, 0.1)
    page = " ".join(strings(site.visitor.page(f"{address}&model={model}")))
    assert "'Warmth' has a large drift" in page and "mean score" not in page


def test_a_scored_file_is_set_against_the_last_month(site, bikes):
    model, ebm = bikes
    address = f"use?run={site.score(model, NOVEMBER)}&before=latest"
    words, found = site.answer(address, model, "shift-answer")
    moved = hires(ebm, NOVEMBER) - hires(ebm, TO_OCTOBER[800:])
    assert "(2012-10) to" in words
    assert bars(found, "shift")["Predicted change"] == pytest.approx(moved)


def test_a_feature_that_stayed_the_same_is_not_named_as_a_cause():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"temp": rng.uniform(0, 1, 4000), "busy": np.arange(4000) % 2})
    rides = rng.poisson(5 * np.exp(X["temp"] + 3 * X["busy"]))
    model = ExplainableBoostingRegressor(**POISSON).fit(X, rides)._model
    question = Question(model, "feature")
    ledger, is_warm = ledger_of(question, score(model, X), None, None), X["temp"].to_numpy() > 0.5
    change = Change(question, ledger.side(~is_warm), ledger.side(is_warm))
    assert change.steps()["busy"] > change.steps()["temp"] / 4
    causes, rest = change_sentences(change, ["cool", "warm"])[1].split("). ")
    assert causes.startswith("It was raised most by temp") and "busy" not in causes
    assert rest.startswith("busy (+") and "hardly changed" in rest


def test_two_files_are_compared_even_without_the_training_rows(site, bikes):
    ebm = bikes[1]
    model = site.stored.models.add_file("bikes.json", site.stored.models.file(bikes[0]))
    partly = NOVEMBER.assign(rides=NOVEMBER["rides"].mask(NOVEMBER.index < 100))
    first, second = site.score(model, TO_OCTOBER), site.score(model, partly)
    words, _ = site.answer(f"use?run={second}", model, "shift-answer")
    seen = TO_OCTOBER["rides"][site.rows(bikes[0], "training")].mean()
    assert f"is {hires(ebm, NOVEMBER):.4g} rides" in words and f"{seen:.4g} rides was seen" in words
    words, found = site.answer(f"use?run={second}&before={first}", model, "shift-answer")
    drawn = bars(found, "shift")
    assert drawn["Predicted change"] == pytest.approx(hires(ebm, NOVEMBER) - hires(ebm, TO_OCTOBER))
    assert "1,900 of 2,000 rows" in words and "Actual change" not in drawn


def test_periods_and_groups_of_the_models_own_rows(site, bikes):
    model, ebm = bikes
    words, found = site.answer("performance?view=moved", model, "moved-answer")
    assert "(2012-09) to" in words and "lowered most by Warmth" in words
    moved = hires(ebm, TO_OCTOBER[800:]) - hires(ebm, TO_OCTOBER[:800])
    assert bars(found, "moved")["Predicted change"] == pytest.approx(moved)
    address = "performance?view=moved&column=busy&before=-1&rows=test"
    words, found = site.answer(address, model, "moved-answer")
    means = TO_OCTOBER[site.rows(model, "test")].groupby("busy")["rides"].mean()
    assert "(all the other rows) to" in words and "(Rush hour peak)" in words
    assert bars(found, "moved")["Actual change"] == pytest.approx(means[1] - means[0])


@pytest.fixture
def ebm(site, bikes, motor, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, model in (("bikes", bikes[0]), ("motor", motor[0]), ("rival", motor[1])):
        (tmp_path / name).write_bytes(site.stored.models.file(model).read_bytes())
    for name, table in (("old", TO_OCTOBER), ("new", NOVEMBER), ("policies", motor[2])):
        table.to_csv(f"{name}.csv", index=False)
    NOVEMBER.drop(columns="rides").to_csv("unknown.csv", index=False)

    def run(command, status=0):
        assert main(shlex.split(command)) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_the_command_splits_a_change_between_files_or_periods(ebm, bikes):
    def written():
        return pd.read_csv("out.csv").set_index("part")["change"]

    assert "Hires fell" in ebm("change bikes old.csv new.csv --out out.csv")
    moved = hires(bikes[1], NOVEMBER) - hires(bikes[1], TO_OCTOBER)
    assert written()[["Warmth", "Rush hour"]].sum() == pytest.approx(moved)
    ebm("change bikes old.csv --after 'day >= 2012-10-01' --out out.csv")
    rides = TO_OCTOBER["rides"]
    assert written()["Actual change"] == pytest.approx(rides[800:].mean() - rides[:800].mean())
    assert "is not known" in ebm("change bikes old.csv unknown.csv")
    assert "most by years" in ebm("change motor policies.csv --after 'years > 0.5'")


def test_the_command_judges_a_file(ebm, motor):
    test = motor[2]
    assert "Gini 0." in ebm("judge motor policies.csv --bands 5 --out out.csv")
    assert pd.read_csv("out.csv")["actual"].sum() == test["claims"].sum()
    assert "where broker is west" in ebm("judge motor policies.csv --by broker --out out.csv")
    sums = test.groupby("broker").sum()[["claims", "expected"]]
    np.testing.assert_allclose(pd.read_csv("out.csv")[["actual", "expected"]], sums)
    assert "nearer to this" in ebm("judge motor policies.csv --against-column price --rebase")
    assert "and rival by" in ebm("judge motor policies.csv --against rival")
    assert "peak" in ebm("judge bikes new.csv --by busy day")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("change bikes old.csv", "Give a second file"),
        ("change bikes old.csv --after 'temp > 9'", "No row has temp > 9"),
        ("change bikes old.csv --after 'temp < 9'", "no others"),
        ("change bikes old.csv new.csv --out new.csv", "overwrite"),
        ("change bikes old.csv policies.csv", "needs the column"),
        ("judge bikes unknown.csv", "lacks 'rides'"),
        ("judge bikes new.csv --by tempp", "'temp'"),
        ("judge bikes new.csv --by day temp busy", "one column or two"),
        ("judge bikes new.csv --class yes", "needs a classifier"),
    ],
)
def test_the_commands_name_a_mistake(ebm, command, words):
    assert words in ebm(command, status=1)


def test_one_unusual_row_is_not_singled_out_as_a_group_that_is_off():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=400)})
    y = X["size"] + rng.normal(size=400)
    ebm = ExplainableBoostingRegressor().fit(X, y)
    X["shop"] = np.repeat(["lone", "small", "large"], [1, 19, 380])
    y += X["shop"].map({"lone": 15, "small": 1.5, "large": 0})
    table = evaluate(ebm, X, y).actual_vs_expected("shop")
    assert table["group"][is_off(table)].tolist() == ["small"]
    said = expectation_sentence(ebm._model, 0, table, ["shop"])
    assert "1 of 2 groups" in said and "The clearest is where shop is small" in said
    assert said.endswith("That leaves out 1 group of under 5 rows, too few to judge.")
    alone = expectation_sentence(ebm._model, 0, table[table["rows"] == 1], ["shop"])
    assert alone == "By shop, no group has the 5 rows that are needed to judge it."
