"""ebm train: train on a file, and measure on a fifth of its rows."""

import argparse
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import fields
from itertools import groupby
from pathlib import Path
from typing import Any

from tqdm import tqdm

from dashboard.cli.output import complain, print_table, printable
from dashboard.cli.reading import add_reading_flags, as_flag, check_destination, reading_options
from dashboard.services.suggestions import for_counts, for_dates
from dashboard.verdict import verdict
from dashboard.wording import FINDING_NAMES, STAGE_NAMES, metric_text, rows_sentence
from ebm_engine import Finding, Progress
from ebm_engine.data import (
    Table,
    code_text,
    read_with,
    reading_of,
)
from ebm_engine.evaluation import METRIC_NAMES
from ebm_engine.explain import importance_table
from ebm_engine.model import (
    IDENTIFIER,
    LEAK,
    OBJECTIVES,
    OUTLIER,
    SUSPICIOUS_VALUE,
    Model,
    finding_text,
    outcome_name,
    without_value,
    write_model,
)
from ebm_engine.studies import TASK_CHOICES, Choices
from ebm_engine.text import listing
from ebm_engine.training import METHODS, OUTLIER_CHOICES, SCHEDULES, STAGES

_FINDINGS_OF_A_KIND = 5
_WITH_FLAGS = (LEAK, IDENTIFIER, SUSPICIOUS_VALUE, OUTLIER)  # each has its own, so all are shown


def _count_or_text(text: str) -> float | str:
    return float(text) if re.fullmatch(r"\d*\.?\d+", text) else text


_SETTINGS: dict[str, Callable[[str], Any]] = {
    "interactions": _count_or_text,
    **dict.fromkeys(("max_bins", "max_interaction_bins", "outer_bags", "max_rounds"), int),
    **dict.fromkeys(
        ("early_stopping_rounds", "min_samples_leaf", "max_leaves", "n_jobs", "random_state"), int
    ),
    **dict.fromkeys(("validation_size", "learning_rate", "early_stopping_tolerance"), float),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    each: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument("--target", required=True, metavar="COL", help="the column to predict")
    parser.add_argument("--out", type=Path, required=True, help="the model file to write")
    parser.add_argument("--task", choices=TASK_CHOICES, help="inferred unless given")
    parser.add_argument("--drop", metavar="COL", help="a column to leave out", **each)
    parser.add_argument(
        "--keep", metavar="COL", help="use a column that looks like an identifier", **each
    )
    made = parser.add_mutually_exclusive_group()
    made.add_argument("--positive", metavar="LEVEL", help="a level of the positive class", **each)
    made.add_argument(
        "--threshold", metavar="TEST", help="make two classes from a number, such as '>=50'"
    )
    parser.add_argument("--weight", metavar="COL", help="each row's weight")
    parser.add_argument(
        "--exposure", metavar="COL", help="the prediction is a rate times this column"
    )
    parser.add_argument(
        "--group", metavar="COL", help="keep rows that share a value on one side of each split"
    )
    parser.add_argument("--time", metavar="COL", help="test on the latest rows")
    add_reading_flags(parser)
    model = parser.add_argument_group("the model (as the estimators' parameters)")
    model.add_argument(
        "--objective", help=", ".join(one.spelled("P") for one in OBJECTIVES.values())
    )
    model.add_argument("--class-weight", choices=["balanced"])
    model.add_argument(
        "--formula",
        nargs=2,
        metavar=("NAME", "EXPR"),
        help="a feature computed from columns, such as: use 'owed / [credit limit]'",
        **each,
    )
    model.add_argument("--monotone", nargs=2, metavar=("COL", "up|down"), **each)
    model.add_argument(
        "--smooth", nargs=2, metavar=("COL", "AMOUNT"), help="from 0 to 1; 0.5 suits most", **each
    )
    model.add_argument("--pair", nargs=2, metavar="COL", help="fit only the pairs given", **each)
    model.add_argument(
        "--exclude", nargs="+", metavar="COL", help="a main effect, or a pair", **each
    )
    model.add_argument("--binning", choices=METHODS)
    model.add_argument("--schedule", choices=SCHEDULES)
    model.add_argument("--outliers", choices=OUTLIER_CHOICES)
    for name, kind in _SETTINGS.items():
        model.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="N")


