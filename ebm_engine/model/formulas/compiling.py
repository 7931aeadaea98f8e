"""What each name, operator and function in a formula means."""

import ast
from collections.abc import Mapping
from functools import partial, reduce

import numpy as np

from ebm_engine.model.formulas import parsing
from ebm_engine.model.formulas.building import (
    BLANK,
    CATEGORY,
    DATE,
    MOST_DEPTH,
    NUMBER,
    TEXT,
    TOO_DEEP,
    Builder,
    Offer,
    Value,
)
from ebm_engine.model.formulas.steps import LARGEST_RESULT, Formula, Read, within_range
from ebm_engine.text import DAY, count, level_key, near_match

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_ORDERS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: "<", ast.GtE: "<="}
_PLAIN, _PARTS = ("abs", "log", "exp", "sqrt", "floor"), ("year", "month", "hour")
_SEVERAL = ("min", "max", "coalesce", "and", "or")
_COMBINE = "combine"
_ARITIES = {"if": 3, "nullif": 2, _COMBINE: 2, **dict.fromkeys(("missing", *_PLAIN, *_PARTS), 1)}
_SYNONYMS = {
    **dict.fromkeys(("is_missing", "ismissing", "isnull", "isna", "isblank"), "missing"),
    "ln": "log",
    "iif": "if",
    "least": "min",
    "greatest": "max",
}


def compile_formula(
    name: str, text: str, offers: Mapping[str, Offer], refusals: Mapping[str, str] | None = None
) -> Formula:
    """Check a formula against the names on offer. `refusals` say why others may not be used."""
    parsed = parsing.Parsed(name, text)
    compiler = _Compiler(parsed, offers, refusals or {})
    if reads := compiler.combined(parsed.tree):
        return Formula(text, reads, tuple(compiler.names), combines=True)
    compiler.build.step(compiler.value(parsed.tree))
    if not compiler.names:
        raise parsed.fault(parsed.tree, "It uses no column, so it is the same in every row.")
    return Formula(text, tuple(compiler.build.steps), tuple(dict.fromkeys(compiler.names)))


def is_combination(text: str) -> bool:
    """Say whether a formula gives levels, without looking at its columns."""
    try:
        parsed = parsing.Parsed("", text)
    except parsing.FormulaError:
        return False
    tree = parsed.tree
    return isinstance(tree, ast.Call) and parsed.token(tree.func).value.lower() == _COMBINE


def without_value(text: str, value: float) -> str:
    """Rewrite a formula so that this result becomes missing."""
    return f"nullif({text.strip().lstrip('=').strip()}, {repr(value).removesuffix('.0')})"


