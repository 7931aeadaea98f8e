"""The scorecard's and the rating table's workbooks: recomputed in LibreOffice, and read back."""

import pickle
import zipfile
from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from engine.export.applicants import (
    JOB,
    UNSEEN,
    insurer,
    lender,
    loans,
    new_people,
    policies,
    rates,
)
from engine.export.cases import with_distinct_scores
from engine.export.running import CALCULATOR_ROW, recalculated, values
from sklearn.base import clone

from dashboard.cli import main
from ebm_engine import DataError, DataWarning
from ebm_engine.model import Column, ColumnKind

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
MAIN, PAIR = "Relativities", "Pair 1 age & region"
NEW = new_people().assign(years=[0.5, 0, np.nan, -1, *np.linspace(0.1, 2, 36)])


def with_exposure():
    ebm = insurer()
    schema = replace(ebm._model.schema, exposure=Column("years", ColumnKind.NUMBER))
    ebm._model = replace(ebm._model, schema=replace(schema, needs_init_score=False))
    return ebm


def combining(ebm, *rows, **more):
    parameters = {"formulas": {"both": f"combine(region, [{JOB}])"}, "interactions": 0}
    ebm = clone(ebm).set_params(**parameters).fit(*rows, **more)
    ebm._model = with_distinct_scores(ebm._model)
    return ebm


def worded():
    return lender().set_point_scale(pdo=10, reasons={"late": "=Pay", "debt": "=Pay", "age": "a*"})


def cell(book, feature, band):
    rows = book[MAIN].iter_rows(min_row=6)
    return next(row[3] for row in rows if (row[1].value, row[2].value) == (feature, band))


def reverse(sheet, first, last):
    rows = [[(one.value, one.data_type) for one in row] for row in sheet[first:last]]
    for row, entries in zip(sheet[first:last], rows[::-1], strict=True):
        for one, (value, kind) in zip(row, entries, strict=True):
            one.value, one.data_type = value, kind


def rework(book):
    """Change a rate, a relativity and a pair's cell, and then sort both tables."""
    book[MAIN]["D6"] = 3.25
    cell(book, "late", "1 to under 6").value = 1.75
    book[PAIR]["D6"] = "=0.5*3"
    reverse(book[MAIN], 6, book[MAIN].max_row)
    reverse(book[PAIR], 6, 10)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    X, y = loans(500, 1)
    worded().export("scorecard", folder / "points.xlsx", X=X, y=y, cutoffs=[570])
    with_exposure().export("rating", folder / "rating.xlsx", base_levels={"region": "E"})
    rework(book := openpyxl.load_workbook(folder / "rating.xlsx"))
    book.save(folder / "reworked.xlsx")
    return folder


@pytest.fixture(scope="module")
def computed(folder):
    names = ("points", "rating", "reworked")
    return recalculated({name: (folder / f"{name}.xlsx", NEW) for name in names}, folder)


@pytest.fixture
def edited(folder, tmp_path):
    """Save the rating workbook after this change, and give its path."""

    def save(change):
        change(book := openpyxl.load_workbook(folder / "rating.xlsx"))
        book.save(tmp_path / "edited.xlsx")
        return tmp_path / "edited.xlsx"

    return save


def many_rows(path):
    headings, *rows = values(path, "Many rows")
    return pd.DataFrame(rows, columns=headings).replace("", None)


def calculator(path):
    return {row[4]: row[5] for row in values(path, "Calculator")}


def plain(table):
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def test_the_scorecards_formulas_give_the_same_points_and_reasons(computed):
    expected = worded().adverse_reasons(NEW)
    assert (expected["points_lost_2"] == expected["points_lost_3"]).any()  # a tie
    assert plain(many_rows(computed["points"])[expected.columns][1:]) == plain(expected)
    shown = calculator(computed["points"])
    assert [shown[name] or None for name in expected] == plain(expected)[CALCULATOR_ROW]


@pytest.mark.parametrize("name", ["points", "rating"])
def test_the_stored_results_are_those_that_the_formulas_give(folder, computed, name):
    stored, found = (
        plain(many_rows(path))[0] for path in (folder / f"{name}.xlsx", computed[name])
    )
    assert stored == pytest.approx(found)


