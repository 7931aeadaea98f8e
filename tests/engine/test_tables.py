"""`train_table` and `score_table` are the command's own path."""

import json

import numpy as np
import pandas as pd
import polars
import pytest
import simulated

from dashboard.cli import main
from ebm_engine import DataError, DataWarning, ParameterError, score_table, train_table

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
TABLE = simulated.churn_table(300)
# Python's choices, and the command's flags for them.
CHOICES = [
    ({}, ""),
    ({"drop": "wave", "positive": "no"}, "--drop wave --positive no"),
    ({"drop": ["wave", "step"], "keep": "customer"}, "--drop wave --drop step --keep customer"),
    ({"monotone": {"wave": "up", "step": -1}}, "--monotone wave up --monotone step down"),
    ({"pair": ("wave", "step"), "exclude": "slope"}, "--pair wave step --exclude slope"),
    ({"exclude": [("wave", "step")], "max_bins": 9}, "--exclude wave step --max-bins 9"),
    ({"missing": {"colour": ["red", "blue"]}}, "--missing colour red blue"),
    ({"type": [("colour", "ignored")], "keep_case": True}, "--type colour ignored --keep-case"),
    ({"leave_out": "wave > 1", "time": "slope"}, "--leave-out wave>1 --time slope"),
    ({"class_weight": "balanced", "group": "colour"}, "--class-weight balanced --group colour"),
]


@pytest.fixture
def file(saved):
    return saved(TABLE.to_csv(index=False))


@pytest.mark.parametrize(("choices", "flags"), CHOICES, ids=[flags for _, flags in CHOICES])
def test_choices_train_the_commands_model(file, tmp_path, choices, flags):
    path = tmp_path / "model.json"
    assert main(["train", str(file), "--target", "bought", "--out", str(path), *flags.split()]) == 0
    expected = json.loads(path.read_text())
    for source in (file, pd.read_csv(file)):
        train_table(source, "bought", **choices).save(path)
        found = json.loads(path.read_text())
        for part in ("classes", "features", "terms", "schema", "test_metrics", "findings"):
            assert found[part] == expected[part]


@pytest.mark.parametrize(
    ("choices", "complaint"),
    [
        ({"exposur": "wave"}, r"no choice 'exposur' \(nearest: 'exposure'\)"),
        ({"task": "ranking"}, "task must be one of"),
        ({"positive": "yes", "threshold": 1}, "positive= or threshold=, not both"),
        ({"monotone": {"wave": "sideways"}}, "monotone= takes a column and 'up' or 'down'"),
        ({"missing": -999}, "missing= takes a dict by column"),
        ({"pair": ["wave"]}, "needs two parts"),
    ],
)
def test_a_wrong_choice_is_named(choices, complaint):
    with pytest.raises(ParameterError, match=complaint):
        train_table(TABLE, "bought", **choices)


def test_a_column_that_is_left_out_unasked_is_warned_of():
    with pytest.warns(DataWarning, match="'customer' is not a feature.* keep= uses it"):
        train_table(TABLE, "bought")


def test_a_scored_file_is_what_the_command_writes(saved, tmp_path):
    (ebm := train_table(TABLE, "bought")).save(model := tmp_path / "model.json")
    file = saved(TABLE.assign(prediction="mine", code="007").to_csv(index=False))
    out = tmp_path / "scored.csv"
    assert main(["predict", str(model), str(file), "--out", str(out), "--reasons", "2"]) == 0
    written = pd.read_csv(out, dtype={"code": str})
    pd.testing.assert_frame_equal(score_table(ebm, file, reasons=2), written, check_dtype=False)


def test_a_scored_frame_keeps_its_index_and_its_cells():
    ebm, shuffled = train_table(TABLE, "bought"), TABLE.sample(frac=1, random_state=0)
    mixed = shuffled.assign(remark=np.resize(np.array([1, "two", None], object), len(TABLE)))
    scored = score_table(ebm, mixed, leave_out="colour = red")
    kept = mixed[mixed["colour"] != "red"]
    pd.testing.assert_frame_equal(scored[kept.columns], kept)
    np.testing.assert_array_equal(scored["probability_yes"], ebm.predict_proba(kept)[:, 1])
    other = score_table(ebm, polars.from_pandas(shuffled))
    np.testing.assert_array_equal(other["probability_yes"], ebm.predict_proba(shuffled)[:, 1])


def test_a_table_that_cannot_be_scored_says_why():
    ebm = train_table(TABLE, "bought")
    with pytest.raises(DataError, match=r"needs the column\(s\) 'wave'"):
        score_table(ebm, TABLE.drop(columns="wave"))
    with pytest.raises(DataError, match="no rows"):
        score_table(ebm, TABLE[:0])
    with pytest.raises(ParameterError, match="a path or a DataFrame"):
        score_table(ebm, TABLE.to_numpy())
