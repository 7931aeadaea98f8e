"""The credit and the motor tutorial, from the sample's file to a workbook that is recomputed."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from analyst import eventually
from axe import serious_violations
from engine.export.running import recalculated, values
from legibility import Reader

DATA = Path(__file__).parents[2] / "data"
pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")


@pytest.fixture
def check(analyst):
    """Audit the page that is open, and at the end require that every one was legible."""
    reader = Reader(analyst)

    def look(where):
        reader.look(where)
        reader.resize(1280)
        assert not serious_violations(analyst.driver), where

    yield look
    assert not reader.faults, reader.summary()


def open_sample(analyst, key):
    analyst.click(f".sample-{key}")
    analyst.sees("rows and", "#data-size")
    analyst.go_to("train")
    analyst.sees("held out", "#target-preview")


def band_every_feature(analyst, **boxes):
    analyst.go_to("features")
    analyst.switch("edit-mode", "Bands")
    for name, text in boxes.items():
        analyst.type(f"#banding-{name}", text)
    analyst.click("#banding-start")
    analyst.sees("The new model has", "#banding-run", 120)
    analyst.settle()


def in_libreoffice(workbook, rows, result, folder):
    """Put the rows into the sheet Many rows, and give one column of its results."""
    path = recalculated({"filled": (workbook, rows)}, folder)["filled"]
    headings, _example, *lines = values(path, "Many rows")
    return [line[headings.index(result)] for line in lines]


def test_a_credit_scorecard(analyst, check, newest_model, tmp_path):
    open_sample(analyst, "credit")
    analyst.click("#train-features label", "sex")
    analyst.click("#formulas-count")
    analyst.type("#train-formula-name", "card_use")
    analyst.type("#train-formula-text", "card_balance / card_limt")
    analyst.sees("card_limit", "#formula-preview")
    analyst.sees("no such column", "#formula-preview")
    analyst.type("#train-formula-text", "card_balance / card_limit")
    analyst.sees(f"{773 / 2400:.3f}", "#formula-preview")
    analyst.click("#formula-add")
    analyst.sees("card_use", "#formula-list")
    analyst.train()

    band_every_feature(analyst, max_bands="5", special="-1")
    analyst.choose("feature", "card_use")
    analyst.sees("the bands that it has", "#band-origin")
    analyst.type("#band-edges", "0.3; 0.6; 0.8")
    analyst.sees("0.6 to under 0.8", "#band-table")
    check("bands")
    analyst.click("#band-fit")
    analyst.sees("New bands for card_use", "#banding-run")
    analyst.sees("The new model has", "#banding-run", 120)

    analyst.click("#banding-run a", "Make a scorecard")
    analyst.click("#scorecard-scale summary")
    analyst.type("#scorecard-base-odds", "30")
    analyst.click("#scorecard-save")
    analyst.sees("30 to 1", "#scorecard-answer")
    analyst.type("#scorecard-cutoff", "560")
    analyst.sees("560", "#scorecard-approval")
    analyst.click("#scorecard-cutoff-save")
    check("scorecard")
    card, loans = newest_model(), pd.read_csv(DATA / "credit_simulated.csv")
    use = card.points_table().query("feature == 'card_use' and band != 'missing'")
    assert use["band"].tolist()[-2:] == ["0.6 to under 0.8", "0.8 or more"]
    assert use["points"].tail(4).is_monotonic_decreasing  # as the simulation has it
    assert card.cutoff_ == pytest.approx(1 / (1 + 30 * 2 ** ((559.5 - 600) / 20)))
    assert "sex" not in card.term_names_

    workbook = analyst.download("#scorecard-download")
    shown = in_libreoffice(workbook, loans[:40], "points", tmp_path)
    assert shown == card.points(loans[:40]).tolist()

    analyst.click(".tabs a", "Validation")
    analyst.sees("Data: no concern", "#validation-checks", 60)
    check("validation")
    report = analyst.download("#validation-report").read_text("utf-8")
    assert "card_balance / card_limit" in report


def test_a_motor_tariff(analyst, check, newest_model, saved, tmp_path):
    open_sample(analyst, "motor")
    analyst.train()
    band_every_feature(analyst)
    policies = pd.read_csv(DATA / "motor_simulated.csv")

    def total():
        return newest_model().predict(policies) @ policies["years_insured"]

    before = total()
    analyst.click("#banding-run a", "Make a rating table")
    analyst.type("#rating-highest", "2")
    analyst.type("#rating-step", "0.05")
    analyst.click("#rating-preview")
    analyst.sees("not yet saved", "#rating-review")
    check("new rates")
    analyst.type("#rating-note", "Agreed caps")
    analyst.click("#rating-save")
    eventually(lambda: not analyst.texts("#rating-review"))
    analyst.settle()
    relativities = newest_model().rating_table()["relativity"][1:]
    assert relativities.max() == pytest.approx(2)
    assert np.allclose(relativities * 20, np.rint(relativities * 20))
    assert total() == pytest.approx(before)

    book = openpyxl.load_workbook(analyst.download("#rating-download"))
    lines = book["Relativities"].iter_rows(min_row=6)
    youngest = next(
        line[3] for line in lines if line[1].value == "driver_age" and "under" in line[2].value
    )
    youngest.value = "high"
    book.save(edited := tmp_path / "edited.xlsx")
    analyst.drop(edited)
    analyst.sees(youngest.coordinate, "#rating-faults", 60)
    youngest.value = 1.8
    book.save(edited := tmp_path / "corrected.xlsx")
    analyst.drop(edited)
    analyst.sees("1.8", "#rating-changes", 60)
    analyst.click("#rating-save")
    eventually(lambda: not analyst.texts("#rating-review"))
    expected = newest_model().predict(some := policies[:40]) * some["years_insured"]
    assert in_libreoffice(edited, some, "prediction", tmp_path) == pytest.approx(list(expected))

    later = policies.assign(claims=policies["claims"] * (1 + 2 * (policies["power_kw"] < 70)))
    analyst.click(".tabs a", "Retrain")
    analyst.drop(saved(later.to_csv(index=False), "next year.csv"))
    analyst.sees("next year.csv", "#retrain-data")
    check("retrain")
    analyst.choose("retrain-keep", "power_kw")  # rounding edited every term, and so all are kept
    analyst.click("#retrain")
    analyst.sees("Which shapes moved", "#page", 120)
    check("moves")
