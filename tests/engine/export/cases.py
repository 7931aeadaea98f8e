"""Models that are hard to export, each with typed rows and the answers that it gives for them."""

import tempfile
import warnings
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import cache

import numpy as np
import pandas as pd

from dashboard.cli import main
from ebm_engine import DataWarning, ExplainableBoostingClassifier, ExplainableBoostingRegressor
from ebm_engine.data import scoring_frame
from ebm_engine.data.reading.dates import date_part
from ebm_engine.model import (
    Column,
    ColumnKind,
    DerivedColumn,
    Feature,
    Model,
    Schema,
    SquaredError,
    Term,
    TrainingFile,
    read_model,
    write_model,
)
from ebm_engine.scoring import score

QUICK = {"outer_bags": 2, "max_rounds": 30, "max_bins": 20, "max_interaction_bins": 6, "n_jobs": 1}
AWKWARD = [
    "it's",
    'say "hi"',
    "back\\slash\\",
    "two\nlines",
    "*/ -- ;",
    "'''" + '"""',
    "select",
    "고객 등급",
    "=1+1",
    "a*",
    "a?",
    "ab",
    "~[x]:/",
    "<r>&</r>",
    "%s {0} $1",
    "a name that is far too long for any sheet",
]


@dataclass(frozen=True)
class Case:
    model: Model
    rows: pd.DataFrame
    predictions: list
    probabilities: np.ndarray | None

    def check(self, predictions, probabilities=None, rows=slice(None)):
        if self.probabilities is None:
            found = np.array([np.nan if p in (None, "") else p for p in predictions], float)
            np.testing.assert_allclose(found, self.predictions[rows], rtol=1e-9, atol=1e-10)
        else:
            assert list(predictions) == self.predictions[rows]
            np.testing.assert_allclose(probabilities, self.probabilities[rows], rtol=0, atol=1e-10)


def scored(model, rows):
    outputs = score(model, rows)
    probabilities = None if model.classes is None else outputs.probabilities
    return Case(model, rows, outputs.values.tolist(), probabilities)


def records(rows):
    """As Python values, with None for missing ones other than NaN."""
    return [
        {
            name: None if value is pd.NA or value is pd.NaT else value
            for name, value in zip(rows.columns, row, strict=True)
        }
        for row in rows.astype(object).itertuples(index=False)
    ]


def fitted(estimator, X, y):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)
        return estimator.fit(X, y)._model


def mixed_table(size, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "amount": rng.normal(size=size) * 1e3,
            "tenths": rng.integers(-5, 12, size) / 10,
            "grade": pd.Categorical(
                rng.choice(["lo", "mid", "hi"], size), ["lo", "mid", "hi"], True
            ),
            "colour": rng.choice(["red", "Red", "green", " green", "nan", "true"], size),
            "member": pd.array(rng.random(size) < 0.5, "boolean"),
            "zone": rng.choice([1, 2, 30], size),
            "joined": pd.Timestamp("1969-06-01") + pd.to_timedelta(rng.integers(0, 900, size), "D"),
        }
    )
    return X.mask(rng.random(X.shape) < 0.08)


def fitted_on_mixed(kind, target, **parameters):
    X, rng = mixed_table(500, 0), np.random.default_rng(1)
    signal = (X["amount"].fillna(0) / 1e3 * np.where(X["colour"] == "red", 1, -1)).to_numpy()
    estimator = kind(
        **QUICK,
        feature_types=[None] * 5 + ["nominal", None],
        interactions=[("amount", "colour"), ("tenths", "joined"), ("zone", "grade")],
        **parameters,
    )
    return with_distinct_scores(fitted(estimator, X, target(signal + rng.normal(size=len(X)))))


def with_distinct_scores(model, size=0.3):
    """Neighbouring bins often share a score, which would hide a wrong choice between them."""
    rng = np.random.default_rng(2)
    terms = [replace(t, scores=t.scores + rng.normal(0, size, t.scores.shape)) for t in model.terms]
    return replace(model, terms=tuple(terms))


def around(cuts):
    """Each cut, the doubles beside it, and what it is to 15 digits."""
    short = [float(f"{cut:.15g}") for cut in cuts]
    return np.concatenate([cuts, np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf), short])


