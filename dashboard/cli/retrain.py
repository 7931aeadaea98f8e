"""ebm retrain: train a model again on a newer file, with its choices and edits."""

import argparse
from pathlib import Path

from dashboard.cli.output import print_table, printable
from dashboard.cli.reading import add_reading_flags
from dashboard.cli.training_again import save_again, trained_again
from dashboard.wording import metric_text
from ebm_engine.model import read_model
from ebm_engine.studies import TRAINING, Reshaping, move_sentence, named_terms, shape_moves

_MOST_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file")
    add_reading_flags(parser)
    parser.add_argument("--out", type=Path, required=True, help="the model file to write")
    keeping = parser.add_mutually_exclusive_group()
    keeping.add_argument(
        "--keep",
        metavar="TERM",
        action="append",
        help="a term that stays as it is, such as age or 'age & sex' (default: those kept before)",
    )
    keeping.add_argument(
        "--keep-none", action="store_const", const=[], dest="keep", help="let every term change"
    )


def run(given: argparse.Namespace) -> None:
    model = read_model(given.model)
    kept = None if given.keep is None else named_terms(model, given.keep)
    experiment = trained_again(given, model, Reshaping(kept))
    rows = experiment.part(TRAINING).features
    moves = shape_moves((model, experiment.model), (rows, rows))
    print(printable(move_sentence(experiment.model, moves)), end="\n\n")
    lines = [
        (term, *(metric_text("importance", size) for size in sizes))
        for term, *sizes in moves[["term", "move", "chance"]].head(_MOST_SHOWN).to_numpy()
    ]
    print_table([(f"Top {len(lines)} of {len(moves)} terms", "Move", "By chance"), *lines])
    print()
    save_again(experiment.model, given.out)