def run(given: argparse.Namespace) -> None:
    check_destination(given.out, given.file)
    table = read_with(given.file, reading_options(given))
    layout = "{desc} {bar} {elapsed}{postfix}"
    with tqdm(total=len(STAGES), bar_format=layout, leave=False, disable=None) as bar:

        def show(progress: Progress, _: object) -> bool:
            loss = progress.validation_loss
            bar.n, bar.desc = STAGES.index(progress.stage), STAGE_NAMES[progress.stage]
            bar.set_postfix_str("" if loss is None else f"validation loss {loss:.5g}")
            return False

        model, remarks = _choices(given).train(table, show)
    write_model(model, given.out)
    for note in table.notes + remarks + _suggestions(table, model):
        complain("note", note)
    _print_results(model)
    _print_findings(model, reading_of(table).form.decimal or ".")
    print(f"\nSaved to {printable(str(given.out))}.")


def _choices(given: argparse.Namespace) -> Choices:
    flags = {name: value for name, value in vars(given).items() if value is not None}
    settings = (*_SETTINGS, "objective", "class_weight", "binning", "schedule", "outliers")
    return Choices(
        **{one.name: flags[one.name] for one in fields(Choices) if one.name in flags},
        parameters={name: flags[name] for name in settings if name in flags},
        spelled=as_flag,
    )


def _suggestions(table: Table, model: Model) -> list[str]:
    assert model.recipe
    found = (
        for_counts(table.frame, model.recipe, model.settings["objective"]),
        for_dates(table.frame, model.recipe),
    )
    return [f"{one.reason} To do so: {_flags(one.choices)}" for one in found if one]


def _flags(choices: Mapping[str, str]) -> str:
    return shlex.join(part for name, value in choices.items() for part in (f"--{name}", value))


def _print_results(model: Model) -> None:
    measured = model.test_metrics
    assert measured is not None
    subject = model.target_name if model.is_multiclass else outcome_name(model)
    print(printable(f"Predicting {subject}. {rows_sentence(measured)}"))
    print(printable(" ".join(verdict(model))), end="\n\n")
    lines = [
        (
            METRIC_NAMES[name],
            metric_text(name, value),
            metric_text(name, measured.baseline[name]),
        )
        for name, value in measured.model.items()
    ]
    print_table([("On the test rows", "Model", "No model"), *lines])
    print()
    strongest = importance_table(model).head(10)
    terms = zip(strongest["term"], strongest["importance"], strict=True)
    heading = (f"Top {len(strongest)} of {len(model.terms)} terms", "Importance")
    print_table([heading, *((term, metric_text("importance", value)) for term, value in terms)])


def _print_findings(model: Model, decimal: str) -> None:
    findings = model.findings or ()
    print("\nFindings" if findings else "\nNo findings.")
    for kind, found in groupby(findings, lambda finding: finding.kind):
        name, alike = FINDING_NAMES[kind], list(found)
        shown = len(alike) if kind in _WITH_FLAGS else _FINDINGS_OF_A_KIND
        for finding in alike[:shown]:
            remedy = _remedy(model, finding, decimal)
            print(f"- {name}: {printable(finding_text(model, finding))}{remedy}")
        if rest := [finding.feature for finding in alike[shown:]]:
            print(f"- {name}: {len(rest):,} more, in {printable(listing(rest))}.")


def _remedy(model: Model, finding: Finding, decimal: str) -> str:
    """The flags that do what the dashboard's button does, ready to paste."""
    if finding.kind not in _WITH_FLAGS:
        return ""
    formulas = model.schema.formulas
    users = [name for name, formula in formulas.items() if finding.feature in formula.names]
    flags = [part for name in (finding.feature, *users) for part in ("--drop", name)]
    if finding.kind == SUSPICIOUS_VALUE:
        assert isinstance(finding.value, float)
        flags = ["--missing", finding.feature, code_text(finding.value, decimal)]
        if formula := formulas.get(finding.feature):
            flags = ["--formula", finding.feature, without_value(formula.text, finding.value)]
    elif finding.kind == OUTLIER:
        flags = [part for condition in finding.leave_out for part in ("--leave-out", condition)]
    return f" Remedy: {printable(shlex.join(flags))}" if flags else ""
