"""The Scorecard tab: the points, their scale and wording, and the downloads."""

from collections.abc import Iterator
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.services.card_words import points_lines
from dashboard.services.place import Place, url
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.drop_zone import drop_zone
from dashboard.ui.components.messages import empty_state, go, notice, toast
from dashboard.ui.components.typed import typed_number
from dashboard.ui.pages.use import cutoffs
from dashboard.ui.pages.use.figure_tables import (
    bar,
    download,
    download_parts,
    figure_row,
    figure_table,
    unseen_heading,
)
from dashboard.ui.pages.use.handing_over import DIALECT_NAMES
from ebm_engine import EBMError
from ebm_engine.export import (
    SCORECARD,
    SCORECARD_SQL,
    USUAL_REASONS,
    PointsCard,
    points_card,
    with_point_scale,
)
from ebm_engine.model import Model
from ebm_engine.text import count, level_name

_SCALE = {
    "base_points": "Base points",
    "base_odds": "Base odds",
    "pdo": "Points to double the odds",
}
_MOST_BANDS, _MANY_BANDS, _MOST_LINES = 50, 12, 1500
_NEUTRAL = (
    "Grey bands had no training rows. Their values get the points of an average row, unless those "
    "were edited. A bar to the right means more risk than that, so fewer points."
)


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = workspace.models.model(place.model.id)
    try:
        card = points_card(model)
    except EBMError as error:
        return [_refusal(model, place, str(error))]
    route = url(f"_upload/score/{place.model.id}", adverse_reasons=USUAL_REASONS)
    scoring = [
        html.H2("Points for a new file"),
        *drop_zone("Drop a file for its points and adverse reasons, or choose one", route),
    ]
    parts = _summary(card, place), _points(card), cutoffs.layout(workspace, place, card), scoring
    return [html.Section(part, className="card") for part in parts]


def _refusal(model: Model, place: Place, why: str) -> html.Div:
    if not (model.is_binary and (pairs := sum(term.is_pair for term in model.terms))):
        return empty_state("This model has no scorecard", why, ("Train", place.link("train")))
    said = (
        f"A scorecard gives points feature by feature, and this model has {count(pairs, 'pair')}. "
        "Banding it makes a new model without pairs, with a few bands for each feature."
    )
    action = "Band the model", place.link("features", mode="bands")
    return empty_state("Band this model first", said, action)


def _summary(card: PointsCard, place: Place) -> list[Any]:
    assert place.model
    seen = [one.points[one.rows > 0] for one in card.characteristics]
    low, high = sum(one.min() for one in seen), sum(one.max() for one in seen)
    answer = f"A row gets {low:,} to {high:,} points from {count(len(seen), 'feature')}. "
    button = html.Button("Download the workbook", id="scorecard-download", className="primary")
    unbanded = [
        f"This scorecard has {count(sum(map(len, seen)), 'band')}. For a shorter one, ",
        html.A("band the model", href=place.link("features", mode="bands")),
        ".",
    ]
    query = toolbar(
        field("Database", menu("scorecard-dialect", DIALECT_NAMES, "sqlite")),
        field("Table", dcc.Input("data", id="scorecard-table", autoComplete="off")),
        html.Button("Download the query", id="scorecard-sql"),
    )
    return [
        html.Div([html.H2(f"Scorecard for {card.bad_outcome}"), button], className="split"),
        html.P(answer + card.scale_sentence, id="scorecard-answer", className="answer"),
        *(notice(doubt, "doubt") for doubt in card.doubts),
        notice(unbanded, "plain") if max(map(len, seen)) > _MANY_BANDS else None,
        *download_parts("scorecard"),
        _scale_form(card, is_shared=bool(place.model.shared)),
        html.Details(
            [
                html.Summary(["SQL", html.Span("One SELECT for the total", className="muted")]),
                query,
            ],
            id="scorecard-query",
        ),
    ]


def _box_id(name: str) -> str:
    return f"scorecard-{name.replace('_', '-')}"


