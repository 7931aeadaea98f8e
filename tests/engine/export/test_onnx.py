"""The graph, run by onnxruntime."""

from dataclasses import replace

import numpy as np
import onnx
import pandas as pd
import pytest
from engine.export.cases import BUILDERS, case, scored, staircases
from engine.export.running import onnx_results

from ebm_engine.model import Feature, Schema, TrainingFile


@pytest.mark.parametrize("name", BUILDERS)
def test_the_graph_predicts_as_the_model_does(exported, name):
    path = exported(case(name).model, "onnx")
    onnx.checker.check_model(path, full_check=True)
    results = onnx_results(path, case(name).rows)
    case(name).check(*results)
    assert type(results[0][0]) is type(case(name).predictions[0])
    case(name).check(*onnx_results(path, case(name).rows[:1]), rows=slice(1))


def test_inputs_may_be_named_like_other_tensors(exported):
    names = ["prediction", "constant_1", "Add_5", "rows"]
    rows = pd.DataFrame(np.eye(len(names)), columns=names)
    given = scored(staircases(dict.fromkeys(names, np.array([0.5]))), rows)
    renamed = rows.rename(columns={"prediction": "input_prediction"})
    given.check(*onnx_results(exported(given.model, "onnx"), renamed))


def test_thousands_of_levels_match_in_any_case(exported):
    levels = tuple(f"Shop {number}" for number in range(3000))
    model = staircases({"shop": np.arange(len(levels) - 1.0)})
    features = (Feature("shop", "nominal", levels=levels),)
    schema = Schema(training_file=TrainingFile()).with_features(features)
    model = replace(model, features=features, schema=schema)
    rows = pd.DataFrame({"shop": [*levels[::7], "Shop"]})
    shouted = rows.assign(shop=rows["shop"].str.upper() + " ")
    scored(model, rows).check(*onnx_results(exported(model, "onnx"), shouted))
