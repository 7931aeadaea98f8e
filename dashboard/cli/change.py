"""ebm change: say why the mean prediction differs between two files, periods or groups."""

import argparse
from pathlib import Path

from dashboard.charts.change import change_lines, change_sentences
from dashboard.cli.output import print_table, printable
from dashboard.cli.reading import add_reading_flags, check_destination, reading_options, save_table
from ebm_engine import ParameterError
from ebm_engine.evaluation import Change, JudgedFile, Question, Side, question_of
from ebm_engine.model import BY_FEATURE, DIVISIONS, change_text, read_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file")
    add_reading_flags(parser)
    parser.add_argument("later", type=Path, nargs="?", help="a second file, for the rows after")
    for side in ("before", "after"):
        parser.add_argument(
            f"--{side}",
            metavar="CONDITION",
            action="append",
            default=[],
            help=f"the rows {side}, such as 'date {'<' if side == 'before' else '>='} 2024-11-01'; "
            "in one file, the default is all the other rows",
        )
    parser.add_argument(
        "--by", choices=DIVISIONS, default=BY_FEATURE, help="what a part is (default: feature)"
    )
    parser.add_argument("--class", dest="label", help="the class whose probability is explained")
    parser.add_argument("--out", type=Path, help="a CSV file to write the table to")


def run(given: argparse.Namespace) -> None:
    if not (given.later or given.before or given.after):
        raise ParameterError("Give a second file, or choose rows with --before or --after.")
    if given.out:
        check_destination(given.out, given.model, given.file, given.later or given.file)
    question = question_of(read_model(given.model), given.by, given.label)
    sides, names = (_of_two_files if given.later else _of_one_file)(question, given)
    change = Change(question, *sides)
    print(*map(printable, change_sentences(change, names)), sep="\n", end="\n\n")
    table = change_lines(change)
    lines = [
        (part, change_text(question.model, step, 4)) for part, step, _ in table.to_numpy().tolist()
    ]
    print_table([(given.by.title(), "Change"), *lines])
    if given.out:
        save_table(table, given.out)


def _read(question: Question, path: Path, given: argparse.Namespace) -> JudgedFile:
    file = JudgedFile(question.model, path, reading_options(given))
    file.warn_of_doubts()
    return file


def _of_two_files(question: Question, given: argparse.Namespace) -> tuple[list[Side], list[str]]:
    sides, names, weighted = [], [], set()
    for path, conditions in ((given.file, given.before), (given.later, given.after)):
        file = _read(question, path, given)
        weighted.add(file.weights is not None)
        sides += file.sides(question, [file.meeting(conditions)])
        names.append(", ".join([path.name, *conditions]))
    if len(weighted) > 1 and (weight := question.model.schema.weight):
        raise ParameterError(f"The weight {weight.name!r} is needed in both files, or in neither.")
    return sides, names


def _of_one_file(question: Question, given: argparse.Namespace) -> tuple[list[Side], list[str]]:
    file, conditions = _read(question, given.file, given), (given.before, given.after)
    chosen = [
        file.meeting(own) if own else ~file.meeting(other)
        for own, other in (conditions, conditions[::-1])
    ]
    if not all(rows.any() for rows in chosen):
        raise ParameterError("Every row meets the condition, so there are no others to compare.")
    return file.sides(question, chosen), [", ".join(own) or "the other rows" for own in conditions]
