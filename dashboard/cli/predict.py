"""ebm predict: score a file with a saved model."""

import argparse
from pathlib import Path

from tqdm import tqdm

from dashboard.cli.output import complain, print_table, printable
from dashboard.cli.reading import add_reading_flags, check_destination, reading_options
from dashboard.wording import metric_text
from ebm_engine import ParameterError
from ebm_engine.evaluation import METRIC_NAMES, ScoredFile, score_file
from ebm_engine.model import Model, read_model
from ebm_engine.text import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file")
    add_reading_flags(parser)
    parser.add_argument("--out", type=Path, required=True, help="the CSV file to write")
    parser.add_argument(
        "--reasons", type=int, default=0, metavar="N", help="add each row's N largest contributions"
    )


def run(given: argparse.Namespace) -> None:
    if given.reasons < 0:
        raise ParameterError(f"--reasons must be 0 or more, not {given.reasons}.")
    check_destination(given.out, given.file, given.model)
    model, options = read_model(given.model), reading_options(given)
    with tqdm(desc="Scoring", unit=" rows", unit_scale=True, leave=False, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        scored = score_file(model, given.file, options, given.out, given.reasons, show)
    for note in scored.notes:
        complain("note", note)
    for warning in scored.warnings + scored.check.sentences():
        complain("warning", warning)
    _print_metrics(model, scored)
    print(f"Wrote {count(scored.rows, 'row')} to {printable(str(given.out))}.")


def _print_metrics(model: Model, scored: ScoredFile) -> None:
    if scored.metrics is None:
        return
    columns, tested = {"This file": scored.metrics}, model.test_metrics
    if tested and tested.model:
        columns["Test rows, earlier model" if tested.is_of_earlier_model else "Test rows"] = (
            tested.model
        )
    lines = [
        (METRIC_NAMES[name], *(metric_text(name, one.get(name)) for one in columns.values()))
        for name in scored.metrics
    ]
    print_table([(f"On {count(scored.measured_rows, 'row')} with a target", *columns), *lines])
    print()