class _Compiler:
    def __init__(
        self, parsed: parsing.Parsed, offers: Mapping[str, Offer], refusals: Mapping[str, str]
    ) -> None:
        self._parsed, self._offers, self._refusals = parsed, offers, refusals
        self.build, self.names = Builder(parsed, offers), list[str]()

    def combined(self, node: ast.expr) -> tuple[Read, ...]:
        """Give the two columns if the whole formula combines them, and otherwise nothing."""
        match node:
            case ast.Call(func=ast.Name(), keywords=[]) if self._function(node) == _COMBINE:
                first, second = (self._category(self.value(one)) for one in node.args)
                if first == second:
                    raise self._parsed.fault(node.args[1], "combine takes two different columns.")
                return first, second
        return ()

    def _category(self, value: Value) -> Read:
        offer = value.content
        if isinstance(offer, Offer) and offer.kind == CATEGORY and not offer.part:
            return Read(offer.column)
        complaint = "combine takes two columns of categories."
        if isinstance(offer, Offer) and offer.part:
            complaint += " This is a part of a date."
        elif isinstance(offer, Offer):
            complaint += f" This is a {offer.kind}. If it holds codes, make it a category first."
        elif isinstance(offer, str) and offer in self._offers:
            complaint += f" This is text. For the column, write {parsing.written_name(offer)}."
        raise self._parsed.fault(value.node, complaint)

    def value(self, node: ast.expr, depth: int = 0) -> Value:
        if depth > MOST_DEPTH:
            raise self._parsed.fault(self._parsed.tree, TOO_DEEP)
        inner = partial(self.value, depth=depth + 1)
        match node:
            case ast.Name():
                return self._leaf(node)
            case ast.UnaryOp():
                return self._unary(node, inner(node.operand))
            case ast.BinOp():
                return self._arithmetic(node, inner(node.left), inner(node.right))
            case ast.BoolOp():
                word = "and" if isinstance(node.op, ast.And) else "or"
                return self._several(node, word, list(map(inner, node.values)))
            case ast.Compare():
                left, tests = inner(node.left), []
                for test, other in zip(node.ops, node.comparators, strict=True):
                    is_list = isinstance(test, ast.In | ast.NotIn)
                    listed = other.elts if is_list and isinstance(other, ast.Tuple) else ()
                    rights = list(map(inner, listed or [other]))
                    tests.append(self._comparison(left, test, rights))
                    left = rights[-1]
                return Value(node, NUMBER, reduce(partial(self.build.apply, "and"), tests))
            case ast.Call(func=ast.Name(), keywords=[]):
                return self._call(node, self._function(node), list(map(inner, node.args)))
        raise self._parsed.fault(node, "One value is needed here.")

    def _leaf(self, node: ast.expr) -> Value:
        kind, text, *_ = self._parsed.token(node)
        if kind == parsing.TEXT:
            return Value(node, TEXT, text)
        if kind == parsing.NUMBER:
            number = float(text.removesuffix("%"))
            number = float(f"{number / 100:.15g}") if text.endswith("%") else number
            if number != within_range(np.array(number)):
                complaint = f"A number must be between 1/{LARGEST_RESULT:g} and {LARGEST_RESULT:g}."
                raise self._parsed.fault(node, complaint)
            return Value(node, NUMBER, number)
        if kind == parsing.NAME and text not in self._offers:
            if text.lower() in ("missing", "null"):
                return Value(node, BLANK, None)
            if text.lower() in ("true", "false"):
                return Value(node, NUMBER, float(text.lower() == "true"))
        offer = self._offers[name := self._column(node, text)]
        self.names.append(name)
        return Value(node, offer.kind if offer.kind in (DATE, CATEGORY) else NUMBER, offer)

    def _column(self, node: ast.expr, text: str) -> str:
        known = {*self._offers, *self._refusals}
        alike = [text] if text in known else [n for n in known if level_key(n) == level_key(text)]
        if len(alike) != 1:
            hint = near_match(text, self._offers)
            rule = " A formula can use columns, but not other formulas." * (not hint)
            raise self._parsed.fault(node, f"There is no such column{hint}.{rule}")
        if alike[0] in self._refusals:
            raise self._parsed.fault(node, self._refusals[alike[0]])
        return alike[0]

    def _unary(self, node: ast.UnaryOp, operand: Value) -> Value:
        build, sign = self.build, -1.0 if isinstance(node.op, ast.USub) else 1.0
        if isinstance(node.op, ast.Not):
            return Value(node, NUMBER, build.negated(build.step(operand)))
        if isinstance(operand.content, float):
            return Value(node, NUMBER, sign * operand.content + 0.0)
        return Value(node, NUMBER, build.apply("*", build.step(operand), build.constant(sign)))

    def _arithmetic(self, node: ast.BinOp, left: Value, right: Value) -> Value:
        build, operator = self.build, _ARITHMETIC[type(node.op)]
        if operator in "+-" and DATE in (left.kind, right.kind):
            day = build.constant(float(DAY))
            if operator == "-" and right.kind != NUMBER:
                seconds = build.apply("-", *build.alike(left, right)[1])
                return Value(node, NUMBER, build.apply("/", seconds, day))
            date, days = (left, right) if left.kind == DATE else (right, left)
            seconds = build.apply("*", build.step(days), day)
            return Value(node, DATE, build.apply(operator, build.step(date, DATE), seconds))
        first = build.step(left)
        if operator == "^" and isinstance(right.content, float) and right.content in (2, 3):
            # Products are the same to the last bit in every format, which powers need not be.
            factors = [first] * int(right.content)
            return Value(node, NUMBER, reduce(partial(build.apply, "*"), factors))
        return Value(node, NUMBER, build.apply(operator, first, build.step(right)))

    def _comparison(self, left: Value, test: ast.cmpop, rights: list[Value]) -> int:
        build, right = self.build, rights[0]
        if type(test) in _ORDERS:
            steps = build.alike(left, right)[1]
            is_reversed = isinstance(test, ast.Gt | ast.GtE)
            return build.apply(_ORDERS[type(test)], *(steps[::-1] if is_reversed else steps))
        if len(rights) == 1 and (left.kind == BLANK or right.kind == CATEGORY != left.kind):
            left, rights = right, [left]
        if [one.kind for one in rights] == [BLANK]:
            found = build.is_missing(left)
        elif left.kind == CATEGORY:
            found = build.among(left, *rights)
        else:
            tests = [build.apply("=", *build.alike(left, one)[1]) for one in rights]
            found = reduce(partial(build.apply, "max"), tests)
        return found if isinstance(test, ast.Eq | ast.Is | ast.In) else build.negated(found)

    def _function(self, node: ast.Call) -> str:
        token, known = self._parsed.token(node.func), sorted([*_ARITIES, *_SEVERAL])
        name = _SYNONYMS.get(token.value.lower(), token.value.lower())
        if token.kind != parsing.NAME or name not in known:
            raise self._parsed.fault(
                node.func,
                f"There is no such function. The functions are {', '.join(known)}. "
                "Put a name that has brackets in square ones, as in [weight (kg)].",
            )
        given, wanted = len(node.args), _ARITIES.get(name)
        if given < 2 if wanted is None else given != wanted:
            takes = "2 values or more" if wanted is None else count(wanted, "value")
            raise self._parsed.fault(node, f"{name} takes {takes}, not {given}.")
        return name

    def _call(self, node: ast.Call, name: str, values: list[Value]) -> Value:
        build, first = self.build, values[0]
        if name == _COMBINE:
            complaint = "combine gives levels and not a number, so it must be the whole formula."
            raise self._parsed.fault(node, complaint)
        if name in _SEVERAL:
            return self._several(node, name, values)
        if name == "missing":
            return Value(node, NUMBER, build.is_missing(first))
        if name in _PLAIN:
            return Value(node, NUMBER, build.apply(name, build.step(first)))
        if name in _PARTS:
            if first.kind != DATE or not isinstance(first.content, Offer):
                raise self._parsed.fault(first.node, f"{name} takes a column of dates.")
            return Value(node, NUMBER, build.add(Read(first.content.column, name)))
        if name == "if":
            test, (kind, steps) = build.step(first), build.alike(*values[1:])
            return Value(node, kind, build.apply("if", test, *steps))
        kind, steps = build.alike(*values)
        test = build.apply("=", *steps)
        return Value(node, kind, build.apply("if", test, build.constant(None), steps[0]))

    def _several(self, node: ast.expr, name: str, values: list[Value]) -> Value:
        build = self.build

        def joined(first: int, second: int) -> int:
            if name == "coalesce":
                return build.apply("if", build.apply("missing", first), second, first)
            return build.either(first, second) if name == "or" else build.apply(name, first, second)

        if name in ("and", "or"):
            return Value(node, NUMBER, reduce(joined, map(build.step, values)))
        kind, steps = build.alike(*values)
        return Value(node, kind, reduce(joined, steps))
