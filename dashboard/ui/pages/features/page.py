"""One feature's shape, to read, edit or band."""

from dataclasses import replace
from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.charts.effects import ShapeView, contrast_name
from dashboard.charts.levels import FOLD
from dashboard.charts.shape_words import (
    about_contrasts,
    about_scores,
    departure_sentences,
    shape_limits,
    shape_sentence,
)
from dashboard.charts.shapes import shape_figure
from dashboard.charts.theme import message_figure
from dashboard.charts.value_axis import AUTO, LINEAR, LOG, QUANTILE
from dashboard.services.place import Place, url
from dashboard.services.shown import shown_model
from dashboard.services.training_bins import training_bins
from dashboard.storage import Workspace
from dashboard.ui.components import editor, references
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import (
    class_field,
    field,
    keep_in_url,
    search_box,
    switch,
    toolbar,
)
from dashboard.ui.components.history import edit_notices
from dashboard.ui.components.messages import empty_state, notice
from dashboard.ui.components.terms import (
    marked_row,
    register_picker,
    row_mark,
    term_choices,
    term_named,
    term_picker,
)
from dashboard.ui.pages.features import banding, one_banding
from ebm_engine.explain import BinnedRows, Reference, find_departure, importance_table
from ebm_engine.model import THIN_ROWS, Model, Term, finding_text

_MOST_LINKS = 6
_SCORE = "score"
# Each has its name in the URL, and its default first.
_OPTIONS = {
    "beside": ("Predicted and observed", {"show": "Show", "hide": "Hide"}),
    "tails": ("Values that few rows have", {"cut": "Cut off", "show": "Show all"}),
    "axis": ("Axis", {AUTO: "Auto", LINEAR: "Linear", LOG: "Log", QUANTILE: "Quantile"}),
    "order": ("Order", {"auto": "Auto", "effect": "By effect", "natural": "Natural"}),
    "range": ("Range", {"own": "Own", "shared": "Shared by all features"}),
    "levels": ("Levels", {"top": f"Top {FOLD}", "all": "All"}),
}
_SOMETIMES_HIDDEN = ("axis", "order", "levels", "search", "scale", "beside", "tails")
_ABOUT_THE_BAND = (
    "The band shows how far the effect could move with another sample of rows. It comes from "
    "fitting the model many times on different parts of the rows, and is widened where data is "
    f"thin. Parts that rest on under {THIN_ROWS} rows are faded. "
    "In Read mode, drag to zoom, and double-click to return."
)
_WHILE_EDITING = "While you edit, the chart has every value, on the scale that edits are made on."


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = workspace.models.model(place.model.id)
    if not (choices := term_choices(model, "feature")):
        return [
            *banding.last_run(workspace, place),
            empty_state(
                "No single features",
                "This model was trained without main effects, or they were removed.",
                ("See its pairs", place.link("pairs"))
                if model.terms
                else ("See the summary", place.link("summary")),
            ),
        ]

    def option(name: str, label: str, values: dict[str, str]) -> html.Div:
        wanted = place.query.get(name)
        control = switch(f"feature-{name}", values, wanted if wanted in values else None)
        return field(label, control, hidden=name in ("order", "levels"))

    options = toolbar(
        *(option(name, *entry) for name, entry in _OPTIONS.items()),
        field("Find a level", search_box("feature-search", "Part of a name"), hidden=True),
    )
    folded = [html.Summary("Chart options"), options, html.Small(_ABOUT_THE_BAND)]
    can_band = place.data is not None
    scales = {"reference": contrast_name(model), _SCORE: _score_label(model)}
    parts = [
        toolbar(
            *term_picker("feature", "Feature", choices, place),
            class_field("feature-class", model, place),
            editor.mode_field(workspace, place, has_bands=can_band),
        ),
        html.Div(id="feature-answer", className="stack", role="status"),
        toolbar(*references.fields(model, choices, place), option("scale", "Effect as", scales)),
        chart("shape"),
        editor.panel("feature", model, place.model.id),
        html.Div(id="feature-findings", className="stack"),
        marked_row(workspace, place),
        html.P(id="feature-about", className="muted"),
        html.P(id="feature-pairs", className="links"),
        html.Details(folded, id="feature-options", className="options"),
    ]
    cards = [*banding.last_run(workspace, place), html.Section(parts, className="card")]
    if not can_band:
        return cards
    panels = (
        html.Section(one, className="card")
        for one in (one_banding.panel(), banding.panel(model, place))
    )
    return [*cards, html.Div(list(panels), id="banding", className="stack", hidden=True)]


def _score_label(model: Model) -> str:
    if model.classes is not None:
        return model.loss.link.unit.capitalize()
    return "Score" if model.loss.link.is_additive else "Log scale"