def mixed_case(model):
    rows, cuts = mixed_table(90, 3), {feature.name: feature.cuts for feature in model.features}
    rows["grade"] = rows["grade"].astype(object)
    for name in ("amount", "tenths"):
        values = [*around(cuts[name]), np.inf, -np.inf, 1e300, -1e300, 1e-300]
        rows.loc[: len(values) - 1, name] = values
    seconds = np.concatenate([cuts["joined"], cuts["joined"] - 1])
    rows.loc[: len(seconds) - 1, "joined"] = pd.to_datetime(seconds, unit="s")
    rows.loc[:5, "colour"] = ["RED", "", " \t", "r*", "green ", "purple"]
    rows.loc[4:6, "zone"] = [7, 2.5, -1]
    rows.loc[6, "grade"] = "top"
    return scored(model, rows)


def binary():
    """The cut-off is one row's own probability, so that row must get the first class."""
    case = mixed_case(fitted_on_mixed(ExplainableBoostingClassifier, lambda score: score > 0))
    return scored(
        replace(case.model, cutoff=float(np.sort(case.probabilities[:, 1])[30])), case.rows
    )


def multiclass():
    labels = np.array(["낮음", "=보통 'x'", "높음\n"], object)
    return mixed_case(
        fitted_on_mixed(
            ExplainableBoostingClassifier, lambda s: labels[np.digitize(s, [-0.6, 0.6])]
        )
    )


def regression():
    return mixed_case(fitted_on_mixed(ExplainableBoostingRegressor, lambda score: 1e6 + score))


def log_link():
    model = fitted_on_mixed(ExplainableBoostingRegressor, np.exp, objective="gamma_deviance")
    return mixed_case(model)


def edited():
    estimator = ExplainableBoostingRegressor()
    estimator._model = case("regression").model
    estimator.monotonize("tenths").set_missing_score("amount", 3.0).shift("colour", 1.0, ["red"])
    return scored(estimator.remove_terms("grade")._model, case("regression").rows)


def relabelled(name, classes):
    return scored(replace(case(name).model, classes=np.array(classes)), case(name).rows)


def with_terms(name, positions):
    model = case(name).model
    return scored(replace(model, terms=tuple(model.terms[at] for at in positions)), case(name).rows)


def huge_scores(name):
    return scored(with_distinct_scores(case(name).model, 1000), case(name).rows)


def vanishing_mean():
    model = case("log link").model
    return scored(replace(model, intercept=np.array([-800.0])), case("log link").rows)


def awkward_text():
    rng = np.random.default_rng(4)
    levels = [*AWKWARD, "carriage\rreturn", "TRUE", "1.0", "😀"]
    X = pd.DataFrame({name: rng.choice(levels, 200) for name in AWKWARD})
    y = pd.Series(rng.choice(AWKWARD[:6], len(X)), name='"""\n*/ raise')
    estimator = ExplainableBoostingClassifier(**QUICK, interactions=[(0, 1), (3, 8)])
    rows = X[:25].copy()
    rows.iloc[0] = "abc"
    return scored(with_distinct_scores(fitted(estimator, X, y)), rows)


def staircases(cuts_by_name):
    """A regression with a step at every cut."""
    features, terms = [], []
    for position, (name, cuts) in enumerate(cuts_by_name.items()):
        edges = np.append(cuts[:1] - 1 if len(cuts) else 0.0, cuts)
        features.append(Feature(name, "continuous", cuts, edges, edges))
        bins = np.arange(len(cuts) + 2)
        scores = (bins + np.sqrt(position))[:, None]
        terms.append(Term((position,), (bins,), scores, scores * 0, bins + 1, scores))
    schema = Schema().with_features(features)
    return Model(tuple(features), tuple(terms), np.array([0.25]), SquaredError(), schema)


def awkward_cuts():
    rng = np.random.default_rng(5)
    sizes = rng.normal(size=30) * 10.0 ** rng.integers(-25, 25, 30)
    cuts = np.unique([*sizes, 0.3, 0.1 + 0.2, 2.5, 3.0, 2.0**53, 1e22, 1e23, 1e-300, 1e300, -1e300])
    model = staircases({"x": cuts, "constant": np.empty(0)})
    return scored(model, pd.DataFrame({"x": [*around(cuts), 0.0], "constant": 1.0}))