def test_the_scorecard_lists_every_band_as_text_and_the_ranges(folder):
    table, X = worded().points_table(all_bands=True), loans(500, 1)[0]
    lines = values(folder / "points.xlsx", "Scorecard")[4:]
    assert [line[1:5] for line in lines] == plain(table[["feature", "band", "points", "rows"]])
    book = openpyxl.load_workbook(folder / "points.xlsx")
    assert {one.data_type for row in book["Scorecard"] for one in row} == {"s", "n"}
    assert book["Features"]["B6"].value == "=Pay" and book["Features"]["B6"].data_type == "s"
    first = values(folder / "points.xlsx", "Score ranges")[4]
    assert (first[1], first[5]) == (570, pytest.approx(np.mean(worded().points(X) >= 570)))


def test_the_rating_formulas_give_the_prediction(computed):
    expected = rates(insurer(), NEW) * NEW["years"].where(NEW["years"] >= 0)
    found = many_rows(computed["rating"])["prediction"][1:].astype(float)
    np.testing.assert_allclose(found, expected, rtol=1e-11)
    assert calculator(computed["rating"])["prediction"] == pytest.approx(expected[CALCULATOR_ROW])


def test_both_workbooks_find_a_combination(tmp_path):
    X, y, _ = policies()
    card, table = combining(lender(), *loans(500, 1)), combining(insurer(), X, y)
    card.export("scorecard", tmp_path / "points.xlsx")
    table.export("rating", tmp_path / "rating.xlsx")
    files = {name: (tmp_path / f"{name}.xlsx", NEW) for name in ("points", "rating")}
    computed = recalculated(files, tmp_path)
    assert many_rows(computed["points"])["points"][1:].tolist() == card.points(NEW).tolist()
    found = many_rows(computed["rating"])["prediction"][1:].astype(float)
    np.testing.assert_allclose(found, table.predict(NEW), rtol=1e-11)
    assert str(table.import_rates(computed["rating"])) == "Nothing changes."


def test_an_unchanged_workbook_changes_nothing(folder, computed):
    for path in (folder / "rating.xlsx", computed["rating"]):
        model = (ebm := insurer())._model
        assert str(ebm.import_rates(path)) == "Nothing changes." and ebm._model is model


def test_a_reworked_workbook_becomes_a_model_that_prices_as_it_does(computed):
    (X, _, years), ebm = policies(), insurer()
    change = ebm.import_rates(computed["reworked"], X, init_score=np.log(years))
    assert change.changes[["feature", "band", "after"]].to_numpy().tolist() == [
        ["(base rate)", "", 3.25],
        ["late", "1 to under 6", 1.75],
        ["age & region", "under 30 & E", 1.5],
    ]
    is_known = (NEW["region"] != "Atlantis").to_numpy()  # whose average is worked out again
    found = many_rows(computed["reworked"])["rate"][1:].astype(float)
    np.testing.assert_allclose(found[is_known], rates(ebm, NEW)[is_known], rtol=1e-11)
    assert change.effect.total_after == pytest.approx(rates(ebm, X) @ years)
    assert set(ebm.edit_history_["note"]) == {"Rates from reworked.xlsx"}
    with pytest.raises(DataError, match="made of version 1 of a model, and this is version 2"):
        ebm.import_rates(computed["reworked"])
    (ebm := insurer()).import_rates(
        computed["reworked"], X, init_score=np.log(years), rebalance=True
    )
    assert rates(ebm, X) @ years == pytest.approx(rates(insurer(), X) @ years)


def test_the_users_own_sheets_rows_and_columns_are_passed_over(edited):
    def change(book):
        cell(book, "region", "W").value = 2
        book.copy_worksheet(book[MAIN])["D8"] = 9
        book[MAIN].insert_cols(3)
        book[MAIN].insert_rows(9, 2)
        book[MAIN].insert_rows(1, 3)
        book[MAIN].append(["Checked by Ann", None, None, None, None, "=SUM(F9:F20)"])
        book[PAIR]["K5"], book[PAIR]["K6"] = "Mine", 4
        book[PAIR].title = "Young drivers"
        del book["Calculator"], book["About"]

    with pytest.warns(DataWarning, match="and not 'Relativities Copy'"):
        change = insurer().import_rates(edited(change))
    assert change.changes[["band", "after"]].to_numpy().tolist() == [["W", 2]]


def test_a_base_level_or_an_unseen_level_that_was_changed_is_remarked_on(edited):
    def change(book):
        cell(book, "region", "E").value = 1.25
        cell(book, "region", UNSEEN).value = 7
        book[MAIN].title = "Tariff"

    first, second = (ebm := insurer()).import_rates(edited(change)).remarks
    assert "is a base level" in first and "was not read" in second
    X = policies()[0]
    np.testing.assert_allclose(
        rates(ebm, X) / rates(insurer(), X), np.where(X["region"] == "E", 1.25, 1)
    )


