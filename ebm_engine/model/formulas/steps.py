"""A checked formula as a list of steps on doubles, and what each step means.

Every export translates these few operators. NaN is missing, and a condition is 1 or 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ebm_engine.arrays import Floats

# Every step's result is kept within these, so no product or quotient can overflow or underflow.
# Databases and spreadsheets would each answer that in another way.
LARGEST_RESULT, SMALLEST_RESULT = 1e150, 1e-150


@dataclass(frozen=True)
class Constant:
    value: float | None


@dataclass(frozen=True)
class Read:
    """A Read gives a column's number or seconds, or a `part` of its date.

    With `levels`, it gives 1 for a category that has one of them, and otherwise 0. If it goes
    `by_position`, it gives the level's place from 1, with 0 for missing and the last for any other.
    """

    column: str
    part: str | None = None
    levels: tuple[str, ...] | None = None
    by_position: bool = False


@dataclass(frozen=True)
class Operation:
    """An Operation applies one of the OPERATORS to earlier steps, which it knows by position."""

    operator: str
    operands: tuple[int, ...]


Step = Constant | Read | Operation


def _known(result: Callable[[Floats, Floats], Floats]) -> Callable[[Floats, Floats], Floats]:
    return lambda a, b: np.where(np.isnan(a + b), np.nan, result(a, b))


OPERATORS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _known(np.power),
    "<": _known(np.less),
    "<=": _known(np.less_equal),
    "=": _known(np.equal),
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "missing": lambda a: np.isnan(a) * 1.0,
    "and": lambda a, b: np.where((a == 0) | (b == 0), 0, np.where(np.isnan(a + b), np.nan, 1)),
    "if": lambda test, a, b: np.where(np.isnan(test), np.nan, np.where(test == 0, b, a)),
}


def within_range(values: Floats) -> Floats:
    sizes = np.abs(values)
    return np.where(sizes <= LARGEST_RESULT, np.where(sizes < SMALLEST_RESULT, 0.0, values), np.nan)


@dataclass(frozen=True)
class Formula:
    """A Formula has the user's `text`, and `steps` of which the last gives the result.

    `names` are the columns as the text names them, where a date's part has a name of its own.
    One that `combines` two categories gives levels, and its steps only name the two columns.
    """

    text: str
    steps: tuple[Step, ...]
    names: tuple[str, ...]
    combines: bool = False

    @cached_property
    def reads(self) -> dict[int, Read]:
        return {at: step for at, step in enumerate(self.steps) if isinstance(step, Read)}

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(read.column for read in self.reads.values()))

    def working(self, read: Callable[[Read], Floats], keeps_all: bool = True) -> list[Floats]:
        """Give each step's values, or only the last's. What is read must broadcast together."""
        last_use = {
            operand: at
            for at, step in enumerate(self.steps)
            if isinstance(step, Operation)
            for operand in step.operands
        }
        values: dict[int, Floats] = {}
        for at, step in enumerate(self.steps):
            if isinstance(step, Operation):
                with np.errstate(all="ignore"):
                    found = OPERATORS[step.operator](*(values[one] for one in step.operands))
                for spent in {one for one in step.operands if last_use[one] == at}:
                    if not keeps_all:
                        del values[spent]
            else:
                found = read(step) if isinstance(step, Read) else np.array([step.value], float)
            values[at] = within_range(found)
        return list(values.values())

    def values(self, read: Callable[[Read], Floats]) -> Floats:
        return self.working(read, keeps_all=False)[-1]
