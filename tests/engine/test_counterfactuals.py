import numpy as np
import pandas as pd
import pytest
from simulated import classification, multiclass, regression

from ebm_engine import (
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ParameterError,
    counterfactuals,
)


def test_each_change_crosses_the_saved_cutoff_with_allowed_and_seen_values():
    X, y = classification(pair=1)
    ebm = ExplainableBoostingClassifier().fit(X, y).set_cutoff(0.3)
    allowed = ["wave", "slope", "colour"]
    for position in range(12):
        row = X.iloc[[position]]
        found = counterfactuals(ebm, row, features=allowed)
        assert found
        assert [one.distance for one in found] == sorted(one.distance for one in found)
        for one in found:
            assert (
                ebm.predict(row.assign(**one.changes))[0] == one.prediction != ebm.predict(row)[0]
            )
            assert all(
                name in allowed and (X[name] == new).any() for name, new in one.changes.items()
            )


def test_a_single_change_is_as_small_as_trying_every_value_finds():
    X, y = regression()
    ebm = ExplainableBoostingRegressor().fit(X, y)
    row = X.iloc[[0]].assign(slope=1.5)
    goal = ebm.predict(row)[0] + 1
    tried = row.loc[row.index.repeat(len(X))].assign(slope=X["slope"].to_numpy())
    [found] = counterfactuals(ebm, row, goal, features="slope")
    assert found.changes == {"slope": tried["slope"][ebm.predict(tried) > goal].max()}
    assert counterfactuals(ebm, row, goal + 100) == []


def test_a_pair_that_needs_both_changes():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: rng.choice(["off", "on"], 2000) for name in ("key", "door", "lamp")})
    ebm = ExplainableBoostingClassifier().fit(X, (X["key"] == "on") & (X["door"] == "on"))
    [found] = counterfactuals(ebm, pd.Series(dict.fromkeys(X, "off")))
    assert found.changes == {"key": "on", "door": "on"}


def test_reaching_a_named_class():
    X, y = multiclass()
    ebm = ExplainableBoostingClassifier().fit(X, y)
    row = X[ebm.predict(X) == "high"].iloc[:1]
    found = counterfactuals(ebm, row, "other")
    assert {ebm.predict(row.assign(**one.changes))[0] for one in found} == {"other"}
    with pytest.raises(ParameterError, match="already predicted"):
        counterfactuals(ebm, row, "high")


def test_the_reasons_sentence_names_the_largest_terms():
    X, y = regression()
    ebm = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    row = X.iloc[:1].assign(wave=0, step=1, slope=0, colour="blue")
    sentence = ebm.explain_local(row).describe(0)
    assert sentence.startswith("Predicted amount is raised most by step (1)")
    assert "lowered most by colour (blue)" in sentence
    sentence = ebm.explain_local(row, init_score=[-40]).describe(0)
    assert sentence.startswith("Apart from an init_score of -40, predicted amount is raised most")


@pytest.mark.parametrize("cutoff", [0, 1])
def test_a_cutoff_that_cannot_be_crossed_says_so(cutoff):
    X, y = classification(300)
    ebm = ExplainableBoostingClassifier(interactions=0).fit(X, y).set_cutoff(cutoff)
    with pytest.raises(ParameterError, match=f"cross a cut-off of {cutoff}"):
        counterfactuals(ebm, X[:1])