def empty_and_numbered_columns():
    """Columns named by numbers, of which two were never filled in."""
    rng = np.random.default_rng(7)
    X = pd.DataFrame({0: rng.choice([0.1, 0.2, 0.1 + 0.2], 60), 1: np.nan, 2: np.nan})
    estimator = ExplainableBoostingRegressor(
        **QUICK, feature_types=["nominal", "nominal", "continuous"], interactions=[(0, 1), (1, 2)]
    )
    rows = X[:12].rename(columns=str)
    rows.iloc[0] = 5.0
    return scored(with_distinct_scores(fitted(estimator, X, rng.normal(size=len(X)))), rows)


def trained_from_file(table, rows, *flags):
    """The answers are those of `ebm predict`."""
    with tempfile.TemporaryDirectory() as folder:
        old, new, path, out = (f"{folder}/{name}" for name in ("a.csv", "b.csv", "m.json", "c.csv"))
        table.to_csv(old, index=False)
        rows.to_csv(new, index=False)
        quick = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
        assert main(["train", old, "--target", "y", "--out", path, *quick, *flags]) == 0
        model = with_distinct_scores(read_model(path))
        write_model(model, path)
        assert main(["predict", path, new, "--out", out]) == 0
        answers = pd.read_csv(out)
    shares = None if model.classes is None else answers.filter(like="probability_").to_numpy()
    return Case(model, rows, answers["prediction"].tolist(), shares)


def recipe(exposure, with_formulas=False):
    rng = np.random.default_rng(6)
    size, towns = 700, ["New York", "Évry", "Київ", "서울", "Straße", "unknown", "a*"]
    table = pd.DataFrame(
        {
            "gas": rng.choice([-200, *np.arange(20) / 4], size),
            "seen": pd.Timestamp("1967-01-01")
            + pd.to_timedelta(rng.integers(0, 60_000, size), "h"),
            "town": rng.choice([*towns, "new york "], size),
            "code": rng.choice(["007", "012", "100", "-9"], size),
            "flag": rng.choice(["TRUE", "FALSE"], size),
            "years": rng.uniform(0.1, 2, size),
        }
    )
    table.loc[::40, "seen"] = pd.Timestamp("1901-01-01")
    rows = table[:70].assign(code=rng.choice([7, 12, 100, -9, 5, np.nan], 70))
    rows["flag"] = pd.array(rng.choice([True, False, None], 70), "boolean")
    spellings = [
        " NEW YORK\t",
        "New  York",
        "éVRY",
        "E\u0301vry",
        "КИЇВ",
        "\u3000서울",
        "STRASSE",
    ]
    rows.loc[:11, "town"] = [*spellings, "Unknown ", "ab", " ", None, "Paris"]
    moments = ["1969-12-31 23:59:59", "1970-01-01", "1968-02-29 05:00", "2400-03-01", None]
    rows.loc[1:5, "seen"] = pd.to_datetime(moments, format="ISO8601")
    rows.loc[:4, "years"] = [0, -1, np.nan, np.inf, 99]
    hours = table["seen"].dt.hour + table["seen"].dt.day_of_week + table["seen"].dt.month
    counts = rng.poisson(table["years"] * hours / 9 * (1 + table["town"].str.len() / 9))
    flags = [
        *("--missing", "gas", "-200", "--missing", "town", "unknown", "--missing", "code", "-9"),
        *("--missing", "seen", "1901-01-01 00:00:00", "--missing", "years", "99"),
        *("--date-parts", "seen", "year", "month", "weekday", "hour", "--keep", "seen"),
        *(
            "--type",
            "code",
            "category",
            "--pair",
            "town",
            "seen (weekday)",
            "--pair",
            "gas",
            "code",
        ),
    ]
    if with_formulas:
        flags += [
            *(
                "--formula",
                "gas a year",
                "GAS / years + [seen (hour)] + ('1971-01-01' - seen) / 999",
            ),
            *(
                "--formula",
                "there",
                "(town in ('new york', 'ÉVRY')) + 2 * (code = 7) + 4 * (flag = true)",
            ),
            *(
                "--formula",
                "weekend",
                "if(missing(town), 2, [seen (weekday)] in ('Saturday', 'Sunday'))",
            ),
            *("--formula", "town and code", "combine(town, code)"),
            *("--formula", "flag and town", "combine(flag, town)"),
            *("--drop", "flag", "--pair", "there", "gas a year"),
        ]
    if exposure:
        return trained_from_file(table.assign(y=counts), rows, *flags, "--exposure", "years")
    rows["code"] = rng.choice(
        ["007", "7.0", " 12", "+100.00", "1,00", "-9.0", "-9", "5", ""], len(rows)
    )
    return trained_from_file(table.assign(y=np.where(counts > 3, "many", "few")), rows, *flags)


