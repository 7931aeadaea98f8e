"""The sections on how well a model does: discrimination and calibration."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dashboard import wording
from dashboard.charts.classes import curve_figure
from dashboard.charts.coverage import below_sentence, coverage_sentence, share_figure
from dashboard.charts.expectation_words import (
    is_off,
    lift_sentence,
    mean_text,
    outcome_of,
    total_sentence,
)
from dashboard.charts.expectations import lift_figure
from dashboard.charts.survival import (
    RISK_GROUPS,
    calibration_sentence,
    risk_calibration_figure,
    risk_groups_figure,
)
from dashboard.charts.theme import Figure, plain
from dashboard.charts.validation.blocks import (
    Block,
    Cell,
    Chart,
    Grid,
    Text,
    figure_cell,
    interval_cell,
)
from dashboard.charts.validation.checks import BANDS, FIGURE_NAMES, figure_text, verdict_of
from dashboard.charts.validation.rows import named_sets
from ebm_engine.evaluation import METRIC_NAMES, expectation_table, lift_table
from ebm_engine.model import (
    Model,
    amount_text,
    class_titles,
    outdated_remarks,
    percent,
)
from ebm_engine.studies import Evidence, Sample, Validation, judged_classes

EXPECTATIONS = ("Rows", "Predicted", "Actual", "Actual / predicted")
ABOUT_MARKS = (
    "Small print gives 95% intervals. ▲ marks a prediction outside the interval of what happened."
)
_MOST_CONFUSED = 12


def expectation_cells(model: Model, table: pd.DataFrame) -> list[list[Cell]]:
    """Give the cells under EXPECTATIONS. Means are per unit of any exposure."""
    lines = []
    for line, off in zip(table.to_dict("records"), is_off(table), strict=True):
        ends = " to ".join(mean_text(model, line, f"actual_{end}") for end in ("lower", "upper"))
        has_ratio = line["expected"] > 0 and line["actual"] >= 0
        lines.append(
            [
                figure_cell(f"{line['rows']:,}"),
                figure_cell(mean_text(model, line, "expected")),
                figure_cell(mean_text(model, line), ends, off),
                figure_cell(f"{line['ratio']:,.2f}" if has_ratio else "none"),
            ]
        )
    return lines


def class_heading(model: Model, klass: int) -> list[Text]:
    return [Text(outcome_of(model, klass), "heading")] * model.is_multiclass


def retitled(figure: Figure, title: str) -> Figure:
    figure["layout"]["title"]["text"] = plain(title)
    return figure


def discrimination(validation: Validation) -> Iterator[Block]:
    evidence, model = validation.evidence, validation.model
    if evidence.test:
        yield Text(verdict_of(validation).reasons)
    else:
        yield from _recorded(validation)
    if not evidence.samples:
        return
    sets, measured = named_sets(evidence), evidence.measured
    without = measured.baseline if evidence.test and measured else {}
    lines = [
        [
            FIGURE_NAMES[name],
            *(_metric_cell(name, one.metrics.loc[name].to_dict()) for one in evidence.samples),
            *[figure_cell(wording.metric_text(name, without[name]) if name in without else "")]
            * bool(without),
        ]
        for name in evidence.samples[0].metrics.index
    ]
    heading = [
        "Metric",
        *(f"{name} rows" for name in sets),
        *["No model, on the test rows"] * bool(without),
    ]
    yield Grid("metrics", heading, lines)
    yield Text(_about_metrics(model), "muted")
    if model.is_binary:
        outcome = outcome_of(model, 1)
        yield Chart(
            [
                retitled(
                    curve_figure("roc", one.performance.curves(), 1, outcome, model.cutoff),
                    f"ROC, {name.lower()} rows",
                )
                for name, one in zip(sets, evidence.samples, strict=True)
            ]
        )
    if model.is_multiclass:
        yield from _per_class(evidence)
    if model.classes is not None and len(model.classes) <= _MOST_CONFUSED:
        yield from _confusion(model, evidence.samples[-1], sets[-1])


def _metric_cell(name: str, line: Mapping[Any, Any]) -> Cell:
    if not np.isfinite(line["value"]):
        return Cell("undefined", line["note"])
    ends = {"value": line["value"], "value_lower": line["lower"], "value_upper": line["upper"]}
    return interval_cell(ends, "value", partial(figure_text, name))


def _about_metrics(model: Model) -> str:
    said = (
        "Small print gives 95% intervals. Training rows flatter a model, so judge it by test rows. "
    )
    if model.is_survival:
        return said + (
            "Concordance is 0.5 for chance and 1 at best. “No model” gives all one risk. The Cox "
            "loss grows with the number of rows, so the two sets' do not compare."
        )
    if model.classes is None:
        said += (
            "Gini and KS measure how the outcome's total is spread from the lowest predictions "
            "to the highest; 0 is chance, and the best possible is below 1. "
        )
        said += (
            "R² stays near 0 for rare events, however well their rates are known. " * model.is_rate
        )
        guess = "rate" if model.is_rate else model.loss.estimates
        return said + f"“No model” always predicts the training rows' {guess}."
    said += "AUC is 0.5 for chance and 1 at best. "
    said += (
        f"Accuracy and F1 use the cut-off, {percent(model.cutoff)}. "
        if model.is_binary
        else "AUC and F1 are means over the classes. "
    )
    return said + "“No model” always predicts the classes' overall shares."


def _recorded(validation: Validation) -> Iterator[Block]:
    """Give the figures that the model's file holds, as what they are."""
    model, measured = validation.model, validation.model.test_metrics
    if not (measured and measured.model):
        return
    said = ["The model's file records the figures below, which this report could not check."]
    yield Text(" ".join([*said, *wording.staleness(model), wording.split_sentence(model)]))
    lines = [
        [
            METRIC_NAMES[name],
            *(
                figure_cell(wording.metric_text(name, one))
                for one in (value, measured.baseline[name])
            ),
        ]
        for name, value in measured.model.items()
    ]
    whose = "An earlier model" if measured.is_of_earlier_model else "The model"
    yield Grid("recorded", ["Recorded on the test rows", whose, "No model"], lines)


