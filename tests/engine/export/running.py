"""Running an exported graph in onnxruntime, and a workbook in LibreOffice."""

import math
import subprocess
from unittest import mock

import numpy as np
import onnxruntime
import openpyxl
import pandas as pd
from engine.export.cases import records
from openpyxl.formula.translate import Translator
from openpyxl.utils.escape import unescape
from programs import require

FIRST_INPUT_ROW = 5
CALCULATOR_ROW = 5  # of each case's rows, the one that is typed into the calculator


def tensor(column, kind):
    if kind == "tensor(string)":
        return np.array(["" if pd.isna(value) else str(value) for value in column], object)
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0, unit="s")).dt.total_seconds()
    elif column.dtype.kind == "m":
        column = column.dt.total_seconds()
    elif column.dtype.kind == "O":
        column = pd.to_timedelta(column.map(str, na_action="ignore")).dt.total_seconds()
    return column.to_numpy(np.float64)


def onnx_results(path, rows):
    session = onnxruntime.InferenceSession(path)
    inputs = {given.name: tensor(rows[given.name], given.type) for given in session.get_inputs()}
    predictions, *probabilities = session.run(None, inputs)
    return predictions.tolist(), *probabilities


def enter(cell, value):
    if isinstance(value, float) and not math.isfinite(value):
        value = None if math.isnan(value) else str(value)
    if isinstance(value, pd.Timedelta):
        value = value / pd.Timedelta(days=1)
    cell.value = value.to_pydatetime() if isinstance(value, pd.Timestamp) else value
    if isinstance(value, str):
        cell.value, cell.data_type = value.replace("\r", "_x000D_"), "s"


def fill_in(workbook, rows):
    """Paste the rows under the worked one and fill the formulas down, as a user would."""
    sheet, calculator = workbook["Many rows"], workbook["Calculator"]
    for heading, first in zip(sheet[1], sheet[2], strict=True):
        formula = first.data_type == "f" and Translator(first.value, first.coordinate)
        for number, row in enumerate(rows, 3):
            cell = sheet.cell(number, first.column)
            if formula:
                cell.value = formula.translate_formula(cell.coordinate)
            else:
                enter(cell, row[heading.value])
    for name, cell in calculator.iter_rows(min_row=FIRST_INPUT_ROW, max_col=2):
        if name.value:
            enter(cell, rows[CALCULATOR_ROW][name.value])


def recalculated(workbooks, folder):
    """Each name has a workbook and rows for it. LibreOffice is slow to start, so it runs once."""
    soffice = require("LibreOffice")
    (folder / "filled").mkdir()
    for name, (path, rows) in workbooks.items():
        workbook = openpyxl.load_workbook(path)
        fill_in(workbook, records(rows))
        with mock.patch("openpyxl.cell._writer.safe_string", in_full):  # it would keep 16 digits
            workbook.save(folder / "filled" / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--convert-to", "xlsx", "--outdir", "recalculated"]
    subprocess.run([*command, *(folder / "filled").iterdir()], cwd=folder, check=True, timeout=300)
    return {name: folder / "recalculated" / f"{name}.xlsx" for name in workbooks}


def in_full(value):
    return str(int(value) if isinstance(value, bool) else value)


def values(path, sheet):
    workbook = openpyxl.load_workbook(path, data_only=True, read_only=True)
    rows = [
        [unescape(value) if isinstance(value, str) else value for value in row]
        for row in workbook[sheet].values
    ]
    workbook.close()
    return rows
