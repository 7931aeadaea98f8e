"""The same values give the same prediction, in any container and any dtype."""

import runpy
import sqlite3
import warnings
from contextlib import closing
from datetime import time, timedelta

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from engine.export.cases import records, with_distinct_scores
from engine.export.running import onnx_results

from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ParameterError,
    score_table,
    train_table,
)
from ebm_engine.model import as_numbers
from ebm_engine.scoring import score_records

QUICK = {"outer_bags": 2, "interactions": 0, "max_rounds": 40, "n_jobs": 1}
ROWS = 200


def arrow(kind):
    return lambda column: column.astype(pd.ArrowDtype(kind))


def typed(dtype):
    return lambda column: column.astype(dtype)


def as_text(column):
    return column.map(str, na_action="ignore")


FLOATS = [
    *map(typed, ("float32", "Float32", "Float64", "Sparse[float32]", object)),
    arrow(pa.float32()),
    lambda column: column.astype("float32").astype("category"),
    lambda column: pd.Series(list(column.to_numpy("float32")), dtype=object),
]
# Each column's other dtypes.
DTYPES = {
    "amount": [*FLOATS, as_text],
    "dose": [*FLOATS, typed("category")],
    "count": [*map(typed, ("int8", "uint16", "Int64", "float32", object)), arrow(pa.int32())],
    "member": [*map(typed, ("int64", "float64", "boolean", object)), arrow(pa.bool_())],
    "code": [*map(typed, ("category", "string", object)), arrow(pa.large_string())],
    "day": [
        *(typed("M8[s]"), typed("M8[ns]"), arrow(pa.date32()), as_text),
        *(lambda days: days.dt.date, lambda days: days.dt.to_period("D")),
        lambda days: days.dt.tz_localize("UTC").dt.tz_convert("Asia/Seoul"),
    ],
    "start": [arrow(pa.time32("s")), arrow(pa.time64("ns")), as_text],
    "wait": [
        *(typed("m8[ms]"), typed(object), arrow(pa.duration("s")), as_text),
        lambda waits: waits.dt.total_seconds(),
    ],
}


def simulated(rng):
    table = pd.DataFrame(
        {
            "amount": rng.normal(size=ROWS).round(rng.integers(1, 3)),
            "dose": rng.choice([0.1, 0.3, 0.7, 1.1, 2.0], ROWS),
            "count": rng.integers(0, 9, ROWS),
            "member": rng.random(ROWS) < 0.5,
            "code": rng.choice(["1_10", "11_0", "110"], ROWS),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 400, ROWS), "D"),
            "start": [time(*divmod(int(one), 60)) for one in rng.integers(0, 1440, ROWS)],
            "wait": pd.to_timedelta(rng.integers(0, 3000, ROWS), "min"),
        }
    )
    for name in ("amount", "dose", "day", "start", "wait"):
        table[name] = table[name].mask(rng.random(ROWS) < 0.05)
    return table


def as_json(row):
    def plain(value):
        if isinstance(value, timedelta):
            return value.total_seconds()
        return value.isoformat() if hasattr(value, "isoformat") else value

    return {name: None if pd.isna(value) else plain(value) for name, value in row.items()}


def fitted(table, y, binning):
    types = {"dose": "nominal"}
    ebm = ExplainableBoostingRegressor(**QUICK, binning=binning, feature_types=types).fit(table, y)
    ebm._model = with_distinct_scores(ebm._model)
    return ebm


@pytest.mark.filterwarnings("error::ebm_engine.DataWarning")
@pytest.mark.parametrize(
    ("seed", "binning"), [(0, "quantile_humanized"), (1, "quantile"), (2, "uniform")]
)
def test_every_container_gives_the_same_prediction(seed, binning, tmp_path):
    rng = np.random.default_rng(seed)
    table = simulated(rng)
    y = table["count"] + rng.normal(size=ROWS)
    ebm = fitted(table, y, binning)
    expected = ebm.predict(table)
    assert ebm.feature_types_in_[-4:] == ["nominal", "date", "time", "duration"]

    def check(found, what):
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10, err_msg=what)

    for name, changes in DTYPES.items():
        for change in changes:
            changed = table.assign(**{name: change(table[name])})
            check(ebm.predict(changed), f"{name} as {changed[name].dtype}")

    narrow = table.astype({"amount": "float32", "dose": "float32"})
    check(fitted(narrow, y, binning).predict(table), "trained on float32")
    check(fitted(pl.from_pandas(narrow), y, binning).predict(table), "trained on Polars")
    check(ebm.predict(pl.from_pandas(narrow)), "Polars")
    check(ebm.predict(table.to_numpy()), "NumPy")
    check(ebm.predict(table.to_numpy().tolist()), "lists")
    rows = records(table.astype({"member": rng.choice(["int64", "float64"])}))
    check(
        [one["prediction"] for one in score_records(ebm._model, list(map(as_json, rows)))], "JSON"
    )
    narrow.astype({"member": int}).to_parquet(tmp_path / "rows.parquet")
    table.to_csv(tmp_path / "rows.csv", index=False)
    for source in (narrow, tmp_path / "rows.parquet", tmp_path / "rows.csv"):
        check(score_table(ebm, source)["prediction"], "a table")

    def exported(format, **options):
        ebm.export(format=format, path=(path := tmp_path / format), **options)
        return path

    predict = runpy.run_path(exported("python"))["predict"]
    halves = table["start"].map(lambda at: f"{at:%I:%M %p}", na_action="ignore")
    check([predict(row) for row in records(table.assign(start=halves))], "AM and PM")
    check([predict(row | {"amount": np.float32(row["amount"])}) for row in rows], "Python")
    check(
        onnx_results(exported("onnx"), pd.DataFrame(rows).astype(table.dtypes[["wait"]]))[0], "ONNX"
    )
    with closing(duckdb.connect()) as database:
        database.register("data", pa.Table.from_pandas(narrow.astype({"member": int})))
        found = database.execute(exported("sql", dialect="duckdb").read_text("utf-8")).fetchall()
    check([row[-1] for row in found], "DuckDB")
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame(map(as_json, rows)).to_sql("data", database, index=False)
        found = database.execute(exported("sql").read_text("utf-8")).fetchall()
    check([row[-1] for row in found], "SQLite")


