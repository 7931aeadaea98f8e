"""The workbook, filled in and then recalculated by LibreOffice."""

import numpy as np
import openpyxl
import pytest
from engine.export.cases import AWKWARD, BUILDERS, case, staircases
from engine.export.running import CALCULATOR_ROW, recalculated, values

from ebm_engine import EBMError
from ebm_engine.export import export_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each case as exported, and as recalculated."""
    folder = tmp_path_factory.mktemp("workbooks")
    for name in BUILDERS:
        export_model(case(name).model, "excel", folder / f"{name}.xlsx")
    recalculated({name: (folder / f"{name}.xlsx", case(name).rows) for name in BUILDERS}, folder)
    return folder


def calculator_lines(path):
    """What stands to the right of each label."""
    lines = {row[4]: row[5:] for row in reversed(values(path, "Calculator"))}
    return {label: [v for v in line if v is not None] for label, line in lines.items()}


@pytest.mark.parametrize("name", BUILDERS)
def test_the_formulas_predict_as_the_model_does(folder, name):
    given, path = case(name), folder / "recalculated" / f"{name}.xlsx"
    headings, _, *rows = values(path, "Many rows")
    start = headings.index("prediction")
    end = start + 1 + (0 if given.model.classes is None else len(given.model.classes))
    given.check([row[start] for row in rows], [row[start + 1 : end] for row in rows])
    lines = calculator_lines(path)
    typed = slice(CALCULATOR_ROW, CALCULATOR_ROW + 1)
    given.check(lines["Prediction"], [lines.get("Probability")], typed)


@pytest.mark.parametrize("name", BUILDERS)
def test_results_show_before_any_recalculation(folder, name):
    stored = values(folder / f"{name}.xlsx", "Many rows")[1]
    recalculated = values(folder / "recalculated" / f"{name}.xlsx", "Many rows")[1]
    for before, after in zip(stored, recalculated, strict=True):
        assert after == (pytest.approx(before) if isinstance(before, float) else before)


def test_the_calculator_shows_each_term(folder):
    given = case("multiclass")
    lines = calculator_lines(folder / "recalculated" / "multiclass.xlsx")
    bins = given.model.bins(given.rows)
    expected = given.model.contributions(bins, len(given.rows))[CALCULATOR_ROW]
    np.testing.assert_allclose([lines[name] for name in given.model.term_names], expected)


def test_a_term_sheet_reads_as_a_table(exported):
    path = exported(staircases({"age": np.array([18.0, 64.5])}), "excel")
    assert values(path, "1 age")[3:] == [
        ["Value", "Bin", "Score"],
        ["(missing)", 0, 0],
        ["below 18", 1, 1],
        ["18 to below 64.5", 2, 2],
        ["64.5 and above", 3, 3],
    ]


def test_a_category_has_a_drop_down_of_its_levels(folder):
    workbook = openpyxl.load_workbook(folder / "binary.xlsx")
    calculator, offered = workbook["Calculator"], {}
    for rule in calculator.data_validations.dataValidation:
        sheet, cells = rule.formula1.split("!")
        name = calculator[str(rule.sqref)].offset(column=-1).value
        offered[name] = tuple(cell.value for (cell,) in workbook[sheet.strip("'")][cells])
    assert offered == {f.name: f.levels for f in case("binary").model.features if f.has_levels}


def test_text_never_becomes_a_formula(folder):
    workbook = openpyxl.load_workbook(folder / "awkward text.xlsx")
    cells = [cell for sheet in workbook for row in sheet for cell in row]
    assert set(AWKWARD) <= {cell.value for cell in cells if cell.data_type == "s"}
    assert "=1+1" not in {cell.value for cell in cells if cell.data_type == "f"}
    assert len(workbook.sheetnames) == 4 + len(case("awkward text").model.terms)
    assert max(map(len, workbook.sheetnames)) <= 31


def test_text_too_long_for_a_cell_is_refused(exported):
    with pytest.raises(EBMError, match="Excel allows 32,767 characters in a cell"):
        exported(staircases({"x" * 40_000: np.array([0.5])}), "excel")
