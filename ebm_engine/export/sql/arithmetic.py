"""The steps of a query that compute formulas. NULL is missing, and nothing can raise an error.

Each operation names only columns of the step before, so the query grows with the formula's length.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ebm_engine.export.sql.dialects import Dialect
from ebm_engine.export.sql.layout import call, case
from ebm_engine.model import LARGEST_RESULT, SMALLEST_RESULT, Constant, Formula, Operation

_POWER_LIMIT = 350  # exp() of this is out of range, but does not overflow
_OPPOSITES = {"<": ">=", "<=": ">", "=": "<>"}
_CAN_LEAVE_RANGE = ("+", "-", "*", "/", "^", "exp")


class Working(NamedTuple):
    """A Working is the `formula` of the input with this `number`, whose result is `value_number`.

    `read` has the SQL for each step that reads a column, in terms of the `raw` columns.
    """

    formula: Formula
    number: int
    remark: str
    read: Mapping[int, str]
    raw: Sequence[str]


def formula_steps(
    sql: Dialect, given: Sequence[str], workings: Sequence[Working]
) -> dict[str, dict[str, str]]:
    """Return the steps from the `given` columns to those and the formulas' results."""
    made: dict[str, tuple[int, str]] = {}  # each new column's step and expression
    last_needed = dict.fromkeys((name for one in workings for name in one.raw), 0)
    for formula, number, remark, read, _ in workings:
        values: list[str] = []
        for at, step in enumerate(formula.steps):
            if isinstance(step, Constant):
                values.append(_double("NULL") if step.value is None else sql.label(step.value))
                continue
            if isinstance(step, Operation):
                operands = [values[one] for one in step.operands]
                depth = 1 + max((made[one][0] for one in operands if one in made), default=0)
                last_needed |= {one: max(depth - 1, last_needed.get(one, 0)) for one in operands}
                value = _applied(sql, step.operator, *operands)
            else:
                depth, value = 1, _double(read[at])
                value = value if step.part or step.levels is not None else _within_range(sql, value)
            is_last = at == len(formula.steps) - 1
            values.append(f"value_{number}" if is_last else f"step_{number}_{at}")
            made[values[-1]] = depth, remark * is_last + value
    steps, before = {}, list(given)
    for depth in range(1, 1 + max((depth for depth, _ in made.values()), default=0)):
        carried = {name: name for name in before if last_needed.get(name, depth) >= depth}
        new = {name: value for name, (own, value) in made.items() if own == depth}
        steps[f"formulas_{depth}"], before = carried | new, [*carried, *new]
    return steps


def _double(value: str) -> str:
    return f"CAST({value} AS DOUBLE PRECISION)"


def _within_range(sql: Dialect, value: str) -> str:
    smallest, largest = map(sql.number, (SMALLEST_RESULT, LARGEST_RESULT))
    return case([(f"abs({value}) < {smallest}", "0.0"), (f"abs({value}) <= {largest}", value)])


def _applied(sql: Dialect, operator: str, a: str, b: str = "", c: str = "") -> str:
    match operator:
        case "+" | "-" | "*":
            value = f"{a} {operator} {b}"
        case "/":
            value = f"{a} / nullif({b}, 0)"
        case "^":
            value = _power(a, b)
        case "<" | "<=" | "=":
            outcomes = [(f"{a} {operator} {b}", 1), (f"{a} {_OPPOSITES[operator]} {b}", 0)]
            value = _double(case(outcomes))
        case "min" | "max":
            low, high = (a, b) if operator == "min" else (b, a)
            value = case([(f"{a} < {b}", low), (f"{a} >= {b}", high)])
        case "log":
            value = call("ln", [case([(f"{a} > 0", a)])])
        case "sqrt":
            value = call("sqrt", [case([(f"{a} >= 0", a)])])
        case "exp":
            kept = [(f"{a} < -{_POWER_LIMIT}", -_POWER_LIMIT), (f"{a} < {_POWER_LIMIT}", a)]
            value = call("exp", [case(kept)])
        case "missing":
            value = _double(case([(f"{a} IS NULL", 1)], 0))
        case "and":
            value = _double(case([(f"{a} = 0 OR {b} = 0", 0), (f"{a} <> 0 AND {b} <> 0", 1)]))
        case "if":
            value = case([(f"{a} <> 0", b), (f"{a} = 0", c)])
        case _:
            value = {"abs": f"abs({a})", "floor": f"floor({a})"}[operator]
    return _within_range(sql, value) if operator in _CAN_LEAVE_RANGE else value


def _power(base: str, power: str) -> str:
    size = f"{power} * ln(abs(nullif({base}, 0)))"
    return case(
        [
            (f"{base} = 0", case([(f"{power} > 0", 0), (f"{power} = 0", 1)])),
            (f"{base} < 0 AND {power} <> floor({power})", "NULL"),
            (f"{size} < -{_POWER_LIMIT}", 0),
            (f"{size} < {_POWER_LIMIT}", f"power({base}, {power})"),
        ]
    )
