"""The nodes that compute a formula. NaN is missing."""

from collections.abc import Mapping

import numpy as np

from ebm_engine.export.onnx.graph import Graph
from ebm_engine.model import LARGEST_RESULT, SMALLEST_RESULT, Constant, Formula, Operation

_KEEPING_NAN = {
    "+": "Add",
    "-": "Sub",
    "*": "Mul",
    "/": "Div",
    "abs": "Abs",
    "log": "Log",
    "exp": "Exp",
    "sqrt": "Sqrt",
    "floor": "Floor",
}
_TESTS = {"<": "Less", "<=": "LessOrEqual", "=": "Equal"}


def formula_values(graph: Graph, formula: Formula, read: Mapping[int, str]) -> str:
    """Add the formula's nodes. `read` has the tensor of each step that reads a column."""
    values: list[str] = []
    for at, step in enumerate(formula.steps):
        if isinstance(step, Constant):
            values.append(graph.constant(np.nan if step.value is None else step.value))
        elif isinstance(step, Operation):
            found = _applied(graph, step.operator, *(values[one] for one in step.operands))
            values.append(_within_range(graph, found))
        else:
            values.append(_within_range(graph, read[at]))
    return values[-1]


def _within_range(graph: Graph, values: str) -> str:
    sizes = graph.add("Abs", values)
    kept = graph.add("Where", graph.add("Less", sizes, SMALLEST_RESULT), 0.0, values)
    return graph.add("Where", graph.add("LessOrEqual", sizes, LARGEST_RESULT), kept, np.nan)


def _applied(graph: Graph, operator: str, *operands: str) -> str:
    def if_known(result: str | float, *needed: str) -> str:
        total = graph.add("Add", *needed) if len(needed) > 1 else needed[0]
        return graph.add("Where", graph.add("Equal", total, total), result, np.nan)

    def if_zero(value: str, then: str | float, otherwise: str) -> str:
        return graph.add("Where", graph.add("Equal", value, 0.0), then, otherwise)

    if operator in _KEEPING_NAN:
        return graph.add(_KEEPING_NAN[operator], *operands)
    if operator == "missing":
        return graph.add("Where", graph.add("Equal", *operands, *operands), 0.0, 1.0)
    if operator == "if":
        return if_known(if_zero(operands[0], operands[2], operands[1]), operands[0])
    if operator == "and":
        return if_zero(operands[0], 0.0, if_zero(operands[1], 0.0, if_known(1.0, *operands)))
    if operator == "^":
        return if_known(graph.add("Pow", *operands), *operands)
    if operator in _TESTS:
        found = graph.add("Where", graph.add(_TESTS[operator], *operands), 1.0, 0.0)
    else:
        ends = {"min": operands, "max": operands[::-1]}[operator]
        found = graph.add("Where", graph.add("Less", *operands), *ends)
    return if_known(found, *operands)
