"""What is suggested before training, what is said after it, and how its models are told apart."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import simulated
from stocked import run_here

from dashboard.charts.training import loss_figure
from dashboard.cli.command import main
from dashboard.services.drafts import StoredDraft
from dashboard.services.model_labels import distinctions
from dashboard.services.remedies import refit, retrain_with
from dashboard.services.suggestions import for_counts, for_dates
from dashboard.storage import Workspace
from dashboard.storage.records import ModelRecord
from dashboard.ui.pages.train.progress import pairs_sentence
from ebm_engine.data import likely_exposure, likely_time, looks_like_counts
from ebm_engine.model import SHIFT, Edit, Recipe, Span

ROWS = 2000
rng = np.random.default_rng(0)
YEARS = rng.uniform(0.1, 1, ROWS)
CLAIMS = rng.poisson(1.2 * YEARS)
RECIPE = Recipe("claims", "regression", ("a", "b", "c", "d"))


def dates(start, days):
    return pd.Timestamp(start) + pd.to_timedelta(rng.integers(0, days, ROWS), "D")


POLICIES = pd.DataFrame(
    {"claims": CLAIMS, "years insured": YEARS, "signed": dates("2020-01-01", 900)}
)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("ClaimNb", CLAIMS, True),
        ("件数", CLAIMS, True),
        ("Rented Bike Count", rng.poisson(700, ROWS), True),
        ("num_children", rng.poisson(2, ROWS), True),
        ("discount", rng.poisson(30, ROWS), False),
        ("SalePrice", rng.lognormal(12, 0.4, ROWS).round(), False),
        ("y", rng.lognormal(12, 0.4, ROWS).round(), False),
        ("y", rng.lognormal(5, 1, ROWS).round() * (CLAIMS > 0), False),
        ("claims_amount", CLAIMS * 100, False),
        ("y", rng.integers(1, 6, ROWS), False),
        ("y", rng.binomial(10, 0.8, ROWS), False),
        ("y", rng.integers(0, 10, ROWS), False),
        ("pain score", CLAIMS, False),
        ("claims", CLAIMS > 0, False),
        ("claims", CLAIMS - 1, False),
        ("claims", CLAIMS / YEARS, False),
        ("claims", np.full(ROWS, np.nan), False),
    ],
)
def test_counts_are_told_from_prices_ratings_and_codes(name, values, expected):
    assert looks_like_counts(pd.Series(values, name=name)) is expected


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Exposure", YEARS, True),
        ("days_covered", 365 * YEARS, True),
        ("years_driving", rng.permutation(YEARS), False),
        ("sun exposure", rng.permutation(YEARS), False),
        ("age in years", 80 * YEARS, False),
        ("Exposure", YEARS - 0.5, False),
        ("Exposure", np.ones(ROWS), False),
        ("Exposure", np.full(ROWS, "high"), False),
    ],
)
def test_an_exposure_needs_its_name_and_its_effect(name, values, expected):
    table = pd.DataFrame({"claims": CLAIMS, name: values})
    assert likely_exposure(table, "claims", table.columns) == (name if expected else None)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("sold", dates("2014-05-01", 400), True),
        ("observed", dates("1950-01-01", 20_000).sort_values(), True),
        ("DateOfBirth", dates("2005-01-01", 2000), False),
        ("Geburtstag", dates("1950-01-01", 20_000), False),
        ("contract_end", dates("2020-01-01", 900), False),
        ("left", dates("2020-01-01", 900).where(CLAIMS > 0), False),
        ("date", dates("2020-01-01", 2), False),
    ],
)
def test_the_rows_date_is_told_from_other_dates(name, values, expected):
    assert likely_time(pd.DataFrame({name: values}), [name]) == (name if expected else None)


def test_nothing_is_suggested_against_a_choice():
    per = {"exposure": "years insured"}
    assert for_counts(POLICIES, RECIPE, "rmse").choices == {"objective": "poisson_deviance", **per}
    assert for_counts(POLICIES, RECIPE, "poisson").choices == per
    assert for_counts(POLICIES, replace(RECIPE, **per), "poisson_deviance") is None
    assert for_counts(POLICIES, RECIPE, "tweedie_deviance:variance_power=1.5") is None
    assert for_counts(POLICIES, replace(RECIPE, task="classification", threshold=1), None) is None
    assert for_dates(POLICIES, RECIPE).choices == {"time": "signed"}
    assert for_dates(POLICIES, replace(RECIPE, group="a")) is None


def test_the_automatic_objective_is_told_only_of_an_exposure(tmp_path, capsys):
    assert for_counts(POLICIES, RECIPE, "auto").choices == {"exposure": "years insured"}
    assert for_counts(POLICIES, replace(RECIPE, exposure="years insured"), "auto") is None
    as_classes = for_counts(POLICIES, replace(RECIPE, task="classification"), "auto")
    assert as_classes.choices["objective"] == "poisson_deviance"
    POLICIES.drop(columns="years insured").to_csv(tmp_path / "t.csv", index=False)
    flags = ["--target", "claims", "--objective", "auto", "--out", str(tmp_path / "m")]
    assert main(["train", str(tmp_path / "t.csv"), "--task", "regression", *flags]) == 0
    assert "looks like a count" not in capsys.readouterr().err


def test_the_command_gives_flags_that_answer_its_notes(tmp_path, capsys):
    POLICIES.to_csv(tmp_path / "t.csv", index=False)
    command = ["train", str(tmp_path / "t.csv"), "--target", "claims", "--out", str(tmp_path / "m")]
    main(command)
    notes = capsys.readouterr().err
    assert "To do so: --objective poisson_deviance --exposure 'years insured'\n" in notes
    assert "To do so: --time signed\n" in notes
    main([*command, "--objective", "poisson", "--exposure", "years insured", "--time", "signed"])
    printed = capsys.readouterr()
    assert "To do so" not in printed.err
    assert "In the fifth of the test rows that it rates highest" in printed.out


def record(name, parameters=(), change=None, subject="claims", **recipe):
    return ModelRecord(
        id=name,
        name=name,
        created=1e9 + len(name),
        data="d",
        reading="r",
        subject=subject,
        recipe=replace(RECIPE, **recipe),
        parameters=dict(parameters),
        change=change,
    )


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (record("cost", subject="cost"), ["", ""]),
        (record("mine", subject="cost"), ["", "cost"]),
        (record("x", {"objective": "poisson_deviance"}), ["Squared error", "Poisson"]),
        (record("x", features=("a", "b", "d")), ["4 columns", "without C"]),
        (record("x", time="a"), ["random split", "split by A"]),
        (record("x", change="Edited: smoother"), ["original", "Edited: smoother"]),
        (record("x", {"interactions": 0}), ["usual settings", "pairs: none"]),
    ],
)
def test_two_models_are_told_apart_by_what_differs(other, expected):
    assert list(distinctions([record("claims"), other], str.upper).values()) == expected


def test_twins_are_told_apart_by_time_and_a_lone_model_needs_nothing():
    assert len(set(distinctions([record("x"), record("xx")]).values())) == 2
    assert distinctions([record("x")]) == {"x": ""}


def test_an_edited_pair_outlasts_training_again(tmp_path):
    X, y = simulated.regression(600, pair=1)
    workspace, table = Workspace(tmp_path), X.assign(amount=y)
    data = workspace.datasets.add("a.csv", lambda path: table.to_csv(path, index=False))
    reading, models = workspace.datasets.get(data).reading, workspace.models

    def finished(run):
        return run_here(workspace, run).model

    recipe = Recipe("amount", "regression", tuple(X))
    first = finished(workspace.runs.add(data, reading, "amount", recipe, {}))
    kept = sum(" & " in name for name in models.model(first).term_names)
    assert pairs_sentence(models.model(first)).startswith(
        f"Of 10 possible pairs of features, {kept} w"
    )
    curve = models.history(first).curve
    starts = [
        next(p["sweep"] for p in curve if p["stage"] == s) for s in ("ranking pairs", "pairs")
    ]
    assert [line["x0"] for line in loss_figure(curve, "RMSE")["layout"]["shapes"]] == starts

    StoredDraft.of(workspace, first).add(Edit(SHIFT, ("wave", "slope"), (Span(), Span()), 0.5))
    edited = models.get(StoredDraft.of(workspace, first).save("As agreed", has_rows=True))
    assert "wave & slope" in models.model(finished(refit(workspace, edited))).term_names
    for item, is_kept in ((edited, True), (models.get(first), False)):
        again = finished(retrain_with(workspace, item, "No pair can gain", {"max_rounds": 0}))
        assert ("wave & slope" in models.model(again).term_names) == is_kept
