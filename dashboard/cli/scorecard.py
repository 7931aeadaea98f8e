"""ebm scorecard: show a model's points, and what each cut-off would approve in a file."""

import argparse
from pathlib import Path

from dashboard.cli.output import complain, print_table, printable
from dashboard.cli.reading import add_reading_flags, check_destination
from dashboard.cli.table_flags import add_scale_flags, known_rows, scaled
from dashboard.services.card_words import points_lines, range_lines, separation_sentence
from ebm_engine import ParameterError
from ebm_engine.export import Applicants, points_card
from ebm_engine.model import read_model, write_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file of two classes, without pairs")
    add_reading_flags(parser, optional="rows with a known outcome, for score ranges")
    add_scale_flags(parser.add_argument_group("the scale (by default the model's own)"))
    parser.add_argument(
        "--cutoffs", nargs="+", type=int, metavar="POINTS", help="the least points to approve"
    )
    parser.add_argument("--out", type=Path, help="a model file that keeps the scale and wording")


def run(given: argparse.Namespace) -> None:
    if given.cutoffs and not given.file:
        raise ParameterError("--cutoffs needs a file of rows with a known outcome.")
    if given.out:
        check_destination(given.out, *filter(None, [given.model, given.file]))
    card = points_card(scaled(read_model(given.model), given))
    for doubt in card.doubts:
        complain("warning", doubt)
    applicants = given.file and Applicants.of(card, known_rows(card.model, given))
    ranges = range_lines(applicants.ranges(given.cutoffs)) if applicants else []
    print(printable(card.scale_sentence), end="\n\n")
    print_table(points_lines(card.table(all_bands=True)))
    if applicants:
        print(f"\n{separation_sentence(applicants, 'row')}\n")
        print_table(ranges)
    if given.out:
        write_model(card.model, given.out)
        print(f"\nSaved to {printable(str(given.out))}.")
