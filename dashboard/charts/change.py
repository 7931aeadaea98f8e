"""Why the mean prediction moved between two sets of rows: in words, and as bars."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dashboard.charts.expectation_words import outcome_of
from dashboard.charts.theme import (
    LINE,
    OBSERVED,
    QUIET,
    Figure,
    axis,
    direction_key,
    figure,
    hover,
    label_axis,
    plain,
    plain_term,
    sign_colour,
    zero_line,
)
from dashboard.wording import shortened
from ebm_engine.evaluation import Change, Question, Side
from ebm_engine.model import amount_text, change_text, outcome_unit, size_text
from ebm_engine.text import all_of, count

PREDICTED, UNEXPLAINED, ACTUAL = "Predicted change", "Not explained", "Actual change"
_MOST_BARS, _MOST_NAMED = 12, 3
_ROUNDING = 1e-9


def _moved(change: Change, before: float, after: float, names: Sequence[str] = ()) -> str:
    """Say "fell from 189.4 to 182", with the sides' names if there are any."""
    model = change.question.model
    first, second = (amount_text(model, mean) for mean in (before, after))
    where = [f" ({shortened(name, 70)})" for name in names] or ["", ""]
    if first == second:
        return f"stayed at {first}"
    return f"{'rose' if after > before else 'fell'} from {first}{where[0]} to {second}{where[1]}"


def _steps(change: Change) -> pd.Series:
    """Give the steps, with exactly zero for what is only rounding."""
    steps = change.titled_steps()
    size = max(abs(change.before.predicted), abs(change.after.predicted), *steps.abs())
    return steps.mask(steps.abs() <= _ROUNDING * size, 0.0)


def _listed(change: Change, steps: pd.Series) -> str:
    model = change.question.model
    named = [
        f"{shortened(str(title), 60)} ({change_text(model, step)})"
        for title, step in steps.head(_MOST_NAMED).items()
    ]
    return all_of(named)


def _causes(change: Change) -> str:
    steps = _steps(change)
    large = steps[(steps.abs() >= steps.abs().max() / 10) & (steps != 0)]
    is_carried = large.index.isin(change.carried_along())
    carried, large = large[is_carried], large[~is_carried]
    ways = {"raised": large[large > 0], "lowered": large[large < 0]}
    order = sorted(ways, reverse=bool(steps.sum() >= 0))
    said = [f"{way} most by {_listed(change, ways[way])}" for way in order if len(ways[way])]
    sentences = [f"It was {', and '.join(said)}."] * bool(said)
    if len(carried):
        sentences.append(
            f"{_listed(change, carried)} hardly changed, but each effect grows and shrinks with "
            "the others."
        )
    return " ".join(sentences)


def _what_happened(change: Change) -> str:
    model, before, after = change.question.model, change.before, change.after
    if not model.loss.fits_mean:
        return f"These are means of each row's {model.loss.estimates}, with no outcome to match."
    if not after.known_rows:
        return "The rows have no outcomes, so what really happened is not known."
    if not before.known_rows:
        return f"What really happened averaged {amount_text(model, after.actual)}."
    said = f"What really happened {_moved(change, before.actual, after.actual)}"
    if (known := before.known_rows + after.known_rows) < (rows := before.rows + after.rows):
        said += f", in the {known:,} of {count(rows, 'row')} that have an outcome"
    said += (
        f". That leaves {change_text(model, change.unexplained)} that the model does not explain"
    )
    if math.isnan(margin := change.unexplained_margin):
        return f"{said}."
    verdict = "beyond" if abs(change.unexplained) > margin else "within"
    return f"{said}, which is {verdict} chance (±{size_text(model, margin, 2)})."


def _subject(question: Question) -> str:
    outcome = outcome_of(question.model, question.klass)
    return f"chance of {outcome}" if question.model.predicts_chances else outcome


