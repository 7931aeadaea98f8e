"""The appendix: every term of the model, drawn for each class, and its table of points or rates."""

from collections.abc import Iterator

import numpy as np

from dashboard.charts.document import Charts, described_terms, named_groups
from dashboard.charts.expectation_words import outcome_of
from dashboard.charts.importance import importance_figure
from dashboard.charts.shape_words import about_contrasts
from dashboard.charts.sharing import sharing_work
from dashboard.charts.theme import Figure
from dashboard.charts.validation.blocks import Block, Cell, Chart, Grid, Text, figure_cell
from dashboard.charts.validation.results import class_heading
from dashboard.wording import shortened, signed
from ebm_engine.export import has_rating_table, has_scorecard, points_card, rating_table
from ebm_engine.model import (
    BY_GROUP,
    OUTCOME,
    Model,
    Term,
    band_axis,
    band_labels,
    shown_labels,
    with_suggested_groups,
)
from ebm_engine.studies import Validation
from ebm_engine.text import count, number_text

_USUAL_HEIGHT, _PRINTED_HEIGHT = 660, 540  # two shapes then fit on a page
_TALLEST = 1150  # a page of Letter paper, less room for the sentence
_ABOUT = {
    "feature": "Each chart has a feature's own effect, with a band for how far it could move with "
    "another sample of rows. Beside it is what the whole model predicts and what was observed in "
    "the training rows, which also hold the effects of the features that go with it.",
    "pair": "A pair's own table holds what two features do together, beyond what each does alone. "
    "Other tables may offset it, so read first what the whole model predicts.",
}


_ABOUT_REACH = (
    "What each table adds to the score. The charts below leave thin tails and rare levels out, but "
    "the model uses them, so the extremes here are taken over every value that training saw."
)


def _reaches(model: Model, klass: int) -> list[list[Cell]]:
    sizes, lines = model.importances(klass), []
    for at in np.argsort(-sizes, kind="stable"):
        term = model.terms[at]
        scores = np.ma.masked_array(term.scores[..., klass], term.counts == 0)
        ends = [
            _extreme(model, term, klass, int(cell)) for cell in (scores.argmin(), scores.argmax())
        ]
        lines.append([Cell(model.term_titles[at]), figure_cell(number_text(sizes[at], 3)), *ends])
    return lines


def _extreme(model: Model, term: Term, klass: int, cell: int) -> Cell:
    scores = term.scores[..., klass]
    place = np.unravel_index(cell, scores.shape)
    values = [
        shown_labels(model, model.features[feature], axis)[at]
        for feature, axis, at in zip(term.features, term.axes, place, strict=True)
    ]
    if not term.is_pair and (feature := model.features[term.features[0]]).bands is not None:
        bands = band_axis(feature, term)
        values, rows = (
            [band_labels(model, feature, bands)[bands[cell]]],
            term.counts[bands == bands[cell]].sum(),
        )
    else:
        rows = term.counts[place]
    where = " and ".join(shortened(value, 40) for value in values)
    return Cell(signed(float(scores[place]), 3), f"at {where} ({count(int(rows), 'row')})")


def _handed_over(model: Model) -> Iterator[Block]:
    """List a banded model's points or rates, as they are what the reviewer signs for."""
    if not all(model.features[at].bands is not None for at in model.used_features):
        return
    if has_scorecard(model):
        card = points_card(model)
        title, about, table = "Scorecard", card.scale_sentence, card.table(all_bands=True)
        figures = {"Rows": "{rows:,}", "Points": "{points}"}
        worded = (f"{model.title(name)}: “{text}”" for name, text in card.scale.reasons.items())
        about += f" Adverse reasons are worded so. {'; '.join(worded)}." * bool(card.scale.reasons)
    elif has_rating_table(model):
        rates = rating_table(model)
        title, about, table = "Rating table", rates.formula, rates.table(all_bands=True)
        figures = {"Exposure": "{exposure:,.0f}", "Relativity": "{relativity:.6g}"}
    else:
        return
    lines = [
        [model.title(line["feature"]), line["band"]]
        + [figure_cell(form.format_map(line)) for form in figures.values()]
        for line in table.to_dict("records")
    ]
    yield from (Text(title, "heading"), Text(about, "muted lead"))
    yield Grid("handed-over", ["Feature", "Band", *figures], lines)


def _for_paper(figure: Figure) -> Figure:
    layout = figure["layout"]
    is_usual = layout["height"] == _USUAL_HEIGHT and "yaxis3" in layout
    layout["height"] = _PRINTED_HEIGHT if is_usual else min(layout["height"], _TALLEST)
    layout["title"]["y"] = 1 - 26 / layout["height"]
    return figure


def shapes(validation: Validation) -> Iterator[Block]:
    model = with_suggested_groups(validation.model)
    if not model.terms:
        yield Text("The model has no terms: it predicts the same for every row.")
        return
    charts = Charts(range(len(model.intercept)))
    with sharing_work():
        terms = described_terms(model, charts)
    yield Chart([_for_paper(importance_figure(model, None, by=BY_GROUP, scale=OUTCOME))])
    for group, members in named_groups(model).items():
        yield Text(f"{group} stands for {', '.join(members)}.", "muted")
    yield from _handed_over(validation.model)
    yield Text("Each table's reach", "heading")
    yield Text(_ABOUT_REACH, "muted lead")
    for klass in charts.classes:
        heading = ["Term", "Mean size", "Lowest", "Highest"]
        heading[0] += f", for {outcome_of(model, klass)}" * model.is_multiclass
        yield Grid(f"terms-{klass}", heading, _reaches(model, klass))
    for kind, about in _ABOUT.items():
        yield Text(f"{kind.title()}s", "heading")
        own = [
            chart["number"] for term in terms if term["kind"] == kind for chart in term["charts"]
        ]
        about += f" {about_contrasts(model)}" * (kind == "feature")
        yield Text(about if own else "The model has none.", "muted lead" if own else "")
        for klass in charts.classes if own else ():
            yield from class_heading(model, klass)
            for figure in (charts.all[number][klass] for number in own):
                yield Chart([_for_paper(figure)], figure["sentence"])
