"""Formulas: their arithmetic against plain Python, their mistakes, and models that hold them."""

import json
import math
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from dashboard.cli import main
from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingRegressor,
    ParameterError,
    band,
    check_data,
    counterfactuals,
    diagnose,
    evaluate,
    load_model,
    retrain,
    score_table,
    simplify,
    train_table,
)
from ebm_engine.data import formula_schema, formula_values, rows_by_recipe
from ebm_engine.model import FormulaError, TrainingFile, written_name
from ebm_engine.scoring import describe_fields, example_row, score_records
from ebm_engine.studies import refit_on_all_rows
from ebm_engine.training import TrainingSettings, train

QUICK = {"outer_bags": 2, "max_bins": 32, "interactions": 0, "n_jobs": 1}
USE = {"use": "owed / [credit limit]"}
NAN = math.nan
SMALL = pd.DataFrame(
    {
        "a": [6, -1, 0, NAN],
        "b": [4, 0, 0, 2],
        "x [1]`": [1, 2, 3, 4],
        "town": ["Ulm", " ULM", "Bonn", None],
        "opened": pd.to_datetime(["2024-01-01", "2024-02-28", None, "1969-12-31"]),
        "closed": pd.to_datetime(["2024-01-31 12:00", "2024-03-01 00:00", None, None]),
        "y": 1.0,
    }
)


def computed(text, table=SMALL):
    return formula_values(formula_schema(table, {"f": text}, TrainingFile(), "y"), "f", table)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a / b", [1.5, NAN, NAN, NAN]),
        ("= A ÷ 2 − 50%", [2.5, -1, -0.5, NAN]),
        ("-a^2 + 2**3^2", [476, 511, 512, NAN]),
        ("a ^ 0", [1, 1, 1, NAN]),
        ("[x [1]]`] + `x [1]```", [2, 4, 6, 8]),
        ("LOG(a) + Sqrt(b)", [math.log(6) + 2, NAN, NAN, NAN]),
        ("min(a, b, 5) + MAX(abs(a); 2)", [10, 1, 2, NAN]),
        ("(a = 0) + 2 * (a <> b) + 4 * (a == 6) + 8 * (b != 0)", [14, 2, 1, NAN]),
        ("-1 < a <= 6", [1, 0, 1, NAN]),
        ("If(b = 0, -1, a / b)", [1.5, -1, -1, NAN]),
        ("if(a > 0, 1, missing)", [1, NAN, NAN, NAN]),
        ("missing(a) or a > 0", [1, 0, 0, 1]),
        ("a is not null AND NOT b", [0, 1, 1, 0]),
        ("OR(a > 0, AND(b > 0, b < 3))", [1, 0, 0, 1]),
        ("a > 0 and b > 0", [1, 0, 0, NAN]),
        ("coalesce(a / b, a, 9) + nullif(b, 2)", [5.5, -1, 0, NAN]),
        ("town = 'ulm'", [1, 1, 0, NAN]),
        ('town not in ("Bonn", "Kiel") and a in (6, 0)', [1, 0, 0, NAN]),
        ("closed - opened", [30.5, 2, NAN, NAN]),
        ("floor('2024-03-01' - min(opened + 0.5, closed)) + year(opened)", [2083, 2025, NAN, NAN]),
        ("exp(a * 200) + a * 1e150 * 1e150", [NAN, NAN, 1, NAN]),
    ],
)
def test_a_formula_gives_what_a_person_would_work_out(text, expected):
    np.testing.assert_allclose(computed(text), expected, rtol=1e-15)


def random_formula(rng, depth):
    """A text, and a function of a row that computes it with None for missing."""
    if not depth:
        leaf = rng.choice(["a", "b", "0", "2", "0.5"])
        return leaf, lambda row: row[leaf] if leaf in row else float(leaf)
    (left, first), (right, second) = (random_formula(rng, rng.randrange(depth)) for _ in "lr")
    shape, meaning = rng.choice(
        [
            ("({} - {})", lambda a, b: a - b),
            ("({} * {})", lambda a, b: a * b),
            ("({} / {})", lambda a, b: a / b if b else None),
            ("({} >= {})", lambda a, b: float(a >= b)),
            ("max({}, -{})", lambda a, b: max(a, -b)),
            ("(sqrt({}) + {})", lambda a, b: math.sqrt(a) + b if a >= 0 else None),
        ]
    )

    def value(row):
        return None if None in (both := (first(row), second(row))) else meaning(*both)

    return shape.format(left, right), value


