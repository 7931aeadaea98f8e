"""The validation report's numbers against independent ones, by each of the three ways in."""

import base64
import gzip
import hashlib
import json
import re
import shlex
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import simulated
from bs4 import BeautifulSoup
from scipy.special import expit
from scipy.stats import ks_2samp
from sklearn.metrics import confusion_matrix, log_loss, r2_score, roc_auc_score
from stocked import add_data, add_run, run_here

from dashboard.charts.validation import checks_of, write_validation
from dashboard.cli import main
from dashboard.services.remedies import refit
from dashboard.services.validating import save_answers, validation_of
from dashboard.storage import Workspace
from dashboard.storage.records import RunKind
from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    Finding,
    ParameterError,
    load_model,
    train_table,
    validation_report,
)
from ebm_engine.model import read_model, write_model

QUICK = {"interactions": 0, "outer_bags": 2}
MARKUP = "<img src=x></script>{{ 7 * 7 }}"


class Report:
    def __init__(self, path):
        page = path.read_text("utf-8")
        self.packed = re.search(r'bytesOf\("([^"]{99,})"', page)
        self.soup = BeautifulSoup(page.partition("<script>")[0], "html.parser")

    def text(self, selector="body"):
        return " ".join(self.soup.select_one(selector).get_text(" ").split())

    def table(self, name):
        """The large print of each cell, by its line's first cell."""
        lines = [
            [(cell.span or cell).get_text() for cell in line.select("td")]
            for line in self.soup.select(f"#{name}-table tbody tr")
        ]
        return {first: rest for first, *rest in lines}

    @property
    def statuses(self):
        return {area: own[0].strip("▲ ").lower() for area, own in self.table("checks").items()}

    @property
    def charts(self):
        return json.loads(gzip.decompress(base64.b64decode(self.packed[1])))["charts"]


def report(tmp_path, ebm, *rows, **choices):
    validation_report(ebm, tmp_path / "report.html", *rows, **choices)
    return Report(tmp_path / "report.html")


