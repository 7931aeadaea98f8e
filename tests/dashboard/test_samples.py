"""The samples show what they promise."""

import numpy as np
import pandas as pd
import pytest

from dashboard.folders import SAMPLES as FOLDER
from dashboard.services.samples import SAMPLES, open_sample
from dashboard.storage import Workspace
from data import generate
from ebm_engine import ExplainableBoostingClassifier, read_table


@pytest.mark.parametrize("name", generate.FILES)
def test_each_file_is_what_its_generator_makes(name):
    made = generate.FILES[name]()
    pd.testing.assert_frame_equal(read_table(FOLDER / name).frame, made, check_dtype=False)


@pytest.mark.parametrize("key", SAMPLES)
def test_a_sample_opens_once_with_its_target(tmp_path, key):
    datasets = Workspace(tmp_path).datasets
    table = datasets.table(first := open_sample(datasets, key))
    assert f"{table.rows:,}" in SAMPLES[key].about or table.rows == 1_000_000
    assert table.column(SAMPLES[key].suggested["target"]).missing == 0
    assert open_sample(datasets, key) == first


def test_the_kart_pair_shows_both_halves():
    X = generate.kart_licenses()
    model = ExplainableBoostingClassifier().fit(
        X.iloc[:, :-1], X["license"].isin(["L2", "L1", "Pro"])
    )
    strongest = model.explain_global().to_frame().query("kind == 'pair'").index[0]
    assert model.term_names_[strongest] == "difficulty_3_record_min & difficulty_4_record_mean"
    effect = model.eval_terms(X)[:, strongest]
    best, mean = (X[name].rank(pct=True) for name in model.term_names_[strongest].split(" & "))
    assert effect[(mean < 0.2) & (best > 0.7)].mean() > 0.5
    assert effect[(best < 0.15) & (mean > 0.6)].mean() < -0.5


def test_the_pneumonia_shape_has_a_narrow_dip_at_300():
    X = generate.pneumonia().drop(columns="patient_id")
    model = ExplainableBoostingClassifier().fit(X.drop(columns="died"), X["died"])
    probe = X.iloc[[0] * 5].assign(pf_ratio=[120, 290, 300, 310, 480])
    low, before, dip, after, high = model.eval_terms(probe)[:, model.term_names_.index("pf_ratio")]
    assert low > np.mean([before, after]) + 0.5 > high + 1
    assert dip < min(before, after) - 1
