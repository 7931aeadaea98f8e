"""ebm validate: write the report that a reviewer signs, and one page for a manager."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from dashboard.charts.validation import conclusion, finding_state, write_validation
from dashboard.cli.output import complain, print_table, printable
from dashboard.cli.reading import check_destination
from dashboard.wording import FINDING_NAMES
from ebm_engine import ParameterError
from ebm_engine.evaluation import PERIODS
from ebm_engine.model import read_model
from ebm_engine.studies import (
    Validation,
    answered,
    evidence_of_tables,
    file_hash,
    fit_challengers,
    settings_of,
    usual_period,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    each: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument("model", type=Path, help="a model file")
    parser.add_argument("file", type=Path, nargs="?", help="the file that it was trained on")
    parser.add_argument("--out", type=Path, required=True, help="the HTML report to write")
    parser.add_argument("--summary", type=Path, metavar="FILE", help="one HTML page for a manager")
    parser.add_argument(
        "--test", type=Path, metavar="FILE", help="rows that it never saw, in place of any held out"
    )
    parser.add_argument(
        "--period", metavar="COL", help="dates or periods (default: the model's --time)"
    )
    parser.add_argument("--every", choices=PERIODS, help="the length of a period of dates")
    parser.add_argument("--fairness", metavar="COL", help="compare this column's groups", **each)
    parser.add_argument("--challengers", action="store_true", help="fit other learners beside it")
    parser.add_argument(
        "--answer", nargs=2, metavar=("FINDING", "TEXT"), help="by its number or its column", **each
    )
    parser.add_argument("--dismiss", metavar="FINDING", help="mark a finding as dismissed", **each)
    parser.add_argument("--purpose", metavar="TEXT", help="what the model is for")


def run(given: argparse.Namespace) -> None:
    inputs = [path for path in (given.model, given.file, given.test) if path]
    outputs = [path for path in (given.out, given.summary) if path]
    for path in outputs:
        check_destination(path, *inputs)
    if given.summary and given.summary.resolve() == given.out.resolve():
        raise ParameterError("--summary must be another file than --out.")
    settings = settings_of(model := read_model(given.model))
    evidence = evidence_of_tables(model, settings, given.file, given.test, "--test")
    answers = {_finding(name): text for name, text in given.answer}
    validation = Validation(
        evidence,
        file_hash(given.model),
        given.model.stem,
        model.purpose if given.purpose is None else given.purpose,
        given.period or usual_period(evidence),
        given.every,
        given.fairness,
        findings=answered(evidence.findings or (), answers, map(_finding, given.dismiss)),
    )
    if given.challengers:
        validation = replace(validation, challengers=fit_challengers(evidence, settings))
    checks = write_validation(validation, given.out, given.summary)
    if evidence.doubt:
        complain("warning", evidence.doubt)
    print(conclusion(checks), end="\n\n")
    print_table([(one.area, one.status, one.found) for one in checks])
    if validation.findings:
        print()
        lines = [
            (
                str(number),
                FINDING_NAMES[one.finding.kind],
                one.finding.feature,
                finding_state(model, one),
            )
            for number, one in enumerate(validation.findings, 1)
        ]
        print_table([("No.", "Finding", "Column", "State"), *lines])
    print(f"\nWrote {printable(' and '.join(map(str, outputs)))}.")


def _finding(name: str) -> int | str:
    return int(name) if name.isdecimal() else name