def _scale_form(card: PointsCard, *, is_shared: bool) -> html.Details:
    box: dict[str, Any] = {"autoComplete": "off", "readOnly": is_shared}
    numbers = [
        field(label, dcc.Input(level_name(getattr(card.scale, name)), id=_box_id(name), **box))
        for name, label in _SCALE.items()
    ]
    wording = [
        html.Label(
            [
                html.Span(card.model.title(one.name)),
                dcc.Input(
                    card.scale.reasons.get(one.name, ""), id={"wording": one.position}, **box
                ),
            ],
            className="field",
        )
        for one in card.characteristics
    ]
    about = (
        "A row's adverse reasons are the features that lost it the most points, against their best "
        "bands. Write what an applicant should read. Features with the same words are one reason."
    )
    save = html.Button("Save", id="scorecard-save", className="primary", disabled=is_shared)
    parts = [
        html.Summary(["Scale and wording", html.Span("Kept with the model", className="muted")]),
        toolbar(*numbers),
        html.P(about, className="muted"),
        html.Div(wording, id="scorecard-wording", className="wording"),
        toolbar(save, html.Small("This model was shared read-only.") if is_shared else None),
        html.Div(id="scorecard-scale-fault"),
    ]
    return html.Details(parts, id="scorecard-scale")


def _points(card: PointsCard) -> list[Any]:
    headings = points_lines(card.characteristics[0].table())[0][1:]
    table = figure_table(
        "scorecard-points", [*headings[:2], unseen_heading("Bar"), *headings[2:]], _rows(card)
    )
    return [html.H2("Points"), table, html.P(_NEUTRAL, className="muted")]


def _rows(card: PointsCard) -> Iterator[html.Tr]:
    """List each feature's bands under its name. Of very many, list the fullest."""
    largest = max(abs(one.points - one.neutral).max() for one in card.characteristics)
    most = min(_MOST_BANDS, max(_MOST_LINES // len(card.characteristics), 4))
    for one in card.characteristics:
        whole = one.table()
        is_last = whole.index >= len(whole) - 2  # those for missing and unseen values
        table = whole[(whole["rows"].rank(method="first", ascending=False) <= most) | is_last]
        remark = f"Information value {whole['information_value'].sum():.3f}"
        if len(table) < len(whole):
            remark += f". These are {len(table)} of {len(whole):,} bands; the workbook has all."
        title: list[Any] = [card.model.title(one.name), html.Small(remark)]
        yield html.Tr(html.Th(title, colSpan=7), className="group")
        for at, (_, band, points, *figures) in zip(
            table.index, points_lines(table)[1:], strict=True
        ):
            cells = [
                band,
                html.Strong(points),
                bar(one.neutral - one.points[at], largest),
                *figures,
            ]
            yield figure_row(cells, kind="" if one.rows[at] else "empty-band")


def register(app: Dash, workspace: Workspace) -> None:
    cutoffs.register(app, workspace)

    @app.callback(
        Output("scorecard-scale-fault", "children"),
        Input("scorecard-save", "n_clicks"),
        State({"wording": ALL}, "id"),
        State({"wording": ALL}, "value"),
        State("context", "data"),
        *(State(_box_id(name), "value") for name in _SCALE),
        prevent_initial_call=True,
    )
    def save(
        _: int, boxes: list[dict[str, int]], texts: list[str], ids: dict[str, str], *typed: str
    ) -> Any:
        try:
            numbers = dict(zip(_SCALE, map(typed_number, _SCALE.values(), typed), strict=True))
            with workspace.models.locked(ids["model"]):
                model = workspace.models.model(ids["model"])
                names = (model.features[box["wording"]].name for box in boxes)
                scaled = with_point_scale(
                    model, **numbers, reasons=dict(zip(names, texts, strict=True))
                )
                workspace.models.rewrite(ids["model"], scaled)
        except EBMError as error:
            return notice(str(error))
        toast("The scale and the wording were saved.", "plain")
        go(url("use", **ids, view="scorecard"), replace=True, only_here=True)
        return no_update

    @app.callback(
        Output("scorecard-file", "data"),
        Output("scorecard-fault", "children"),
        Input("scorecard-download", "n_clicks"),
        Input("scorecard-sql", "n_clicks"),
        *(State(f"scorecard-{name}", "value") for name in ("dialect", "table", "cutoff")),
        State("context", "data"),
        running=[(Output("scorecard-status", "hidden"), False, True)],
        prevent_initial_call=True,
    )
    def send(_: int, __: int, dialect: str, table: str, cutoff: str, ids: dict[str, str]) -> Any:
        if ctx.triggered_id == "scorecard-sql":
            return download(workspace, ids["model"], SCORECARD_SQL, dialect=dialect, table=table)
        options = cutoffs.workbook_options(workspace, ids["model"], cutoff)
        return download(workspace, ids["model"], SCORECARD, **options)
