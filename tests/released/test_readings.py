"""What the release stored is read as the release read it, though a new file would not be."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dashboard.storage import Workspace
from ebm_engine import load_model, read_table, score_table
from ebm_engine.data import with_code
from ebm_engine.model import ReadOptions

FROZEN = Path(__file__).parent / "6bd4e4f-readings"


def test_a_model_scores_its_file_as_before_and_stays_in_the_first_format(tmp_path):
    load_model(FROZEN / "model.json").save(again := tmp_path / "again.json")
    assert json.loads(again.read_text())["format_version"] == 1
    expected = pd.read_csv(FROZEN / "scored.csv")["prediction"]
    for path in (FROZEN / "model.json", again):
        scored = score_table(load_model(path), FROZEN / "table.csv")
        np.testing.assert_allclose(scored["prediction"], expected, rtol=1e-12)


@pytest.mark.parametrize("name", ["ticks.parquet", "guarded.csv"])
def test_a_model_keeps_the_ticks_of_durations_and_the_apostrophes_of_numbers(name):
    path = FROZEN.with_name("6bd4e4f-cells") / name
    expected = pd.read_csv(path.with_suffix(".scored"))["prediction"]
    scored = score_table(load_model(path.with_suffix(".json")), path)
    np.testing.assert_allclose(scored["prediction"], expected, rtol=1e-12)


def test_a_model_fitted_in_python_keeps_its_levels_and_numbers():
    rows = pd.read_parquet(FROZEN / "python_table.parquet")
    rows["trip"] = pd.Series([one.to_pytimedelta() for one in rows["trip"]], dtype=object)
    rows["dose"] = rows["dose"].astype("category")
    expected = np.loadtxt(FROZEN / "python_predictions.txt")
    np.testing.assert_allclose(load_model(FROZEN / "python_model.json").predict(rows), expected)


@pytest.fixture
def datasets(tmp_path):
    with zipfile.ZipFile(FROZEN / "workspace.zip") as archive:
        archive.extractall(tmp_path)
    return Workspace(tmp_path).datasets


def test_a_data_set_keeps_its_reading_when_one_column_is_changed(datasets):
    (data,) = datasets.items()
    stored, today = datasets.table(data.id), read_table(FROZEN / "table.csv").frame
    assert [name for name in today if today[name].equals(stored.frame[name])] == ["y"]
    assert stored.frame["volume"].max() < 1000 < today["volume"].min()

    datasets.read_again(data.id, with_code(stored.reading.options, "-1", ["y"]))
    pd.testing.assert_frame_equal(datasets.table(data.id).frame, stored.frame)
    assert "'trip': kept as first read" in " ".join(datasets.table(data.id).doubts)
    assert any("trip" in one for one in datasets.table(data.id).reading.doubt_columns.values())

    datasets.read_again(data.id, ReadOptions())
    pd.testing.assert_frame_equal(datasets.table(data.id).frame, today)
