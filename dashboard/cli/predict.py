"""ebm predict: score a file with a saved model."""

import argparse
from functools import partial
from pathlib import Path

from tqdm import tqdm

from dashboard.cli.output import complain, print_table, printable
from dashboard.cli.output_flags import add_output_flags
from dashboard.cli.reading import add_reading_flags, check_destination, reading_options
from dashboard.cli.table_flags import add_scale_flags, given_scale_flags, scaled
from dashboard.wording import metric_text
from ebm_engine import ParameterError
from ebm_engine.evaluation import METRIC_NAMES, ScoredFile, score_file
from ebm_engine.export import USUAL_REASONS, points_card
from ebm_engine.model import DIVISIONS, SCALES, Model, at_horizon, at_level, read_model
from ebm_engine.scoring import reason_style
from ebm_engine.text import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file")
    add_reading_flags(parser)
    parser.add_argument("--out", type=Path, required=True, help="the CSV file to write")
    add_output_flags(parser, "add prediction_low and prediction_high, at a level such as 0.9")
    parser.add_argument(
        "--reasons", type=int, default=0, metavar="N", help="add each row's N largest contributions"
    )
    parser.add_argument(
        "--reasons-toward",
        metavar="CLASS",
        help="only features that push toward this class, or 'up' or 'down' for a number",
    )
    parser.add_argument(
        "--reasons-by",
        choices=DIVISIONS,
        help="what a reason is (default: term, or feature with --reasons-toward)",
    )
    parser.add_argument(
        "--reasons-scale",
        choices=SCALES,
        help="effects on the score (the default), or on the predicted amount or probability",
    )
    card = parser.add_argument_group("a scorecard (by default on the model's own scale)")
    card.add_argument("--points", action="store_true", help="add each row's total points")
    card.add_argument(
        "--adverse-reasons",
        type=int,
        metavar="N",
        help=f"and where it lost the most (default: {USUAL_REASONS})",
    )
    add_scale_flags(card)


def run(given: argparse.Namespace) -> None:
    if given.reasons < 0:
        raise ParameterError(f"--reasons must be 0 or more, not {given.reasons}.")
    asked = {name: getattr(given, f"reasons_{name}") for name in ("by", "scale", "toward")}
    for name, value in asked.items():
        if value is not None and not given.reasons:
            raise ParameterError(f"--reasons-{name} needs --reasons N, such as --reasons 3.")
    for_points = given_scale_flags(given) + ["--adverse-reasons"] * (
        given.adverse_reasons is not None
    )
    if for_points and not given.points:
        raise ParameterError(f"{for_points[0]} needs --points.")
    check_destination(given.out, given.file, given.model)
    model, options = (
        at_horizon(at_level(read_model(given.model), given.interval), given.horizon),
        reading_options(given),
    )
    style = reason_style(model, **asked, prefix="--reasons-")
    points = None
    if given.points:
        card = points_card(scaled(model, given))
        most = USUAL_REASONS if given.adverse_reasons is None else given.adverse_reasons
        points = partial(card.added_columns, reasons=most)
        for doubt in card.doubts:
            complain("warning", doubt)
    with tqdm(desc="Scoring", unit=" rows", unit_scale=True, leave=False, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        scored = score_file(
            model, given.file, options, given.out, given.reasons, show, style, points
        )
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
