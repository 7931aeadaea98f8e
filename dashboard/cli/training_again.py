"""What `ebm band` and `ebm retrain` share."""

import argparse
from pathlib import Path

from dashboard.cli.output import complain, printable
from dashboard.cli.reading import check_destination, reading_options
from dashboard.cli.training_output import print_findings, print_results, showing_progress
from ebm_engine.data import reading_of
from ebm_engine.model import Model, write_model
from ebm_engine.scoring import read_like
from ebm_engine.studies import Experiment, Reshaping, recipe_of, run_again, settings_of


def trained_again(given: argparse.Namespace, model: Model, reshaping: Reshaping) -> Experiment:
    check_destination(given.out, given.file, given.model)
    table = read_like(model, recipe_of(model), given.file, reading_options(given))
    for note in table.notes:
        complain("note", note)
    file = reading_of(table).for_model()
    with showing_progress() as show:
        return run_again(table.frame, model, settings_of(model), file, reshaping, show)


def save_again(model: Model, out: Path) -> None:
    assert model.schema.training_file
    write_model(model, out)
    print_results(model)
    print_findings(model, model.schema.training_file.habits.decimal or ".", with_remedies=False)
    print(f"\nSaved to {printable(str(out))}.")