def date_parts_as_categories():
    """Only parts of the date are used, and training saw neither every year nor every weekday."""

    def with_parts(dates):
        parts = {f"seen ({part})": date_part(dates, part) for part in ("year", "weekday")}
        return pd.DataFrame(parts)

    days = pd.Series(pd.to_datetime(["2019-03-05", "2021-03-05", "2022-03-06"] * 20))
    estimator = ExplainableBoostingRegressor(**QUICK, feature_types=["nominal"] * 2, interactions=1)
    model = with_distinct_scores(fitted(estimator, with_parts(days), np.arange(len(days)) % 3.0))
    derived = tuple(DerivedColumn(f"seen ({part})", "seen", part) for part in ("year", "weekday"))
    schema = Schema((Column("seen", ColumnKind.DATE),), derived, training_file=TrainingFile())
    dates = pd.Series(
        [*pd.date_range("2017-01-01", "2024-12-31", freq="100D"), None], dtype="M8[us]"
    )
    answers = scored(replace(model, schema=schema), with_parts(dates))
    return replace(answers, rows=dates.to_frame("seen"))


def clocks():
    """Times and durations on each cut, and a second before it."""
    rng = np.random.default_rng(8)
    X = pd.DataFrame(
        {
            "start": [time(*divmod(int(minute), 60)) for minute in rng.integers(0, 1440, 300)],
            "wait": pd.to_timedelta(rng.integers(-40, 400, 300) * 450.5, unit="s"),
        }
    )
    estimator = ExplainableBoostingRegressor(**QUICK, interactions=1, binning="quantile_humanized")
    model = with_distinct_scores(fitted(estimator, X, rng.normal(size=len(X))))
    starts, waits = (np.append(one.cuts, one.cuts - 1)[:36] for one in model.features)
    rows = pd.DataFrame(
        {
            "start": [(datetime.min + timedelta(seconds=one)).time() for one in starts],
            "wait": pd.to_timedelta(waits, unit="s"),
        }
    )
    rows.iloc[3] = None
    return scored(model, rows)


def other_dtypes():
    """Trained on booleans, flags and decimals, and scored on each in another dtype."""
    rng = np.random.default_rng(9)
    X = pd.DataFrame(
        {
            "member": rng.random(300) < 0.5,
            "paid": rng.random(300) < 0.5,
            "flag": rng.integers(0, 2, 300),
            "dose": rng.choice([0.1, 0.3, 0.7], 300),
            "tenths": rng.integers(0, 15, 300) / 10,
            "code": rng.choice(["1_10", "11_0", "110"], 300),
        }
    )
    types = [None, None, "nominal", "nominal", "quantile_humanized", None]
    estimator = ExplainableBoostingRegressor(**QUICK, feature_types=types, interactions=2)
    model = with_distinct_scores(fitted(estimator, X, rng.normal(size=len(X))))
    rows = X[:60].astype({"member": int, "paid": float, "flag": bool})
    rows[["dose", "tenths"]] = rows[["dose", "tenths"]].astype(np.float32).astype(float)
    return replace(scored(model, X[:60]), rows=rows)


EXACT_FORMULAS = [
    "a / b",
    "whole / `it's [b]`",
    "a - b + 0.1",
    "(a + b) * a * a",
    "-a ^ 2 + min(a, b, 1) - max(abs(a), whole)",
    "floor(a * 10) + sqrt(b)",
    "(a + 0.2 = b) + 2 * (a + 0.2 <= b) + 4 * (a > b) + 8 * (a <> whole)",
    "if(a > 0 and b > 0, 1, 2) + 4 * (missing(a) or not b)",
    "coalesce(a / b, nullif(whole, 2), -1)",
    "(ended - began) + (began >= '1970-01-10') / 4 + month(ended)",
    "(colour = 'it''s') + 2 * (colour in ('red', 'Red')) + 4 * (member = true)",
    "if(colour is missing, -1, zone = 30) + wait / 60",
    " + ".join(["a", *["whole"] * 60]),
]
ROUNDED_FORMULAS = ["log(a) + exp(b)", "a ^ b", "exp(a * 300) * exp(-a * 200)", "0 ^ b + (-2) ^ a"]


