import pandas as pd
import pytest
import simulated

from ebm_engine import ExplainableBoostingClassifier
from ebm_engine.data import read_with, reading_of
from ebm_engine.data.reading import delimited, storage
from ebm_engine.evaluation import score_file
from ebm_engine.model import ReadOptions, Recipe
from ebm_engine.scoring import chunks
from ebm_engine.studies import run_experiment
from ebm_engine.training import TrainingSettings


@pytest.fixture(scope="session")
def churn():
    """An estimator with a pair, fitted in Python on `simulated.churn_table()`."""
    table = simulated.churn_table()
    estimator = ExplainableBoostingClassifier(interactions=[("wave", "slope")])
    return estimator.fit(table.drop(columns=["customer", "bought"]), table["bought"])


@pytest.fixture
def trained(tmp_path):
    """Train on a frame through a file, as `ebm train` does. Give the model."""

    def train(frame, target, task="classification", *, options=None, parameters=(), **roles):
        frame.to_csv(tmp_path / "training.csv", index=False)
        table = read_with(tmp_path / "training.csv", ReadOptions(**options or {}))
        recipe = Recipe(target, task, tuple(table.frame), **roles)
        settings = TrainingSettings(**{"interactions": 0, **dict(parameters)})
        return run_experiment(table.frame, recipe, settings, reading_of(table).for_model()).model

    return train


@pytest.fixture
def scored(tmp_path):
    """Score a frame or a file. Give the record, and what was written."""

    def score(model, given, reasons=0, **options):
        if isinstance(given, pd.DataFrame):
            given.to_csv(tmp_path / "new.csv", index=False)
            given = tmp_path / "new.csv"
        record = score_file(model, given, ReadOptions(**options), tmp_path / "out.csv", reasons)
        return record, pd.read_csv(tmp_path / "out.csv")

    return score


@pytest.fixture
def cut_small(monkeypatch):
    """From its call on, even a small file is read in many blocks and scored in many chunks."""

    def cut():
        monkeypatch.setattr(chunks, "_CHUNK_CELLS", 1100)
        monkeypatch.setattr(storage, "BLOCK_BYTES", 700)
        monkeypatch.setattr(delimited, "BLOCK_BYTES", 1000)

    return cut
