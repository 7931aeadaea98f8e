"""`ebm inspect`, `ebm train` and `ebm predict`."""

import csv
import json
import shlex

import numpy as np
import pandas as pd
import pytest
import simulated
from sklearn.metrics import log_loss

from dashboard.cli import main
from ebm_engine import load_model


@pytest.fixture
def ebm(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds churn.csv. Give what it printed."""
    monkeypatch.chdir(tmp_path)
    simulated.churn_table().to_csv("churn.csv", index=False)

    def run(command, fails=False):
        try:
            status = main(shlex.split(command))
        except SystemExit as ending:
            status = ending.code
        printed = capsys.readouterr()
        assert bool(status) == fails, printed.err
        return printed

    return run


def trained(ebm, frame, flags):
    frame.to_csv("table.csv", index=False)
    printed = ebm(f"train table.csv --out model.json {flags}")
    return load_model("model.json"), printed


def scored(ebm, name, flags=""):
    ebm(f"predict model.json {name} --out scored.csv {flags}")
    return pd.read_csv("scored.csv")


def test_inspect_shows_types_summaries_and_notes(ebm, saved):
    saved("Report\nid;price;when\n007;1,5;31.01.2024\n008;-;01.02.2024\n009;3,5;02.02.2024\n")
    lines = ebm("inspect table.csv").out.splitlines()
    assert lines[0].startswith("3 rows, 3 columns.")
    assert " ".join(lines[4].split()) == "price number 1 2 1.5 to 3.5, median 1.5"
    skipped = "? Skipped 1 line above the table, from 'Report'."
    assert f"{skipped} If the header is among them, give its line." in lines
    assert "- The separator is a semicolon." in lines
    assert ebm("inspect table.csv --type id number").out.splitlines()[3].split()[1] == "number"


def test_train_then_predict(ebm):
    printed = ebm("train churn.csv --target bought --drop noise --out model.json")
    assert "Trained on 480 rows and tested on 120" in printed.out
    assert "'customer' is not a feature" in printed.err
    model, table = load_model("model.json"), simulated.churn_table()
    assert list(model.feature_names_in_) == ["wave", "step", "slope", "colour"]

    result = scored(ebm, "churn.csv", "--reasons 2")
    pd.testing.assert_frame_equal(result[list(table)], table)
    assert result["prediction"].tolist() == model.predict(table).tolist()
    np.testing.assert_array_equal(result.filter(like="probability_"), model.predict_proba(table))
    terms = model.eval_terms(table)
    largest = np.take_along_axis(terms, np.argsort(-np.abs(terms))[:, :2], axis=1)
    np.testing.assert_array_equal(result[["reason_1_effect", "reason_2_effect"]], largest)


def test_a_split_by_time_measures_on_the_latest_rows(ebm, tmp_path):
    table = simulated.churn_table().assign(day=pd.date_range("2020-01-01", periods=600)[::-1])
    model, _ = trained(ebm, table, "--target bought --time day")
    measured = json.loads((tmp_path / "model.json").read_text())["test_metrics"]
    latest, share = table[:120], (table["bought"][120:] == "yes").mean()
    assert measured["model"]["log_loss"] == pytest.approx(
        log_loss(latest["bought"], model.predict_proba(latest))
    )
    assert measured["baseline"]["log_loss"] == pytest.approx(
        log_loss(latest["bought"], [share] * 120)
    )


def test_a_split_by_group_does_not_reward_memorising_groups(ebm, tmp_path):
    rng = np.random.default_rng(0)
    shops = pd.DataFrame({"shop": range(80), "size": rng.random(80), "sales": rng.normal(size=80)})

    def r2(flags):
        trained(ebm, shops.loc[shops.index.repeat(10)], f"--target sales --drop shop {flags}")
        return json.loads((tmp_path / "model.json").read_text())["test_metrics"]["model"]["r2"]

    assert r2("--group shop") < 0.2 < 0.8 < r2("")


@pytest.mark.parametrize(
    ("flags", "classes"),
    [
        ("--target grade", ["high", "low", "other"]),
        ("--target grade --positive low --positive other", ["high", "low or other"]),
        ("--target wave --threshold '>=1'", ["< 1", "≥ 1"]),
    ],
)
def test_classes_are_kept_grouped_or_made_by_a_threshold(ebm, flags, classes):
    X, y = simulated.multiclass(600)
    model, printed = trained(ebm, X.assign(grade=y).mask(X["noise"] > 1.9), flags)
    assert model.classes_.tolist() == classes
    columns = scored(ebm, "table.csv").filter(like="probability_")
    assert list(columns) == [f"probability_{name}" for name in classes]
    assert "AUC" in printed.out


def test_rows_without_a_target_are_left_out_and_counted(ebm):
    table = simulated.churn_table()
    table.loc[:6, "bought"] = None
    assert "Left out: 7 rows without a target" in trained(ebm, table, "--target bought")[1].out


def test_an_exposure_multiplies_the_prediction(ebm):
    X, score = simulated.additive(3000)
    rng = np.random.default_rng(0)
    X["years"] = rng.uniform(0.1, 3, len(X))
    X["claims"] = rng.poisson(np.exp(score / 2) * X["years"])
    model, _ = trained(ebm, X, "--target claims --exposure years")
    predictions = scored(ebm, "table.csv")["prediction"]
    np.testing.assert_allclose(predictions, model.predict(X) * X["years"])
    assert predictions.sum() == pytest.approx(X["claims"].sum(), rel=0.03)


def test_weights_pull_the_model(ebm):
    table = pd.DataFrame({"x": [1, 1, 2, 2] * 50, "y": [0.5, 10.5] * 100, "w": [9, 1] * 100})
    model, _ = trained(ebm, table, "--target y --task regression --weight w")
    np.testing.assert_allclose(model.predict(table), 1.5, atol=0.2)


def test_constraints_pairs_and_exclusions_reach_the_model(ebm):
    flags = "--target bought --monotone wave up --pair wave slope --exclude noise --max-bins 8"
    model, _ = trained(ebm, table := simulated.churn_table(), flags)
    assert model.term_names_ == ["wave", "step", "slope", "colour", "wave & slope"]
    assert len(model.explain_global().to_frame("step")) == 7
    sweep = [model.decision_function(table.assign(wave=value)) for value in np.linspace(-2, 2, 9)]
    assert np.diff(sweep, axis=0).min() >= -1e-12


def test_the_recipe_scores_any_saving_of_a_file_alike(ebm):
    table = simulated.churn_table().assign(
        day=pd.date_range("2021-01-01", periods=600),
        지역=["서울특별시", "부산광역시", "제주도"] * 200,
    )
    table.loc[::7, "step"] = -200
    table["bought"] = table["bought"].mask(table["day"].dt.day_of_week == 0, "yes")
    flags = "--target bought --missing step -200 --date-parts day weekday"
    model, _ = trained(ebm, table, flags)
    assert "day (weekday)" in model.term_names_
    expected = scored(ebm, "table.csv")["probability_yes"]

    other = table.iloc[:, ::-1].drop(columns="bought").assign(colour=table["colour"].str.upper())
    forms = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y", "index": False}
    other.to_csv("korean.csv", encoding="cp949", **forms)
    other.to_csv("unicode.txt", encoding="utf-16", sep="\t", index=False)
    other.to_excel("book.xlsx", index=False)
    other.to_parquet("table.parquet")
    other[:1].to_csv("one.csv", **forms)
    for name in ("korean.csv", "unicode.txt", "book.xlsx", "table.parquet", "one.csv"):
        found = scored(ebm, name)["probability_yes"]
        np.testing.assert_array_equal(found, expected[: 1 if name == "one.csv" else None], name)
    in_python = model.predict_proba(model.read_for_scoring("korean.csv").frame)
    np.testing.assert_array_equal(in_python[:, 1], expected)


def test_scored_files_open_in_a_spreadsheet_as_text(ebm, tmp_path):
    texts = ["=1+1", "+cmd", "@sum", "-x", "서울", "-5"]
    table = simulated.churn_table().assign(**{"=name": texts * 100})
    trained(ebm, table, "--target bought")
    scored(ebm, "table.csv", "--reasons 9")
    assert (tmp_path / "scored.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "scored.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[7] for row in rows[:7]] == [
        "'=name",
        "'=1+1",
        "'+cmd",
        "'@sum",
        "'-x",
        "서울",
        "-5",
    ]
    assert not any(cell.startswith(("=", "+", "@")) for row in rows for cell in row)


def test_control_codes_in_a_file_do_not_reach_the_terminal(ebm, saved):
    saved("name,\x1b[2Jsize\n\x1b[31mred,1\nblue,2\n")
    assert "\\x1b[31mred" in (printed := ebm("inspect table.csv").out)
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("inspect absent.csv", "absent.csv: No such file"),
        ("inspect churn.csv --header-row x", "header_row must be"),
        ("train churn.csv --out m.json", "--target"),
        ("train churn.csv --target bougth --out m.json", "nearest: 'bought'"),
        ("train churn.csv --target colour --task regression --out m.json", "'colour'"),
        ("train churn.csv --target bought --leave-out bought=no --out m.json", "only one class"),
        ("train churn.csv --target customer --out m.json", "600 different values"),
        ("train churn.csv --target wave --objective gamma --out m.json", "above"),
        ("train churn.csv --target bought --monotone colour up --out m.json", "no order"),
        ("train churn.csv --target bought --max-bins 1 --out m.json", "max_bins"),
        ("train churn.csv --target bought --out churn.csv", "would overwrite"),
        ("train churn.csv --target bought --out nowhere/m.json", "does not exist"),
        ("predict churn.csv churn.csv --out s.csv", "not a model file"),
        ("serve --port 70000", "--port"),
    ],
)
def test_a_mistake_gives_one_line_and_changes_nothing(ebm, tmp_path, command, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (line,) = ebm(command, fails=True).err.splitlines()
    assert line.startswith("error: ") and cause in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_scoring_names_a_missing_column_and_warns_of_an_unseen_level(ebm):
    trained(ebm, table := simulated.churn_table(), "--target bought")
    table.rename(columns={"wave": "waves"}).to_csv("renamed.csv", index=False)
    assert (
        "'wave' (nearest: 'waves')" in ebm("predict model.json renamed.csv --out s.csv", True).err
    )
    table.replace("green", "gren").to_csv("typo.csv", index=False)
    assert "nearest: 'green'" in ebm("predict model.json typo.csv --out s.csv").err


def test_label_names_and_groups_columns_and_leaves_the_predictions(ebm):
    ebm("train churn.csv --target bought --interactions 0 --out model.json")
    ebm(
        "label model.json --out named.json --name wave 'Wave height' --unit wave m "
        "--code colour red Crimson --feature-group Sea wave slope"
    )
    before, after, X = load_model("model.json"), load_model("named.json"), simulated.churn_table()
    assert after.groups_ == {"Sea": ["wave", "slope"]}
    caption = after._model.schema.caption
    assert (caption("wave").name, caption("wave").unit) == ("Wave height", "m")
    assert caption("colour").labels == {"red": "Crimson"}
    np.testing.assert_array_equal(after.predict_proba(X), before.predict_proba(X))
    ebm("label named.json --out ungrouped.json --feature-group Sea")
    assert load_model("ungrouped.json").groups_ == {}
    assert "'wave'" in ebm("label model.json --out x.json --name wav W", fails=True).err