def change_sentences(change: Change, names: Sequence[str]) -> list[str]:
    """Say how the mean prediction moved, why, and how far that explains what happened."""
    moved = _moved(change, change.before.predicted, change.after.predicted, names)
    first = f"The mean predicted {_subject(change.question)} {moved}."
    return [one for one in (first, _causes(change), _what_happened(change)) if one]


def totals_sentence(question: Question, rows: Side) -> str:
    """Give new rows' means beside the mean outcome that the model keeps of its training rows."""
    model = question.model
    said = f"The mean predicted {_subject(question)} is {amount_text(model, rows.predicted)}"
    if rows.known_rows:
        said += f", and {amount_text(model, rows.actual)} was seen"
    term = next((one for one in model.terms if one.observed is not None), None)
    if term is None or term.observed is None or (model.is_rate and term.exposures is None):
        return f"{said}."
    observed = term.observed[..., question.klass * model.is_multiclass]
    rows_or_weight = term.cell_weights if model.is_rate else term.cell_exposures
    mean = float((observed * term.cell_exposures).sum() / rows_or_weight.sum())
    return f"{said}. In the training rows, {amount_text(model, mean)} was seen."


def change_lines(change: Change) -> pd.DataFrame:
    """Tabulate each `part` and its `change`: the steps, their sum, and what that leaves."""
    steps = _steps(change)
    lines = [(title, step, False) for title, step in steps.items()]
    lines.append((PREDICTED, float(steps.sum()), True))
    if not math.isnan(change.unexplained):
        lines.append((UNEXPLAINED, change.unexplained, True))
        if all(side.known_rows == side.rows for side in (change.before, change.after)):
            lines.append((ACTUAL, change.after.actual - change.before.actual, True))
    return pd.DataFrame(lines, columns=["part", "change", "is_summary"])


def change_figure(change: Change, names: Sequence[str]) -> Figure:
    model, lines = change.question.model, change_lines(change)
    steps, summary = lines[~lines["is_summary"]], lines[lines["is_summary"]]
    shown = steps if len(steps) <= _MOST_BARS + 1 else steps.head(_MOST_BARS)
    labels, values = [plain_term(part, 44) for part in shown["part"]], shown["change"].tolist()
    if len(rest := steps.drop(shown.index)):
        labels.append(f"All others ({len(rest):,})")
        values.append(float(rest["change"].sum()))
    colours = [*map(sign_colour, values), *(LINE, QUIET, OBSERVED)[: len(summary)]]
    divider = zero_line("y", len(values) - 0.5)
    labels += [f"<b>{part}</b>" for part in summary["part"]]
    values += summary["change"].tolist()
    scale = 100 if model.predicts_chances else 1
    drawn = np.multiply(values, scale).tolist()
    texts = [plain(change_text(model, value)) if value else "0" for value in values]
    bars = {
        "type": "bar",
        "orientation": "h",
        "name": "Changes",
        "x": drawn,
        "y": list(range(len(drawn))),
        "text": texts,
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
        "marker": {"color": colours},
        **hover([f"{label}<br>{text}" for label, text in zip(labels, texts, strict=True)]),
    }
    low, high = min(*drawn, 0), max(*drawn, 0)
    room = 0.25 * (high - low) or 1
    subject, unit = _subject(change.question), outcome_unit(model)
    return figure(
        [bars],
        lines.assign(change=lines["change"] * scale),
        f"From {shortened(names[0], 44)} to {shortened(names[1], 44)}",
        f"Each {change.question.by} {direction_key('the mean prediction')}",
        150 + 26 * len(drawn),
        xaxis=axis(
            f"Change in the mean {plain(subject, 50)}" + plain(f" ({unit})", 24) * bool(unit),
            range=[low - room, high + room],
            fixedrange=True,
        ),
        yaxis=label_axis(labels, fixedrange=True),
        shapes=[zero_line("x"), divider],
        bargap=0.25,
    )
