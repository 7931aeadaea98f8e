"""ebm label: give a saved model display names, units, labels for codes, and groups."""

import argparse
from pathlib import Path

from dashboard.cli.output import print_table, printable
from dashboard.cli.reading import check_destination
from ebm_engine import ParameterError
from ebm_engine.model import Model, read_model, with_captions, with_groups, write_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model file")
    parser.add_argument("--out", type=Path, required=True, help="the model file to write")
    for flag, parts, about in (
        ("--name", ("COL", "TEXT"), "a column's display name"),
        ("--unit", ("COL", "TEXT"), "a column's unit"),
        ("--code", ("COL", "CODE", "TEXT"), "the label of one of a column's codes"),
    ):
        parser.add_argument(
            flag, nargs=len(parts), metavar=parts, action="append", default=[], help=about
        )
    parser.add_argument(
        "--feature-group",
        nargs="+",
        metavar=("NAME", "COL"),
        action="append",
        default=[],
        help="features that are explained as one; a name alone takes its group away",
    )


def run(given: argparse.Namespace) -> None:
    check_destination(given.out, given.model)
    if not (given.name or given.unit or given.code or given.feature_group):
        raise ParameterError("Give --name, --unit, --code or --feature-group.")
    labels: dict[str, dict[str, str]] = {}
    for column, code, text in given.code:
        labels.setdefault(column, {})[code] = text
    model = with_captions(read_model(given.model), dict(given.name), dict(given.unit), labels)
    groups = dict(model.schema.groups)
    for name, *members in given.feature_group:
        if members or groups.pop(name, None) is None:
            groups[name] = tuple(members)
    model = with_groups(model, groups)
    write_model(model, given.out)
    _print_choices(model)
    print(f"Saved to {printable(str(given.out))}.")


def _print_choices(model: Model) -> None:
    lines = [
        (
            name,
            one.name,
            one.unit,
            ", ".join(f"{code} = {text}" for code, text in one.labels.items()),
        )
        for name, one in model.schema.captions.items()
    ]
    if lines:
        print_table([("Column", "Display name", "Unit", "Labels"), *lines])
    for name, members in model.schema.groups.items():
        print(printable(f"Group {name}: {', '.join(members)}"))
