"""One pair: what the whole model predicts there, and then the pair's own table."""

from typing import Any

from dash import Dash, Input, Output, State, html, no_update

from dashboard.charts.edits import put_on_one_scale
from dashboard.charts.marks import RowMark
from dashboard.charts.pairs import (
    departure_sentences,
    heatmap_figure,
    map_figure,
    map_sentence,
    outcomes_figure,
    pair_sentence,
    place_of,
    slices_figure,
)
from dashboard.charts.theme import Figure, message_figure
from dashboard.services.place import Place, url
from dashboard.services.places import map_of
from dashboard.services.shown import shown_model
from dashboard.services.training_bins import training_bins
from dashboard.storage import Workspace
from dashboard.ui.components import editor
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, keep_in_url, switch, ticks, toolbar
from dashboard.ui.components.history import edit_notices
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import notice
from dashboard.ui.components.terms import (
    marked_row,
    register_picker,
    row_mark,
    term_choices,
    term_named,
    term_picker,
)
from ebm_engine.explain import find_pair_departure, merged_pair
from ebm_engine.model import Model, Term

_SWITCHES = {
    "scope": ("Show", {"alone": "Pair alone", "total": "With main effects"}),
    "style": ("As", {"heatmap": "Heatmap", "slices": "Line slices"}),
}
_ABOUT = (
    "Each row and column of cells holds a similar share of the training rows where it can, so the "
    "axes are not linear. Rare levels share one. A main effect is what one feature does alone."
)
_NO_ROWS = "What the whole model predicts here is not known without its training rows."


def card(workspace: Workspace, place: Place) -> html.Section:
    assert place.model
    model = workspace.models.model(place.model.id)
    wanted = {name: place.query.get(name) for name in _SWITCHES}
    switches = [
        field(label, switch(f"pair-{name}", own, wanted[name] if wanted[name] in own else None))
        for name, (label, own) in _SWITCHES.items()
    ]
    swap = kept(field("Axes", ticks("pair-swap", {"swap": "Swap"})), place.visit)
    parts = [
        toolbar(
            *term_picker("pair", "Pair", term_choices(model, "pair"), place),
            class_field("pair-class", model, place),
            editor.mode_field(workspace, place),
        ),
        html.Div(
            [
                html.P(id="pair-answer", className="answer"),
                chart("pair-outcomes"),
                html.Div(id="pair-departure"),
                html.H3("What the pair itself adds"),
            ],
            id="pair-reading",
            className="stack",
        ),
        chart("heatmap"),
        editor.panel("pair", model, place.model.id),
        html.Div(
            [html.H3("Before the edits"), chart("heatmap-before")], id="pair-before", hidden=True
        ),
        html.Div(id="pair-edits", className="stack"),
        marked_row(workspace, place),
        html.Details(
            [html.Summary("Chart options"), toolbar(*switches, swap), html.Small(_ABOUT)],
            id="pair-options",
            className="options",
            open=any(wanted.values()),
        ),
        html.P(id="pair-features", className="links"),
    ]
    return html.Section(parts, className="card")


def _reading(
    workspace: Workspace,
    ids: dict[str, str],
    name: str,
    klass: int,
    swap: bool,
    mark: RowMark | None,
) -> list[Any]:
    """Give the answer, its chart, and any notice that the pair's own table would mislead."""
    model = shown_model(workspace, ids["model"])
    term = term_named(model, name, "pair")
    if (own := place_of(model, term)) and (found := map_of(workspace, ids["model"], own, klass)):
        return [
            map_sentence(model, found, klass),
            *drawn(map_figure(model, found, klass, mark)),
            [],
        ]
    if term.predicted is None:
        return ["", *drawn(message_figure(_NO_ROWS)), []]
    merged, said = merged_pair(model, term), []
    if departure := find_pair_departure(
        model, merged, klass, training_bins(workspace, ids["model"])
    ):
        opening, *rest = departure_sentences(model, merged, klass, departure)
        words: list[Any] = [html.Strong(f"{opening} "), " ".join(rest)]
        if (at := departure.through) is not None:
            page = "pairs" if model.terms[at].is_pair else "features"
            address = url(page, **ids, term=model.term_names[at], **{"class": klass or None})
            words += [" ", html.A(f"See {model.term_titles[at]}.", href=address)]
        said.append(notice(html.Span(words), "doubt"))
    figure = outcomes_figure(model, term, klass, swap)
    return [pair_sentence(model, term, klass), *drawn(figure), said]


def _feature_links(model: Model, term: Term, ids: dict[str, str]) -> list[Any]:
    alone = [model.features[at].name for at in term.features if model.main_term(at)]
    links = [html.A(model.title(name), href=url("features", **ids, term=name)) for name in alone]
    return [html.Span("Each feature alone:"), *links] if links else []


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output=[
            *chart_outputs("heatmap"),
            *chart_outputs("heatmap-before"),
            Output("pair-before", "hidden"),
            Output("pair-reading", "hidden"),
            Output("pair-answer", "children"),
            *chart_outputs("pair-outcomes"),
            Output("pair-departure", "children"),
            Output("pair-edits", "children"),
            Output("pair-features", "children"),
        ],
        inputs={
            "name": Input("pair", "value"),
            "chosen": {
                name: Input(f"pair-{name}", "value") for name in ("class", "scope", "style", "swap")
            },
            "editing": editor.redraws(),
            "row": State("marked-row", "data"),
            "ids": State("context", "data"),
        },
    )
    def draw(
        name: str,
        chosen: dict[str, Any],
        editing: dict[str, Any],
        row: str | None,
        ids: dict[str, str],
    ) -> Any:
        model = workspace.models.model(ids["model"])
        term, mark = term_named(model, name, "pair"), row_mark(workspace, ids, row)
        klass, swap = chosen["class"], bool(chosen["swap"])
        view = klass, chosen["scope"] == "total", swap
        preview = editor.preview(workspace, ids["model"], term, editing)

        def chart_of(own: Model, pair: Term | None, bins: Any = None) -> Figure:
            if pair is None:
                return message_figure(f"{name} is removed by the unsaved edits.")
            if chosen["style"] == "heatmap":
                return heatmap_figure(own, pair, *view, mark, bins, for_reading=not preview)
            return slices_figure(own, pair, *view, for_reading=not preview)

        shown = saved = drawn(chart_of(model, term))
        before: tuple[Any, ...] = no_update, no_update, True
        if preview:
            shown = drawn(chart_of(preview.model, preview.term, preview.chosen))
            if preview.term is None or (preview.term.scores != term.scores).any():
                put_on_one_scale(shown[0], saved[0])
                before = *saved, False
        reading = [no_update] * 4 if preview else _reading(workspace, ids, name, klass, swap, mark)
        below = edit_notices(model, term), _feature_links(model, term, ids)
        return [*shown, *before, bool(preview), *reading, *below]

    register_picker(app, "pair")
    editor.connect(app, "pair", "heatmap")
    for name in ("class", *_SWITCHES):
        keep_in_url(app, name, f"pair-{name}", as_step=False)
