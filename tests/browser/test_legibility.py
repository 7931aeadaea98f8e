"""No text is clipped or overprinted on any page, with very long names and very large numbers."""

import numpy as np
import pandas as pd
import pytest
import simulated
from legibility import CHECK, PHONE_TOO, Reader
from stocked import run_here

from dashboard.services.place import run_address, url
from dashboard.storage import Workspace
from dashboard.storage.records import RunKind
from dashboard.ui.pages import PAGES
from ebm_engine.model import Recipe

NAMES = {
    "wave": "Total_outstanding_balance_across_all_accounts_at_the_end_of_the_last_financial_year",
    "step": "How many times in the last twelve months did the customer contact the service desk?",
    "slope": "WEIGHTEDAVERAGEMONTHLYCONCENTRATIONOFDISSOLVEDMATTERMEASUREDDOWNSTREAM",
    "colour": "Principal line of business, as declared on the most recent annual registration form",
}
AMOUNT = "Gross_written_premium_in_local_currency_before_reinsurance_and_commission_adjustments"
OUTCOME = "Did the customer renew the contract within ninety days of the reminder being sent?"
LEVELS = {
    "red": "Manufacture of machinery and equipment for mining, quarrying and construction",
    "green": "Wholesale_of_agricultural_raw_materials_and_live_animals_on_a_fee_basis",
    "blue": "Other",
    "yes": "Renewed on the same or better terms, after one reminder or more",
    "no": "Did not renew, or moved to another provider before the term ended",
}
FILE = "Quarterly_extract_of_all_commercial_customers_with_balances_and_renewals_final_v12.csv"


def awkward_table():
    X, amount = simulated.regression(400, pair=1.5)
    X = X.drop(columns="noise").assign(wave=(X["wave"] * 4.7e12).round(), slope=X["slope"] * 1e-9)
    X["step"] = (X["step"] * 2e8).round().mask(X.index % 8 == 0, -999_999_999)
    X.loc[::9, "wave"] = np.nan
    amount += np.random.default_rng(0).normal(0, 4, len(X)) * (X["colour"] == "red")  # a weak spot
    outcomes = {AMOUNT: (amount * 1.4e12).round(), OUTCOME: np.where(amount > 0.5, "yes", "no")}
    return pd.concat([X.rename(columns=NAMES), pd.DataFrame(outcomes)], axis=1).replace(LEVELS)


@pytest.fixture
def reader(analyst):
    return Reader(analyst)


@pytest.fixture
def train(workspace):
    stored, content = Workspace(workspace), awkward_table().to_csv(index=False).encode()
    data = stored.datasets.add(FILE, lambda path: path.write_bytes(content))

    def trained(target, task):
        recipe = Recipe(target, task, tuple(NAMES.values()))
        pairs = [[NAMES["wave"], NAMES[other]] for other in ("slope", "colour")]
        parameters = {"interactions": pairs} if target != NAMES["colour"] else {"interactions": 0}
        run = stored.runs.add(data, stored.datasets.get(data).reading, target, recipe, parameters)
        return stored.models.get(run_here(stored, run).model)

    return stored, trained


def test_every_page_of_a_model_of_trillions(reader, train):
    stored, trained = train
    trained(AMOUNT, "regression")
    model = trained(AMOUNT, "regression")
    for kind, options in (
        (RunKind.COMPARE, {"folds": 0}),
        (RunKind.TUNE, {"seconds": 1e-9}),
        (RunKind.SIMPLIFY, {}),
    ):
        run_here(stored, stored.runs.add_study(model, kind, **options))
    scoring = stored.runs.add_scoring(
        model, FILE, lambda path: awkward_table()[:99].to_csv(path, index=False)
    )
    run_here(stored, scoring)

    for page in PAGES:
        reader.read_page(page, "number", data=model.data, model=model.id)
    for label, address in {
        "levels": url("features", model=model.id, term=NAMES["colour"], row=1),
        "pair of levels": url("pairs", model=model.id, term=f"{NAMES['wave']} & {NAMES['colour']}"),
        "groups": url("performance", model=model.id, view="fairness", column=NAMES["wave"]),
        "scored": run_address(stored.runs.get(scoring)),
    }.items():
        reader.open(address)
        reader.look(label)

    analyst = reader.analyst
    reader.open(url("features", model=model.id, term=NAMES["step"], row=1))
    analyst.switch("edit-mode", "Edit")
    analyst.click(".tool-flatten")
    analyst.sees("affected", "#edit-rows")
    reader.look("an edit")
    reader.open(url("pairs", model=model.id))
    analyst.click("#pair-options summary")
    analyst.switch("pair-style", "Line slices")
    reader.look("slices")
    reader.open(url("rows", model=model.id))
    analyst.click("#row-options summary")
    analyst.switch("row-style", "Waterfall")
    analyst.switch("row-question", "Against another row")
    analyst.type("#other-row", "2")
    analyst.plot("two-rows", "→")
    reader.look("two rows", PHONE_TOO)
    analyst.switch("row-question", "What would change it")
    analyst.type("#goal", "4e12")
    analyst.sees("→", "#changes")
    reader.look("changes", PHONE_TOO)
    assert {"number compare: Simplify", "number use: Hand over"} < set(reader.seen)
    assert not reader.faults, reader.summary()


def test_the_pages_that_name_long_classes(reader, train):
    two, three = (train[1](target, "classification") for target in (OUTCOME, NAMES["colour"]))
    for page in ("train", "summary", "features", "rows", "performance"):
        reader.read_page(page, "two classes", model=two.id)
    reader.open(url("performance", model=two.id, view="fairness", column=NAMES["colour"]))
    reader.look("groups of two classes")
    for page in ("rows", "performance"):
        reader.open(url(page, model=three.id))
        reader.look(f"three classes {page}")
    assert not reader.faults, reader.summary()


PLANTED = {
    'Clipped: "1,414,990,627,374"': '<p style="width: 60px; overflow: hidden; white-space: nowrap; '
    'text-overflow: ellipsis">1,414,990,627,374</p>',
    'Clipped: "Cut off below"': '<p style="height: 8px; overflow: hidden">Cut off below</p>',
    'Overlaps "Second"': '<p>First</p><p style="margin-top: -16px">Second</p>',
    'Broken: "Heading"': '<h2 style="width: 50px">Heading</h2>',
    'Spilt: "Overflowing"': '<div style="width: 30px; background: red">Overflowing</div>',
    'Off the page: "Far away"': '<p style="margin-left: 3000px; white-space: nowrap">Far away</p>',
    'Clipped: "Chart title"': '<svg width="40" height="30"><text y="20">Chart title</text></svg>',
    'Overlaps "Level"': '<svg width="90" height="90"><text x="20" y="45">Level</text>'
    '<text transform="translate(40, 70) rotate(-90)">Turned</text></svg>',
}


def test_the_check_finds_each_kind_of_fault_and_nothing_else(reader):
    reader.look("an empty workspace")
    assert not reader.faults, reader.summary()
    for fault, markup in PLANTED.items():
        script = "document.querySelector('#page').innerHTML = `<section>${arguments[0]}</section>`"
        reader.driver.execute_script(script, markup)
        assert [found[: len(fault)] for found in reader.driver.execute_script(CHECK)] == [fault]
