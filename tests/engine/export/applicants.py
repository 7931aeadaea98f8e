"""Simulated loans and policies with awkward names, and a plain way to look up their bands."""

import re
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from ebm_engine import ExplainableBoostingClassifier, ExplainableBoostingRegressor

QUICK = {"outer_bags": 2, "n_jobs": 1}
JOB = "=job '*/ --"
JOBS = ["=1+1", "a*", "it's", "007", "two\nlines", "<r>&</r>", "고객"]
UNSEEN = "(not seen in training)"
BANDS = {
    "bands": {"age": [30, 45, 60], "late": [1, 6], "region": [["N", "S"], ["E"], ["W"]]},
    "special": {"late": [3]},
}


def people(size, seed):
    """Features, and their true effect. `late` has a code in the middle of its range."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, size).astype(float),
            "late": rng.integers(0, 9, size).astype(float),
            "region": rng.choice(list("NSEW"), size, p=[0.4, 0.3, 0.2, 0.1]),
            JOB: rng.choice(JOBS, size),
            "debt": rng.uniform(0, 1, size).round(2),
        }
    )
    effect = (45 - X["age"]) / 40 + np.where(X["late"] == 3, -1, X["late"] / 8) + X["debt"]
    effect += 0.6 * (X["region"] == "W") + X[JOB].map(JOBS.index) / 8
    effect += 0.8 * (X["age"] < 30) * (X["region"] == "E")
    X.loc[::11, "age"] = np.nan
    return X, effect.to_numpy()


def new_people():
    """Rows on the edges, with missing values that training never met, and with unseen levels."""
    X = people(40, 9)[0]
    X.loc[1:4, "age"] = [30, 29.999, 60, 200]
    X.loc[5:8, "late"] = [np.nan, 3, 4, -4]
    X.loc[9:10, "region"] = ["Atlantis", None]
    X.loc[10:11, JOB] = ["ab", None]
    X.loc[12, "debt"] = np.nan
    return X


def loans(size=2500, seed=0):
    X, effect = people(size, seed)
    is_bad = np.random.default_rng([seed, 1]).random(size) < expit(effect - 2.5)
    return X, pd.Series(np.where(is_bad, "yes", "no"), name="bad")


def policies(size=2500, seed=0):
    X, effect = people(size, seed)
    rng = np.random.default_rng([seed, 1])
    years = rng.uniform(0.1, 1, size).round(2)
    return X, pd.Series(rng.poisson(years * np.exp(effect)), name="claims"), years


@cache
def _lender():
    return ExplainableBoostingClassifier(interactions=0, **BANDS, **QUICK).fit(*loans())


def lender():
    return _lender().copy()


@cache
def _insurer():
    X, y, years = policies()
    pairs = {"interactions": [["age", "region"]], "max_bins": 12}
    ebm = ExplainableBoostingRegressor(objective="poisson_deviance", **pairs, **BANDS, **QUICK)
    return ebm.fit(X, y, init_score=np.log(years))


def insurer():
    return _insurer().copy()


def band_of(value, labels):
    """Find a value's band from the labels alone, as a reader of the table would."""
    if pd.isna(value):
        return "missing"
    if isinstance(value, str):
        return next((one for one in labels if value in re.split(", | or ", one)), UNSEEN)
    if f"{value:g}" in labels:
        return f"{value:g}"
    for label in labels:
        low = re.match(r"([-\d.]+) (to|or)", label)
        high = re.search(r"under ([-\d.]+)", label)
        if (
            (low or high)
            and (not low or value >= float(low[1]))
            and (not high or value < float(high[1]))
        ):
            return label
    return "any value"


def looked_up(table, X, column):
    """Each row's entry in each feature's part of a table."""
    found = {}
    for name in X.columns:
        entries = table[table["feature"] == name].set_index("band")[column]
        found[name] = [entries[band_of(value, entries.index)] for value in X[name]]
    return pd.DataFrame(found)


def priced(ebm, X, **options):
    """Each row's rate, from the rating table alone."""
    table = ebm.rating_table(all_bands=True, **options)
    pair = ebm.two_way_table("age & region", **options)
    cells = [
        pair.loc[band_of(age, pair.index), band_of(region, pair.columns)]
        for age, region in zip(X["age"], X["region"], strict=True)
    ]
    return table["relativity"][0] * looked_up(table, X, "relativity").prod(axis=1) * cells


def rates(ebm, X):
    return ebm.predict(X, init_score=np.zeros(len(X)))
