"""The flags of every command that reads a file, and where its output may go."""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from dashboard.cli.output import printable
from ebm_engine import ParameterError
from ebm_engine.data import FILE_KINDS, options_from_flags, writing_csv
from ebm_engine.model import COLUMN_TYPES, DATE_PARTS, ReadOptions


def add_reading_flags(parser: argparse.ArgumentParser, optional: str | None = None) -> None:
    """`optional` says what the file is for, if it can be left out."""
    parser.add_argument("file", type=Path, nargs=optional and "?", help=optional or FILE_KINDS)
    flags = parser.add_argument_group("reading the file (worked out unless given)")
    flags.add_argument("--encoding", help="such as utf-8, utf-16, cp1252, cp949 or cp932")
    flags.add_argument("--separator", help="one character, 'tab' or 'space'")
    flags.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    flags.add_argument(
        "--header-row", metavar="LINE", help="from 1; 5-6 for two lines; 0 for no header"
    )
    flags.add_argument(
        "--footer-rows", type=int, metavar="N", help="rows of totals or notes to skip"
    )
    flags.add_argument("--sheet", help="a sheet of a workbook, or a file in an archive")
    flags.add_argument(
        "--day-first", action="store_true", default=None, help="01/02 is in February"
    )
    flags.add_argument(
        "--month-first",
        action="store_false",
        dest="day_first",
        default=None,
        help="01/02 is in January",
    )
    flags.add_argument(
        "--keep-case", action="store_true", help="treat Yes and yes as different levels"
    )
    each: dict[str, Any] = {"action": "append", "default": []}
    flags.add_argument(
        "--type", nargs=2, metavar=("COL", "TYPE"), help=", ".join(COLUMN_TYPES), **each
    )
    flags.add_argument(
        "--order", nargs="+", metavar=("COL", "LEVEL"), help="levels, lowest first", **each
    )
    flags.add_argument(
        "--missing",
        nargs="+",
        metavar=("COL", "VALUE"),
        help="values that mean missing; '*' as COL stands for every column",
        **each,
    )
    flags.add_argument(
        "--date-parts", nargs="+", metavar=("COL", "PART"), help=", ".join(DATE_PARTS), **each
    )
    flags.add_argument("--leave-out", metavar="CONDITION", help="rows such as 'age < 18'", **each)


def as_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def reading_options(given: argparse.Namespace) -> ReadOptions:
    return options_from_flags(vars(given), as_flag)


def check_destination(out: Path, *inputs: Path) -> None:
    """Before any work is done, and before an input could be lost."""
    if not out.parent.is_dir():
        raise ParameterError(f"The folder {out.parent} does not exist.")
    if out.is_dir():
        raise ParameterError(f"--out must name a file, and {out} is a folder.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise ParameterError(f"--out would overwrite the input {out}. Choose another name.")


def save_table(table: pd.DataFrame, out: Path) -> None:
    with writing_csv(out) as write:
        write(pa.Table.from_pandas(table, preserve_index=False))
    print(f"\nWrote {printable(str(out))}.")
