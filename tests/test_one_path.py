"""One messy file gives the same numbers in Python, the command, HTTP, the pages and each export."""

import runpy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from engine.export import running
from engine.export.cases import records
from engine.export.databases import connected
from stocked import run_here
from visitor import Visitor, strings

from dashboard.cli import main
from dashboard.services.place import url
from dashboard.settings import ServerSettings
from dashboard.storage.records import RunKind
from dashboard.ui.app import create_app
from ebm_engine import DataWarning, load_model, score_table, train_table
from ebm_engine.export import DIALECTS, FORMATS
from ebm_engine.model import ReadOptions, Recipe
from ebm_engine.training import main_terms

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")

ROWS, NEW_ROWS = 700, 40
FEATURES = ("age", "zip", "size", "town", "day (month)")
SIZES = ["small", "medium", "large"]
RULES = {
    "age": {"missing": ["-1", "unknown"]},
    "zip": {"type": "category", "missing": ["999"]},
    "size": {"order": SIZES},
    "day": {"parts": ["month"]},
}
FORMULAS = {
    "age a year": "age / years",
    "days in Köln": "if(town = 'Köln' and zip <> 10, day - '2023-01-01', -1)",
}
TASKS = {
    "number": {"target": "cost"},
    "exposure": {"target": "claims", "exposure": "years", "objective": "poisson_deviance"},
    "gamma": {"target": "cost", "objective": "gamma_deviance"},
    "tweedie": {"target": "claims", "exposure": "years", "objective": "tweedie_deviance"},
    "grouped": {"target": "grade", "positive": ["A", "B"]},
    "threshold": {"target": "cost", "threshold": 12},
    "classes": {"target": "grade"},
    "formulas": {"target": "cost", "formulas": FORMULAS},
}
ZERO_YEARS, NO_YEARS, AGE_CODE, BLANK_AGE = range(4)


def simulated_policies(rows, seed):
    """Typed values, with the missing codes still in them."""
    rng = np.random.default_rng(seed)
    age, years = rng.integers(18, 80, rows), rng.uniform(0.5, 6, rows).round(2)
    zone, size, town = (rng.integers(0, levels, rows) for levels in (4, 3, 3))
    age[rng.random(rows) < 0.1] = -1
    risk = np.where(age < 0, 0.9, (age - 50) / 60) + np.take([0.5, -0.5, 0.3, 0], zone) + size / 4
    table = pd.DataFrame(
        {
            "age": age.astype(float),
            "zip": np.take(["10", "20", "30", "999"], zone),
            "size": np.take(SIZES, size),
            "town": np.take(["Köln", "Bonn", "Ulm"], town),
            "day": pd.Timestamp("2023-01-13") + pd.to_timedelta(rng.integers(0, 700, rows), "D"),
            "years": years,
            "claims": rng.poisson(years * np.exp(risk - 1)),
            "cost": (8 * np.exp(risk + rng.normal(0, 0.2, rows))).round(2),
            "grade": np.take(
                list("DCBA"), np.digitize(risk + rng.normal(0, 0.3, rows), [0, 0.5, 1])
            ),
        }
    )
    table.loc[[ZERO_YEARS, NO_YEARS], "years"] = [0, np.nan]
    table.loc[[AGE_CODE, BLANK_AGE]] = table.loc[[AGE_CODE] * 2].set_axis([AGE_CODE, BLANK_AGE])
    table.loc[[AGE_CODE, BLANK_AGE], "age"] = [-1, np.nan]
    return table


def save_messily(table, path):
    """As a German spreadsheet would, with a title, and with codes and towns typed unevenly."""
    cells = table.assign(age=table["age"].map("{:.0f}".format, na_action="ignore"))
    cells.loc[cells.index[cells["age"] == "-1"][1::2], "age"] = "unknown"
    cells.loc[5::9, "town"] = cells["town"].str.upper() + " "
    text = cells.to_csv(sep=";", decimal=",", index=False, date_format="%d.%m.%Y")
    path.write_text(f"Simulated policies\n\n{text}", "cp1252")
    return path


NEW = simulated_policies(NEW_ROWS, 1)
NEW.loc[7, "town"] = "Kiel"