def test_a_list_of_float32_rows_gives_what_their_array_does():
    table = np.random.default_rng(0).integers(0, 20, (ROWS, 1)) / 10
    cuts = [list(np.arange(1, 20) / 10)]
    ebm = ExplainableBoostingRegressor(**QUICK, feature_types=cuts).fit(table, table[:, 0])
    np.testing.assert_array_equal(ebm.predict(list(table.astype("f4"))), ebm.predict(table))


@pytest.mark.parametrize("words", [("false", "true"), ("FALSE", "TRUE")])
def test_booleans_score_as_the_words_that_training_saw(words):
    table = pd.DataFrame({"member": words * 50})
    ebm = ExplainableBoostingRegressor(**QUICK).fit(table, [0, 1] * 50)
    found = ebm.predict(pd.DataFrame({"member": [False, True]}))
    np.testing.assert_array_equal(found, ebm.predict(table[:2]))


def test_a_series_of_settings_goes_by_position_when_the_columns_have_no_names():
    table = np.random.default_rng(0).normal(size=(ROWS, 2))
    by_series, by_list = (
        ExplainableBoostingRegressor(**QUICK, monotone_constraints=given).fit(table, table.sum(1))
        for given in (pd.Series([0, -1], ["b", "a"]), [0, -1])
    )
    np.testing.assert_array_equal(by_series.predict(table), by_list.predict(table))


def test_a_float32_keeps_every_short_decimal():
    rng = np.random.default_rng(0)
    digits, powers = rng.integers(-999_999, 999_999, 20_000), rng.integers(-12, 1, 20_000)
    decimals = np.array(
        [float(f"{one}e{power}") for one, power in zip(digits, powers, strict=True)]
    )
    np.testing.assert_array_equal(as_numbers(pd.Series(decimals.astype("f4")), "x"), decimals)
    others = np.array([*rng.normal(size=500), 0, np.inf, np.nan, 3e38, 1e-44], np.float32)
    np.testing.assert_array_equal(as_numbers(pd.Series(others), "x").astype("f4"), others)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("time", [time(hour) for hour in range(20)]),
        ("time", pd.array([time(hour) for hour in range(20)], pd.ArrowDtype(pa.time64("us")))),
        ("duration", pd.Series([timedelta(hours=5 * one) for one in range(20)], dtype=object)),
        ("duration", pd.array(np.arange(20) * 700, pd.ArrowDtype(pa.duration("ms")))),
        ("date", pd.period_range("2019-05", periods=20, freq="M")),
        ("date", pd.Series(list(pd.period_range("2019Q1", periods=20, freq="Q")), dtype=object)),
    ],
)
def test_times_periods_and_durations_are_ordered(kind, values):
    X, y = pd.DataFrame({"when": values}), np.arange(20.0)
    seen, ys = pd.concat([X[::2]] * 10, ignore_index=True), np.tile(y[::2], 10)
    for ebm in (
        ExplainableBoostingRegressor(**QUICK).fit(seen, ys),
        train_table(seen.assign(y=ys), "y", **QUICK),
    ):
        assert ebm.feature_types_in_ == [kind]
        np.testing.assert_allclose(ebm.predict(X), y, atol=1.5)
        np.testing.assert_array_equal(score_table(ebm, X)["prediction"], ebm.predict(X))


