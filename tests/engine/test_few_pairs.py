"""`interactions="auto"` keeps the pairs that the generating function has, and no others."""

import warnings
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import simulated

from ebm_engine import DataWarning
from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine.model import Recipe, TrainingFile
from ebm_engine.studies import TRAINING, run_experiment
from ebm_engine.training import STAGES, TrainingSettings, pairs_searched

TABLES = (simulated.regression, simulated.classification, simulated.multiclass)


def pairs_of(names):
    return [name for name in names if " & " in name]


def experiment(X, y, observer=None, **settings):
    table, recipe = X.assign(amount=y), Recipe("amount", "regression", tuple(X))
    return run_experiment(table, recipe, TrainingSettings(**settings), TrainingFile(), observer)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("size", "pairs"), [(0, []), (0.8, ["wave & slope"])])
def test_only_the_planted_pair_is_kept(table, size, pairs):
    ebm = (Regressor if table is simulated.regression else Classifier)().fit(*table(pair=size))
    assert pairs_of(ebm.term_names_) == pairs


@pytest.mark.parametrize("seed", range(4))
def test_noise_keeps_no_pair(seed):
    values = np.random.default_rng(seed).normal(size=(600, 9))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)
        for ebm, y in ((Regressor(), values[:, 0]), (Classifier(), values[:, 0] > 0)):
            assert not pairs_of(ebm.fit(values[:, 1:], y).term_names_)


def test_more_pairs_are_kept_than_are_usually_offered_if_all_beat_chance():
    X = np.random.default_rng(0).choice([-1.0, 1.0], (3000, 14))
    planted = list(combinations(range(14), 2))[:80]  # five for each feature would be 70
    y = sum(X[:, a] * X[:, b] for a, b in planted)
    terms = Regressor().fit(X, y).term_features_
    assert {term for term in terms if len(term) == 2} == set(planted)


def test_a_table_that_needs_many_pairs_keeps_them():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice([-1.0, 1.0], (3000, 8)), columns=list("abcdefgh"))
    planted = list(combinations("abcdef", 2))
    y = sum(X[first] * X[second] for first, second in planted) + rng.normal(size=len(X))
    kept = set(pairs_of(Regressor().fit(X, y).term_names_))
    assert kept >= set(map(" & ".join, planted))
    assert len(kept) <= len(planted) + 1  # one of the 13 others may pass by luck


@pytest.mark.parametrize("size", [0, 0.8])
@pytest.mark.parametrize("more", [{}, {"monotone_constraints": {"slope": -1}}])
def test_the_last_losses_reported_are_those_of_the_model_and_its_bags(size, more):
    reports = []
    X, y = simulated.regression(pair=size)
    done = experiment(X, y, lambda progress, _: reports.append(progress), **more)
    stages = [STAGES.index(one.stage) for one in reports]
    assert stages == sorted(stages)
    rows, own = done.part(TRAINING), [one for one in reports if one.stage == "pairs"]
    scores = done.model.sum_terms(done.model.bins(rows.features), len(rows))
    losses = [np.sqrt(np.mean((one - rows.target) ** 2)) for one in (scores, done.out_of_bag)]
    heard = [(one.training_loss, one.validation_loss) for one in own]
    assert any(np.allclose(losses, both, rtol=1e-4) for both in heard)


@pytest.mark.parametrize("interactions", ["auto", 2])
def test_a_pair_that_must_be_kept_needs_no_gain(interactions):
    kept = [("colour", "noise"), ("wave", "gone"), ("wave", "step")]
    settings = {"interactions": interactions, "kept_pairs": kept, "exclude": [("step", "wave")]}
    model = experiment(*simulated.regression(pair=0.8), **settings).model
    assert pairs_of(model.term_names) == ["noise & colour", "wave & slope"]
    assert "kept_pairs" not in model.settings


def test_pairs_searched_leaves_out_constants_and_excluded_pairs():
    X, y = simulated.regression(400)
    model = experiment(X.assign(same=1), y, exclude=[("wave", "step")]).model
    assert pairs_searched(model) == 5 * 4 // 2 - 1
    assert pairs_searched(replace(model, settings={**model.settings, "interactions": 3})) is None


@pytest.mark.parametrize("rounds", [1, 3, 9, 30, 60])
def test_few_rounds_do_not_overshoot_a_pair(rounds):
    X = np.tile([[0.0, 0], [0, 1], [1, 0], [1, 1]], (500, 1))
    y = (2 * X - 1).prod(axis=1)
    predicted = Regressor(interactions=[(0, 1)], max_rounds=rounds).fit(X, y).predict(X[:1])
    assert predicted == pytest.approx(1 - 0.5**rounds, abs=0.01)
