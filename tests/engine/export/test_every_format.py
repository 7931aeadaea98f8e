"""What all exports share, and `ebm export`."""

import ast
import re
import runpy
import sqlite3
from contextlib import closing

import numpy as np
import onnx
import openpyxl
import pytest
from engine.export.cases import case

from dashboard.cli import main
from ebm_engine import ParameterError
from ebm_engine.export import FORMATS, export_model
from ebm_engine.model import write_model


def account(path):
    """What an export says about itself."""
    if path.suffix == ".onnx":
        return onnx.load(path).doc_string
    if path.suffix == ".xlsx":
        return "\n".join(text or "" for (text,) in openpyxl.load_workbook(path)["About"].values)
    return "\n".join(re.findall(r"^(?:#|--) (.*)", path.read_text("utf-8"), re.MULTILINE))


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_explains_its_arithmetic(exported, format):
    model = case("recipe with exposure").model
    text = account(exported(model, format))
    for fact in (
        f"Intercept: {model.intercept.item()!r}",
        "Link: log. The prediction is exp(score).",
        "multiplied by 'years'",
        "a value exactly on a cut goes to the bin above",
        "Also missing: -200.",
        "which gives its year, month, weekday, hour",
    ):
        assert fact in " ".join(text.split())
    added = [float(number) for number in re.findall(r" adds (\S+)$", text, re.MULTILINE)]
    assert len(added) == len(model.terms)
    stated = float(re.search(r"The prediction is ([\d.]+)$", text, re.MULTILINE)[1])
    assert np.exp(model.intercept[0] + sum(added)) == pytest.approx(stated, rel=1e-10)


@pytest.mark.parametrize("name", ["log link", "recipe with exposure"])
def test_the_worked_row_gives_the_stated_prediction(exported, name):
    path = exported(case(name).model, "python")
    text = account(path)
    row = {
        column: ast.literal_eval(value) if value.startswith("'") else value
        for column, value in re.findall(r"^  '(\w+)' = (.*)", text, re.MULTILINE)
    }
    stated = float(re.search(r"The prediction is ([\d.]+)$", text, re.MULTILINE)[1])
    assert runpy.run_path(path)["predict"](row) == pytest.approx(stated, rel=1e-10)


def test_exporting_leaves_the_model_unchanged(exported, tmp_path):
    model = case("recipe").model
    write_model(model, tmp_path / "before.json")
    for format in FORMATS:
        exported(model, format)
    write_model(model, tmp_path / "after.json")
    assert (tmp_path / "after.json").read_bytes() == (tmp_path / "before.json").read_bytes()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (
            {"format": "java"},
            "format must be one of 'python', 'sql', 'excel', 'onnx', .*, not 'java'",
        ),
        ({"format": "sql", "dialect": "mysql"}, "dialect must be one of 'sqlite'"),
        ({"format": "sql", "table": ""}, "table must be a name"),
    ],
)
def test_a_bad_choice_leaves_the_old_file(tmp_path, options, complaint):
    path = tmp_path / "old"
    path.write_text("old")
    with pytest.raises(ParameterError, match=complaint):
        export_model(case("regression").model, path=path, **options)
    assert path.read_text() == "old"


@pytest.fixture
def in_folder_with_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(case("regression").model, "model.json")


def test_the_command_writes_a_query_that_runs(in_folder_with_model, tmp_path):
    assert main(["export", "model.json", "--format=sql", "--table=new", "--out=score.sql"]) == 0
    with closing(sqlite3.connect(":memory:")) as connection:
        case("regression").rows.to_sql("new", connection, index=False)
        rows = connection.execute((tmp_path / "score.sql").read_text("utf-8")).fetchall()
    case("regression").check([row[-1] for row in rows])


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--format=python", "--out=./model.json"], "would overwrite the input"),
        (["--format=python", "--out=nowhere/model.py"], "The folder nowhere does not exist"),
        (["--format=excel", "--out=a.xlsx", "--dialect=duckdb"], "--dialect needs --format sql"),
    ],
)
def test_the_command_names_a_mistake(in_folder_with_model, tmp_path, capsys, flags, complaint):
    capsys.readouterr()
    assert main(["export", "model.json", *flags]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]
