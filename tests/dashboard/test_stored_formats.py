"""What earlier releases stored still opens whole.

formats/N holds simulated work as format version N wrote it. Never write those files again: a new
version gets a new folder. expected.csv has new rows, and each model's probabilities for them.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from dashboard import storage
from dashboard.services.drafts import StoredDraft
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from ebm_engine import load_model, score_table
from ebm_engine.model import file as model_file
from ebm_engine.studies import TRAINING

FORMATS = Path(__file__).parent / "formats"
pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")  # some rows are new


@pytest.fixture(params=range(1, storage.FORMAT_VERSION + 1))
def folder(request):
    return FORMATS / str(request.param)


@pytest.fixture
def expected(folder):
    return pd.read_csv(folder / "expected.csv", parse_dates=["joined"])


def test_a_stored_model_file_predicts_as_it_did(folder, expected):
    model = load_model(folder / "model.json")
    np.testing.assert_allclose(model.predict_proba(expected)[:, 1], expected["edited"], atol=1e-12)
    assert model.predict(expected).tolist() == expected["prediction"].tolist()
    assert model.cutoff_ == 0.4
    assert model.edit_history_["note"].tolist() == ["Policy", "Policy"]


@pytest.mark.parametrize("version", range(2, model_file.FORMAT_VERSION + 1))
def test_a_later_model_file_reads_its_rows_as_it_did(version):
    model, rows = load_model(FORMATS / f"{version}/model.json"), FORMATS / f"{version}/expected.csv"
    scored = score_table(model, rows)
    np.testing.assert_allclose(scored["prediction"], scored["input_prediction"], rtol=1e-12)


def test_a_stored_workspace_opens_whole(folder, expected, tmp_path):
    workspace = Workspace(shutil.copytree(folder / "workspace", tmp_path / "workspace"))
    workspace.tidy()
    (data,), (edited, trained) = workspace.datasets.listing(), workspace.models.listing()
    scoring, training = workspace.runs.listing()
    assert workspace.datasets.table(data.id).frame.shape == (300, 7)
    assert workspace.runs.status(training.id).model == trained.id == edited.before
    assert workspace.models.history(trained.id).curve[-1]["training_loss"] < np.log(2)

    for item, column in ((trained, "trained"), (edited, "edited")):
        model, own = load_model(workspace.models.file(item.id)), ScoredRows.of(workspace, item.id)
        np.testing.assert_allclose(model.predict_proba(expected)[:, 1], expected[column])
        np.testing.assert_allclose(
            model.predict_proba(own.data)[:, 1], own.predictions["probability"]
        )
        assert own.recipe.target == own.model.recipe.target == "bought"
        out_of_bag = workspace.models.bags(item.id).out_of_bag(own.known(TRAINING))[:, 0]
        np.testing.assert_allclose(
            out_of_bag, logit(own.predictions["out_of_bag"].dropna()), atol=1e-5
        )

    assert workspace.runs.status(scoring.id).result.file.rows == 30
    scored = ScoredRows.at(workspace, {"model": edited.id, "scored": scoring.id})
    np.testing.assert_allclose(scored.predictions["probability"], expected["edited"])

    stored = StoredDraft.of(workspace, edited.id)
    draft = stored.draft().model
    scores = draft.sum_terms(draft.bins(scored.data[[one.name for one in draft.features]]), 30)
    lowered = logit(expected["edited"]) - (expected["colour"] == "blue")
    np.testing.assert_allclose(scores[:, 0], lowered)
    assert [edit.features for edit in stored.undone] == [("joined",)]