@pytest.fixture(scope="module")
def loans(tmp_path_factory):
    """Risk jumps in the last month, and `north`, which is no feature, has lower incomes."""
    folder, rng, rows = tmp_path_factory.mktemp("loans"), np.random.default_rng(0), 4000
    month, north = np.repeat(np.arange(1, 11), rows // 10), rng.random(rows) < 0.5
    income, age = rng.normal(5 - north, 1).round(2), rng.integers(20, 70, rows)
    bad = rng.random(rows) < expit(1.5 * (4 - income) + 1.5 * (month == 10))
    table = pd.DataFrame(
        {
            "opened": [f"2024-{one:02}-15" for one in month],
            "income": income,
            "age": np.where(rng.random(rows) < 0.05, -999, age),
            "region": np.where(north, "north", MARKUP),
            "coin": rng.choice(["heads", "tails"], rows),
            "bad": bad.astype(float),
        }
    )
    table.loc[:6, "bad"] = np.nan
    table.to_csv(file := folder / "loans.csv", index=False)
    ebm = train_table(file, "bad", time="opened", drop=["opened", "region", "coin"], **QUICK)
    ebm.save(model := folder / "model.json")
    known = table.dropna().assign(month=month[7:])
    known["chance"] = ebm.predict_proba(known[["income", "age"]])[:, 1]
    choices = {"fairness": ["region", "coin"], "answers": {"age": MARKUP}, "purpose": MARKUP}
    found = report(folder, ebm, file, summary=folder / "manager.html", **choices)
    training, test = known[known["month"] <= 8], known[known["month"] > 8]
    return SimpleNamespace(**locals())


def test_discrimination_and_calibration_are_those_of_each_set(loans):
    metrics, totals = loans.found.table("metrics"), loans.found.table("totals-1")
    for at, (name, rows) in enumerate({"Training": loans.training, "Test": loans.test}.items()):
        y, chance = rows["bad"], rows["chance"]
        assert metrics["AUC"][at] == f"{roc_auc_score(y, chance):.3f}"
        assert metrics["Gini"][at] == f"{2 * roc_auc_score(y, chance) - 1:.3f}"
        assert metrics["KS"][at] == f"{ks_2samp(chance[y == 1], chance[y == 0]).statistic:.3f}"
        assert metrics["Log loss"][at] == f"{log_loss(y, chance):.4f}"
        means = [f"{one.mean():.1%}" for one in (chance, y)]
        assert totals[name] == [f"{len(rows):,}", *means, f"{y.sum() / chance.sum():.2f}"]
    counts = confusion_matrix(y, chance > 0.5).astype(str).tolist()
    assert list(loans.found.table("confusion").values()) == counts
    assert "7 rows without a target" in loans.found.text("#data")
    assert loans.found.table("unused")["Not chosen"] == ["region, coin"]


def test_stability_finds_the_month_that_changed(loans):
    periods = loans.found.table("periods-1")
    cuts = [0, *loans.training["chance"].quantile(np.arange(1, 10) / 10), 1]
    usual = pd.cut(loans.training["chance"], cuts).value_counts(normalize=True, sort=False)
    for month, rows in loans.known.groupby("month"):
        y, chance, line = rows["bad"], rows["chance"], periods[f"2024-{month:02}"]
        assert line[:3] == [str(len(rows)), f"{chance.mean():.1%}", f"{y.mean():.1%}"]
        assert line[4] == f"{2 * roc_auc_score(y, chance) - 1:.3f}"
        shares = pd.cut(chance, cuts).value_counts(normalize=True, sort=False)
        psi = ((shares - usual) * np.log(shares / usual)).sum()
        assert float(line[5]) == pytest.approx(psi, abs=0.006)
    last = loans.found.soup.select("#periods-1-table tbody tr")[-1]
    assert last.select(".marked")
    assert loans.found.statuses["Stability"] == loans.found.statuses["Calibration"] == "concern"


def test_fairness_finds_a_proxy_and_passes_a_coin(loans):
    for group, rows in loans.test.groupby("region"):
        picked, bad = rows["chance"] > 0.5, rows["bad"] == 1
        rates = picked.mean(), (~picked[bad]).mean(), picked[~bad].mean()
        assert loans.found.table("fairness-0-1")[group][4:] == [f"{one:.1%}" for one in rates]
    said = loans.found.text("#fairness")
    assert "differ between the groups of region" in said
    assert re.search("part them most, in [^,]*, are income", said)
    assert "It predicts" not in said.partition("By coin")[2]


def test_text_stays_text_and_the_hashes_are_the_files(loans):
    manager = Report(loans.folder / "manager.html")
    for page in (loans.found, manager):
        assert MARKUP in page.text()
        assert not page.soup.select("img, script, [src]")
    assert loans.found.table("answers")["1"][1:] == ["Answered", MARKUP]
    hashes = [line[0] for line in loans.found.table("hashes").values()]
    files = [hashlib.sha256(one.read_bytes()).hexdigest() for one in (loans.model, loans.file)]
    assert hashes[:2] == files
    assert hashes[2] == hashes[3]
    assert files[0] in loans.found.text("#sign-off")
    titles = {figure["layout"]["title"]["text"] for (figure,) in loans.found.charts}
    assert {"income", "age"} <= titles
    highest = loans.test.nlargest(len(loans.test) // 5, "chance")["chance"].mean()
    assert manager.soup.select(".predicted span")[-1].get_text() == f"{highest:.1%}"


def test_the_reports_own_command_gives_the_same_numbers(loans, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for file in (loans.model, loans.file):
        shutil.copy(file, tmp_path)
    command = shlex.split(loans.found.soup.select("#reproduction p.code")[-1].get_text())
    assert main([*command[1:], "--dismiss", "1"]) == 0
    again = Report(tmp_path / "validation.html")
    for name in ("metrics", "periods-1", "fairness-0-1", "hashes"):
        assert again.table(name) == loans.found.table(name)
    assert again.table("answers")["1"][1] == "Dismissed without a reason"
    assert again.statuses["Findings"] == "concern"
    assert "Not assessed: challengers" in capsys.readouterr().out
    assert main([*command[1:], "--summary", "loans.csv"]) == 1


def test_a_table_that_differs_is_named(loans, tmp_path):
    with pytest.warns(DataWarning, match="differs from the one that trained"):
        fewer = report(tmp_path, loans.ebm, loans.table[500:])
    assert "Do not rely" in fewer.text("#doubt")
    wider = report(tmp_path, loans.ebm, loans.table.assign(sex="f"))
    assert "differs from the one that trained the model, but" in wider.text("#data")
    write_model(replace(read_model(loans.model), provenance=None), tmp_path / "older.json")
    older = report(tmp_path, load_model(tmp_path / "older.json"), loans.file)
    assert older.statuses["Data"] == "no concern"
    assert older.table("versions")["numpy"][0] == "not recorded"


def test_without_rows_nothing_is_passed(loans, tmp_path):
    found = report(tmp_path, loans.ebm, summary=tmp_path / "manager.html")
    measured = set(found.statuses) - {"Edits", "Findings"}
    assert {found.statuses[area] for area in measured} == {"not assessed"}
    assert "could not check" in found.text("#discrimination")
    assert "6 were not made" in Report(tmp_path / "manager.html").text("#headline")


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"fairness": "regoin"}, "nearest: 'region'"),
        ({"fairness": "bad"}, "is the target"),
        ({"period": "income", "every": "month"}, "holds no dates"),
        ({"every": "week"}, "must be one of"),
        ({"answers": {9: "Fine"}}, "no finding 9. 1 is suspicious_value in age"),
        ({"sample_weight": ([1], [1])}, r"pair \(X, y\)"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(loans, tmp_path, choices, message):
    with pytest.raises((DataError, ParameterError), match=message):
        report(tmp_path, loans.ebm, loans.file, **choices)
    assert not list(tmp_path.iterdir())


def test_rates_are_per_unit_of_exposure(tmp_path):
    rng, rows = np.random.default_rng(0), 3000
    young, year = rng.random(rows) < 0.3, np.repeat(np.arange(2020, 2025), rows // 5)
    years = np.where(young, 0.2, 1) * rng.uniform(0.5, 1, rows)
    table = pd.DataFrame({"driver": np.where(young, "young", "old"), "years": years, "year": year})
    table["claims"] = rng.poisson(years * np.where(young, 1.5, 0.4))
    ebm = train_table(table, "claims", exposure="years", time="year", drop="year", **QUICK)
    found = report(tmp_path, ebm, table, fairness="driver")
    for group, own in table[year == 2024].groupby("driver"):
        expected = ebm.predict(own, init_score=np.log(own["years"]))
        rates = [total.sum() / own["years"].sum() for total in (expected, own["claims"])]
        shown = found.table("fairness-0-0")[group][1:3]
        assert list(map(float, shown)) == pytest.approx(rates, rel=0.005)
    assert "takes driver as input" in found.text("#fairness")
    assert list(found.table("periods-0")) == ["2020", "2021", "2022", "2023", "2024"]


def test_a_model_from_fit_needs_both_sets(tmp_path):
    X, y = simulated.regression(600)
    sets, weights = ((X[:400], y[:400]), (X[400:], y[400:])), 1 + np.arange(600) % 3
    ebm = ExplainableBoostingRegressor(**QUICK).fit(*sets[0], sample_weight=weights[:400])
    with pytest.raises(ParameterError, match="fitted in Python"):
        report(tmp_path, ebm, sets[0])
    found = report(tmp_path, ebm, *sets, sample_weight=np.split(weights, [400]))
    wanted = r2_score(y[400:], ebm.predict(X[400:]), sample_weight=weights[400:])
    assert found.table("metrics")["R²"][1] == f"{wanted:.3f}"
    assert found.statuses["Data"] == found.statuses["Discrimination"] == "no concern"
    scores = ebm.eval_terms(X[:400])[:, ebm.term_names_.index("step")]
    shown = [float(text.replace("\u2212", "-")) for text in found.table("terms-0")["step"][1:]]
    assert shown == pytest.approx([scores.min(), scores.max()], rel=0.005)
    with pytest.warns(DataWarning, match="not those that the model learned from"):
        report(tmp_path, ebm, *sets[::-1])
    with pytest.warns(DataWarning, match="Every test row is also"):
        report(tmp_path, ebm, sets[0], sets[0])


def test_each_of_three_classes_is_judged_and_drawn(tmp_path):
    X, y = simulated.multiclass(600)
    ebm = ExplainableBoostingClassifier(**QUICK).fit(X[:400], y[:400])
    table = X.assign(grade=y)
    found = report(tmp_path, ebm, table[:400], table[400:], fairness="colour")
    for klass, name in enumerate(ebm.classes_):
        chance, actual = ebm.predict_proba(X[400:])[:, klass], y[400:] == name
        assert found.table("classes")[name][1] == f"{roc_auc_score(actual, chance):.3f}"
        assert found.table(f"totals-{klass}")["Test"][1] == f"{chance.mean():.1%}"
        assert len(found.table(f"fairness-0-{klass}")) == 3
    assert len(found.soup.select("#shapes figure[aria-label=wave]")) == 3


def test_the_dashboard_uses_its_rows_answers_and_comparison(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    data = add_data(workspace)
    model_id = run_here(workspace, add_run(workspace, data, **QUICK)).model
    models, record = workspace.models, workspace.models.get(model_id)
    leak = Finding("leak", "wave", None, "It gives the outcome away.")
    models.rewrite(model_id, replace(models.model(model_id), findings=(leak,)))
    compared = run_here(workspace, workspace.runs.add_study(record, RunKind.COMPARE, folds=0))
    save_answers(workspace, model_id, {0: " Known beforehand. "})
    write_validation(validation_of(workspace, model_id), tmp_path / "stored.html")
    stored = Report(tmp_path / "stored.html")
    assert stored.table("answers")["1"][1:] == ["Answered", "Known beforehand."]
    assert stored.statuses["Findings"] == stored.statuses["Discrimination"] == "concern"
    assert compared.result.verdict in stored.text("#challengers")
    assert stored.table("learners")["EBM"][-1] == stored.table("metrics")["Log loss"][1]

    original = shutil.copy(workspace.datasets.folder(data) / "original", tmp_path / "churn.csv")
    again = report(tmp_path, load_model(models.file(model_id)), original, challengers=True)
    for name in ("metrics", "hashes", "learners"):
        assert again.table(name) == stored.table(name)

    models.update(model_id, dismissed=list(models.get(model_id).answers))
    assert checks_of(validation_of(workspace, model_id))[-1].status == "no concern"

    refitted = run_here(workspace, refit(workspace, record)).model
    write_validation(validation_of(workspace, refitted), tmp_path / "refitted.html")
    from_file = report(tmp_path, load_model(models.file(refitted)), original)
    for found in (Report(tmp_path / "refitted.html"), from_file):
        assert found.statuses["Discrimination"] == found.statuses["Calibration"] == "not assessed"
        assert {name: line[0] for name, line in found.table("sets").items()} == {"Training": "600"}
        assert found.table("recorded")["AUC"][0] == stored.table("metrics")["AUC"][1]
