"""From a row's columns to its prediction, in steps that each read only the one before."""

import math

import numpy as np

from ebm_engine.export.inputs import DATE, DURATION, NUMBER, Input, InputColumn, Operand
from ebm_engine.export.levels import Levels
from ebm_engine.export.scorecard import LARGEST_EXPONENT, Lookup, Scorecard
from ebm_engine.export.sql.arithmetic import Working, formula_steps
from ebm_engine.export.sql.dialects import Dialect
from ebm_engine.export.sql.layout import BREAK, call, case, chained
from ebm_engine.model import MISSING, Spread

SOURCE = "ebm_source"
Step = dict[str, str]  # expressions, by the name that the next step knows them by

_LARGEST_LOG = 709.782712893384  # of a double


def scoring_steps(card: Scorecard, sql: Dialect) -> dict[str, Step]:
    """Return the steps from a row's columns to its prediction.

    The last step gives a regression's outputs, or else `class` and `probability_k`.
    """
    values: Step = {}
    bins: Step = {}
    workings: list[Working] = []
    for number, item in enumerate(card.inputs, 1):
        remark = _remark(item.feature.name)
        if item.levels:
            values |= _level_values(sql, item.column, item.levels, number)
            bins[f"bin_{number}"] = remark + _level_bin(sql, item.levels, number)
        elif item.formula:
            raw, read = _operands(sql, item, number)
            values |= raw
            workings.append(Working(item.formula, number, remark, read, tuple(raw)))
            bins[f"bin_{number}"] = remark + sql.bin(f"value_{number}", item.cuts)
        else:
            values[f"value_{number}"] = _value(sql, item)
            bins[f"bin_{number}"] = remark + sql.bin(f"value_{number}", item.cuts)
    cells = {f"cell_{n}": _cell(sql, lookup) for n, lookup in enumerate(card.lookups, 1)}
    scores = {f"score_{k}": _score(card, sql, k) for k in range(len(card.model.intercept))}
    if card.model.spread:
        cells |= {f"width_{n}": _cell(sql, lookup) for n, lookup in enumerate(card.widths, 1)}
        entries = (
            _remark(lookup.name) + sql.entry(lookup.cell_scores[:, 0], f"width_{number}")
            for number, lookup in enumerate(card.widths, 1)
        )
        scores["log_width"] = chained([sql.label(0.0), *entries], "+")
    if card.exposure:
        values["exposure"] = _column_value(sql, card.exposure)
        bins["exposure"] = cells["exposure"] = "exposure"
        logarithm = case(
            [
                ("exposure = 0", f"-{sql.infinity}"),
                (f"exposure > 0 AND exposure < {sql.infinity}", "ln(exposure)"),
            ]
        )
        scores["score_0"] += f"{BREAK}+ {logarithm}"
    computed = formula_steps(sql, list(values), workings)
    steps = {"values": values, **computed, "bins": bins, "cells": cells, "scores": scores}
    return {name: step for name, step in steps.items() if step} | _link(card, sql, list(scores))


def _remark(name: str) -> str:
    return f"-- {name!r}{BREAK}"


def _source(sql: Dialect, column: InputColumn) -> str:
    return f"{SOURCE}.{sql.name(column.name)}"  # SQLite would take a lone unknown name for text


def _column_value(sql: Dialect, column: InputColumn) -> str:
    convert = {NUMBER: sql.as_number, DATE: sql.as_seconds}.get(column.kind, sql.as_clock)
    value = convert(_source(sql, column))
    if column.kind == DURATION:
        value = case([_minutes_and_seconds(sql, column)], value)
    elif column.kind not in (NUMBER, DATE):
        value = case(_halves_of_the_day(sql, column), value)
    if not column.missing:
        return value
    return case([(f"{value} NOT IN ({', '.join(map(sql.number, column.missing))})", value)])


def _minutes_and_seconds(sql: Dialect, column: InputColumn) -> tuple[str, str]:
    """Give the test for a duration that starts with minutes, as 1:23.4 does, and its seconds."""
    text = sql.as_text(_source(sql, column))
    shape = "%:__" if column.minutes_first else "%:__."
    digits = sql.parsed(f"replace({text}, ':', '')")  # each minute now counts 100, not 60
    test = f"{text} LIKE '{shape}%' AND {text} NOT LIKE '%:%:%'"
    return test, f"{digits} - 40 * trunc({digits} / 100.0)"


def _halves_of_the_day(sql: Dialect, column: InputColumn) -> list[tuple[str, str]]:
    """Give the tests for a time that ends in AM or PM, and its seconds."""
    text = f"replace(lower({sql.as_text(_source(sql, column))}), '.m.', 'm')"
    clock = sql.as_clock(f"rtrim({text}, 'apm ')")
    within_half = f"{clock} - 43200 * trunc({clock} / 43200.0)"  # 12:30 AM comes before 1:00 AM
    return [
        (f"{text} LIKE '%:%am'", within_half),
        (f"{text} LIKE '%:%pm'", f"43200 + {within_half}"),
    ]


def _operands(sql: Dialect, item: Input, number: int) -> tuple[Step, dict[int, str]]:
    """Give what a formula takes from the table, and from that the value of each step that reads."""
    raw: Step = {}
    read = {}
    for at, operand in item.operands.items():
        suffix = f"{number}_{at}"
        if levels := operand.levels:
            raw |= _level_values(sql, operand.column, levels, suffix)
            outcomes = [(str(MISSING), "NULL"), (str(levels.unseen), "0")]
            found = _level_bin(sql, levels, suffix)
            read[at] = found if operand.by_position else case(outcomes, 1, of=found)
        else:
            raw[f"value_{suffix}"], read[at] = _value(sql, operand), f"value_{suffix}"
    return raw, read


