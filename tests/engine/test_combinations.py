"""`combine(a, b)`, and the search that finds such formulas."""

import warnings
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingRegressor,
    ParameterError,
    check_data,
    counterfactuals,
    diagnose,
    load_model,
    retrain,
    score_table,
    suggest_formulas,
    train_table,
)
from ebm_engine.model import combined_name, combined_parts
from ebm_engine.text import nearest
from ebm_engine.training import trials

BOTH = {"both": "combine(team, role)"}
quiet = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")


def staff(rows=900, seed=0):
    """Only managers in Sales earn more. Nobody in Legal is a clerk."""
    rng = np.random.default_rng(seed)
    teams, roles = ["Sales", "Legal", "Stores", None], ["Manager", "Clerk", "Driver", None]
    X = pd.DataFrame({"team": rng.choice(teams, rows), "role": rng.choice(roles, rows)})
    X = X[(X["team"] != "Legal") | (X["role"] != "Clerk")].reset_index(drop=True)
    X["age"] = rng.uniform(20, 60, len(X))
    pay = 5.0 * ((X["team"] == "Sales") & (X["role"] == "Manager"))
    return X, (pay + rng.normal(0, 0.1, len(X))).rename("pay")


def people(*pairs):
    return pd.DataFrame(pairs, columns=["team", "role"]).assign(age=40.0)


def fitted(**parameters):
    return ExplainableBoostingRegressor(formulas=BOTH, interactions=0, **parameters).fit(*staff())


def effects(ebm, X):
    return ebm.eval_terms(X)[:, ebm.term_names_.index("both")]


def test_no_two_combinations_share_a_name():
    parts = ["a", "a × a", "×", '"', '"a"', '" × "', "(missing)", " a ", "a\n", None]
    assert all(combined_parts(combined_name(*two)) == two for two in product(parts, repeat=2))
    assert combined_name("Sales", None) == "Sales × (missing)"


def test_a_combination_learns_what_its_columns_cannot_and_survives_the_file(tmp_path):
    fitted().save(tmp_path / "m.json")
    rows = people(("Sales", "Manager"), ("Sales", "Clerk"), (None, "Manager"), (None, None))
    ebm = load_model(tmp_path / "m.json")
    assert ebm.predict(rows) == pytest.approx([5, 0, 0, 0], abs=0.15)
    shifted = ebm.shift("both", 2.0, ["(missing) × Manager"])
    assert shifted.predict(rows) == pytest.approx([5, 0, 2, 0], abs=0.15)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("combine(team, role) + 1", "must be the whole formula"),
        ("combine(combine(team, role), team)", "must be the whole formula"),
        ("combine(team, TEAM)", "two different columns"),
        ("combine(team, age)", "This is a number"),
        ("combine(team, 'x')", "two columns of categories"),
        ("combine(team)", "takes 2 values"),
    ],
)
def test_a_mistake_is_named(text, complaint):
    with pytest.raises(ParameterError, match=complaint):
        ExplainableBoostingRegressor(formulas={"both": text}).fit(*staff())


@quiet
def test_too_many_combinations_are_refused():
    X = pd.DataFrame(product(range(256), repeat=2), columns=["team", "role"], dtype="category")
    with pytest.raises(DataError, match="'both' has 65,536 levels, and the limit is 65,534"):
        ExplainableBoostingRegressor(formulas=BOTH).fit(X, X.index % 3)


def test_a_new_combination_adds_nothing_quietly_and_a_new_part_is_reported_once():
    ebm, new = fitted(), people(("Legal", "Clerk"))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert effects(ebm, new) == [0]
    assert check_data(ebm, new).unseen_levels.empty
    strange = people(("Legal", "Clerk"), ("Sales", "Pilot"))
    assert check_data(ebm, strange).unseen_levels["level"].tolist() == ["Pilot"]
    with pytest.warns(DataWarning, match="in 1 row.*'Sales × Pilot'"):
        assert effects(fitted(feature_types={"role": "ignore"}), strange).tolist() == [0, 0]


@quiet
@pytest.mark.parametrize("drop", [[], ["team", "role"]])
def test_a_part_is_matched_as_its_column_is_even_if_that_is_no_feature(drop):
    X, y = staff()
    table = X.assign(pay=y, role=X["role"].fillna("none").replace("Manager", "007"))
    ebm = train_table(table, "pay", formula=BOTH, drop=drop, missing={"role": ["none"]})
    plain = people(("Sales", "007"), ("Sales", None), ("Stores", "007"))
    loose = people((" SALES", "7.0"), ("sales", "None"), ("Stores ", "7"))
    assert score_table(ebm, loose)["prediction"].tolist() == ebm.predict(plain).tolist()
    assert ebm.predict(plain)[0] > 4
    assert effects(ebm, loose).tolist() == [0, 0, 0]  # `predict` takes levels as they stand


@quiet
def test_a_kept_combination_holds_when_a_later_file_spells_its_parts_otherwise():
    (X, y), (later, _) = staff(), staff(seed=1)
    ebm = train_table(X.assign(pay=y), "pay", formula=BOTH, drop=["team"], interactions=0)
    later = later.assign(team=later["team"].str.upper())
    later.loc[:30, ["team", "role"]] = "LEGAL", "Clerk"
    again = retrain(ebm, later, later["age"], keep=["both"])
    assert effects(again, X).tolist() == effects(ebm, X).tolist()
    assert set(again._model.levels_by_name["team"]) == {"Sales", "Legal", "Stores"}