class Site(Visitor):
    def __init__(self, folder):
        server = create_app(ServerSettings(folder / "workspace")).server
        super().__init__(server.test_client())
        self.workspace = server.config["EBM_SITE"].common
        self.old = save_messily(simulated_policies(ROWS, 0), folder / "old.csv")
        self.new = save_messily(NEW, folder / "new.csv")
        self.data = self.workspace.datasets.add("old.csv", self.copier(self.old))
        self.workspace.datasets.read_again(self.data, ReadOptions(columns=RULES))

    def copier(self, file):
        return lambda path: path.write_bytes(file.read_bytes())

    def finish(self, run):
        status = run_here(self.workspace, run)
        assert status.state == "done", status
        return status

    def train(self, target, objective=None, **roles):
        task = "classification" if target == "grade" or "threshold" in roles else "regression"
        recipe, reading = (
            Recipe(target, task, FEATURES, **roles),
            self.workspace.datasets.get(self.data).reading,
        )
        parameters = {"interactions": 2} | ({"objective": objective} if objective else {})
        return self.finish(
            self.workspace.runs.add(self.data, reading, target, recipe, parameters)
        ).model

    def score(self, model):
        record = self.workspace.models.get(model)
        self.finish(
            run := self.workspace.runs.add_scoring(record, "new.csv", self.copier(self.new))
        )
        return run


@dataclass
class Trained:
    """A model from the dashboard, and what `ebm predict` makes of the new file with it."""

    site: Site
    choices: dict
    model: str
    folder: Path

    @property
    def file(self):
        return self.site.workspace.models.file(self.model)

    def predicted_by(self, model_file):
        out = self.folder / "scored.csv"
        assert main(["predict", str(model_file), str(self.site.new), "--out", str(out)]) == 0
        return pd.read_csv(out)

    @cached_property
    def expected(self):
        return self.predicted_by(self.file)

    @property
    def shares(self):
        return [name for name in self.expected if name.startswith("probability_")]

    def check(self, predictions, probabilities=None):
        if self.shares:
            assert list(predictions) == self.expected["prediction"].tolist()
            np.testing.assert_allclose(probabilities, self.expected[self.shares], atol=1e-10)
        else:
            found = [np.nan if one in (None, "") else one for one in predictions]
            np.testing.assert_allclose(found, self.expected["prediction"], rtol=1e-9)

    def read_by(self, ebm):
        return ebm.read_for_scoring(self.site.new).frame

    def check_table(self, table):
        self.check(table["prediction"], table[self.shares])

    def export(self, format, *flags):
        out = self.folder / f"exported{FORMATS[format]}"
        assert main(["export", str(self.file), f"--format={format}", f"--out={out}", *flags]) == 0
        return out


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def models(site, tmp_path_factory):
    return {
        name: Trained(site, choices, site.train(**choices), tmp_path_factory.mktemp(name))
        for name, choices in TASKS.items()
    }


@pytest.fixture(params=TASKS)
def trained(request, models):
    return models[request.param]


def test_the_command_applies_the_codes_the_types_and_the_exposure(trained):
    """The other tests only compare with the command, so this one holds it to the tables."""
    ebm, expected = load_model(trained.file), trained.expected
    kinds = dict(zip(ebm.feature_names_in_, ebm.feature_types_in_, strict=True))
    assert [kinds[name] for name in ("age", "zip", "size")] == ["continuous", "nominal", "ordinal"]
    outputs = expected[trained.shares or ["prediction"]]
    assert outputs.loc[AGE_CODE].tolist() == outputs.loc[BLANK_AGE].tolist()
    assert outputs.iloc[:, 0].nunique() > NEW_ROWS / 2
    if "exposure" in trained.choices:
        rates = np.exp(ebm.intercept_ + ebm.eval_terms(trained.read_by(ebm)).sum(axis=1))
        np.testing.assert_allclose(expected["prediction"], rates * NEW["years"])


def test_the_command_and_python_train_the_dashboards_model(trained):
    targets = {"claims", "cost", "grade", "years"}
    choices = {
        "drop": sorted(
            targets - {trained.choices["target"], trained.choices.get("exposure")} | {"day"}
        ),
        "interactions": 2,
        **trained.choices,
    }
    ebm = train_table(
        trained.site.old,
        missing={"age": [-1, "unknown"], "zip": 999},
        type={"zip": "category"},
        order={"size": SIZES},
        date_parts={"day": "month"},
        **choices,
    )
    trained.check_table(score_table(ebm, trained.site.new))
    flags = "--missing age -1 unknown --missing zip 999 --type zip category --date-parts day month"
    command = ["train", str(trained.site.old), *flags.split(), "--order", "size", *SIZES]
    for name, text in choices.pop("formulas", {}).items():
        command += ["--formula", name, text]
    for name, choice in choices.items():
        command += [f"--{name}={one}" for one in np.atleast_1d(choice)]
    out = trained.folder / "model.json"
    assert main([*command, "--out", str(out)]) == 0
    trained.check_table(trained.predicted_by(out))


def test_python(trained):
    ebm = load_model(trained.file)
    for source in (trained.site.new, NEW):
        trained.check_table(score_table(ebm, source))
    rows = trained.read_by(ebm)
    if "exposure" in trained.choices:
        with pytest.warns(DataWarning, match="exposure"):
            trained.check(ebm.predict(rows) * NEW["years"])
    else:
        trained.check(ebm.predict(rows), trained.shares and ebm.predict_proba(rows))


