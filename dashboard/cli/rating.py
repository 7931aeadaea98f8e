"""ebm rating: show a model's relativities, cap and round them, or take them from a workbook."""

import argparse
from pathlib import Path

from dashboard.cli.output import complain, print_table, printable
from dashboard.cli.reading import add_reading_flags, as_flag, check_destination
from dashboard.cli.table_flags import add_base_flag, portfolio_of
from dashboard.services.card_words import change_lines, move_lines, rating_lines
from ebm_engine import DataError, ParameterError
from ebm_engine.editing import drafted
from ebm_engine.export import Adjustment, RateChange, WorkbookError, rating_table, read_entries
from ebm_engine.model import Model, read_model, write_model
from ebm_engine.text import count

_ADJUSTING = ("lowest", "highest", "round_to", "only", "base_rate")
_MOST_LISTED = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file with a log link")
    add_reading_flags(parser, optional="rows to keep the total of, and to count moves on")
    add_base_flag(parser)
    new = parser.add_argument_group("new rates (without --out, they are only shown)")
    new.add_argument("--lowest", type=float, metavar="X", help="the lowest relativity, such as 0.5")
    new.add_argument("--highest", type=float, metavar="X", help="the highest relativity, such as 3")
    new.add_argument("--round-to", type=float, metavar="STEP", help="such as 0.01 or 0.05")
    new.add_argument("--only", nargs="+", metavar="TERM", help="cap and round only these terms")
    new.add_argument("--base-rate", type=float, metavar="X", help="in place of rebalancing")
    new.add_argument("--workbook", type=Path, help="an edited workbook of --format rating")
    new.add_argument(
        "--rebalance",
        action=argparse.BooleanOptionalAction,
        help="move the base rate to keep the total (default: yes, but not for a workbook)",
    )
    new.add_argument("--note", default="", help="the reason, for the model's history")
    new.add_argument("--out", type=Path, help="the model file to write")


def run(given: argparse.Namespace) -> None:
    asked = [name for name in _ADJUSTING if getattr(given, name) is not None]
    if given.workbook and (clash := asked + ["base_level"] * bool(given.base_level)):
        raise ParameterError(f"--workbook has its own rates, so leave out {as_flag(clash[0])}.")
    if given.rebalance and given.base_rate is not None:
        raise ParameterError("Give --base-rate or --rebalance, not both.")
    if given.out:
        check_destination(given.out, *filter(None, [given.model, given.file, given.workbook]))
    model = read_model(given.model)
    if not (asked or given.workbook or given.out):
        table = rating_table(model, dict(given.base_level))
        print(printable(table.formula), end="\n\n")
        print_table(rating_lines(table))
        return
    _print_change(
        change := _from_workbook(model, given) if given.workbook else _adjusted(model, given)
    )
    if not given.out:
        print("Nothing was saved. Give --out for a new model file.")
        return
    if not change.is_empty:
        note = given.note or (f"Rates from {given.workbook.name}" if given.workbook else "")
        model = drafted(model, *change.edits()).saved(note)
    write_model(model, given.out)
    print(f"Saved version {model.version} to {printable(str(given.out))}.")


def _adjusted(model: Model, given: argparse.Namespace) -> RateChange:
    before = rating_table(model, dict(given.base_level))
    limits = given.lowest, given.highest, given.round_to
    wanted = Adjustment(*limits, given.only, given.base_rate, given.rebalance is not False)
    portfolio = portfolio_of(model, given)
    return RateChange(before, wanted.applied(before, portfolio), portfolio)


def _from_workbook(model: Model, given: argparse.Namespace) -> RateChange:
    try:
        entries = read_entries(model, given.workbook)
    except WorkbookError as error:
        for fault in error.faults:
            complain("error", fault)
        faults = count(len(error.faults), "fault")
        raise DataError(f"Nothing was saved, as {given.workbook.name} has {faults}.") from None
    return entries.change(model, portfolio_of(model, given), rebalance=bool(given.rebalance))


def _print_change(change: RateChange) -> None:
    for remark in change.remarks:
        complain("warning", remark)
    print(printable(" ".join(change.sentences())), end="\n\n")
    if not change.changes.empty:
        print_table(change_lines(change, _MOST_LISTED))
        more = len(change.changes) - _MOST_LISTED
        print(f"And {more:,} smaller changes.\n" * (more > 0))
    if change.effect and change.effect.moved:
        print_table(move_lines(change.before.model, change.effect))
        print()
