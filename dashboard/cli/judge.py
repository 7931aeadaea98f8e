"""ebm judge: set what happened in a file against what a model expected."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from dashboard.charts.expectation_words import (
    double_lift_sentence,
    expectation_sentence,
    is_off,
    lift_sentence,
    total_sentence,
)
from dashboard.cli.output import complain, print_table, printable
from dashboard.cli.reading import add_reading_flags, check_destination, reading_options, save_table
from ebm_engine import ParameterError
from ebm_engine.arrays import Flags, Floats
from ebm_engine.evaluation import (
    GROUP_COLUMNS,
    Experience,
    JudgedFile,
    double_lift_table,
    expectation_table,
    group_title,
    lift_table,
    ordered_segments,
    question_of,
    ranking_table,
    rival_predictions,
)
from ebm_engine.model import BY_FEATURE, Model, as_numbers, class_names, read_model
from ebm_engine.text import count, number_text

_TOTALS = ("exposure", "actual", "expected", "other")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file")
    add_reading_flags(parser)
    table = parser.add_mutually_exclusive_group()
    table.add_argument(
        "--by", nargs="+", metavar="COL", help="one or two columns, in place of the lift's bands"
    )
    table.add_argument("--against", type=Path, metavar="MODEL", help="another model: double lift")
    table.add_argument("--against-column", metavar="COL", help="a column of predictions or prices")
    parser.add_argument(
        "--rebase", action="store_true", help="scale the other prediction to this model's total"
    )
    parser.add_argument(
        "--bands",
        type=int,
        default=10,
        metavar="N",
        help="bands, or ranges of numbers (default: 10)",
    )
    parser.add_argument("--class", dest="label", help="the class that is counted")
    parser.add_argument("--out", type=Path, help="a CSV file to write the table to")


def run(given: argparse.Namespace) -> None:
    _check(given)
    model = read_model(given.model)
    klass = question_of(model, BY_FEATURE, given.label).klass
    file = JudgedFile(model, given.file, reading_options(given))
    file.warn_of_doubts()
    rows, usable = file.experience(klass)
    headings = {"band": "Band"}
    if given.by:
        columns = [file.column(name)[usable] for name in given.by]
        names = [str(column.name) for column in columns]
        table = expectation_table(rows, [ordered_segments(one, given.bands) for one in columns])
        answer = expectation_sentence(model, klass, table, names)
        headings = dict(zip(GROUP_COLUMNS, names, strict=False))
    elif given.against or given.against_column:
        rival, other = _rival(model, klass, file, usable, given)
        table = double_lift_table(rows, other, given.bands, given.rebase)
        answer = double_lift_sentence(model, table, rival)
        if absent := len(rows) - int(table["rows"].sum()):
            complain("warning", f"Left out {count(absent, 'row')} without the other prediction.")
    else:
        table = lift_table(rows, given.bands)
        answer = lift_sentence(model, klass, table)
    said = [answer, total_sentence(model, klass, expectation_table(rows, [])), *_ranking(rows)]
    print(*map(printable, said), sep="\n", end="\n\n")
    print_table(_cells(model, table, headings))
    if given.out:
        save_table(table, given.out)


def _check(given: argparse.Namespace) -> None:
    if len(given.by or ()) > len(GROUP_COLUMNS):
        raise ParameterError("--by takes one column or two.")
    if given.bands < 1:
        raise ParameterError(f"--bands must be 1 or more, not {given.bands}.")
    if given.rebase and not (given.against or given.against_column):
        raise ParameterError("--rebase needs --against or --against-column.")
    if given.out:
        check_destination(given.out, given.model, given.file, given.against or given.model)


def _rival(
    model: Model, klass: int, file: JudgedFile, usable: Flags, given: argparse.Namespace
) -> tuple[str, Floats]:
    if given.against_column:
        column = file.column(given.against_column)
        return model.title(str(column.name)), as_numbers(column, str(column.name))[usable]
    theirs = JudgedFile(read_model(given.against), given.file, reading_options(given))
    if len(theirs.frame) != len(file.frame):
        raise ParameterError("The two models read different rows from this file.")
    names = class_names(model)
    found = rival_predictions(theirs.outputs, names[klass] if names else None)
    return given.against.name, found[usable]


def _ranking(rows: Experience) -> list[str]:
    table = ranking_table(rows).dropna()
    figures = [
        f"{name} {value:z.3f} ({lower:z.3f} to {upper:z.3f})"
        for name, (value, lower, upper, _) in zip(("Gini", "KS"), table.to_numpy(), strict=False)
    ]
    return [f"{', '.join(figures)}."] if figures else []


def _cells(model: Model, table: pd.DataFrame, headings: dict[str, str]) -> list[Sequence[str]]:
    totals = [key for key in _TOTALS if key in table and (key != "exposure" or model.is_rate)]
    top = [*map(model.title, headings.values()), "Rows", *map(str.title, totals)]
    cells: list[Sequence[str]] = [[*top, "Ratio", "95% interval", ""]]
    for line, off in zip(table.to_dict("records"), is_off(table), strict=True):
        has_ratio = line["expected"] > 0
        cells.append(
            [
                *(group_title(model, name, str(line[key])) for key, name in headings.items()),
                f"{line['rows']:,}",
                *(number_text(line[key], 5) for key in totals),
                f"{line['ratio']:.2f}" * has_ratio,
                f"{line['ratio_lower']:.2f} to {line['ratio_upper']:.2f}" * has_ratio,
                "off" if off else "",
            ]
        )
    return cells