def test_random_formulas_agree_with_plain_python():
    rng = random.Random(0)
    rows = [{name: rng.choice([None, 0.0, -3.0, 0.1, 7.0]) for name in "ab"} for _ in range(25)]
    table = pd.DataFrame(rows)
    for text, value in (random_formula(rng, 5) for _ in range(80)):
        expected = np.array([value(row) for row in rows], float) + table["b"]
        np.testing.assert_array_equal(computed(f"{text} + b", table), expected, text)


def test_any_jumble_is_a_formula_or_a_mistake_with_a_place():
    rng, outcomes = random.Random(1), set()
    pieces = [*"ab()(),+-*/^<=[]'`.1 \n\0", "town", "opened", "if", "not", "in", "is", "or", "min"]
    for _ in range(600):
        text = " ".join(rng.choices(pieces, k=rng.randrange(1, 7)))
        try:
            outcomes.add(len(computed(text)))
        except FormulaError as error:
            outcomes.add(0 <= error.span[0] <= error.span[1] <= len(text) or text)
    assert outcomes == {len(SMALL), True}


def test_any_name_can_be_written():
    names = [
        "and",
        "2020",
        "a b",
        "a]]b[",
        "고객",
        "it's",
        "x.1",
        "1e3",
        "true",
        "a\nb",
        "%",
        "missing",
    ]
    table = pd.DataFrame([np.arange(len(names))], columns=names)
    assert [computed(written_name(name), table)[0] for name in names] == list(range(len(names)))


