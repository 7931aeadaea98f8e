"""A formula's text as a syntax tree. Nothing is ever run.

Python's parser builds the tree, but it never sees the user's text: each name, number and quotation
becomes the same placeholder. Each token gets a line of its own, so a node's line gives its token.
"""

import ast
import re
from itertools import pairwise
from typing import NamedTuple

from ebm_engine.errors import ParameterError

MOST_CHARACTERS, MOST_TOKENS, MOST_BRACKETS = 4000, 500, 32
NAME, BRACKETED, NUMBER, TEXT, SIGN = "name", "bracketed", "number", "text", "sign"

_SIGNS = {
    **{sign: sign for sign in ("+", "-", "*", "/", "**", "(", ")", ",")},
    **{sign: sign for sign in ("<", "<=", ">", ">=", "==", "!=")},
    "=": "==",
    "<>": "!=",
    "^": "**",
    ";": ",",
    "&": "and",
    "&&": "and",
    "|": "or",
    "||": "or",
    "−": "-",
    "×": "*",
    "÷": "/",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
}
_THOUSANDS = re.compile(r"(?<![\w.])(\d{1,3}),(\d{3})(?!\d)")
_WORDS = ("and", "or", "not", "in", "is")
_LETTER = r"""[^\s\[\]`"'“”+\-*/^()<>=!,;&|%−×÷≤≥≠]"""
_BARE = re.compile(rf"(?![\d.]){_LETTER}+")
_TOKEN = re.compile(
    rf"""(?P<{NUMBER}>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%?(?!{_LETTER}))
    |(?P<{NAME}>{_LETTER}+)
    |(?P<{BRACKETED}>\[(?:[^\]]|\]\])*\]|`(?:[^`]|``)*`)
    |(?P<{TEXT}>"(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”)
    |(?P<{SIGN}>{"|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))})
    |\S""",
    re.VERBOSE,
)


class FormulaError(ParameterError):
    """A FormulaError has a `complaint` about the characters in `span`, which count from 0."""

    complaint, span = "", (0, 0)


class Token(NamedTuple):
    kind: str
    value: str
    start: int
    end: int

    def is_sign(self, *signs: str) -> bool:
        return self.kind == SIGN and self.value in signs


def written_name(column: str) -> str:
    """Write a column's name as a formula takes it."""
    is_bare = _BARE.fullmatch(column) and column.lower() not in _WORDS
    return column if is_bare else f"[{column.replace(']', ']]')}]"


class Parsed:
    """A Parsed formula has a `tree`, and can say where any node of it stands in the text."""

    def __init__(self, name: str, text: str) -> None:
        self._name, self.text = name, text
        if len(text) > MOST_CHARACTERS:
            complaint = f"A formula may have at most {MOST_CHARACTERS:,} characters."
            raise self.mistake(MOST_CHARACTERS, len(text), complaint)
        self._tokens = self._split()
        self._check_brackets()
        self._check_neighbours()
        lines = [token.value if token.kind == SIGN else "_" for token in self._tokens]
        try:
            self.tree = ast.parse("\n".join(["(", *lines, ")"]), mode="eval").body
        except SyntaxError as error:
            token = self._on_line(error.lineno or 0)
            raise self.mistake(token.start, token.end, "This does not belong here.") from None
        except (RecursionError, MemoryError):
            raise self.mistake(0, len(text), "It is nested too deeply.") from None

    def token(self, node: ast.expr) -> Token:
        return self._on_line(node.lineno)

    def fault(self, node: ast.expr, complaint: str) -> FormulaError:
        last = self._on_line(node.end_lineno or node.lineno)
        return self.mistake(self.token(node).start, last.end, complaint)

    def mistake(self, start: int, end: int, complaint: str) -> FormulaError:
        piece = self.text[start:end]
        shown = f" ({piece[:40] + '…' * (len(piece) > 40)!r})" * bool(piece)
        error = FormulaError(
            f"The formula {self._name!r} has a mistake at character {start + 1:,}{shown}. "
            + complaint
        )
        error.complaint, error.span = complaint, (start, end)
        return error

    def _on_line(self, line: int) -> Token:
        return self._tokens[min(max(line - 2, 0), len(self._tokens) - 1)]

    def _split(self) -> list[Token]:
        tokens: list[Token] = []
        for found in _TOKEN.finditer(self.text):
            kind, value = found.lastgroup, found[0]
            if kind is None:
                is_opening = value in "[`\"'“"
                complaint = "It is never closed." if is_opening else "A formula has no such sign."
                raise self.mistake(*found.span(), complaint)
            if len(tokens) == MOST_TOKENS:
                complaint = f"A formula may have at most {MOST_TOKENS} names, numbers and signs."
                raise self.mistake(*found.span(), complaint)
            if kind in (BRACKETED, TEXT):
                value = value[1:-1].replace(value[-1] * 2, value[-1])
            elif kind == SIGN:
                value = _SIGNS[value]
            elif kind == NAME and value.lower() in _WORDS:
                follows_value = tokens and (tokens[-1].kind != SIGN or tokens[-1].is_sign(")"))
                is_called = self.text[found.end() :].lstrip().startswith("(")
                # As in a spreadsheet, AND(a, b) and OR(a, b) are functions too.
                if follows_value or not is_called or value.lower() not in ("and", "or"):
                    kind, value = SIGN, value.lower()
            tokens.append(Token(kind, value, *found.span()))
        if tokens and tokens[0].is_sign("=="):  # a spreadsheet's formulas start so
            del tokens[0]
        if not tokens:
            raise self.mistake(0, 0, "It is empty.")
        return tokens

    def _check_brackets(self) -> None:
        opened: list[Token] = []
        for token in self._tokens:
            if token.is_sign("("):
                opened.append(token)
                if len(opened) > MOST_BRACKETS:
                    complaint = f"Brackets may be nested at most {MOST_BRACKETS} deep."
                    raise self.mistake(token.start, token.end, complaint)
            elif token.is_sign(")"):
                if not opened:
                    raise self.mistake(token.start, token.end, "This bracket was never opened.")
                opened.pop()
            elif token.is_sign(",") and not opened:
                complaint = "Write numbers with a decimal point and no commas, as in 1234.5."
                raise self.mistake(token.start, token.end, complaint)
        if opened:
            raise self.mistake(opened[-1].start, opened[-1].end, "This bracket is never closed.")

    def _check_neighbours(self) -> None:
        """Find the commonest slips, which the parser would place less exactly."""
        for before, token in pairwise(self._tokens):
            if token.kind != SIGN and (before.kind != SIGN or before.is_sign(")")):
                hint = " Put a name that has spaces in square brackets, as in [credit limit]."
                complaint = "An operator is needed before this." + hint * (before.kind == NAME)
                raise self.mistake(token.start, token.end, complaint)
        for found in _THOUSANDS.finditer(self.text):
            is_comma = any(t.start == found.end(1) and t.is_sign(",") for t in self._tokens)
            if is_comma and (found[2][0] == "0" or re.search(r"[,;]\s|;", self.text)):
                complaint = "Write a number without commas, and two numbers with a space between."
                raise self.mistake(*found.span(), complaint)
        if (last := self._tokens[-1]).kind == SIGN and not last.is_sign(")"):
            raise self.mistake(last.start, last.end, "A value is needed after this.")
