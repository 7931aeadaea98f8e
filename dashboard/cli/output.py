"""Printing users' text to a terminal, where it must not act as a control code."""

import argparse
import codecs
import re
import sys
import unicodedata
from collections.abc import Sequence
from typing import Any, NoReturn

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_PLAIN_SIGNS = {"\u2212": "-", "×": "x", "≤": "<=", "≥": ">=", "²": "2", "…": "...", "·": "-"}


def _plainly(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(str.maketrans(_PLAIN_SIGNS))
    return text.encode("ascii", "backslashreplace").decode(), error.end


def print_in_any_encoding() -> None:
    """Where the output's encoding lacks a sign, print a plain one, and an escape for a letter."""
    codecs.register_error("ebm-plainly", _plainly)
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", dict)(errors="ebm-plainly")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def complain(kind: str, message: str) -> None:
    print(f"{kind}: {printable(message)}", file=sys.stderr)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        )
        print("  ".join(padded).rstrip())


class Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        # argparse would take values such as -99,5 and -1e9 for flags.
        self._negative_number_matcher = re.compile(r"-(?:[.,$€£]?\d|inf$)", re.IGNORECASE)

    def error(self, message: str) -> NoReturn:
        complain("error", f"{message}. See `{self.prog} --help`.")
        sys.exit(2)
