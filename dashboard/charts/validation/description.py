"""The sections that describe a model: its purpose, settings, edits and findings."""

from collections.abc import Iterator

from dashboard import wording
from dashboard.charts.document import arithmetic
from dashboard.charts.main_points import main_points
from dashboard.charts.validation.blocks import Block, Cell, Grid, Items, Text, figure_cell
from dashboard.charts.validation.checks import finding_state, is_open
from ebm_engine.model import (
    Model,
    band_axis,
    band_labels,
    class_titles,
    finding_text,
)
from ebm_engine.studies import Validation
from ebm_engine.text import all_of, count, number_text

_SHOWN_APART = ("formulas",)


def purpose(validation: Validation) -> Iterator[Block]:
    model, classes = validation.model, class_titles(validation.model)
    yield (
        Text(validation.purpose, "typed")
        if validation.purpose
        else Text("No purpose was stated, so its fitness for one cannot be judged.", "notice")
    )
    pairs = sum(term.is_pair for term in model.terms)
    baseline = wording.baseline_text(model)
    said = (
        "The model is an Explainable Boosting Machine that predicts "
        f"{wording.subject_name(model)}. It is a sum of lookup tables, for "
        f"{count(len(model.terms) - pairs, 'feature')} and {count(pairs, 'pair')}, all shown in "
        f"the appendix. A row's score is the baseline, {baseline}, plus one value from each. "
        f"{arithmetic(model)}"
    )
    if model.is_binary:
        said += (
            f" It predicts {classes[1]} when that probability is above "
            f"{number_text(model.cutoff)}, and otherwise {classes[0]}."
        )
    elif model.is_multiclass:
        said += f" The classes are {all_of(classes)}, and the likeliest is predicted."
    yield Text(said)
    if points := main_points(model):
        yield Text("What matters most", "heading")
        yield Items([point.title + point.sentence for point in points])


def settings(validation: Validation) -> Iterator[Block]:
    model = validation.model
    texts = {
        name: wording.value_text(value, 1000)
        for name, value in wording.model_settings(model).items()
        if name not in _SHOWN_APART
    }
    yield Grid(
        "parameters",
        ["Setting", "Value"],
        [[name, text] for name, text in texts.items() if text != "none"],
    )
    if unset := [name for name, text in texts.items() if text == "none" and name in model.settings]:
        yield Text(f"Not set, or left to training: {', '.join(unset)}.", "muted")
    if formulas := wording.formulas_of(model):
        yield Text("Formulas", "heading")
        yield Grid(
            "formulas",
            ["Feature", "Formula"],
            [[name, Cell(text, style="code")] for name, text in formulas.items()],
        )
    if bands := list(_bands(model)):
        yield Text("Bands", "heading")
        yield Grid("bands", ["Feature", "Bands"], bands)
    if model.kept_terms:
        yield Text("Kept terms", "heading")
        yield Text(
            "These were taken unchanged from an earlier model, and not learned from this data."
        )
        yield Items([" & ".join(map(model.title, names)) for names in model.kept_terms])


def _bands(model: Model) -> Iterator[list[str]]:
    for position, feature in enumerate(model.features):
        if feature.bands is not None and (term := model.main_term(position)):
            missing, *labels = band_labels(model, feature, band_axis(feature, term))
            yield [model.title(feature.name), "; ".join(labels + [missing] * bool(term.counts[0]))]


def edits(validation: Validation) -> Iterator[Block]:
    if revisions := validation.model.revisions:
        lines = [
            [
                figure_cell(str(version), wording.moment_text(one.when)),
                Cell("\n".join(one.changes), style="typed"),
                Cell(
                    one.note.strip() or "No reason given",
                    style="typed",
                    is_marked=not one.note.strip(),
                ),
            ]
            for version, one in enumerate(revisions, 2)
        ]
        yield Grid("revisions", ["Version", "What changed", "Why"], lines)


def findings(validation: Validation) -> Iterator[Block]:
    model = validation.model
    lines = [
        [
            figure_cell(str(number)),
            f"{wording.FINDING_NAMES[one.finding.kind]}. {finding_text(model, one.finding)}",
            Cell(finding_state(model, one), is_marked=is_open(model, one)),
            Cell(one.answer, style="typed"),
        ]
        for number, one in enumerate(validation.findings, 1)
    ]
    if lines:
        yield Grid("answers", ["No.", "Finding", "State", "The analyst's answer"], lines)
    if validation.evidence.findings is not None:
        yield Text(
            "The search is for filled-in values, outliers, leaks, identifiers, twin columns, "
            "effects that cancel and thin data. A lack of findings proves nothing: only someone "
            "who knows the data can say whether each column is known before the outcome.",
            "muted",
        )
