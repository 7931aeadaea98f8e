"""Laying out SQL. A quoted name may hold line breaks, which indenting must leave alone."""

from collections.abc import Iterable, Sequence

BREAK = "\0"  # stands for the query's own line breaks until the end; no name can hold it
WIDTH = 88
_LONGEST_CHAIN = 200  # SQLite and DuckDB refuse expressions over 1,000 deep


def indented(text: str) -> str:
    """Put the text on a new line, one step in."""
    return (BREAK + text).replace(BREAK, BREAK + "  ")


def enclosed(start: str, inside: str, end: str) -> str:
    if BREAK in inside or len(start + inside) > WIDTH:
        return start + indented(inside) + BREAK + end.lstrip()
    return " ".join([start, inside, end]) if end.isalpha() else start + inside + end


def filled(pieces: Iterable[str], separator: str = "") -> str:
    """Join the pieces, with as many on each line as fit."""
    lines: list[str] = []
    for piece in pieces:
        if lines and BREAK not in lines[-1] + piece and len(lines[-1] + piece) < WIDTH:
            lines[-1] += f"{separator} {piece}"
        else:
            lines.append(piece)
    return (separator + BREAK).join(lines)


def chained(parts: Sequence[str], operator: str) -> str:
    """Join the parts with a line for each, in brackets where there are very many."""
    if len(parts) <= _LONGEST_CHAIN:
        return f" {operator}{BREAK}".join(parts)
    groups = [parts[at : at + _LONGEST_CHAIN] for at in range(0, len(parts), _LONGEST_CHAIN)]
    return chained([enclosed("(", chained(group, operator), ")") for group in groups], operator)


def case(branches: Iterable[tuple[str, object]], otherwise: object = None, of: str = "") -> str:
    pieces = [f"WHEN {condition} THEN {result}" for condition, result in branches]
    ending = [] if otherwise is None else [f"ELSE {otherwise}"]
    if not pieces:
        return str(otherwise)
    return enclosed(f"CASE {of}".rstrip(), filled(pieces + ending), "END")


def call(function: str, arguments: Iterable[str]) -> str:
    return enclosed(f"{function}(", filled(arguments, ","), ")")


def select(columns: Iterable[str], *clauses: str) -> str:
    listed = indented(("," + BREAK).join(columns))
    return BREAK.join(["SELECT" + listed, *filter(None, clauses)])
