"""Scoring a file in chunks."""

import csv
import gzip
import json
import mmap

import numpy as np
import pandas as pd
import pytest
import simulated

from ebm_engine import DataError, ExplainableBoostingClassifier, ExplainableBoostingRegressor
from ebm_engine.data import scoring_frame
from ebm_engine.evaluation import ScoredFile, score_file
from ebm_engine.model import ReadOptions
from ebm_engine.scoring import read_for_scoring, score

ROWS = 240


def test_chunks_give_the_estimators_own_numbers(churn, scored, cut_small):
    cut_small()
    table = simulated.churn_table(seed=1)
    record, result = scored(churn._fitted, table, reasons=3)
    assert record.rows == 600
    pd.testing.assert_frame_equal(result[list(table)], table)
    assert result["prediction"].tolist() == churn.predict(table).tolist()
    np.testing.assert_array_equal(result.filter(like="probability_"), churn.predict_proba(table))

    def said(row, term):
        values = {name: table.loc[row, name] for name in churn.term_names_[term].split(" & ")}
        texts = (f"{name} = {value}".removesuffix(".0") for name, value in values.items())
        return " & ".join(texts).replace("nan", "missing")

    effects = churn.eval_terms(table)
    for rank, terms in enumerate(np.argsort(-np.abs(effects), kind="stable").T[:3], 1):
        assert result[f"reason_{rank}"].tolist() == [said(*cell) for cell in enumerate(terms)]
        np.testing.assert_array_equal(result[f"reason_{rank}_effect"], effects[range(600), terms])


def test_reasons_among_three_classes_are_for_the_predicted_one(scored):
    X, y = simulated.multiclass(300)
    estimator = ExplainableBoostingClassifier(interactions=0).fit(X, y)
    _, result = scored(estimator._fitted, X, reasons=99)
    own = estimator.eval_terms(X)[range(300), :, estimator.predict_proba(X).argmax(axis=1)]
    np.testing.assert_array_equal(np.sort(result.filter(like="_effect")), np.sort(own))


