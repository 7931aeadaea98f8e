"""Why the mean prediction moved: the answer in words, its chart, and the experts' choices."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import Output, html

from dashboard.charts.change import change_figure, change_sentences
from dashboard.charts.theme import message_figure
from dashboard.services.place import Place
from dashboard.ui.components.chart import chart_outputs, drawn
from dashboard.ui.components.controls import field, switch, toolbar
from ebm_engine import EBMError
from ebm_engine.evaluation import Change
from ebm_engine.model import BY_FEATURE, BY_GROUP, BY_TERM, Model

_ABOUT = (
    "The bars add up exactly to the predicted change. They say what the model makes of the "
    "difference between the rows, and not what caused it."
)
_NOT_ADDITIVE = (
    " Each effect's size depends on the others, so a feature that stayed the same can have a bar "
    "too."
)


def answer(name: str) -> html.Div:
    return html.Div(id=f"{name}-answer", className="stack", role="status")


def options(name: str, model: Model, place: Place, *more: Any) -> list[Any]:
    """Make the remark and the folded controls that follow the chart `name`."""
    choices = {BY_GROUP: "Group"} if model.schema.groups else {}
    choices |= {BY_FEATURE: "Feature", BY_TERM: "Term (each pair apart)"}
    wanted = place.query.get("split")
    by = field(
        "A bar for each", switch(f"{name}-by", choices, wanted if wanted in choices else None)
    )
    return [
        html.P(_ABOUT + _NOT_ADDITIVE * (not model.loss.link.is_additive), className="muted"),
        html.Details([html.Summary("Options"), toolbar(by, *more)], className="options"),
    ]


def outputs(name: str) -> list[Output]:
    return [Output(f"{name}-answer", "children"), *chart_outputs(name)]


def shown(compare: Callable[[], Change], names: Sequence[str]) -> list[Any]:
    """Fill the `outputs`, or say in the chart's place why the two cannot be compared."""
    try:
        change = compare()
    except EBMError as error:
        return refused(str(error))
    first, *rest = change_sentences(change, names)
    words = html.P([html.Strong(first), " ", " ".join(rest)], className="answer")
    return [words, *drawn(change_figure(change, names))]


def refused(why: str) -> list[Any]:
    return [None, *drawn(message_figure(why))]