def _pair_links(model: Model, term: Term, ids: dict[str, str]) -> list[Any]:
    pairs = [
        at
        for at in importance_table(model).index
        if model.terms[at].is_pair and term.features[0] in model.terms[at].features
    ]
    links = [
        html.A(model.term_titles[at], href=url("pairs", **ids, term=model.term_names[at]))
        for at in pairs[:_MOST_LINKS]
    ]
    more = f"and {len(pairs) - len(links)} weaker" if len(pairs) > len(links) else ""
    opening = html.Span("It also acts in pairs, which its own effect leaves out:")
    return [opening, *links, html.Span(more)] if links else []


def _answer(
    model: Model, term: Term, klass: int, reference: Reference, rows: BinnedRows | None
) -> list[Any]:
    said: list[Any] = [html.P(shape_sentence(model, term, klass, reference), className="answer")]
    if departure := find_departure(model, term, klass, reference.bin, rows):
        opening, *rest = departure_sentences(model, term, klass, departure)
        words: list[Any] = [html.Strong(f"{opening} "), " ".join(rest)]
        is_contrary = departure.is_contrary
        said.append(notice(words, "doubt") if is_contrary else html.P(words, className="muted"))
    return said


def _notices(model: Model, term: Term) -> list[Any]:
    name = model.features[term.features[0]].name
    found = (one for one in model.findings or () if name in (one.feature, *one.others))
    return [notice(finding_text(model, one), "doubt") for one in found] + edit_notices(model, term)


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output={
            "chart": chart_outputs("shape"),
            "texts": [
                Output(f"feature-{name}", "children")
                for name in ("answer", "about", "pairs", "findings")
            ],
            "hidden": [Output(f"feature-{name}-field", "hidden") for name in _SOMETIMES_HIDDEN],
            "reference": references.outputs(),
        },
        inputs={
            "name": Input("feature", "value"),
            "chosen": {
                name: Input(f"feature-{name}", "value")
                for name in (*_OPTIONS, "class", "scale", "search")
            },
            "wanted": references.inputs(),
            "row": State("marked-row", "data"),
            "editing": editor.redraws(),
            "ids": State("context", "data"),
        },
    )
    def draw(
        name: str,
        chosen: dict[str, Any],
        wanted: list[str | None],
        row: str | None,
        editing: dict[str, Any],
        ids: dict[str, str],
    ) -> dict[str, Any]:
        model, klass = shown_model(workspace, ids["model"]), chosen["class"]
        term = term_named(model, name, "feature")
        feature = model.features[term.features[0]]
        reference, fault = references.chosen(model, term, wanted)
        preview, is_long = (
            editor.preview(workspace, ids["model"], term, editing),
            len(feature.levels) > FOLD,
        )
        is_editing = preview is not None
        is_contrast = not is_editing and chosen["scale"] != _SCORE
        view = ShapeView(
            axis=chosen["axis"],
            reference=reference if is_contrast else None,
            whole_model=not is_editing and chosen["beside"] == "show",
            cut_tails=not is_editing and chosen["tails"] == "cut",
            shared=chosen["range"] == "shared",
            by_effect={"effect": True, "natural": False}.get(chosen["order"]),
            all_levels=chosen["levels"] == "all",
            search=(chosen["search"] or "") * is_long,
            row=row_mark(workspace, ids, row),
        )
        answer: list[Any] = [html.P(_WHILE_EDITING, className="muted")]
        if preview is None:
            figure = shape_figure(model, term, klass, view)
            answer = _answer(model, term, klass, reference, training_bins(workspace, ids["model"]))
            answer += [notice(fault)] * bool(fault)
        elif preview.term is None:
            figure = message_figure(f"{model.title(name)} is removed by the unsaved edits.")
        else:
            # The draft's own term may hold the first release's means, which ignore exposure.
            drafted = replace(preview.term, observed=term.observed, exposures=term.exposures)
            edited = replace(preview.model, findings=model.findings)
            shown = replace(view, before=term, chosen=preview.chosen[0])
            figure = shape_figure(edited, drafted, klass, shown)
        about = [
            (about_contrasts if is_contrast else about_scores)(model),
            *shape_limits(model, term, view),
        ]
        hidden = [feature.has_levels, not feature.has_levels, not is_long, not is_long]
        return {
            "chart": drawn(figure),
            "texts": [
                answer,
                " ".join(about),
                _pair_links(model, term, ids),
                _notices(model, term),
            ],
            "hidden": [*hidden, *[is_editing] * 3],
            "reference": references.suited(model, term, wanted, is_contrast),
        }

    register_picker(app, "feature")
    references.register(app)
    for part in (banding, one_banding):
        part.register(app, workspace)
    editor.connect(app, "feature", "shape")
    for name in (*_OPTIONS, "class", "scale"):
        keep_in_url(app, name, f"feature-{name}", as_step=False)