def formulas():
    """Each result has a bin of its own, and lies on its lower cut if it is exact everywhere."""
    numbers = [0, 0.1, 0.3, -2, 0.1 + 0.2, 3, -0.5, np.nan, np.inf, 1e149, -1e200, 1e-149, 1e-300]
    rng, size = np.random.default_rng(10), 60
    a, b = np.array([(0.1, 0.3), (0.3, 0.1 + 0.2), (0, 0), *rng.choice(numbers, (size - 3, 2))]).T
    days = pd.Timestamp("1969-12-20") + pd.to_timedelta(
        rng.integers(0, 999, (2, size)).ravel(), "h"
    )
    others = {
        "began": days[:size],
        "ended": days[size:],
        "colour": rng.choice(["red", "Red", "RED", "it's", " "], size),
        "member": pd.array(rng.random(size) < 0.5, "boolean"),
        "wait": pd.to_timedelta(rng.integers(-40, 400, size) * 45.5, unit="s"),
    }
    X = pd.DataFrame(others).mask(rng.random((size, len(others))) < 0.1).assign(a=a, b=b)
    X[["whole", "it's [b]", "zone"]] = rng.choice([0, 1, 2, 30, 2**40], (size, 3))
    texts = [*EXACT_FORMULAS, *ROUNDED_FORMULAS]
    named = dict(zip([*AWKWARD, "last"], texts, strict=True))
    estimator = ExplainableBoostingRegressor(
        **QUICK, formulas=named, feature_types={"zone": "nominal"}, interactions=0
    )
    model = fitted(estimator, X, rng.normal(size=size))
    frame, cuts = scoring_frame(model, X), {}
    for name, text in named.items():
        values = np.unique(frame[name].dropna())
        margin = np.abs(values) * 1e-9 if text in ROUNDED_FORMULAS else 0
        cuts[name] = np.unique([*(values - margin), *np.nextafter(values + margin, np.inf)])
        cuts[name] = cuts[name][np.abs(cuts[name]) != 5e-324]
    return replace(scored(replace(staircases(cuts), schema=model.schema), frame), rows=X)


def combinations():
    """Parts that hold the separator, are missing, unseen or of another dtype, or are no feature."""
    rng = np.random.default_rng(11)
    levels = ["a × b", "a", "b × a", "(missing)", '"a"', "=1+1", "it's", "A", None]
    X = pd.DataFrame({name: rng.choice(levels, 150) for name in ("first", "second")})
    X = X.assign(member=rng.random(150) < 0.5, zone=rng.choice([1, 2, 30], 150))
    estimator = ExplainableBoostingRegressor(
        **QUICK,
        formulas={"both": "combine(first, second)", "codes": "combine(member, zone)"},
        feature_types={"zone": "nominal"},
        exclude=["second"],
        interactions=[("both", "codes")],
    )
    model = with_distinct_scores(fitted(estimator, X[:90], rng.normal(size=90)))
    rows = X[70:].reset_index(drop=True)
    rows.loc[:2, "first"], rows.loc[2:4, "second"], rows.loc[5, "zone"] = "new", "a ", 7
    rows.loc[6, ["first", "second"]] = None
    answers = scored(model, scoring_frame(model, rows))
    return replace(answers, rows=rows.astype({"member": int, "zone": float}))


BUILDERS = {
    "formulas": formulas,
    "combinations": combinations,
    "clocks": clocks,
    "other dtypes": other_dtypes,
    "binary": binary,
    "multiclass": multiclass,
    "regression": regression,
    "log link": log_link,
    "edited": edited,
    "float labels": lambda: relabelled("binary", [2.0, 10.0]),
    "integer labels": lambda: relabelled("multiclass", [-1, 0, 7]),
    "features only in pairs": lambda: with_terms("regression", [9, 1, 7]),
    "no terms": lambda: with_terms("multiclass", []),
    "only an intercept": lambda: with_terms("log link", []),
    "huge log-odds": lambda: huge_scores("binary"),
    "huge class scores": lambda: huge_scores("multiclass"),
    "vanishing mean": vanishing_mean,
    "awkward text": awkward_text,
    "awkward cuts": awkward_cuts,
    "empty and numbered columns": empty_and_numbered_columns,
    "recipe": lambda: recipe(exposure=False),
    "recipe with exposure": lambda: recipe(exposure=True),
    "recipe with formulas": lambda: recipe(exposure=True, with_formulas=True),
    "date parts as categories": date_parts_as_categories,
}


@cache
def case(name):
    return BUILDERS[name]()