@pytest.mark.parametrize(
    ("text", "place", "complaint"),
    [
        ("a / opend", "opend", "no such column (nearest: 'opened')"),
        ("a + y", "y", "the target"),
        ("a + f", "f", "a formula too"),
        ("credit limit", "limit", "square brackets"),
        ("(a + b", "(", "never closed"),
        ("a) + (b", ")", "never opened"),
        ("a + [b", "[", "never closed"),
        ("a + / b", "/", "does not belong"),
        ("a *", "*", "value is needed"),
        ("a * 1,5", ",", "decimal point"),
        ("a % b", "%", "no such sign"),
        ("1 + if(a, b)", "if(a, b)", "takes 3 values, not 2"),
        ("2 * town", "town", "a category, not a number"),
        ("opened", "opened", "Subtract another date"),
        ("opened > '31.1.2024'", "'31.1.2024'", "2024-01-31"),
        ('"a" / 2', '"a"', "For the column, write a."),
        ("1 + 2", "1 + 2", "uses no column"),
        ("a * 1e999", "1e999", "must be between"),
        ("__import__('os')", "__import__", "no such function"),
        ("a.real", "a.real", "no such column"),
        ("(" * 40 + "a" + ")" * 40, "(", "at most 32 deep"),
        ("-" * 100 + "a", "-" * 100 + "a", "at most 64 operations"),
        ("a+" * 300 + "a", "a", "at most 500"),
        ("a" * 4001, "a", "at most 4,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_names_its_place(text, place, complaint):
    with pytest.raises(FormulaError) as caught:
        computed(text)
    start, end = pickle.loads(pickle.dumps(caught.value)).span
    assert text[start:end] == place
    assert f"'f' has a mistake at character {start + 1:,}" in str(caught.value)
    assert complaint in str(caught.value)


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    limit = rng.integers(1, 40, 900) * 100.0
    owed = (limit * rng.random(900)).round()
    X = pd.DataFrame({"owed": owed, "credit limit": limit, "age": rng.integers(20, 70, 900)})
    return X, pd.Series(10 * owed / limit + rng.normal(0, 0.3, 900), name="loss")


@pytest.fixture(scope="module")
def ebm(loans):
    return ExplainableBoostingRegressor(**QUICK, formulas=USE).fit(*loans)


@pytest.fixture(scope="module")
def from_table(loans):
    """Only the formula uses the limit, which has a missing code."""
    table = loans[0].assign(loss=loans[1])
    table.loc[::30, "credit limit"] = -1
    choices = {"drop": "credit limit", "missing": {"credit limit": -1}, "monotone": {"use": "up"}}
    return train_table(table, "loss", formulas=USE, **choices, **QUICK), table


def by_hand(X):
    return X.assign(use=X["owed"] / X["credit limit"])


def test_the_model_is_that_of_a_column_made_by_hand(loans, ebm, tmp_path):
    X, y = loans
    plain = ExplainableBoostingRegressor(**QUICK).fit(by_hand(X), y)
    ebm.save(tmp_path / "a.json"), plain.save(tmp_path / "b.json")
    loaded = load_model(tmp_path / "a.json")
    for same in (ebm, loaded, pickle.loads(pickle.dumps(ebm)), clone(loaded).fit(X, y)):
        for given in (X, X.iloc[:, ::-1], X.to_numpy(), X.assign(use="stale")):
            np.testing.assert_array_equal(same.predict(given), plain.predict(by_hand(X)))
    versions = [json.loads((tmp_path / f"{n}.json").read_text())["format_version"] for n in "ab"]
    assert versions == [3, 1]
    assert (ebm.n_features_in_, list(ebm.feature_names_in_)) == (3, list(X))
    *own, use = plain.feature_importances_
    np.testing.assert_allclose(ebm.feature_importances_, np.add(own, [use / 2, use / 2, 0]))
    slices = evaluate(ebm, X, y).actual_vs_expected("use")
    pd.testing.assert_frame_equal(slices, evaluate(plain, by_hand(X), y).actual_vs_expected("use"))


def test_lists_need_no_entry_for_a_formula_and_an_ignored_column_keeps_its_kind(loans):
    X, y = loans
    X = X.assign(age=pd.to_datetime(X["age"], unit="D"))
    formulas = {"use": "feature_0000 / feature_0001", "days": "feature_0002 - '1970-01-01'"}
    ebm = ExplainableBoostingRegressor(
        **QUICK, formulas=formulas, feature_types=["ignore"] * 3, monotone_constraints={"use": -1}
    )
    with pytest.warns(DataWarning, match="learned nothing"):
        ebm.fit(X.to_numpy(), y)
    assert ebm.term_names_ == ["use", "days"]
    days = ebm._model.features[-1]
    assert (days.lowest[0], days.highest[-1]) == (20, 69)


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [
        ({"formulas": {"AGE": "owed * 2"}}, "has the name of the column 'age'"),
        ({"formulas": {"loss": "owed * 2"}}, "has the name of the column 'loss'"),
        ({"formulas": {" ": "owed * 2"}}, "needs a name"),
        ({"formulas": ["owed * 2"]}, "must be a dict"),
        ({"formulas": USE, "feature_types": {"use": "nominal"}}, "is a number, not a category"),
        ({"formulas": USE, "feature_types": {"owed": "nominal"}}, "a category, not a number"),
    ],
)
def test_bad_parameters_are_refused(loans, parameters, complaint):
    with pytest.raises(ParameterError, match=complaint):
        ExplainableBoostingRegressor(**QUICK, **parameters).fit(*loans)


def test_a_level_that_no_row_has_is_doubted(loans):
    X = loans[0].assign(town=["Ulm", "Bonn"] * 450)
    with pytest.warns(DataWarning) as caught:
        ExplainableBoostingRegressor(**QUICK, formulas={"f": "town = 'Bon'"}).fit(X, loans[1])
    assert "no row has it (nearest: 'Bonn')" in str(caught[0].message)


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
def test_a_dropped_column_is_still_asked_for_and_its_code_comes_first(from_table):
    ebm, table = from_table
    assert ebm.term_names_ == ["owed", "age", "use"]
    assert list(ebm.feature_names_in_) == ["owed", "age", "credit limit"]
    expected = ebm.predict(table.replace({"credit limit": {-1: NAN}}))
    np.testing.assert_array_equal(ebm.predict(table), expected)
    np.testing.assert_array_equal(score_table(ebm, table.assign(use=0))["prediction"], expected)
    answers = score_records(ebm._model, table[:3].assign(use=0).to_dict("records"))
    assert [answer["prediction"] for answer in answers] == expected[:3].tolist()
    assert describe_fields(ebm._model)[-1]["formulas"] == USE
    limits = table["credit limit"]
    assert example_row(ebm._model)["credit limit"] == limits[limits > 0].median()
    without = by_hand(table).drop(columns="credit limit")
    with pytest.raises(DataError, match=r"needs the column.*'credit limit'"):
        ebm.predict(without)
    assert check_data(ebm, without).missing_columns.iloc[:, 0].tolist() == ["credit limit"]
    halved = check_data(ebm, table.assign(**{"credit limit": limits / 2}))
    assert halved.drift.iloc[0, 0] == "use"


@pytest.mark.filterwarnings("ignore:No bands of")
def test_training_again_keeps_the_formula(from_table):
    ebm, table = from_table
    model, y = ebm._model, table["loss"]
    coded = table.replace({"credit limit": {-1: NAN}})
    rows = rows_by_recipe(coded.assign(use=0), model.recipe, model.schema.training_file)
    pd.testing.assert_series_equal(rows.features["use"], by_hand(coded)["use"])
    settings = TrainingSettings(**QUICK)
    models = [
        train(rows, settings).model,
        refit_on_all_rows(coded, model, settings, None).model,
        retrain(ebm, table, y)._model,
        band(ebm, table, y)._model,
    ]
    for again in models:
        (answer,) = score_records(again, [{"owed": 900, "credit limit": 1000, "age": 40}])
        assert answer["prediction"] == pytest.approx(9, abs=1)
    assert simplify(ebm, table, y)["term_names"].iloc[-1] == ["use"]


@pytest.mark.parametrize("locked", ["owed", "credit limit"])
def test_advice_changes_columns_and_the_formula_follows(from_table, locked):
    ebm, table = from_table
    row = pd.DataFrame({"owed": [900.0], "credit limit": 1000.0, "age": 40})
    found = counterfactuals(ebm, row, 5, locked=[locked], data=table)
    assert found[0].changes.keys() == {"owed", "credit limit"} - {locked}
    for one in found:
        changed = row.assign(**one.changes)
        assert ebm.predict(changed)[0] == one.prediction < 5
    assert by_hand(row.assign(**found[0].changes))["use"][0] == pytest.approx(0.47, abs=0.06)
    assert counterfactuals(ebm, row, 5, locked=["use"], data=table) == []


def test_the_command_prints_a_remedy_that_works(loans, tmp_path, capsys):
    X, y = loans
    X.assign(loss=y).to_csv(tmp_path / "loans.csv", index=False)
    flags = [str(tmp_path / "loans.csv"), "--target=loss", f"--out={tmp_path / 'm.json'}"]
    text = "if(age < 25, -999, owed / [credit limit])"
    assert main(["train", *flags, "--outer-bags=2", "--formula", "use", text]) == 0
    assert f"Remedy: --formula use 'nullif({text}, -999)'" in capsys.readouterr().out
    assert (
        main(["train", *flags, "--outer-bags=2", "--formula", "use", f"nullif({text}, -999)"]) == 0
    )
    kinds = [finding.kind for finding in diagnose(load_model(tmp_path / "m.json"), X, y)]
    assert "suspicious_value" not in kinds
    assert main(["train", *flags, "--formula", "use", "owed / loss"]) == 1
    assert "character 8 ('loss'). That is the target" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["max(a,10,000)", "min(a, 2,500)"])
def test_thousands_are_not_taken_for_two_arguments(text):
    X = pd.DataFrame({"a": np.arange(40.0)})
    with pytest.raises(ParameterError, match="without commas"):
        ExplainableBoostingRegressor(formulas={"f": text}).fit(X, X["a"])