def test_an_edit_refuses_a_duration_that_could_be_hours_or_minutes():
    laps = pd.DataFrame({"lap": pd.to_timedelta(np.arange(100, 300), "s")})
    ebm = ExplainableBoostingRegressor(**QUICK).fit(laps, np.arange(200.0))
    with pytest.raises(ParameterError, match="in hours or in minutes"):
        ebm.flatten("lap", ("3:00", "4:00"))
    assert np.ptp(ebm.flatten("lap", ("3m", "0:04:00")).predict(laps[85:135])) == 0


def levels_of(cells):
    ebm = ExplainableBoostingRegressor(**QUICK, feature_types=["ordinal"])
    X = pd.DataFrame({"x": cells})
    return list(ebm.fit(pd.concat([X] * 5), np.tile(X.index, 5))._model.features[0].levels)


def test_ordinal_numbers_are_in_numeric_order_and_words_ask_for_theirs():
    with warnings.catch_warnings():
        warnings.simplefilter("error", DataWarning)
        assert levels_of(["100", "20", "-5", "10"]) == ["-5", "10", "20", "100"]
        assert levels_of(pd.Categorical(["100", "20", "10"])) == ["10", "20", "100"]
        assert levels_of([100, 2.5, 10]) == ["2.5", "10", "100"]
        assert levels_of(["L10", "L2"]) == ["L2", "L10"]
        assert levels_of(pd.Categorical(["high", "low"], ["low", "high"])) == ["low", "high"]
    for cells in (words := ["low", "medium", "high"], pd.Categorical(words)):
        with pytest.warns(DataWarning, match="'x' is ordinal, but its order was not given"):
            levels_of(cells)


@pytest.mark.parametrize("dtype", [int, float])
def test_masked_cells_are_missing_in_X_and_refused_elsewhere(dtype):
    values = np.where(np.arange(60) % 6, np.arange(60), -9999).astype(dtype)
    masked, y = np.ma.masked_equal(values, -9999), np.arange(60) % 2
    blank = np.where(values < 0, np.nan, values)[:, None]
    on_masked = ExplainableBoostingRegressor(**QUICK).fit(masked[:, None], values % 7)
    on_blank = ExplainableBoostingRegressor(**QUICK).fit(blank, values % 7)
    np.testing.assert_array_equal(on_masked.predict(masked[:, None]), on_blank.predict(blank))
    assert on_masked._model.features[0].lowest[0] == 1
    for kind in (ExplainableBoostingRegressor, ExplainableBoostingClassifier):
        for given in (
            {"y": masked},
            {"y": y, "sample_weight": masked},
            {"y": y, "init_score": masked},
        ):
            with pytest.raises(DataError, match=r"missing.* in 10 row"):
                kind(**QUICK).fit(blank, **given)


@pytest.mark.parametrize(
    "codes", [["1_10", "11_0"], ["12345678901234567890", "12345678901234567891"], ["12", "١٢"]]
)
def test_codes_that_python_would_read_as_one_number_are_two_levels(codes):
    X = pd.DataFrame({"code": codes * 30})
    ebm = ExplainableBoostingRegressor(**QUICK).fit(X, [0.0, 1.0] * 30)
    np.testing.assert_allclose(ebm.predict(X[:2]), [0, 1], atol=0.05)


def test_levels_that_differ_in_spaces_stay_apart_for_a_model_fitted_in_python(tmp_path):
    X = pd.DataFrame({"zone": ["eu", "eu ", " eu", "us"] * 20}, index=np.arange(80)[::-1])
    ebm = ExplainableBoostingRegressor(**QUICK).fit(X, y := [0.0, 1.0, 2.0, 3.0] * 20)
    np.testing.assert_allclose(expected := ebm.predict(X), y, atol=0.2)
    X.to_csv(tmp_path / "rows.csv", index=False)
    X.to_parquet(tmp_path / "rows.parquet")
    for source in (X, tmp_path / "rows.csv", tmp_path / "rows.parquet"):
        np.testing.assert_array_equal(score_table(ebm, source)["prediction"], expected)
    answers = score_records(ebm._model, X.to_dict("records"))
    np.testing.assert_array_equal([one["prediction"] for one in answers], expected)

    unseen = pd.DataFrame({"zone": ["us ", "US", "us"]})
    with pytest.warns(DataWarning):
        scored, expected = score_table(ebm, unseen)["prediction"], ebm.predict(unseen)
    np.testing.assert_array_equal(scored, expected)


@pytest.mark.parametrize("names", [None, ["b", "a"], ["feature_0001", "feature_0000"]])
def test_a_model_fitted_on_an_array_scores_a_frame_by_position(names):
    X = np.array([[row % 7, "xyz"[row % 3]] for row in range(63)], object)
    ebm = ExplainableBoostingRegressor(**QUICK).fit(X, np.arange(63) % 7 + np.arange(63) % 3 / 2)
    scored = score_table(ebm, frame := pd.DataFrame(X, columns=names))
    np.testing.assert_array_equal(scored["prediction"], ebm.predict(X))
    assert scored.columns[:2].tolist() == frame.columns.tolist()
