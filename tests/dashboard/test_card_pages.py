"""The Scorecard and Rating table tabs, their uploads, and the versions that they store."""

import base64
import io
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import openpyxl
import pandas as pd
import pytest
from engine.export.applicants import BANDS, JOB, loans, policies, rates
from stocked import run_here
from visitor import Visitor, components, strings

from dashboard.services.scored_rows import ScoredRows
from dashboard.settings import ServerSettings
from dashboard.ui.app import create_app
from ebm_engine import load_model
from ebm_engine.model import Recipe
from ebm_engine.studies import TEST, TRAINING

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
X, CLAIMS, YEARS = policies(1000)
TABLE = X.drop(columns=JOB).assign(claims=CLAIMS, years=YEARS, bad=loans(1000)[1])
FEATURES = ("age", "late", "region", "debt")


class Site:
    def __init__(self, folder):
        server = create_app(ServerSettings(folder)).server
        self.visitor, self.workspace = (
            Visitor(server.test_client()),
            server.config["EBM_SITE"].common,
        )
        self.data = self.workspace.datasets.add("book.csv", lambda p: TABLE.to_csv(p, index=False))
        self.lender = self.train(Recipe("bad", "classification", FEATURES), interactions=0)
        frequency = Recipe("claims", "regression", FEATURES, exposure="years")
        self.insurer = self.train(
            frequency, objective="poisson_deviance", interactions=[["age", "region"]]
        )

    def train(self, recipe, **parameters):
        reading, settings = self.workspace.datasets.get(self.data).reading, BANDS | parameters
        run = self.workspace.runs.add(self.data, reading, recipe.target, recipe, settings)
        return run_here(self.workspace, run).model

    def estimator(self, model):
        return load_model(self.workspace.models.file(model))

    def page(self, address):
        found = components(self.visitor.page(address))
        return {one["id"]: one for one in found if isinstance(one.get("id"), str)}

    def text(self, address):
        return " ".join(strings(self.visitor.page(address)))

    def upload(self, route, content):
        answer = self.visitor.client.post(
            f"/{route}", data=content, headers={"X-File-Name": "mine"}
        )
        run_here(self.workspace, answer.json["run"])
        return answer.json

    def answer(self, output, values):
        """Run a callback that has a single output."""
        callbacks = self.visitor.client.get("/_dash-dependencies").json
        callback = next(one for one in callbacks if one["output"] == output)
        request = {
            side: [one | {"value": values.get(one["id"])} for one in callback[side]]
            for side in ("inputs", "state")
        }
        place = dict(zip(("id", "property"), output.split("."), strict=True))
        request |= {"output": output, "outputs": place, "changedPropIds": []}
        return self.visitor.client.post("/_dash-update-component", json=request).json

    def save(self, address, note):
        """Press Save in the review at this address, and give the answer."""
        values = {"rating-query": self.page(address)["rating-query"]["data"], "rating-note": note}
        return self.answer("rating-save-fault.children", values)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site"))


def new_model(answer):
    return dict(parse_qsl(urlsplit(answer["sideUpdate"]["go"]["data"]["url"]).query))["model"]


def test_each_tab_is_offered_for_the_models_that_it_fits(site):
    lender, insurer = (site.text(f"use?model={one}") for one in (site.lender, site.insurer))
    assert "Scorecard" in lender and "Rating table" not in lender
    assert "Rating table" in insurer and "Scorecard" not in insurer
    assert "predicts a number" in site.text(f"use?model={site.insurer}&view=scorecard")
    paired = site.train(Recipe("bad", "classification", FEATURES), interactions=[["age", "debt"]])
    assert f"model={paired}&mode=bands" in site.text(f"use?model={paired}&view=scorecard")


def test_a_cutoff_is_judged_on_the_test_rows(site):
    test = ScoredRows.of(site.workspace, site.lender).having(TEST)
    points = site.estimator(site.lender).points(TABLE[test])
    approved = points >= (cutoff := int(np.median(points)))
    values = {"scorecard-cutoff": str(cutoff), "context": {"model": site.lender}}
    shown = site.answer("scorecard-cutoffs.children", values)
    bad = (TABLE["bad"][test][approved] == "yes").mean()
    said = f"approves {approved.mean():.1%} of the test rows, and {bad:.1%} of those are bad"
    assert said in " ".join(strings(shown))
    (graph,) = (one for one in components(shown) if one.get("id") == "scorecard-trade")
    dot = graph["figure"]["data"][1]
    assert [*dot["x"], *dot["y"]] == pytest.approx([approved.mean(), bad])


def test_a_dropped_file_gets_points_and_reasons(site):
    route = site.page(f"use?model={site.lender}&view=scorecard")["drop-zone"]["data-route"]
    answer = site.upload(route, TABLE[:50].to_csv(index=False))
    scored = pd.read_csv(
        io.BytesIO(site.visitor.client.get(f"/_download/scored/{answer['run']}").data)
    )
    expected = site.estimator(site.lender).adverse_reasons(TABLE[:50])
    for name in ("points", "adverse_reason_1", "points_lost_1"):
        assert scored[name].tolist() == expected[name].tolist()
    assert "up to 4 adverse reasons" in site.text(answer["url"])


def test_rounded_rates_are_reviewed_and_then_stored_with_working_bags(site):
    address = f"use?model={site.insurer}&view=rating&step=0.05&highest=1.5&keep=total"
    assert "The total stays" in site.page(address)["rating-effect"]["children"]
    assert "Write a note" in " ".join(strings(site.save(address, " ")))
    new = new_model(site.save(address, "Filing"))
    before, after = map(site.estimator, (site.insurer, new))
    assert rates(after, TABLE) @ YEARS == pytest.approx(rates(before, TABLE) @ YEARS)
    relativities = after.rating_table()["relativity"][1:]
    assert relativities.max() == 1.5 and (relativities == relativities.round(2)).all()
    training = ScoredRows.of(site.workspace, new).known(TRAINING)
    bags = site.workspace.models.bags(new).models
    scores = [bag.sum_terms(bag.bins(training.features), len(training))[:, 0] for bag in bags]
    np.testing.assert_allclose(
        np.exp(np.mean(scores, 0)), rates(after, training.features), rtol=1e-5
    )
    assert "Changed the relativities of age, late" in site.text(f"use?model={new}&view=rating")


def test_an_uploaded_workbook_names_its_faults_or_becomes_a_version(site):
    page = site.page(f'use?model={site.insurer}&view=rating&base={{"region": "W", "gone": "1"}}')
    file = site.visitor.call("rating-file.data", {"rating-query": page["rating-query"]["data"]})
    book = openpyxl.load_workbook(io.BytesIO(base64.b64decode(file["content"])))

    def upload(value):
        book["Relativities"]["D7"] = value
        book.save(content := io.BytesIO())
        return site.upload(page["drop-zone"]["data-route"], content.getvalue())["url"]

    stored = len(site.workspace.models.items())
    assert "Sheet 'Relativities', cell D7" in site.text(upload("<b>high</b>"))
    assert "not an Excel workbook" in site.text(
        site.upload(page["drop-zone"]["data-route"], b"a,b")["url"]
    )
    young = int((TABLE["age"] < 30).sum())
    address = upload(4.5)
    assert f"{young} of 1,000 rows move" in site.text(address)
    assert len(site.workspace.models.items()) == stored
    table = site.estimator(new_model(site.save(address, "Young drivers"))).rating_table()
    assert table["relativity"][1] == 4.5
    assert table.query("feature == 'region' and is_base")["band"].item() == "W"
