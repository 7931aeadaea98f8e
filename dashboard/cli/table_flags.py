"""The flags that commands share for a scorecard and a rating table, and the rows that they read."""

import argparse
from typing import Any

from dashboard.cli.reading import as_flag, reading_options
from ebm_engine.data import Rows
from ebm_engine.evaluation import JudgedFile
from ebm_engine.export import Portfolio, with_point_scale
from ebm_engine.model import Model

_SCALE = ("base_points", "base_odds", "pdo")


def add_scale_flags(group: Any) -> None:
    group.add_argument("--base-points", type=float, metavar="N", help="at the base odds (600)")
    group.add_argument("--base-odds", type=float, metavar="N", help="good rows to each bad (50)")
    group.add_argument("--pdo", type=float, metavar="N", help="points to double the odds (20)")
    group.add_argument(
        "--wording",
        nargs=2,
        metavar=("COL", "TEXT"),
        action="append",
        help="the words for a feature's adverse reason",
    )


def given_scale_flags(given: argparse.Namespace) -> list[str]:
    return [as_flag(name) for name in (*_SCALE, "wording") if getattr(given, name) is not None]


def scaled(model: Model, given: argparse.Namespace) -> Model:
    numbers = {name: getattr(given, name) for name in _SCALE}
    return with_point_scale(model, **numbers, reasons=dict(given.wording or ()))


def add_base_flag(group: Any) -> None:
    group.add_argument(
        "--base-level",
        nargs=2,
        metavar=("COL", "VALUE"),
        action="append",
        default=[],
        help="a value or a band (default: the band with the most exposure)",
    )


def _judged_file(model: Model, given: argparse.Namespace) -> JudgedFile:
    file = JudgedFile(model, given.file, reading_options(given))
    file.warn_of_doubts()
    return file


def known_rows(model: Model, given: argparse.Namespace) -> Rows:
    return _judged_file(model, given).known_rows()[0]


def portfolio_of(model: Model, given: argparse.Namespace) -> Portfolio | None:
    if given.file is None:
        return None
    file = _judged_file(model, given)
    return Portfolio.of(model, file.frame, file.weights, file.outputs.offset)
