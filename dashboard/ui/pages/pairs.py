"""Pairs: one pair's heatmap."""

from typing import Any

from dash import Dash, Input, Output, State, html, no_update

from dashboard.charts.edits import put_on_one_scale
from dashboard.charts.pairs import heatmap_figure, slices_figure
from dashboard.charts.theme import Figure, message_figure
from dashboard.services.place import Place, url
from dashboard.storage import Workspace
from dashboard.ui.components import editor
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import class_field, field, keep_in_url, switch, ticks, toolbar
from dashboard.ui.components.history import edit_notices
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import empty_state
from dashboard.ui.components.terms import (
    marked_row,
    register_picker,
    row_mark,
    term_choices,
    term_named,
    term_picker,
)
from ebm_engine.model import Model, Term

_ABOUT = (
    "Each row and column of cells holds a similar share of the training rows where it can, so the "
    "axes are not linear. Rare levels share one."
)


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = workspace.models.model(place.model.id)
    if not (choices := term_choices(model, "pair")):
        why = (
            "No pair improved the validation loss, or pairs were turned off or removed. "
            "Each feature acts alone."
        )
        return [
            empty_state(
                "This model has no pairs", why, ("See the features", place.link("features"))
            )
        ]
    return [
        html.Section(
            [
                toolbar(
                    *term_picker("pair", "Pair", choices, place),
                    class_field("pair-class", model, place),
                    editor.mode_field(workspace, place),
                ),
                kept(
                    toolbar(
                        field(
                            "Show",
                            switch(
                                "pair-scope", {"alone": "Pair alone", "total": "With main effects"}
                            ),
                        ),
                        field(
                            "As",
                            switch("pair-style", {"heatmap": "Heatmap", "slices": "Line slices"}),
                        ),
                        field("Axes", ticks("pair-swap", {"swap": "Swap"})),
                    ),
                    place.visit,
                ),
                chart("heatmap"),
                editor.panel("pair", model, place.model.id),
                html.Div(
                    [html.H3("Before the edits"), chart("heatmap-before")],
                    id="pair-before",
                    hidden=True,
                ),
                html.Div(id="pair-edits", className="stack"),
                marked_row(workspace, place),
                html.P(_ABOUT, className="muted"),
                html.P(id="pair-features", className="links"),
            ],
            className="card",
        )
    ]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output=[
            *chart_outputs("heatmap"),
            *chart_outputs("heatmap-before"),
            Output("pair-before", "hidden"),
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
        view = chosen["class"], chosen["scope"] == "total", bool(chosen["swap"])

        def chart_of(own: Model, pair: Term | None, bins: Any = None) -> Figure:
            if pair is None:
                return message_figure(f"{name} is removed by the unsaved edits.")
            if chosen["style"] == "heatmap":
                return heatmap_figure(own, pair, *view, mark, bins)
            return slices_figure(own, pair, *view)

        shown = saved = drawn(chart_of(model, term))
        before: tuple[Any, ...] = no_update, no_update, True
        if preview := editor.preview(workspace, ids["model"], term, editing):
            shown = drawn(chart_of(preview.model, preview.term, preview.chosen))
            if preview.term is None or (preview.term.scores != term.scores).any():
                put_on_one_scale(shown[0], saved[0])
                before = *saved, False
        alone = [
            model.features[position].name for position in term.features if model.main_term(position)
        ]
        links = [html.A(feature, href=url("features", **ids, term=feature)) for feature in alone]
        others = [html.Span("Each feature alone:"), *links] if links else []
        return [*shown, *before, edit_notices(model, term), others]

    register_picker(app, "pair")
    editor.connect(app, "pair", "heatmap")
    keep_in_url(app, "class", "pair-class", as_step=False)
