"""A loss is one file and one entry in the registry. This file is such a loss: an expectile."""

import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import expectile

from ebm_engine import EBMError, evaluate, load_model, train_table
from ebm_engine.kernels import RowPass, splat
from ebm_engine.kernels.lanes import if_above
from ebm_engine.model import OBJECTIVES
from ebm_engine.model.links import IDENTITY
from ebm_engine.model.losses.loss import Loss, Metric, Objective, ObjectiveOption


def _expectile(score, target, level):
    weight = if_above(target, score, splat(level), splat(1.0 - level))
    return weight * (target - score), weight


class Expectile(Loss):
    name, link, metric = "expectile loss", IDENTITY, Metric("expectile", "Expectile loss")
    row_pass = RowPass(_expectile)

    def __init__(self, level):
        self.parameter, self.objective = level, f"expectile:level={level}"

    def derivatives(self, target, score):
        weight = np.where(target > score, self.parameter, 1 - self.parameter)
        return weight * (target - score), weight

    def row_losses(self, target, score):
        return (self.derivatives(target, score)[0] * (target - score))[:, 0]

    def baseline(self, target, weights, offset):
        return np.array([expectile(target[:, 0], self.parameter, weights=weights)])


LEVEL = ObjectiveOption("level", "Level", default=0.5, lowest=0, highest=1)
OFFERED = Objective("expectile", "expectile", "An expectile", Expectile, LEVEL)


def test_a_registered_loss_trains_measures_saves_and_exports(monkeypatch, tmp_path):
    monkeypatch.setitem(OBJECTIVES, OFFERED.name, OFFERED)
    rng = np.random.default_rng(0)
    noise = rng.choice([0.5, 2.0], 4000)
    table = pd.DataFrame({"noise": noise, "y": noise * rng.normal(size=4000)})
    train_table(table, "y", objective="expectile:level=0.9").save(tmp_path / "model.json")
    ebm = load_model(tmp_path / "model.json")

    # Both groups have a mean of zero, so squared error would learn nothing.
    wanted = table.groupby("noise")["y"].transform(expectile, 0.9)
    np.testing.assert_allclose(predicted := ebm.predict(table), wanted, atol=0.12)
    errors = table["y"] - predicted
    loss = np.mean(np.where(errors > 0, 0.9, 0.1) * errors**2)
    assert evaluate(ebm, table, table["y"]).metrics()["value"]["expectile"] == pytest.approx(loss)
    ebm.export("python", tmp_path / "model.py")
    exported = runpy.run_path(tmp_path / "model.py")["predict"]({"noise": noise[0]})
    assert exported == pytest.approx(predicted[0])


@pytest.mark.parametrize("format", ["python", "sql", "excel", "onnx"])
def test_a_link_that_the_exports_cannot_undo_is_refused(monkeypatch, tmp_path, format):
    ebm = train_table(pd.DataFrame({"x": [1, 2] * 20, "y": np.arange(40.0)}), "y", max_rounds=5)
    root = replace(IDENTITY, name="root", apply=np.sqrt, inverse=np.square, inverse_name="square")
    monkeypatch.setattr(type(ebm._model.loss), "link", root)
    with pytest.raises(EBMError, match="The root link cannot be exported"):
        ebm.export(format, tmp_path / "model")
    assert not list(tmp_path.iterdir())
