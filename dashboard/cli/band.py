"""ebm band: cut a model's features into a few bands, and fit the scores again."""

import argparse
from pathlib import Path
from typing import Any

from dashboard.cli.output import print_table
from dashboard.cli.reading import add_reading_flags
from dashboard.cli.training_again import save_again, trained_again
from ebm_engine import ParameterError
from ebm_engine.data import EVERY_COLUMN, find_column
from ebm_engine.model import Model, band_axis, band_labels, read_model
from ebm_engine.studies import EITHER_WAY, BandRequest, Reshaping

_WAYS: dict[str, int | str] = {"up": 1, "down": -1, "auto": EITHER_WAY, "free": 0}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    each: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument("model", type=Path, help="a model file")
    add_reading_flags(parser)
    parser.add_argument("--out", type=Path, required=True, help="the model file to write")
    for name, kind, says in (
        ("max_bands", int, "besides missing values and special codes (default: %(default)s)"),
        ("max_features", int, "keep only the features that add most"),
        ("min_share", float, "of the rows in a band (default: %(default)s)"),
    ):
        flag, usual = f"--{name.replace('_', '-')}", getattr(BandRequest, name)
        parser.add_argument(flag, type=kind, default=usual, metavar="N", help=says)
    parser.add_argument(
        "--feature", metavar="COL", help="band only these, and keep the other terms", **each
    )
    parser.add_argument(
        "--special",
        nargs="+",
        metavar=("COL", "CODE"),
        help="codes with a band of their own; '*' as COL stands for every feature",
        **each,
    )
    parser.add_argument(
        "--monotone",
        nargs=2,
        metavar=("COL", "|".join(_WAYS)),
        help="auto takes the way that fits better; '*' as COL stands for every feature",
        **each,
    )


def run(given: argparse.Namespace) -> None:
    model = read_model(given.model)
    (request := _request(given, model)).check(model)
    banded = trained_again(given, model, Reshaping(bands=request)).model
    lines = [
        (feature.name, "; ".join(band_labels(banded, feature, band_axis(feature, main))[1:]))
        for at, feature in enumerate(banded.features)
        if feature.bands is not None and (main := banded.main_term(at))
    ]
    print_table([("Feature", "Bands"), *lines])
    print()
    save_again(banded, given.out)


def _request(given: argparse.Namespace, model: Model) -> BandRequest:
    names = [feature.name for feature in model.features]

    def feature(name: str) -> str:
        return "" if name == EVERY_COLUMN and name not in names else find_column(name, names)

    special: dict[str, list[float | str]] = {}
    for name, *codes in given.special:
        if not codes:
            raise ParameterError("--special takes a column and then its codes.")
        special.setdefault(feature(name), []).extend(codes)
    if wrong := [way for _, way in given.monotone if way not in _WAYS]:
        raise ParameterError(f"--monotone takes up, down, auto or free, not {wrong[0]!r}.")
    return BandRequest(
        given.max_bands,
        given.max_features,
        given.min_share,
        tuple(find_column(name, names) for name in given.feature) or None,
        {feature(name): _WAYS[way] for name, way in given.monotone},
        special,
    )
