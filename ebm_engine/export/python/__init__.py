"""One Python module: the source of `runtime`, then the functions to call, then the tables."""

import math
import textwrap
from importlib import resources
from typing import Any

import numpy as np

from ebm_engine.export.description import as_lines, describe
from ebm_engine.export.inputs import (
    CATEGORY,
    DATE,
    DURATION,
    NUMBER,
    TIME,
    Input,
    InputColumn,
    Operand,
)
from ebm_engine.export.python.runtime import Category, Formula, Model, Numbers, Term
from ebm_engine.export.scorecard import Lookup, Scorecard
from ebm_engine.model import LARGEST_RESULT, SMALLEST_RESULT, Constant, Operation, baseline_hazard

_TYPES = {
    NUMBER: "a number",
    DATE: "a date, a datetime or ISO text (UTC unless it has a zone)",
    TIME: "a time, text such as '14:30', or seconds since midnight",
    DURATION: "a timedelta, text such as '1:30:00' or '1h 30m', or seconds",
    CATEGORY: "text, a number or a boolean",
}
_WIDTH = 100
_INDENT = "    "

_WITH_EXPOSURE = [
    "score, exposure = MODEL.scores(row)[0], EXPOSURE.value(row)",
    "if not 0 <= exposure < math.inf:",
    "    return math.nan",
    "return exp(score + math.log(exposure)) if exposure else 0.0",
]
_SURVIVAL = [
    "steps = bisect_right(TIMES, HORIZON if time is None else time)",
    "return math.exp(-exp(predict(row)) * HAZARDS[steps - 1]) if steps else 1.0",
]
_USAGE = {
    "predict_proba": "predict_proba(row) gives a list of probabilities, in the order of CLASSES.",
    "predict_interval": "predict_interval(row) gives the low and the high end.",
    "predict_survival": "predict_survival(row, time) gives the chance of no event by then.",
}
_FOR_TWO_CLASSES = {
    "predict": ["return CLASSES[MODEL.scores(row)[0] > SCORE_AT_CUTOFF]"],
    "predict_proba": [
        "score = MODEL.scores(row)[0]",
        "return [1 / (1 + exp(score)), 1 / (1 + exp(-score))]",
    ],
}
_FOR_MORE_CLASSES = {
    "predict": ["scores = MODEL.scores(row)", "return CLASSES[scores.index(max(scores))]"],
    "predict_proba": [
        "scores = MODEL.scores(row)",
        "shares = [exp(score - max(scores)) for score in scores]",
        "return [share / sum(shares) for share in shares]",
    ],
}


def _function_bodies(card: Scorecard) -> dict[str, list[str]]:
    if card.model.classes is not None:
        return _FOR_TWO_CLASSES if card.model.is_binary else _FOR_MORE_CLASSES
    score = "MODEL.scores(row)[0]"
    plain = [f"return exp({score})" if card.exponentiates else f"return {score}"]
    bodies = {"predict": _WITH_EXPOSURE if card.exposure else plain}
    if card.model.is_survival:
        bodies["predict_survival"] = _SURVIVAL
    if spread := card.model.spread:
        bodies["predict_interval"] = [
            f"prediction, score = predict(row), {score}",
            *["if not prediction > 0:", "    return prediction, prediction"] * bool(card.exposure),
            *["score += math.log(EXPOSURE.value(row))"] * bool(card.exposure),
            "logs = MODEL._replace(intercept=(0.0,), terms=WIDTHS).scores(row)[0]",
            f"width = exp(logs + {spread.power!r} * score)",
            "low, high = (prediction + width * one for one in REACHES[bisect_right(CUTS, score)])",
            "return max(low, 0.0), max(high, 0.0)"
            if spread.is_never_negative
            else "return low, high",
        ]
    return bodies


def python_module(card: Scorecard) -> str:
    runtime = resources.files(__name__).joinpath("runtime.py").read_text("utf-8")
    docstring, _, code = runtime.partition("\n\n")
    usage = ["predict(row) takes a dict by column name. None and NaN both mean missing."]
    functions = [_function(name, body) for name, body in _function_bodies(card).items()]
    usage += [_USAGE[name] for name in _function_bodies(card) if name in _USAGE]
    header = "\n\n".join([docstring, as_lines(describe(card, _TYPES, usage), "# "), code.strip()])
    constants = [f"{name} = {_source(value)}" for name, value in _constants(card).items()]
    return "\n\n\n".join([header, *functions, "\n".join(constants)]) + "\n"


