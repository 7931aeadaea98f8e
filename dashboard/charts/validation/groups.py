"""The sections on stability over time and on fairness."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from dashboard import wording
from dashboard.charts.expectation_words import expectation_sentence, is_off, mean_of
from dashboard.charts.expectations import by_column_figure
from dashboard.charts.validation.blocks import (
    Block,
    Cell,
    Chart,
    Grid,
    Items,
    Text,
    capital,
    figure_cell,
    interval_cell,
)
from dashboard.charts.validation.checks import figure_text
from dashboard.charts.validation.group_checks import (
    disparities,
    has_drifted,
    is_comparable,
    judged_periods,
    ranks_worse,
    uses_column,
)
from dashboard.charts.validation.results import (
    ABOUT_MARKS,
    EXPECTATIONS,
    class_heading,
    expectation_cells,
)
from ebm_engine.evaluation import LARGE, MODERATE, group_title
from ebm_engine.model import Model, percent
from ebm_engine.studies import (
    LEAST_GROUP_ROWS,
    TEST,
    GroupResults,
    Sample,
    Validation,
    feature_drift,
)
from ebm_engine.text import all_of

_RATES = {
    "selection_rate": "Selection rate",
    "false_negative_rate": "False negative rate",
    "false_positive_rate": "False positive rate",
}
_LEAST_DRIFT_LINES, _MOST_MOVED = 5, 3


def stability(validation: Validation) -> Iterator[Block]:
    model, found = validation.model, validation.stability
    for klass, table in found.tables.items() if found else ():
        assert found
        yield from class_heading(model, klass)
        is_test = table["role"] == TEST
        drawn = table.drop(columns="moved")
        if not is_test.all():
            drawn = drawn.assign(group=table["group"].mask(is_test, table["group"] + ", test"))
        judged = judged_periods(table)
        said = "Among the test periods: " * (not judged.all())
        said += expectation_sentence(model, klass, table[judged], [found.column])
        yield Chart([by_column_figure(model, klass, drawn, found.column, True)], said)
        heading = [model.title(found.column), *EXPECTATIONS, "Gini", "PSI", "Features that moved"]
        yield Grid(f"periods-{klass}", heading, _period_lines(model, found.column, table))
    if found:
        roles = set(next(iter(found.tables.values()))["role"])
        which = (
            "The test rows span the periods, so only they are used."
            if roles == {TEST}
            else "Periods of training rows flatter the model, and each line names its set."
        )
        yield Text(
            f"{which} {ABOUT_MARKS} It also marks a Gini measurably under four fifths of the "
            "median period's, and a PSI that has moved. The population stability index (PSI) "
            "sets a period's predictions against those of all the training rows: beyond chance, "
            "0.1 is moderate and 0.25 large. Seasons move it too.",
            "muted",
        )
    if validation.evidence.test:
        yield from _test_drift(validation.evidence.test)


def _period_lines(model: Model, column: str, table: pd.DataFrame) -> list[list[Cell]]:
    marks = zip(ranks_worse(table), has_drifted(table), strict=True)
    return [
        [
            Cell(group_title(model, column, line["group"]), line["role"], "period"),
            *cells,
            interval_cell(line, "gini", partial(figure_text, "gini"), is_worse),
            figure_cell(f"{line['psi']:.2f}", line["drift"], is_moved),
            Cell(
                "",
                wording.value_text(
                    [wording.shortened(model.title(name), 24) for name in line["moved"]],
                    _MOST_MOVED,
                ),
            ),
        ]
        for line, cells, (is_worse, is_moved) in zip(
            table.to_dict("records"), expectation_cells(model, table), marks, strict=True
        )
    ]


def _test_drift(test: Sample) -> Iterator[Block]:
    drift = feature_drift(test)
    moved = drift["label"].isin([LARGE, MODERATE])
    shown = drift[moved | (drift.index < _LEAST_DRIFT_LINES)]
    lines = [
        [
            test.model.title(name),
            figure_cell(f"{psi:.3f}"),
            Cell(label, is_marked=label in (LARGE, MODERATE)),
        ]
        for name, psi, label in shown[["feature", "psi", "label"]].to_numpy()
    ]
    if lines:
        yield Text("The test rows' features against the training rows'", "heading")
        yield Text(
            f"Of {len(drift):,} features, {moved.sum() or 'none'} moved beyond chance. These "
            "moved most.",
            "lead",
        )
        yield Grid("drift", ["Feature", "PSI", "Shift"], lines)


def fairness(validation: Validation) -> Iterator[Block]:
    model = validation.model
    for number, one in enumerate(validation.by_groups):
        yield Text(f"By {model.title(one.column)}", "heading")
        said = (
            "The model takes this column as input. "
            if uses_column(model, one.column)
            else "The model does not take this column as input, but others may stand in for it. "
        )
        if found := [f"{capital(text)}." for text in disparities(model, one)]:
            yield from (Text(said), Items(found))
        elif is_comparable(one):
            is_marked = any(is_off(results.table).any() for results in one.by_class.values())
            said += "No two groups differ by the rules below."
            yield Text(
                said + " Chance alone can give as many marks as there are." * is_marked, "lead"
            )
        else:
            yield Text(f"{said}Not assessed: fewer than two groups have {LEAST_GROUP_ROWS} rows.")
        for klass, results in one.by_class.items():
            if model.is_multiclass or model.is_rate:
                yield Text(f"{capital(mean_of(model, klass))}:", "lead")
            yield from _groups(model, one.column, results, f"fairness-{number}-{klass}", klass)
    if validation.by_groups:
        rule = "one's mean prediction is under four fifths of the other's"
        if model.classes is not None:
            rule = (
                "the intervals of a rate do not meet and one is under four fifths of the other. "
                "The selection rate is the share that is predicted to have the class, and it is "
                "tried for either outcome"
            )
        yield Text(
            f"{'Test' if validation.evidence.test else 'Training'} rows. {ABOUT_MARKS} Two groups "
            f"of {LEAST_GROUP_ROWS} rows or more differ if {rule}. A gap is not proof of "
            "unfairness, nor is its absence proof of fairness: that depends on the use, the law, "
            "and how the outcome was recorded.",
            "muted",
        )


def _groups(
    model: Model, column: str, results: GroupResults, name: str, klass: int
) -> Iterator[Block]:
    rates, title = {} if model.classes is None else _RATES, partial(group_title, model, column)
    lines = [
        [
            Cell(title(line["group"]), "too few rows" * (line["rows"] < LEAST_GROUP_ROWS)),
            *cells,
            *(interval_cell(line, rate, percent) for rate in rates),
        ]
        for line, cells in zip(
            results.table.to_dict("records"), expectation_cells(model, results.table), strict=True
        )
    ]
    yield Grid(name, ["Group", *EXPECTATIONS, *rates.values()], lines)
    if len(results.gap):
        titles = dict(zip(model.term_names, model.term_titles, strict=True))
        terms = [
            f"{titles[term]} ({wording.signed(gap, 2)})"
            for term, gap in results.gap[["term", "gap"]].to_numpy()
        ]
        highest, lowest = map(title, results.ends)
        yield Text(
            f"Predictions are highest for “{highest}” and lowest for “{lowest}”. The terms that "
            f"part them most, in {wording.score_name(model, klass)}, are {all_of(terms)}."
        )