def test_http(trained):
    def post(table):
        body = f'{{"rows": {table.to_json(orient="records", date_format="iso")}}}'
        return trained.site.client.post(f"/api/models/{trained.model}/score", data=body).json

    if "exposure" in trained.choices:  # where a file gets a blank, a program gets a refusal
        assert [post(NEW)[key] for key in ("row", "field")] == [NO_YEARS, "years"]
        rows = post(NEW.drop(NO_YEARS))["rows"]
        rows.insert(NO_YEARS, {"prediction": None})
    else:
        rows = post(NEW)["rows"]
    shares = [list(row.get("probabilities", {}).values()) for row in rows]
    trained.check([row["prediction"] for row in rows], shares)


def test_the_download_and_the_rows_page(trained):
    site, run = trained.site, trained.site.score(trained.model)
    downloaded = site.workspace.runs.folder(run) / "scored.csv"
    trained.check_table(pd.read_csv(downloaded))
    ids = {"model": trained.model, "scored": run}
    grid = site.rows_grid(ids, NEW_ROWS)
    if trained.shares:
        assert grid["Predicted"].tolist() == trained.expected["prediction"].tolist()
        shares = trained.expected[trained.shares].to_numpy()
        numbers = shares[:, 1] if len(trained.shares) == 2 else shares.max(axis=1)
        shown = grid.filter(regex=r"^P\(").iloc[:, 0]
    else:
        numbers, shown = trained.expected["prediction"].to_numpy(), grid["Predicted"]
    np.testing.assert_allclose(pd.to_numeric(shown), numbers, atol=1e-4)
    for row in range(8):
        assert site.charted_prediction(ids, row) == pytest.approx(
            numbers[row], rel=1e-3, abs=1e-3, nan_ok=True
        )


def test_the_python_module(trained):
    module, rows = runpy.run_path(trained.export("python")), records(NEW)
    shares = trained.shares and [module["predict_proba"](row) for row in rows]
    trained.check([module["predict"](row) for row in rows], shares)


def test_the_onnx_graph(trained):
    trained.check(*running.onnx_results(trained.export("onnx"), NEW))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_queries(models, dialect):
    with connected(dialect) as database:
        database.load(NEW)
        for trained in models.values():
            query = trained.export("sql", f"--dialect={dialect}").read_text("utf-8")
            names, rows = database.run(query)
            trained.check_table(pd.DataFrame(rows, columns=names))


def test_the_workbooks(models, tmp_path):
    filled = {name: (trained.export("excel"), NEW) for name, trained in models.items()}
    for name, path in running.recalculated(filled, tmp_path).items():
        headings, _, *rows = running.values(path, "Many rows")
        models[name].check_table(pd.DataFrame(rows, columns=headings))


def test_a_row_of_the_training_file_without_an_exposure_has_one_prediction(models):
    site, ids = models["exposure"].site, {"model": models["exposure"].model}
    stored = site.workspace.models.folder(ids["model"]) / "rows.parquet"
    as_first_released = pd.read_parquet(stored)
    as_first_released.loc[ZERO_YEARS, "predicted"] = np.nan
    as_first_released.to_parquet(stored)
    assert site.rows_grid(ids, 2)["Predicted"].tolist() == ["0", ""]
    assert site.charted_prediction(ids, ZERO_YEARS) == 0
    assert np.isnan(site.charted_prediction(ids, NO_YEARS))


def test_a_type_from_the_data_page_reaches_every_fold(models, monkeypatch):
    site, kinds, fit_feature = models["grouped"].site, [], main_terms.fit_feature

    def recording(*arguments):
        feature, bins = fit_feature(*arguments)
        kinds.extend([feature.kind] * (feature.name == "zip"))
        return feature, bins

    monkeypatch.setattr(main_terms, "fit_feature", recording)
    record = site.workspace.models.get(models["grouped"].model)
    site.finish(site.workspace.runs.add_study(record, RunKind.COMPARE, folds=5))
    assert len(kinds) >= 5
    assert set(kinds) == {"nominal"}


def test_an_imported_models_metrics_from_before_an_edit_are_marked(models):
    site, stale = models["number"].site, "measured before the latest edits"

    def page(ebm):
        ebm.save(file := site.new.with_name("imported.json"))
        model = site.workspace.models.add_file(file.name, file)
        return "\n".join(strings(site.page(url("use", model=model, run=site.score(model)))))

    ebm = load_model(models["number"].file)
    assert "On the test rows: " in (unedited := page(ebm))
    assert stale not in unedited
    ebm.remove_terms(["size"])
    assert "On the test rows: " not in (edited := page(ebm))
    assert stale in edited
