"""ebm train: train on a file, and measure on a fifth of its rows."""

import argparse
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from dashboard.cli.output import complain, printable
from dashboard.cli.reading import add_reading_flags, as_flag, check_destination, reading_options
from dashboard.cli.training_output import print_findings, print_results, showing_progress
from dashboard.services.suggestions import for_counts, for_dates
from ebm_engine.data import (
    Table,
    read_with,
    reading_of,
)
from ebm_engine.model import (
    AUTOMATIC,
    OBJECTIVES,
    Model,
    write_model,
)
from ebm_engine.studies import TASK_CHOICES, Choices
from ebm_engine.training import METHODS, OUTLIER_CHOICES, SCHEDULES


def _count_or_text(text: str) -> float | str:
    return float(text) if re.fullmatch(r"\d*\.?\d+", text) else text


_SETTINGS: dict[str, Callable[[str], Any]] = {
    "interactions": _count_or_text,
    **dict.fromkeys(("max_bins", "max_interaction_bins", "outer_bags", "max_rounds"), int),
    **dict.fromkeys(
        ("early_stopping_rounds", "min_samples_leaf", "max_leaves", "n_jobs", "random_state"), int
    ),
    **dict.fromkeys(
        ("validation_size", "learning_rate", "early_stopping_tolerance", "horizon"), float
    ),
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
    parser.add_argument("--event", metavar="COL", help="the target is the time to this event")
    parser.add_argument("--event-value", metavar="VALUE", help="the event (default: 1 or true)")
    add_reading_flags(parser)
    model = parser.add_argument_group("the model (as the estimators' parameters)")
    model.add_argument(
        "--objective",
        help=", ".join(
            one.spelled("P" if one.option and one.option.default else None)
            for one in OBJECTIVES.values()
        )
        + f", {AUTOMATIC}",
    )
    model.add_argument(
        "--intervals", action="store_true", default=None, help="learn prediction intervals too"
    )
    model.add_argument("--class-weight", choices=["balanced"])
    model.add_argument(
        "--formula",
        nargs=2,
        metavar=("NAME", "EXPR"),
        help="a feature computed from columns, such as: use 'owed / [credit limit]'",
        **each,
    )
    model.add_argument("--formulas", choices=[AUTOMATIC], help="also add those that prove useful")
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
    with showing_progress() as show:
        model, remarks = _choices(given).train(table, show)
    write_model(model, given.out)
    for note in table.notes + remarks + _suggestions(table, model):
        complain("note", note)
    print_results(model)
    print_findings(model, reading_of(table).form.decimal or ".")
    print(f"\nSaved to {printable(str(given.out))}.")


def _choices(given: argparse.Namespace) -> Choices:
    flags = {name: value for name, value in vars(given).items() if value is not None}
    settings = (
        *_SETTINGS,
        "objective",
        "class_weight",
        "binning",
        "schedule",
        "outliers",
        "intervals",
        "formulas",
    )
    return Choices(
        **{one.name: flags[one.name] for one in fields(Choices) if one.name in flags},
        parameters={name: flags[name] for name in settings if name in flags},
        spelled=as_flag,
    )


def _suggestions(table: Table, model: Model) -> list[str]:
    assert model.recipe
    objective = AUTOMATIC if model.trials and model.trials.link else model.settings["objective"]
    found = (
        for_counts(table.frame, model.recipe, objective),
        for_dates(table.frame, model.recipe),
    )
    return [f"{one.reason} To do so: {_flags(one.choices)}" for one in found if one]


def _flags(choices: Mapping[str, str]) -> str:
    return shlex.join(part for name, value in choices.items() for part in (f"--{name}", value))