@pytest.fixture
def awkward(trained):
    """A model, its clean table, and a text in which only the last rows settle how to read it."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "size": [*(rng.integers(1001, 9999, ROWS - 2) / 1000), 2.5, 3.25],
            "day": [*pd.date_range("2021-01-02", periods=ROWS - 1, freq="MS"), "2021-03-25"],
            "rate": rng.integers(1, 90, ROWS) / 100,
            "town": rng.choice(["Köln", "two\nlines", "a;b"], ROWS),
        }
    ).astype({"day": "datetime64[us]"})
    table["cost"] = table["size"] + table["day"].dt.month + 9 * table["rate"]
    model = trained(table, "cost", "regression", options={"columns": {"day": {"parts": "month"}}})
    lines = [
        f'{size};{day:%d/%m/%Y};{rate * 100:.0f}{"%" * (row > 80)};"{town.upper()}"'
        for row, (size, day, rate, town, _) in enumerate(table.to_numpy())
    ]
    lines[200] = lines[200].replace("%", " or so")
    lines.insert(100, ";;;")
    text = "\r\n".join(
        ["Report", "size;day;rate;town", *lines, "Total;;99%;", "Source: the ledger"]
    )
    table.loc[:80, "rate"] *= 100
    table.loc[200, "rate"] = np.nan
    return model, table.assign(**{"day (month)": table["day"].dt.month}), text


SAVINGS = {
    "plain": lambda text: text.encode(),
    "decimal commas": lambda text: text.replace(".", ",").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "packed": lambda text: gzip.compress(text.encode("cp1252")),
}


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_chunk_boundaries_change_nothing(awkward, saved, scored, cut_small, tmp_path, save):
    model, clean, text = awkward
    path = saved(save(text))
    whole, _ = scored(model, path, reasons=2)
    written = (tmp_path / "out.csv").read_bytes()
    table = read_for_scoring(model, path, ReadOptions())

    cut_small()
    record, result = scored(model, path, reasons=2)
    assert (tmp_path / "out.csv").read_bytes() == written
    assert record.as_dict() == whole.as_dict()
    assert sorted(record.notes + record.warnings) == sorted(table.notes)
    assert sum("in row 201" in warning for warning in record.warnings) == 1
    np.testing.assert_array_equal(
        result["prediction"], score(model, scoring_frame(model, clean)).values
    )


def test_parquet_cells_are_written_as_plain_text(churn, scored, cut_small, tmp_path):
    cut_small()
    table = simulated.churn_table(ROWS).assign(
        flag=[True, False] * 120,
        when=pd.date_range("2024-01-01", periods=ROWS, freq="12h"),
        kind=pd.Categorical(["=A1", 'say "a, b"', None] * 80),
        nothing=None,
        prediction=7,
    )
    table.to_parquet(tmp_path / "new.parquet", row_group_size=50)
    _, result = scored(churn._fitted, tmp_path / "new.parquet")
    np.testing.assert_array_equal(result["probability_yes"], churn.predict_proba(table)[:, 1])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[7:12] for row in csv.reader(file)][:4] == [
            ["flag", "when", "kind", "nothing", "input_prediction"],
            ["True", "2024-01-01", "'=A1", "", "7"],
            ["False", "2024-01-01 12:00:00", 'say "a, b"', "", "7"],
            ["True", "2024-01-02", "", "", "7"],
        ]


def test_progress_is_told_and_cancelling_keeps_the_old_file(churn, saved, cut_small, tmp_path):
    cut_small()
    path, out = saved(simulated.churn_table().to_csv(index=False)), saved("old", "out.csv")

    def cancel(done, total):
        if done > 300:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        score_file(churn._fitted, path, ReadOptions(), out, 1, cancel)
    assert out.read_text() == "old" and set(tmp_path.iterdir()) == {path, out}

    told = []
    score_file(churn._fitted, path, ReadOptions(), out, 1, lambda *counts: told.append(counts))
    assert told == sorted(told) and len(set(told)) > 5 and told[-1] == (600, 600)


def test_a_ragged_line_far_down_is_named_and_nothing_is_written(churn, saved, cut_small, tmp_path):
    cut_small()
    lines = simulated.churn_table().to_csv(index=False).splitlines()
    path = saved("\n".join([*lines[:500], "C-9,1", *lines[500:]]))
    with pytest.raises(DataError, match="line 501 has 2 fields"):
        score_file(churn._fitted, path, ReadOptions(), tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == [path]


def test_rows_left_out_are_neither_written_nor_checked(churn, scored, cut_small, tmp_path):
    cut_small()
    table = simulated.churn_table().assign(number=range(600))
    conditions = ["number < 200", "colour = RED"]
    record, result = scored(churn._fitted, table, leave_out=conditions)
    kept = table[200:].query("colour != 'red'")
    assert result["number"].tolist() == kept["number"].tolist()
    assert record.rows == record.check.rows == record.measured_rows == len(kept)
    read = read_for_scoring(churn._fitted, tmp_path / "new.csv", ReadOptions(leave_out=conditions))
    assert read.frame["colour"].tolist() == kept["colour"].tolist()


def test_warnings_are_totals_and_survive_json(trained, scored, cut_small):
    X, score = simulated.additive(600)
    table = X.assign(years=2.0, claims=np.random.default_rng(0).poisson(np.exp(score / 2)))
    settings = {"parameters": {"objective": "poisson"}, "options": {"leave_out": "wave > 1.5"}}
    model = trained(table, "claims", "regression", exposure="years", **settings)
    table.loc[::10, "years"], table.loc[1, "years"], table.loc[::6, "colour"] = np.nan, 0, "pink"
    cut_small()
    record, result = scored(model, table)
    assert result["prediction"].isna().sum() == 60 and result["prediction"][1] == 0
    assert record.warnings == [
        f"Training left out rows where wave > 1.5. {(X['wave'] > 1.5).sum()} rows like that got a "
        "prediction.",
        "60 rows got no prediction, as 'years' is missing or negative.",
        "The metrics leave out 61 rows without an exposure above 0.",
    ]
    assert record.check.unseen_levels["rows"].tolist() == [100]
    stored = json.dumps(record.as_dict(), allow_nan=False)
    assert ScoredFile.from_dict(json.loads(stored)).as_dict() == record.as_dict()


def test_declared_missing_values_match_in_any_spelling(trained, saved):
    table = pd.DataFrame(
        {
            "since": ["1900-01-01", "2020-05-17", "2021-06-18"] * 10,
            "zone": ["-1", "007", "012"] * 10,
            "y": np.arange(30.0),
        }
    )
    rules = {"since": {"missing": "1900-01-01"}, "zone": {"type": "category", "missing": "-1"}}
    model = trained(table, "y", "regression", options={"columns": rules})
    path = saved("since;zone\n01.01.1900;-1,0\n17.05.2020;7,0\n")
    frame = read_for_scoring(model, path, ReadOptions()).frame
    assert frame.iloc[0].isna().all()
    assert frame.iloc[1].tolist() == [pd.Timestamp("2020-05-17"), "007"]


def test_a_model_without_terms_scores_its_intercept(scored):
    X, y = simulated.regression(100)
    estimator = ExplainableBoostingRegressor(exclude="mains", interactions=0).fit(X, y)
    record, result = scored(estimator._fitted, X, reasons=3)
    assert list(result) == [*X, "prediction"] and record.check.sentences() == []
    np.testing.assert_array_equal(result["prediction"], estimator.predict(X))


def test_a_scored_file_with_names_like_formulas_scores_again(trained, scored, tmp_path):
    row = np.arange(200)
    frame = pd.DataFrame({"=size": row % 9, "-kind": np.array(["-low", "+high", "@mid"])[row % 3]})
    model = trained(frame.assign(y=row % 9 + 5 * (row % 3)), "y", "regression")
    _, first = scored(model, frame)
    assert list(first)[:2] == ["'=size", "'-kind"] and first["'-kind"][0] == "'-low"
    _, second = scored(model, (tmp_path / "out.csv").rename(tmp_path / "first.csv"))
    assert first["prediction"].nunique() > 8
    assert second.iloc[:, -1].tolist() == first["prediction"].tolist()


def test_a_file_scores_where_memory_maps_take_no_advice(churn, scored, monkeypatch):
    """Windows has neither `madvise` nor its constants."""

    class Map(mmap.mmap):
        madvise = None

    _, expected = scored(churn._fitted, table := simulated.churn_table())
    monkeypatch.setattr(mmap, "mmap", Map)
    monkeypatch.delattr(mmap, "MADV_DONTNEED", raising=False)
    pd.testing.assert_frame_equal(scored(churn._fitted, table)[1], expected)
