"""What the release stored keeps the rows and names that the release found in its file."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dashboard.storage import Workspace
from ebm_engine import load_model, read_table, score_table
from ebm_engine.data import with_code
from ebm_engine.model import ReadOptions

FROZEN = Path(__file__).parent / "6bd4e4f-layouts"


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
@pytest.mark.parametrize("name", ["merged", "numbered"])
def test_a_model_finds_the_header_that_it_was_trained_with(name):
    scored = score_table(load_model(FROZEN / f"{name}.json"), FROZEN / f"{name}.csv")
    expected = pd.read_csv(FROZEN / f"{name}.scored")["prediction"]
    np.testing.assert_allclose(scored["prediction"], expected, rtol=1e-12)


@pytest.mark.parametrize(
    "name", ["stacked.csv", "merged.csv", "numbered.csv", "spaced.txt", "plain.csv"]
)
def test_a_data_set_keeps_its_layout_until_that_is_set_to_auto(tmp_path, name):
    with zipfile.ZipFile(FROZEN / "workspace.zip") as archive:
        archive.extractall(tmp_path)
    datasets = Workspace(tmp_path).datasets
    (data,) = (one for one in datasets.items() if one.name == name)
    stored, today = datasets.table(data.id), read_table(datasets.folder(data.id) / "original").frame
    assert (has_changed := not today.equals(stored.frame)) == (name != "plain.csv")

    changed = with_code(stored.reading.options, "-1", [stored.frame.columns[-1]])
    datasets.read_again(data.id, changed)
    pd.testing.assert_frame_equal(datasets.table(data.id).frame, stored.frame)
    assert ("layout was kept" in " ".join(datasets.table(data.id).doubts)) == has_changed

    datasets.read_again(data.id, ReadOptions())
    pd.testing.assert_frame_equal(datasets.table(data.id).frame, today)
    for_a_refit = datasets.add_reading(data.id, changed, after=data.reading)
    pd.testing.assert_frame_equal(datasets.table(data.id, for_a_refit).frame, stored.frame)