def test_every_bad_cell_is_named_at_once(edited):
    bad = {
        "D6": (None, "the base rate is empty"),
        "D7": ("1,2", "is the text '1,2'"),
        "D8": (0, "is 0, and must be above zero"),
        "D9": (-1.5, "is -1.5, and must be above zero"),
        "D10": ("#DIV/0!", "error value"),
        "D11": ("=D7*2", "formula that was saved without its result"),
        "D12": (True, "is TRUE"),
        "D13": (datetime(2024, 5, 1), "is a date"),
        "D14": (1e300, "must be from"),
        "C15": ("teenagers", "now reads 'teenagers'"),
        "A17": (10, "line 10 ('late', '3') is there twice"),
    }

    def change(book):
        for address, (value, _) in bad.items():
            book[MAIN][address] = value
        book[MAIN].delete_rows(18)
        book[MAIN].append([None, "age", "90 or more", 2])
        book[PAIR]["C7"] = "n/a"
        book[PAIR].delete_cols(5)

    with pytest.raises(DataError) as caught:
        (ebm := insurer()).import_rates(path := edited(change))
    faults, last = caught.value.faults, openpyxl.load_workbook(path)[MAIN].max_row
    expected = [(f"Sheet '{MAIN}', cell {address}:", said) for address, (_, said) in bad.items()]
    expected += [
        (f"Sheet '{MAIN}' lacks the row of line 12", "'N or S'"),
        (f"Sheet '{MAIN}' lacks the row of line 13", "'E'"),
        (f"Sheet '{MAIN}', cell A{last}:", "this row was added"),
        (f"Sheet '{PAIR}', cell C7:", "'30 to under 45 & N or S', is the text 'n/a'"),
        (f"Sheet '{PAIR}' lacks the column", "'W'"),
    ]
    assert [
        one for one in expected if not any(f.startswith(one[0]) and one[1] in f for f in faults)
    ] == []
    assert len(faults) == len(expected) and all(fault in str(caught.value) for fault in faults)
    assert pickle.loads(pickle.dumps(caught.value)).faults == faults and ebm.edit_history_.empty


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda book: book.remove(book[PAIR]), "sheet of 'age & region' is gone"),
        (lambda book: book.remove(book[MAIN]), "not a rating workbook"),
        (lambda book: book[MAIN].delete_cols(4), "no column headed 'Relativity'"),
        (lambda book: book[MAIN].cell(5, 9, "relativity"), "cell I5: a second column"),
        (lambda book: book[MAIN].cell(900_000, 9000, "x"), "stray cells"),
        (
            lambda book: book[PAIR].insert_rows(7) or book[PAIR].cell(7, 3, 2),
            "cell A7: this row was added",
        ),
    ],
)
def test_a_changed_layout_is_named(edited, change, message):
    with pytest.raises(DataError, match=message):
        insurer().import_rates(edited(change))


def test_other_files_are_refused(folder, saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("notes.txt", "a,b\n1,2\n")
    cut = saved((folder / "rating.xlsx").read_bytes()[:5000], "cut.xlsx")
    for path in (saved("a,b\n1,2\n"), saved("", "empty.xlsx"), cut, tmp_path / "other.zip"):
        with pytest.raises(DataError, match=f"{path.name} is not an Excel workbook"):
            insurer().import_rates(path)
    with pytest.raises(DataError, match="not a rating workbook"):
        insurer().import_rates(folder / "points.xlsx")
    other = insurer()
    other._model = replace(other._model, intercept=other._model.intercept + 1e-9)
    with pytest.raises(DataError, match="made of another model"):
        other.import_rates(folder / "rating.xlsx")


def test_the_command_writes_a_workbook_and_reads_it_back(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    insurer().save("model.json")
    assert main(["export", "model.json", "--format", "rating", "--out", "rates.xlsx"]) == 0
    book, flags = (
        openpyxl.load_workbook("rates.xlsx"),
        ["--workbook", "rates.xlsx", "--out", "new.json"],
    )
    for value, code in (("high", 1), (1.5, 0)):
        (own := cell(book, JOB, "missing")).value = value
        book.save("rates.xlsx")
        assert main(["rating", "model.json", *flags]) == code
        assert (tmp_path / "new.json").exists() != code
    said = capsys.readouterr()
    assert f"cell {own.coordinate}" in said.err and "1 relativity changes" in said.out