def _function(name: str, body: list[str]) -> str:
    more = ", time: float | None = None" * (name == "predict_survival")
    return f"\n{_INDENT}".join([f"def {name}(row: dict{more}):", *body])


def _constants(card: Scorecard) -> dict[str, Any]:
    constants: dict[str, Any] = {}
    if card.model.classes is not None:
        constants["CLASSES"] = tuple(card.model.classes.tolist())
    if card.model.is_binary:
        constants["SCORE_AT_CUTOFF"] = card.threshold
    if card.exposure:
        constants["EXPOSURE"] = _numbers(card.exposure)
    constants["MODEL"] = Model(
        _tuples(card.model.intercept),
        {item.feature.name: _feature(item) for item in card.inputs},
        tuple(_term(card, lookup) for lookup in card.lookups),
    )
    if spread := card.model.spread:
        constants["WIDTHS"] = tuple(_term(card, lookup) for lookup in card.widths)
        constants |= {"CUTS": _tuples(spread.cuts), "REACHES": _tuples(spread.reaches())}
    if card.model.is_survival:
        hazard = baseline_hazard(card.model)
        constants |= {"HORIZON": hazard.horizon, "TIMES": _tuples(hazard.times)}
        constants["HAZARDS"] = _tuples(hazard.cumulative)
    return constants


def _numbers(column: InputColumn) -> Numbers:
    return Numbers(column.name, column.kind, missing=column.missing)


def _feature(item: Input) -> Numbers | Category | Formula:
    if item.formula is None:
        return _reader(item.readings[0], _tuples(item.cuts))
    steps: list[Any] = []
    for at, step in enumerate(item.formula.steps):
        if isinstance(step, Operation):
            steps.append((step.operator, *step.operands))
        else:
            steps.append(step.value if isinstance(step, Constant) else _reader(item.operands[at]))
    return Formula(tuple(steps), (SMALLEST_RESULT, LARGEST_RESULT), _tuples(item.cuts))


def _reader(item: Operand, cuts: tuple[float, ...] = ()) -> Numbers | Category:
    if (levels := item.levels) is None:
        return _numbers(item.column)._replace(part=item.part or "", cuts=cuts)
    return Category(
        item.column.name,
        levels.is_loose,
        levels.unseen,
        levels.exact,
        levels.folded,
        levels.numbers,
        item.by_position,
    )


def _term(card: Scorecard, lookup: Lookup) -> Term:
    return Term(
        tuple(card.inputs[position].feature.name for position in lookup.inputs),
        tuple(map(_tuples, lookup.axes)),
        _tuples(np.moveaxis(lookup.scores, -1, 0)),
    )


def _tuples(array: Any) -> tuple[Any, ...]:
    return tuple(array.tolist() if array.ndim == 1 else map(_tuples, array))


def _source(value: Any, depth: int = 0) -> str:
    """Write a value as repr does, but over as many lines as a reader needs."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and math.isinf(value):
        return "math.inf" if value > 0 else "-math.inf"
    if isinstance(value, dict):
        items = [f"{_source(key)}: {_source(entry, depth + 1)}," for key, entry in value.items()]
        return _bracketed("{", items, "}", depth)
    if not isinstance(value, tuple):
        return repr(value)
    if isinstance(value, Model | Term | Numbers | Category | Formula):
        items = [
            f"{name}={_source(entry, depth + 1)},"
            for name, entry in value._asdict().items()
            if name not in value._field_defaults or entry
        ]
        return _bracketed(f"{type(value).__name__}(", items, ")", depth)
    items = [f"{_source(entry, depth + 1)}," for entry in value]
    if all(isinstance(entry, int | float) for entry in value):
        room = _WIDTH - len(_INDENT) * (depth + 1)
        items = textwrap.wrap(" ".join(items), room, break_on_hyphens=False)
    return _bracketed("(", items, ")", depth, keeps_comma=len(value) == 1)


def _bracketed(
    start: str, items: list[str], end: str, depth: int, keeps_comma: bool = False
) -> str:
    inside = " ".join(items)
    if "\n" not in inside and len(start + inside) < _WIDTH * 0.6:
        return start + (inside if keeps_comma else inside.removesuffix(",")) + end
    margin = "\n" + _INDENT * depth
    return start + "".join(margin + _INDENT + item for item in items) + margin + end