def _per_class(evidence: Evidence) -> Iterator[Block]:
    tables = [one.performance.per_class().to_dict("records") for one in evidence.samples]
    sets = named_sets(evidence)
    lines = [
        [
            title,
            *(figure_cell(figure_text("auc", line["auc"])) for line in own),
            figure_cell(f"{own[-1]['rows']:,}"),
            *(
                interval_cell(own[-1], rate, percent)
                for rate in ("false_negative_rate", "precision")
            ),
        ]
        for title, *own in zip(class_titles(evidence.model), *tables, strict=True)
    ]
    yield Text("Each class against the rest", "heading")
    heading = [
        *(f"{name} AUC" for name in sets),
        *(f"{sets[-1]}: {name}" for name in ("rows", "missed", "precision")),
    ]
    yield Grid("classes", ["Class", *heading], lines)


def _confusion(model: Model, sample: Sample, name: str) -> Iterator[Block]:
    titles, counts = class_titles(model), sample.performance.confusion().to_numpy()
    lines = [
        [title, *(figure_cell(f"{rows:,}") for rows in line)]
        for title, line in zip(titles, counts, strict=True)
    ]
    yield Text(f"{name} rows by actual and predicted class", "heading")
    yield Grid(
        "confusion",
        ["Actual", *(f"Predicted {wording.shortened(one, 24)}" for one in titles)],
        lines,
    )


def _ranges_and_risks(model: Model, sample: Sample, rows: str) -> Iterator[Block]:
    performance = sample.performance
    if model.is_survival:
        table = performance.risk_calibration()
        yield Chart([risk_calibration_figure(model, table)], calibration_sentence(table))
        yield Chart([risk_groups_figure(model, performance.kaplan_meier(RISK_GROUPS))])
        yield Text("The totals below count only the events that came while a row was followed.")
    elif not model.loss.fits_mean:
        table, aim = performance.share_below(), model.loss.share_below or 0.5
        figure = share_figure(model, table, "below", aim, "Rows at or below their prediction")
        yield Chart([figure], below_sentence(model, table, rows))
    if model.spread:
        table = performance.coverage(level := model.spread.level)
        figure = share_figure(model, table, "covered", level, "Rows within their interval")
        stale = "".join(f" {remark}" for remark in outdated_remarks(model))
        yield Chart([figure], coverage_sentence(model, table, rows) + stale)


def calibration(validation: Validation) -> Iterator[Block]:
    evidence, model = validation.evidence, validation.model
    sets = named_sets(evidence)
    if sets:
        yield from _ranges_and_risks(model, evidence.samples[-1], f"{sets[-1].lower()} rows")
    has_totals = model.loss.has_totals
    for klass in judged_classes(model) if sets and has_totals else ():
        yield from class_heading(model, klass)
        rows = [one.experience(klass) for one in evidence.samples]
        wholes = [expectation_table(one, []) for one in rows]
        lifts = [lift_table(one, BANDS) for one in rows]
        totals = [
            [name, *expectation_cells(model, whole)[0]]
            for name, whole in zip(sets, wholes, strict=True)
        ]
        yield Grid(f"totals-{klass}", ["Set", *EXPECTATIONS], totals)
        figures = [
            retitled(
                lift_figure(model, klass, lift), f"Actual against predicted, {name.lower()} rows"
            )
            for name, lift in zip(sets, lifts, strict=True)
        ]
        ends = [figure["layout"]["yaxis"]["range"] for figure in figures]
        for figure in figures:  # on one scale, so that the eye can compare them
            figure["layout"]["yaxis"]["range"] = [float(np.min(ends)), float(np.max(ends))]
        said = total_sentence(model, klass, wholes[-1]).replace(
            "these rows", f"the {sets[-1].lower()} rows", 1
        )
        yield Chart(figures, f"{said} {lift_sentence(model, klass, lifts[-1])}")
        text = partial(amount_text, model, digits=3)
        lines = [
            [
                figure_cell(str(line["band"])),
                figure_cell(f"{text(line['from'])} to {text(line['to'])}"),
                *cells,
            ]
            for line, cells in zip(
                lifts[-1].to_dict("records"), expectation_cells(model, lifts[-1]), strict=True
            )
        ]
        yield Grid(f"lift-{klass}", [f"{sets[-1]} band", "Predictions", *EXPECTATIONS], lines)
    if sets:
        per = f" Means are{wording.per_exposure(model)}." * model.is_rate
        weighted = (
            " The model was trained with class weights, which move its probabilities on purpose."
            * bool(model.settings.get("class_weight"))
        )
        yield Text(ABOUT_MARKS + per + weighted, "muted")
