"""Features: one feature's shape."""

from dataclasses import replace
from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.charts.effects import ShapeView
from dashboard.charts.levels import FOLD
from dashboard.charts.shapes import shape_figure
from dashboard.charts.theme import message_figure
from dashboard.charts.value_axis import AUTO, LINEAR, LOG, QUANTILE
from dashboard.services.place import Place, url
from dashboard.storage import Workspace
from dashboard.ui.components import editor
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import (
    class_field,
    field,
    keep_in_url,
    menu,
    search_box,
    switch,
    ticks,
    toolbar,
)
from dashboard.ui.components.history import edit_notices
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import empty_state, notice
from dashboard.ui.components.terms import (
    marked_row,
    register_picker,
    row_mark,
    term_choices,
    term_named,
    term_picker,
)
from ebm_engine.explain import importance_table
from ebm_engine.model import THIN_ROWS, Model, Term

_MOST_LINKS = 6
_AXES = {AUTO: "Auto", LINEAR: "Linear", LOG: "Log", QUANTILE: "Quantile"}
_ABOUT_THE_BAND = (
    "The band shows how far the effect could move with another sample of rows: the spread between "
    "the model's bags, widened where data is thin. "
    f"Parts that rest on under {THIN_ROWS} rows are faded. "
    "In Read mode, drag to zoom, and double-click to return."
)


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = workspace.models.model(place.model.id)
    if not (choices := term_choices(model, "feature")):
        return [
            empty_state(
                "No single features",
                "This model was trained without main effects, or they were removed.",
                ("See its pairs", place.link("pairs"))
                if model.terms
                else ("See the summary", place.link("summary")),
            )
        ]
    ratio = model.loss.link.ratio_name
    scales = {"score": "Log" if model.classes is None else "Log-odds", "ratio": ratio or ""}
    return [
        html.Section(
            [
                toolbar(
                    *term_picker("feature", "Feature", choices, place),
                    class_field("feature-class", model, place),
                    editor.mode_field(workspace, place),
                ),
                kept(
                    toolbar(
                        field("Axis", switch("feature-axis", _AXES)),
                        field(
                            "Order",
                            menu(
                                "feature-order",
                                {"auto": "Auto", "effect": "By effect", "natural": "Natural"},
                                "auto",
                            ),
                            hidden=True,
                        ),
                        field("Effect as", switch("feature-scale", scales), hidden=ratio is None),
                        field("Range", switch("feature-range", {"own": "Own", "shared": "Shared"})),
                        field(
                            "Overlay",
                            ticks(
                                "feature-overlay",
                                {
                                    "observed": "Observed mean"
                                    if model.classes is None
                                    else "Observed rate"
                                },
                            ),
                        ),
                        field(
                            "Levels",
                            switch("feature-levels", {"top": f"Top {FOLD}", "all": "All"}),
                            hidden=True,
                        ),
                        field(
                            "Find a level",
                            search_box("feature-search", "Part of a name"),
                            hidden=True,
                        ),
                    ),
                    place.visit,
                ),
                chart("shape"),
                editor.panel("feature", model, place.model.id),
                html.Div(id="feature-findings", className="stack"),
                marked_row(workspace, place),
                html.P(_ABOUT_THE_BAND, className="muted"),
                html.P(id="feature-pairs", className="links"),
            ],
            className="card",
        )
    ]


def _pair_links(model: Model, term: Term, ids: dict[str, str]) -> list[Any]:
    ranked = importance_table(model).index
    names = [
        model.term_names[i]
        for i in ranked
        if model.terms[i].is_pair and term.features[0] in model.terms[i].features
    ]
    links = [html.A(name, href=url("pairs", **ids, term=name)) for name in names[:_MOST_LINKS]]
    more = f"and {len(names) - len(links)} weaker" if len(names) > len(links) else ""
    opening = html.Span("It also acts in pairs, which this chart leaves out:")
    return [opening, *links, html.Span(more)] if links else []


def register(app: Dash, workspace: Workspace) -> None:
    shown_for_some = [
        Output(f"feature-{name}-field", "hidden") for name in ("axis", "order", "levels", "search")
    ]
    names = ("class", "axis", "order", "scale", "range", "overlay", "levels", "search")

    @app.callback(
        output=[
            *chart_outputs("shape"),
            Output("feature-pairs", "children"),
            Output("feature-findings", "children"),
            *shown_for_some,
        ],
        inputs={
            "name": Input("feature", "value"),
            "chosen": {name: Input(f"feature-{name}", "value") for name in names},
            "row": State("marked-row", "data"),
            "editing": editor.redraws(),
            "ids": State("context", "data"),
        },
    )
    def draw(
        name: str,
        chosen: dict[str, Any],
        row: str | None,
        editing: dict[str, Any],
        ids: dict[str, str],
    ) -> list[Any]:
        model = workspace.models.with_open_findings(ids["model"])
        term = term_named(model, name, "feature")
        feature = model.features[term.features[0]]
        is_long = len(feature.levels) > FOLD
        view = ShapeView(
            axis=chosen["axis"],
            ratio=chosen["scale"] == "ratio",
            shared=chosen["range"] == "shared",
            observed=bool(chosen["overlay"]),
            by_effect={"effect": True, "natural": False}.get(chosen["order"]),
            all_levels=chosen["levels"] == "all",
            search=(chosen["search"] or "") * is_long,
            row=row_mark(workspace, ids, row),
        )
        if (preview := editor.preview(workspace, ids["model"], term, editing)) is None:
            figure = shape_figure(model, term, chosen["class"], view)
        elif preview.term is None:
            figure = message_figure(f"{name} is removed by the unsaved edits.")
        else:
            view = replace(view, before=term, chosen=preview.chosen[0])
            edited = replace(preview.model, findings=model.findings)
            figure = shape_figure(edited, preview.term, chosen["class"], view)
        hidden = [feature.has_levels, not feature.has_levels, not is_long, not is_long]
        return [
            *drawn(figure),
            _pair_links(model, term, ids),
            [
                notice(one.message, "doubt")
                for one in model.findings or ()
                if name in (one.feature, *one.others)
            ]
            + edit_notices(model, term),
            *hidden,
        ]

    register_picker(app, "feature")
    editor.connect(app, "feature", "shape")
    keep_in_url(app, "class", "feature-class", as_step=False)
