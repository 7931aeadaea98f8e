"""The models that a server keeps in memory are bounded by their bytes, not by their number."""

import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dashboard.storage import Workspace, models
from dashboard.storage.records import ModelRecord
from ebm_engine import ExplainableBoostingRegressor
from ebm_engine.model import read_model


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Give a store, and the ids of twenty models in it."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("workspace")
    X = pd.DataFrame({"a": rng.random(3000), "b": rng.integers(0, 500, 3000).astype(str)})
    ebm = ExplainableBoostingRegressor(interactions=[("a", "b")], max_rounds=5)
    ebm.fit(X, X["a"]).save(file := folder / "model.json")
    store, model = Workspace(folder).models, read_model(file)
    record = ModelRecord(name="A model", data=None, reading=None, subject="a")
    return store, [store.add(record, model) for _ in range(20)]


@pytest.fixture(autouse=True)
def empty_cache():
    models._models.clear()
    yield
    models._models.clear()


def test_many_small_models_are_each_read_once(stored):
    store, ids = stored
    first = [store.model(one) for one in ids]
    assert all(store.model(one) is model for one, model in zip(ids, first, strict=True))
    store.rewrite(ids[0], replace(first[0], purpose="Changed"))
    assert store.model(ids[0]).purpose == "Changed"


def test_a_models_size_is_close_to_the_memory_that_it_takes(stored):
    store, ids = stored
    store.model(ids[0])
    tracemalloc.start()
    model = store.model(ids[1])
    gc.collect()
    measured = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 0.8 < models._bytes_held(model) / measured < 2


@pytest.mark.parametrize(("bytes_a_part", "kept"), [(15_000_000, 3), (10**9, 1)])
def test_large_models_push_the_oldest_out(stored, monkeypatch, bytes_a_part, kept):
    """Each has two features and three terms, which are made to count for this much."""
    store, ids = stored
    monkeypatch.setattr(models, "_PART_BYTES", bytes_a_part)
    read = [store.model(one) for one in ids[:5]]
    assert set(models._models.values()) == set(read[-kept:])
