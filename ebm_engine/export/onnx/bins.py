"""The nodes that find each row's bin."""

import re
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
from onnx import TensorProto

from ebm_engine.arrays import Floats
from ebm_engine.export.inputs import Input, InputColumn, Operand
from ebm_engine.export.levels import SPACES, Levels
from ebm_engine.export.onnx.arithmetic import formula_values
from ebm_engine.export.onnx.graph import ML_DOMAIN, Graph
from ebm_engine.model import MISSING
from ebm_engine.text import DAY

_NOT_FOUND = -1
_BLANK = f"[{SPACES}]*"
_PATTERNS_AT_ONCE = 500  # a regular expression's size is limited
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097  # after which the calendar repeats


def is_present(graph: Graph, values: str, column: InputColumn) -> str:
    present = graph.add("Equal", values, values)  # false for NaN
    for code in column.missing:
        present = graph.add("And", present, graph.add("Not", graph.add("Equal", values, code)))
    return present


def find_bins(graph: Graph, names: Mapping[InputColumn, str], item: Input) -> str:
    """Add the nodes that give an input's bins. `names` has each column's tensor."""
    if item.formula:
        read = {at: _operand(graph, names[one.column], one) for at, one in item.operands.items()}
        values = formula_values(graph, item.formula, read)
    else:
        values = names[item.column]
    if item.levels:
        return _level_bins(graph, values, item.levels)
    present = is_present(graph, values, item.column)
    numbers = _date_part(graph, values, item.part) if item.part else values
    bins = graph.add("Add", _cuts_reached(graph, numbers, item.cuts), 1)
    return graph.add("Where", present, bins, MISSING)


def _operand(graph: Graph, values: str, operand: Operand) -> str:
    if levels := operand.levels:
        bins = _level_bins(graph, values, levels)
        if operand.by_position:
            return graph.add("Cast", bins, to=TensorProto.DOUBLE)
        is_among = graph.add("Where", graph.add("Equal", bins, levels.unseen), 0.0, 1.0)
        return graph.add("Where", graph.add("Equal", bins, MISSING), np.nan, is_among)
    numbers = _date_part(graph, values, operand.part) if operand.part else values
    return graph.add("Where", is_present(graph, values, operand.column), numbers, np.nan)


def _cuts_reached(graph: Graph, values: str, cuts: Floats) -> str:
    """Add nodes that count the cuts at or below each value.

    They search by halves, as comparing each row with every cut would take far more memory.
    """
    bits = max(1, len(cuts).bit_length())
    padded = np.full(2**bits, np.nan)  # nothing is at or above NaN
    padded[1 : len(cuts) + 1] = cuts
    table, reached = graph.constant(padded), graph.constant(0)
    for bit in reversed(range(bits)):
        further = graph.add("Add", reached, 2**bit)
        is_above = graph.add("GreaterOrEqual", values, graph.add("Gather", table, further))
        reached = graph.add("Where", is_above, further, reached)
    return reached


def _date_part(graph: Graph, seconds: str, part: str) -> str:
    def quotient(values: str, divisor: int) -> str:
        return graph.add("Floor", graph.add("Div", values, float(divisor)))

    def remainder(values: str, divisor: int) -> str:
        return graph.add("Sub", values, graph.add("Mul", quotient(values, divisor), float(divisor)))

    if part == "hour":
        return remainder(quotient(seconds, 3600), 24)
    days = quotient(seconds, DAY)
    if part == "weekday":
        return remainder(graph.add("Add", days, 3.0), 7)  # 1970 began on a Thursday
    months = np.arange(1, 12 * _CYCLE_YEARS).astype("datetime64[M]")
    starts = (months if part == "month" else months[11::12]).astype("datetime64[D]")
    passed = _cuts_reached(graph, remainder(days, _CYCLE_DAYS), starts.astype(np.float64))
    passed = graph.add("Cast", passed, to=TensorProto.DOUBLE)
    if part == "month":
        return graph.add("Add", remainder(passed, 12), 1.0)
    cycles = graph.add("Mul", quotient(days, _CYCLE_DAYS), float(_CYCLE_YEARS))
    return graph.add("Add", graph.add("Add", cycles, passed), 1970.0)


def _level_bins(graph: Graph, texts: str, levels: Levels) -> str:
    """Add the nodes that find each text's bin.

    ONNX cannot trim text or portably change its case, so loose levels are patterns.
    """
    if levels.is_loose:
        searches = [
            {_literal(text): found for text, found in levels.exact.items()},
            {f"(?i:{_literal(text)})": found for text, found in levels.lowered.items()},
            {_number_pattern(number): found for number, found in levels.numbers.items()},
        ]
        results = [_matching(graph, texts, patterns) for patterns in searches if patterns]
    else:
        known = {repr(number): found for number, found in levels.numbers.items()} | levels.exact
        results = [_encoded(graph, texts, known)] if known else []
    is_blank = graph.add("RegexFullMatch", texts, pattern=_BLANK)
    bins = graph.add("Where", is_blank, MISSING, levels.unseen)
    for found in reversed(results):
        bins = graph.add("Where", graph.add("Equal", found, _NOT_FOUND), bins, found)
    return bins


def _encoded(graph: Graph, texts: str, known: Mapping[str, int]) -> str:
    return graph.add(
        "LabelEncoder",
        texts,
        domain=ML_DOMAIN,
        keys_strings=list(known),
        values_int64s=list(known.values()),
        default_int64=_NOT_FOUND,
    )


def _matching(graph: Graph, texts: str, bins: Mapping[str, int]) -> str:
    """Add nodes that give the bin of the matching pattern, with one test for each of its bits."""
    total = graph.constant(_NOT_FOUND)
    for bit in range((max(bins.values()) + 1).bit_length()):
        patterns = [pattern for pattern, found in bins.items() if (found + 1) >> bit & 1]
        matches = None
        for start in range(0, len(patterns), _PATTERNS_AT_ONCE):
            either = "|".join(patterns[start : start + _PATTERNS_AT_ONCE])
            more = graph.add("RegexFullMatch", texts, pattern=f"{_BLANK}(?:{either}){_BLANK}")
            matches = graph.add("Or", matches, more) if matches else more
        if matches:
            total = graph.add("Add", total, graph.add("Where", matches, 2**bit, 0))
    return total


def _literal(text: str) -> str:
    return re.sub(r"[^\w\x80-\U0010ffff]", lambda found: f"\\x{ord(found[0]):02x}", text)


def _number_pattern(number: float) -> str:
    whole, _, fraction = f"{abs(Decimal(repr(number))):f}".partition(".")
    sign = "-" if number < 0 else r"\+?" if number else "[+-]?"
    digits = f"0*{whole.lstrip('0')}" if number else "0+"
    fraction = fraction.rstrip("0")
    return sign + digits + (f"[.]{fraction}0*" if fraction else "(?:[.]0*)?")
