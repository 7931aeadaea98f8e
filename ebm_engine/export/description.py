"""What every export says about itself. Users' text is quoted, so that it stays on its line."""

import textwrap
from collections.abc import Iterable, Mapping

from ebm_engine.export.example import worked_row
from ebm_engine.export.inputs import NUMBER, Input, InputColumn
from ebm_engine.export.scorecard import Scorecard
from ebm_engine.model import (
    LARGEST_RESULT,
    WITHOUT_INIT_SCORE,
    class_names,
    outdated_remarks,
)
from ebm_engine.text import level_name, listing, value_text

Sections = dict[str, list[str]]  # paragraphs, by heading

_WIDTH = 96


def describe(card: Scorecard, types: Mapping[str, str], usage: Iterable[str]) -> Sections:
    """Return the sections in which an export describes itself.

    `types` names what the format takes for each kind of column, and `usage` how to run it.
    """
    columns = [f"{c.name!r}: {expectation(card, c, types)}" for c in card.columns]
    return {
        "Use": list(usage),
        "The model": _arithmetic(card),
        "Expected columns": columns or ["None, as the model has no terms."],
        **_formulas(card),
        "A worked row, put together from typical bins": _worked_row(card),
    }


def as_lines(sections: Sections, prefix: str = "") -> str:
    lines = []
    for heading, paragraphs in sections.items():
        lines += ["", heading]
        for paragraph in paragraphs:
            lines += textwrap.wrap(
                paragraph,
                _WIDTH,
                initial_indent="  ",
                subsequent_indent="    ",
                break_on_hyphens=False,
            )
    return "\n".join(f"{prefix}{line}".rstrip() for line in lines[1:])


def expectation(card: Scorecard, column: InputColumn, types: Mapping[str, str]) -> str:
    inputs = [item for item in card.readings if item.column == column]
    said, missing = types[column.kind], [_value_text(column, code) for code in column.missing]
    if inputs and (levels := inputs[0].levels):
        said += f", such as {listing(sorted(levels.names), 3)}" if levels.names else ""
        missing = list(map(repr, levels.missing))
    if column.unit and column.kind == NUMBER:
        said += ", with 12% as 0.12" if column.unit == "%" else f", in {column.unit!r}"
    if parts := dict.fromkeys(item.part for item in inputs if item.part):
        said += f", which gives its {', '.join(parts)}"
    if column == card.exposure:
        said += ", the exposure"
    return f"{said}. Also missing: {', '.join(missing)}." if missing else f"{said}."


def _formulas(card: Scorecard) -> Sections:
    if not (formulas := card.model.used_formulas):
        return {}
    rule = (
        "These features are computed here, from the expected columns. A difference of dates is in "
        "days. A result is missing if a value that it needs is missing, if it divides by zero, "
        f"or if any step is undefined or beyond {LARGEST_RESULT:g}."
    )
    combining = (
        "combine(a, b) has a level for each two levels that training saw together, and any others "
        "add zero. It is found by a number that is made of the two levels' positions."
    )
    rules = dict.fromkeys(combining if one.combines else rule for one in formulas.values())
    return {"Formulas": [*rules, *(f"{name!r} is {one.text!r}" for name, one in formulas.items())]}


def _arithmetic(card: Scorecard) -> list[str]:
    model, names = card.model, class_names(card.model)
    target = "its target" if model.target_name is None else repr(model.target_name)
    if event := model.schema.target.event:
        target = f"the hazard of {event.name!r} = {model.schema.target.event_level!r} over {target}"
    said = [
        f"An Explainable Boosting Machine that predicts {target}."
        + (f" The classes are {listing(names, len(names))}." if names else ""),
        "The score is the intercept plus one entry from each term's table.",
        f"Intercept: {', '.join(map(repr, model.intercept.tolist()))}",
        f"Link: {card.link.name}. {card.link.formula}"
        + " The likeliest class is predicted." * model.is_multiclass,
    ]
    if card.model.is_binary:
        said.append(f"Cut-off: the second class is predicted above {model.cutoff!r}.")
    if model.is_survival:
        said.append(
            f"The prediction is the score, a log hazard ratio. For {card.more_names[0]!r}, the "
            f"baseline's cumulative hazard is {card.hazard!r}."
        )
    elif not model.loss.fits_mean:
        said.append(f"The prediction is a {model.loss.estimates}, and not a mean.")
    if spread := model.spread:
        said.append(
            f"Interval: {100 * spread.level:.10g}% of targets should lie between its ends. Each is "
            "the prediction plus a reach that goes by the score, times "
            f"exp({spread.power:g} × the score + the width tables' entries)."
            + " Neither is below 0."
            * spread.is_never_negative
        )
    said += outdated_remarks(model)
    if card.exposure:
        said.append(
            f"Exposure: the prediction is multiplied by {card.exposure.name!r}. There is none "
            "where that is missing, negative or infinite."
        )
    if model.schema.needs_init_score:
        said.append(f"{WITHOUT_INIT_SCORE} Add it to the score, before the link is undone.")
    said.append(
        "Edge rule: a bin includes its lower edge, so a value exactly on a cut goes to the bin "
        "above. Values beyond the training range use the end bins. Missing values have bin 0."
    )
    if levels := next((item.levels for item in card.readings if item.levels), None):
        matching = (
            "letter case and surrounding spaces do not matter"
            if levels.is_loose
            else "text must match exactly"
        )
        said.append(
            f"Levels: {matching}, and a blank is missing. A level that training did not see "
            "adds zero, in pairs too."
        )
    return said


def _worked_row(card: Scorecard) -> list[str]:
    row = worked_row(card)
    terms = zip(card.lookups, row.contributions, strict=True)
    prediction = row.prediction
    return [
        *(f"{c.name!r} = {_value_text(c, value)}" for c, value in row.values.items()),
        *(
            f"{item.feature.name!r} comes to {_result_text(item, steps[-1], found)}"
            for item, steps, found in zip(card.inputs, row.steps, row.bins, strict=True)
            if steps
        ),
        f"The intercept is {_numbers_text(card.model.intercept)}",
        *(f"{lookup.name!r} adds {_numbers_text(scores)}" for lookup, scores in terms),
        f"The score is {_numbers_text(row.scores)}",
        *([f"The probabilities are {_numbers_text(row.probabilities)}"] * bool(row.probabilities)),
        f"The prediction is {repr(prediction) if row.probabilities else f'{prediction:.12g}'}",
        *map("{!r} is {:.12g}".format, card.more_names, row.more),
    ]


def _result_text(item: Input, result: float | None, found: int) -> str:
    if not item.feature.has_levels:
        return _value_text(item.column, result)
    names = ["missing", *map(repr, item.feature.levels), "a combination that training did not see"]
    return names[int(item.model_bins[found])]


def _value_text(column: InputColumn, value: float | str | None) -> str:
    if value is None:
        return "missing"
    if isinstance(value, str):
        return repr(value)
    return level_name(value) if column.kind == NUMBER else value_text(value, column.kind)


def _numbers_text(numbers: Iterable[float]) -> str:
    return ", ".join(f"{number:.12g}" for number in numbers)