def _value(sql: Dialect, item: Input | Operand) -> str:
    value = _column_value(sql, item.column)
    return sql.date_part(value, item.part) if item.part else value


def _level_values(sql: Dialect, column: InputColumn, levels: Levels, number: int | str) -> Step:
    source = _source(sql, column)
    text = sql.without_nan(source)
    if levels.has_booleans:
        words = case(zip(sql.boolean_texts, ("'True'", "'False'"), strict=True), of=text)
        text = case([(sql.is_boolean(source), words)], text)
    if levels.is_loose:
        text = sql.trimmed(text)
    values = {f"text_{number}": text} if levels.exact or not levels.lowered else {}
    if levels.lowered:
        values[f"lower_{number}"] = f"lower({text})"
    if levels.numbers:
        spelled = sql.parsed(text) if levels.is_loose else None
        values[f"number_{number}"] = case(
            [(sql.is_fraction(source), sql.fraction(source))], spelled
        )
    return values


def _level_bin(sql: Dialect, levels: Levels, number: int | str) -> str:
    searches = {
        f"text_{number}": {sql.text(text): found for text, found in levels.exact.items()},
        f"lower_{number}": {sql.text(text): found for text, found in levels.lowered.items()},
        f"number_{number}": {sql.number(n): found for n, found in levels.numbers.items()},
    }
    text = f"lower_{number}" if levels.lowered else f"text_{number}"
    text = text if levels.is_loose else sql.trimmed(text)
    otherwise = case([(f"{text} <> ''", levels.unseen)], MISSING)
    found = [case(known.items(), of=value) for value, known in searches.items() if known]
    return call("coalesce", [*found, otherwise]) if found else otherwise


def _cell(sql: Dialect, lookup: Lookup) -> str:
    bins = [f"bin_{position + 1}" for position in lookup.inputs]
    if not lookup.is_pair:
        return bins[0]
    offsets = map(sql.entry, lookup.cell_offsets, bins)
    return _remark(lookup.name) + f"{BREAK}+ ".join(offsets)


def _score(card: Scorecard, sql: Dialect, klass: int) -> str:
    entries = [
        _remark(lookup.name) + sql.entry(lookup.cell_scores[:, klass], f"cell_{number}")
        for number, lookup in enumerate(card.lookups, 1)
    ]
    return chained([sql.label(float(card.model.intercept[klass])), *entries], "+")


def _exp(sql: Dialect, power: str) -> str:
    """Return SQL for an exp that cannot overflow or underflow.

    PostgreSQL stops with an error where others give infinity or zero.
    """
    limits = [(f"{power} > {_LARGEST_LOG}", sql.infinity), (f"{power} < -{LARGEST_EXPONENT}", 0)]
    return case(limits, f"exp({power})")


def _logistic(score: str) -> str:
    limits = [(f"{score} > {LARGEST_EXPONENT}", 1.0), (f"{score} < -{LARGEST_EXPONENT}", 0.0)]
    return case(limits, f"1 / (1 + exp(-({score})))")


def _interval(spread: Spread, sql: Dialect, prediction: str) -> dict[str, Step]:
    reaches = np.vstack([np.zeros(2), spread.reaches()])  # a missing score has bin 0
    ends = {
        end: f"prediction + width * {sql.entry(own, 'band')}"
        for end, own in zip(("low", "high"), reaches.T, strict=True)
    }
    floored = {
        end: case([(f"{end} < 0", 0)], end) if spread.is_never_negative else end for end in ends
    }
    sizes = {
        "prediction": prediction,
        "band": sql.bin("score_0", spread.cuts),
        "width": _exp(sql, f"log_width + {spread.power!r} * score_0"),
    }
    own = {"prediction": "prediction"}
    return {"sizes": sizes, "ends": own | ends, "results": own | floored}


def _link(card: Scorecard, sql: Dialect, scores: list[str]) -> dict[str, Step]:
    if card.model.classes is None:
        prediction = _exp(sql, "score_0") if card.exponentiates else "score_0"
        if card.model.spread:
            return _interval(card.model.spread, sql, prediction)
        if card.model.is_survival:
            power = f"score_0 + {sql.label(math.log(card.hazard))}"
            limits = [(f"{power} > {math.log(LARGEST_EXPONENT)!r}", 0.0), (f"{power} < -50", 1.0)]
            return {
                "results": {
                    "prediction": prediction,
                    "survival": case(limits, f"exp(-exp({power}))"),
                }
            }
        return {"results": {"prediction": prediction}}
    if card.model.is_binary:
        results = {
            "class": case([(f"score_0 > {sql.number(card.threshold)}", 1)], 0),
            "probability_0": _logistic("-score_0"),
            "probability_1": _logistic("score_0"),
        }
        return {"results": results}
    shares = {f"share_{k}": _exp(sql, f"{score} - top") for k, score in enumerate(scores)}
    winner = case(((score, k) for k, score in enumerate(scores)), of="top")
    return {
        "top": {**{score: score for score in scores}, "top": call(sql.greatest, scores)},
        "shares": {"class": winner, **shares},
        "total": {**{name: name for name in ("class", *shares)}, "total": " + ".join(shares)},
        "results": {
            "class": "class",
            **{f"probability_{k}": f"{share} / total" for k, share in enumerate(shares)},
        },
    }
