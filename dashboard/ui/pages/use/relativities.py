"""One term's relativities at a time, with the choice of its base levels."""

import json
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, html

from dashboard.charts.theme import sign_colour, tint
from dashboard.services.card_words import exposure_text, rate_text, relativity_text
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, keep_in_url, menu, toolbar
from dashboard.ui.components.messages import go
from dashboard.ui.pages.use.figure_tables import bar, figure_row, figure_table, unseen_heading
from dashboard.ui.pages.use.rating_query import Query, address, base_levels, table_at
from dashboard.wording import shortened
from ebm_engine.arrays import Floats
from ebm_engine.export import Factor, RatingTable, feature_bands
from ebm_engine.model import term_position

_BASE_MENUS = ("rating-base", "rating-second-base")
_MOST_LINES, _MOST_ON_A_SIDE, _LONGEST_HEADING = 300, 40, 60
_GREY = (
    "Grey bands had no training rows. A level that training did not see gets the average "
    "relativity, which follows the others and is not rounded."
)


def layout(table: RatingTable, query: Query) -> list[Any]:
    model = table.model
    terms = dict(zip(model.term_names, model.term_titles, strict=True))
    term = query["term"] if query.get("term") in terms else model.term_names[0]
    bases = html.Div(id="rating-bases", className="toolbar")
    return [
        toolbar(field("Relativities of", menu("rating-term", terms, term), wide=True), bases),
        html.Div(id="rating-factor", className="stack"),
    ]


def _base_fields(table: RatingTable, factor: Factor) -> list[html.Div]:
    """There are always two, as a callback needs all its inputs."""
    fields: list[html.Div] = []
    for name, at in zip(_BASE_MENUS, factor.term.features * 2, strict=False):
        bands, _ = feature_bands(table.model, at)
        of = f" of {table.model.title(bands.feature.name)}" * factor.term.is_pair
        choices = menu(name, bands.labels[: bands.unseen], table.base_label(at))
        fields.append(field(f"Base level{of}", choices, hidden=len(fields) == len(factor.sides)))
    return fields


def _fullest(exposures: Floats, base: int, most: int) -> list[int]:
    """Choose the lines to show: the fullest, the base, and those for missing and unseen values."""
    last = range(max(len(exposures) - 2, 0), len(exposures))
    return sorted({*np.argsort(-exposures, kind="stable")[:most].tolist(), base, *last})


def _main_table(table: RatingTable, factor: Factor) -> tuple[html.Div, int]:
    effects, rows = np.log(factor.relativities), []
    largest = np.abs(effects).max()
    for line in _fullest(factor.exposures, factor.base[0], _MOST_LINES):
        is_base, exposure = (line,) == factor.base, factor.exposures[line].item()
        cells = [
            factor.labels[line] + " (base)" * is_base,
            html.Strong(relativity_text(factor.relativities[line].item())),
            bar(effects[line], largest),
            exposure_text(exposure),
            f"{exposure / factor.exposures.sum():.1%}",
            rate_text(factor.observed[line]),
        ]
        kind = "marked" if is_base else "" if factor.rows[line] else "empty-band"
        rows.append(figure_row(cells, kind=kind))
    headings = [
        "Band",
        "Relativity",
        unseen_heading("Bar"),
        table.exposure_name,
        "Share",
        "Observed",
    ]
    return figure_table("rating-relativities", headings, rows), len(rows)


def _pair_table(factor: Factor) -> tuple[html.Div, int]:
    down, across = (
        _fullest(factor.exposures.sum(axis=1 - side), factor.base[side], _MOST_ON_A_SIDE)
        for side in (0, 1)
    )
    effects = np.log(factor.relativities)
    largest = max(np.abs(effects[factor.rows > 0]).max(), 0.1)

    def cell(*at: int) -> html.Td:
        figures: list[Any] = [
            relativity_text(factor.relativities[at].item()),
            html.Small(exposure_text(factor.exposures[at].item())),
        ]
        if at == factor.base or not factor.rows[at]:
            return html.Td(
                figures, className=f"figure {'marked' if at == factor.base else 'empty-band'}"
            )
        shade = tint(sign_colour(effects[at]), round(0.4 * abs(effects[at]) / largest, 2))
        return html.Td(figures, className="figure", style={"background": shade})

    def label(side: int, line: int) -> html.Span:
        text = factor.sides[side].labels[line]
        return html.Span(shortened(text, _LONGEST_HEADING), title=text)

    rows = (figure_row([label(0, row), *(cell(row, at) for at in across)]) for row in down)
    headings = [unseen_heading("Band"), *(label(1, line) for line in across)]
    return figure_table("rating-two-way", headings, rows, kind="two-way"), len(down) * len(across)


def _shown(table: RatingTable, factor: Factor) -> list[Any]:
    figures, cells = _pair_table(factor) if factor.term.is_pair else _main_table(table, factor)
    remarks = [_GREY]
    if cells < (every := factor.relativities.size):
        remarks.insert(0, f"These are the fullest {cells:,} of {every:,}. The workbook has all.")
    if factor.term.is_pair:
        down, across = (table.model.title(side.feature.name) for side in factor.sides)
        about = (
            f"Rows are {down}, and columns {across}. Each cell has a relativity, which multiplies "
            f"the features' own, above its {table.exposure_name.lower()}."
        )
        remarks.insert(0, about)
    return [figures, html.P(" ".join(remarks), className="muted")]


def register(app: Dash, workspace: Workspace) -> None:
    keep_in_url(app, "term", "rating-term", as_step=False)

    @app.callback(
        Output("rating-bases", "children"),
        Output("rating-factor", "children"),
        Input("rating-term", "value"),
        State("rating-query", "data"),
    )
    def show(term: str, query: Query) -> Any:
        table = table_at(workspace, query["model"], query)
        factor = table.factors[term_position(table.model, term)]
        return _base_fields(table, factor), _shown(table, factor)

    @app.callback(
        *(Input(name, "value") for name in _BASE_MENUS),
        State("rating-term", "value"),
        State("rating-query", "data"),
        prevent_initial_call=True,
    )
    def choose_base(first: str, second: str, term: str, query: Query) -> None:
        table = table_at(workspace, query["model"], query)
        model = table.model
        positions = model.terms[term_position(model, term)].features
        chosen = {
            model.features[at].name: band
            for at, band in zip(positions, (first, second), strict=False)
            if band != table.base_label(at)
        }
        if chosen:
            base = json.dumps(base_levels(model, query) | chosen)
            go(address(query, base=base, term=term), replace=True, only_here=True)
