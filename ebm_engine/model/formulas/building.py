"""The kinds of value in a formula, and the steps that they become."""

import ast
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from ebm_engine.model.formulas.parsing import Parsed, written_name
from ebm_engine.model.formulas.steps import Constant, Operation, Read, Step
from ebm_engine.text import WEEKDAYS, as_number, level_key, level_name, listing

MOST_DEPTH = 64
TOO_DEEP = f"A formula may be at most {MOST_DEPTH} operations deep."
NUMBER, DATE, CATEGORY, TEXT, BLANK = "number", "date", "category", "text", "missing"


class Offer(NamedTuple):
    """An Offer is a name that formulas may use: a `column` of this `kind`, or a `part` of one."""

    column: str
    kind: str
    missing: tuple[str, ...] = ()
    part: str | None = None


class Value(NamedTuple):
    """A Value is what a node stands for: a step, a column, or a literal that is not yet a step.

    What a literal means depends on its neighbour: "2024-01-31" may be a date or a level.
    """

    node: ast.expr
    kind: str
    content: int | Offer | float | str | None


class Builder:
    """A Builder collects steps, each of them once, and checks that values are of the right kind."""

    def __init__(self, parsed: Parsed, offers: Mapping[str, Offer]) -> None:
        self._parsed, self._offers = parsed, offers
        self.steps: dict[Step, int] = {}
        self._depths: list[int] = []

    def add(self, step: Step) -> int:
        if step not in self.steps:
            operands = step.operands if isinstance(step, Operation) else ()
            self._depths.append(1 + max((self._depths[at] for at in operands), default=-1))
            if self._depths[-1] > MOST_DEPTH:
                raise self._parsed.fault(self._parsed.tree, TOO_DEEP)
            self.steps[step] = len(self.steps)
        return self.steps[step]

    def apply(self, operator: str, *operands: int) -> int:
        return self.add(Operation(operator, operands))

    def constant(self, value: float | None) -> int:
        return self.add(Constant(value))

    def negated(self, condition: int) -> int:
        return self.apply("=", condition, self.constant(0.0))

    def either(self, first: int, second: int) -> int:
        return self.negated(self.apply("and", self.negated(first), self.negated(second)))

    def step(self, value: Value, kind: str = NUMBER) -> int:
        """Give the step of a value that has to be a number, or a date in seconds."""
        content = value.content
        if value.kind == BLANK:
            return self.constant(None)
        if kind == DATE and isinstance(content, str):
            return self.constant(self._seconds(value, content))
        if value.kind != kind or isinstance(content, str):
            raise self._parsed.fault(value.node, self._wrong_kind(value, kind))
        if isinstance(content, Offer):
            return self.add(Read(content.column, content.part))
        return content if isinstance(content, int) else self.constant(content)

    def alike(self, *values: Value) -> tuple[str, list[int]]:
        """Give the kind and the steps of values that have to be all numbers or all dates."""
        kind = DATE if any(value.kind == DATE for value in values) else NUMBER
        return kind, [self.step(value, kind) for value in values]

    def is_missing(self, value: Value) -> int:
        is_category = value.kind == CATEGORY
        return self.apply("missing", self.among(value) if is_category else self.alike(value)[1][0])

    def among(self, category: Value, *choices: Value) -> int:
        """Give the step that tests whether a category has one of these levels."""
        offer = category.content
        assert isinstance(offer, Offer)
        levels = tuple(dict.fromkeys(self._level(offer, choice) for choice in choices))
        if not offer.part:
            return self.add(Read(offer.column, levels=levels))
        found = day = self.add(Read(offer.column, offer.part))
        for at, level in enumerate(levels):
            test = self.apply("=", day, self.constant(float(WEEKDAYS.index(level))))
            found = self.apply("max", found, test) if at else test
        return found

    def _level(self, offer: Offer, choice: Value) -> str:
        if not isinstance(choice.content, str | float):
            complaint = 'A category can be compared only with quoted text, such as "North".'
            raise self._parsed.fault(choice.node, complaint)
        level = level_name(choice.content)
        if not level.strip() or _key(level) in map(_key, offer.missing):
            test = f"missing({written_name(offer.column)})"
            raise self._parsed.fault(choice.node, f"That counts as missing, so write {test}.")
        if offer.part and (level := level.strip().title()) not in WEEKDAYS:
            raise self._parsed.fault(choice.node, f"The weekdays are {listing(WEEKDAYS, 7)}.")
        return level

    def _seconds(self, value: Value, text: str) -> float:
        try:
            moment = datetime.fromisoformat(text.strip())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except ValueError:
            raise self._parsed.fault(value.node, 'Write a date as "2024-01-31".') from None

    def _wrong_kind(self, value: Value, wanted: str) -> str:
        said = f"This is {'text' if value.kind == TEXT else f'a {value.kind}'}, not a {wanted}."
        if wanted == DATE:
            return f'{said} Write a date in quotes, as "2024-01-31".'
        if isinstance(value.content, str) and value.content in self._offers:
            return f"{said} For the column, write {written_name(value.content)}."
        if value.kind == DATE:
            return f"{said} Subtract another date from it, to get days."
        uses = (
            ' Compare it with a level, as in region = "North", or join two: combine(region, job).'
        )
        return said + uses * (value.kind == CATEGORY)


def _key(level: str) -> float | str:
    return level_key(level) if (number := as_number(level)) is None else number
