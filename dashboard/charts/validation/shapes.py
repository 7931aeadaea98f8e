"""The appendix: every term of the model, drawn for each class, and its table of points or rates."""

from collections.abc import Iterator

from dashboard.charts.document import Charts, described_terms, named_groups
from dashboard.charts.importance import importance_figure
from dashboard.charts.shape_words import about_contrasts
from dashboard.charts.theme import Figure
from dashboard.charts.validation.blocks import Block, Chart, Text
from dashboard.charts.validation.results import class_heading
from ebm_engine.model import BY_GROUP, OUTCOME, with_suggested_groups
from ebm_engine.studies import Validation

_USUAL_HEIGHT, _PRINTED_HEIGHT = 660, 540  # two shapes then fit on a page
_TALLEST = 1150  # a page of Letter paper, less room for the sentence
_ABOUT = {
    "feature": "Each chart has a feature's own effect, with a band for how far it could move with "
    "another sample of rows. Beside it is what the whole model predicts and what was observed in "
    "the training rows, which also hold the effects of the features that go with it.",
    "pair": "A pair's own table holds what two features do together, beyond what each does alone. "
    "Other tables may offset it, so read first what the whole model predicts.",
}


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
    terms = described_terms(model, charts)
    yield Chart([_for_paper(importance_figure(model, None, by=BY_GROUP, scale=OUTCOME))])
    for group, members in named_groups(model).items():
        yield Text(f"{group} stands for {', '.join(members)}.", "muted")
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