@pytest.mark.parametrize("types", [None, {"role": "ignore"}])
def test_a_counterfactual_changes_the_parts_and_the_combination_follows(types):
    ebm, X = fitted(feature_types=types), staff()[0]
    (found,) = counterfactuals(ebm, people(("Legal", "Driver")), 4.0, data=X)
    assert found.changes == {"team": "Sales", "role": "Manager"}


def shops(seed, effect=1.0, rows=4000, levels=80):
    """Each shop sells a few products, and each of those has an effect of its own there."""
    rng = np.random.default_rng(seed)
    shop, shelf = rng.integers(0, levels, rows), rng.integers(0, 5, rows)
    product = rng.integers(0, levels, (levels, 5))[shop, shelf]
    X = pd.DataFrame({"shop": shop, "product": product, "till": rng.integers(0, 40, rows)})
    truth = rng.normal(size=levels)[shop] + effect * rng.normal(size=(levels,) * 2)[shop, product]
    return X.astype("category"), truth + rng.normal(size=rows)


def found_in(X, y, **parameters):
    ebm = ExplainableBoostingRegressor(formulas="auto", **parameters).fit(X, y)
    return list(ebm._model.schema.formulas)


@quiet
def test_the_search_finds_a_sparse_table_that_predicts_new_rows_better(monkeypatch):
    monkeypatch.setattr(trials, "_MOST_ROWS", 700)  # so that it needs the larger trial
    X, y = shops(0)
    plain = ExplainableBoostingRegressor().fit(X[:3000], y[:3000])
    found = suggest_formulas(plain, X[:3000], y[:3000])
    assert found["formula"].tolist() == ["combine(shop, product)"]
    better = ExplainableBoostingRegressor(formulas="auto").fit(X[:3000], y[:3000])
    assert better.score(X[3000:], y[3000:]) > plain.score(X[3000:], y[3000:]) + 0.05


@quiet
@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_combined_for_noise_or_for_effects_that_add(seed):
    X, y = shops(seed, effect=0)
    assert not found_in(X, y)
    assert not found_in(X, np.random.default_rng(seed).permutation(y))


@quiet
def test_nothing_is_combined_from_an_identifier_small_categories_or_an_excluded_pair():
    X, y = shops(0)
    assert not found_in(X, y, exclude=[("shop", "product")])
    assert not found_in(*shops(0, levels=12))
    X, y = shops(0, rows=2000, levels=150)
    assert found_in(X, y) and not found_in(X.rename(columns={"shop": "customer_id"}), y)


def coded_shops():
    """Each shop and product has its own effect, which makes up four fifths of the variance."""
    rng = np.random.default_rng(0)
    shop = rng.integers(0, 80, 3000)
    sold = rng.integers(0, 80, (80, 5))[shop, rng.integers(0, 5, 3000)]
    y = 2 * rng.normal(size=(80, 80))[shop, sold] + rng.normal(size=3000)
    return pd.DataFrame({"shop": shop, "product": sold}), pd.Series(y, name="y")


@quiet
def test_a_strong_combination_is_no_leak_and_hides_none():
    X, y = coded_shops()
    ebm = ExplainableBoostingRegressor(formulas={"c": "combine(shop, product)"}, interactions=0)

    def leaks(X):
        found = diagnose(ebm.fit(X, y), X, y)
        return [one.feature for one in found if one.kind == "leak"]

    X = X.astype("category")
    assert leaks(X) == []
    assert leaks(X.assign(later=y + np.random.default_rng(1).normal(size=len(y)))) == ["later"]


@quiet
def test_codes_that_a_table_reads_as_numbers_are_not_combined():
    X, y = coded_shops()
    types = dict.fromkeys(X, "nominal")
    ebm = train_table(X.assign(y=y), "y", formulas="auto", feature_types=types, interactions=0)
    assert ebm.term_names_ == ["shop", "product"]


@quiet
def test_a_clone_combines_codes_that_are_no_feature():
    X, y = coded_shops()
    types, formula = dict.fromkeys(X, "category"), {"c": "combine(shop, product)"}
    ebm = train_table(X.assign(y=y), "y", type=types, formula=formula, drop="product")
    assert clone(ebm).fit(X, y).score(X, y) > 0.75


@pytest.mark.parametrize(
    ("text", "hint"),
    [("team * role", "join two: combine"), ('combine("team", role)', "For the column, write team")],
)
def test_a_mistaken_combination_is_shown_the_way(text, hint):
    with pytest.raises(ParameterError, match=hint):
        ExplainableBoostingRegressor(formulas={"f": text}).fit(*staff())


@quiet
def test_an_identifier_that_repeats_is_not_called_useless_and_codes_get_no_spelling_hints():
    X, y = coded_shops()
    X = pd.DataFrame({"shop_id": (X["shop"] * 80 + X["product"] + 10_000).astype("category")})
    ebm = ExplainableBoostingRegressor().fit(X, y)
    (said,) = (one.message for one in diagnose(ebm, X, y) if one.kind == "identifier")
    assert "helps only for those seen in training" in said
    assert (nearest("16153", ["31615"]), nearest("123", ["1234", "00123"])) == (None, "00123")
