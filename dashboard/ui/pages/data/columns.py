"""The list of columns, and the chosen one's distribution and settings."""

from dataclasses import replace
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash_ag_grid import AgGrid

from dashboard.charts.columns import distribution_figure
from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.chart import chart
from dashboard.ui.components.controls import field, menu, ticks
from dashboard.ui.components.grid import GRID_OPTIONS, PLAIN_CELLS, mark_chosen
from dashboard.ui.components.keeping import kept
from dashboard.ui.pages.data.changing import read_again, while_reading
from ebm_engine.data import EVERY_COLUMN, levels_in_order
from ebm_engine.model import (
    COLUMN_TYPES,
    DATE_PARTS,
    ColumnRule,
    ReadOptions,
    Style,
    part_name,
    percent,
)
from ebm_engine.text import CLOCK_KINDS, natural_order

_AUTO, _EVERYWHERE = "auto", "everywhere"
_TYPE_NAMES = {kind: kind for kind in COLUMN_TYPES} | {
    "ordered": "ordered category",
    "time": "time of day",
    Style.ONE_UNIT: "one_unit: 120K is 120",
    Style.MULTIPLES: "multiples: 120K is 120,000",
    Style.DR_NEGATIVE: "dr_negative: 5 DR is −5",
    Style.CR_NEGATIVE: "cr_negative: 5 CR is −5",
    Style.FLAGGED: "flagged: 0.5 p is 0.5",
    Style.DIGITS: "digits: about 12% is 12",
    Style.HOURS_MINUTES: "hours_minutes: 3:45 is 3h 45m",
    Style.MINUTES_SECONDS: "minutes_seconds: 3:45 is 3m 45s",
}
_MOST_ORDERED_LEVELS = 500
_DEFINITIONS = [
    {"field": "name", "headerName": "Column", "flex": 3, "filter": True, "tooltipField": "name"},
    {"field": "type", "headerName": "Type", "width": 100, "tooltipField": "reason"},
    {
        "field": "missing",
        "headerName": "Missing",
        "width": 92,
        "cellClass": "number",
        "valueFormatter": {"function": "params.data.missingText"},
    },
    {
        "field": "bars",
        "headerName": "Distribution",
        "width": 128,
        "cellRenderer": "Histogram",
        "sortable": False,
    },
    {
        "field": "summary",
        "headerName": "Values",
        "flex": 3,
        # A list of levels may end in an ellipsis, but a number that is cut short misleads.
        "cellClassRules": {"wraps": "!['category', 'ordered'].includes(params.data.type)"},
        "autoHeight": True,
        "tooltipField": "summary",
        "sortable": False,
    },
]


def panel(table: StoredTable, wanted: str | None, visit: str | None) -> html.Section:
    names = [column.name for column in table.columns]
    chosen = wanted if wanted in names else min(table.columns, key=lambda c: bool(c.reason)).name
    rows = [
        {
            **vars(column),
            "row": str(position),
            "missingText": percent(column.missing / table.rows) if column.missing else "none",
        }
        for position, column in enumerate(table.columns)
    ]
    start = {"scroll": {"top": max(0, 30 * (names.index(chosen) - 4)), "left": 0}}
    grid = AgGrid(
        id="column-grid",
        columnDefs=_DEFINITIONS,
        defaultColDef=PLAIN_CELLS,
        rowData=rows,
        getRowId="params.data.row",
        dashGridOptions=GRID_OPTIONS | {"initialState": start},
        eventListeners={"cellFocused": ["chooseFocusedColumn(params)"]},
        style={"height": "100%", "minHeight": f"{min(40 + 30 * len(rows), 520)}px"},
    )
    editor = html.Div(kept(_editor(table, chosen), visit, chosen), id="column-editor")
    return html.Section(
        [
            html.H2("Columns"),
            dcc.Store(id="column-chosen", data=names.index(chosen)),
            html.Div([html.Div(grid), editor], className="columns"),
        ],
        className="card",
    )


def _editor(table: StoredTable, name: str) -> list[Any]:
    column, rules = table.column(name), table.reading.options.columns
    picture = [
        dcc.Store(id="column-name", data=name),
        chart("distribution", distribution_figure(column, table.rows)),
    ]
    if sources := [
        base
        for base, rule in rules.items()
        if name in [part_name(base, part) for part in rule.parts]
    ]:
        return [
            *picture,
            html.P(f"Taken from {sources[0]}. Choose that column to change it.", className="muted"),
        ]
    rule, levels = rules.get(name, ColumnRule()), []
    if column.distinct <= _MOST_ORDERED_LEVELS and column.type not in (
        "number",
        "date",
        *CLOCK_KINDS,
    ):
        levels = levels_in_order(table.frame[name])
        levels = levels if column.type == "ordered" else natural_order(levels)
    automatic = "Auto" if rule.type else f"Auto: {_TYPE_NAMES[column.type]}"
    why = (
        column.reason and not rule.type and f"Not used for training at first: {column.reason}."
    ) or None
    order = dcc.Textarea(
        "\n".join(levels),
        id="column-order",
        rows=min(len(levels), 8) or 2,
        placeholder="Leave empty for the natural order",
    )
    return [
        *picture,
        field(
            "Type", menu("column-type", {_AUTO: automatic, **_TYPE_NAMES}, rule.type or _AUTO), why
        ),
        field("Levels, lowest first, one on each line", order, hidden=column.type != "ordered"),
        field(
            "Also use as features",
            ticks("column-parts", {part: part for part in DATE_PARTS}, rule.parts),
            hidden=column.type != "date",
        ),
        field(
            "Values that mean missing: a list of numbers, or one on each line",
            dcc.Textarea(
                "\n".join(rule.missing), id="column-missing", rows=2, placeholder="-200, -999"
            ),
        ),
        ticks("column-everywhere", {_EVERYWHERE: "They mean missing in every column"}),
        html.Button("Apply", id="column-apply", className="primary"),
        html.Div(id="column-fault"),
    ]


def _lines(text: str | None) -> tuple[str, ...]:
    return tuple(line.strip() for line in (text or "").splitlines() if line.strip())


def register(app: Dash, workspace: Workspace) -> None:
    name, context = State("column-name", "data"), State("context", "data")

    @app.callback(
        Output("column-editor", "children"),
        Input("column-chosen", "data"),
        name,
        State("route", "data"),
        context,
        prevent_initial_call=True,
    )
    def choose(position: int, current: str, route: dict[str, Any], ids: dict[str, str]) -> Any:
        table = workspace.datasets.table(ids["data"])
        chosen = table.columns[position].name
        if chosen == current:
            return no_update
        return kept(_editor(table, chosen), route.get("visit"), chosen)

    mark_chosen(app, "column-chosen", "mark('column-grid', chosen)")
    mark_chosen(app, "column-name", "remember('column', chosen, false)")

    @app.callback(
        Output("column-order-field", "hidden"),
        Output("column-parts-field", "hidden"),
        Input("column-type", "value"),
        name,
        context,
    )
    def show_settings(kind: str, column: str, ids: dict[str, str]) -> tuple[bool, bool]:
        is_date = workspace.datasets.table(ids["data"]).column(column).type == "date"
        return kind != "ordered", not (kind == "date" or (kind == _AUTO and is_date))

    settings = [
        State(f"column-{part}", "value")
        for part in ("type", "order", "parts", "missing", "everywhere")
    ]

    @app.callback(
        Output("column-fault", "children"),
        Input("column-apply", "n_clicks"),
        *settings,
        name,
        context,
        running=while_reading("column-apply"),
        prevent_initial_call=True,
    )
    def apply(
        _: int,
        kind: str,
        order: str,
        parts: list[str],
        missing: str,
        everywhere: list[str] | None,
        column: str,
        ids: dict[str, str],
    ) -> Any:
        def change(current: ReadOptions) -> ReadOptions:
            rule = ColumnRule(
                None if kind == _AUTO else kind,
                _lines(order) if kind == "ordered" else (),
                _lines(missing),
                tuple(part for part in DATE_PARTS if part in parts and kind in ("date", _AUTO)),
            )
            rules = {**current.columns, column: rule}
            if everywhere:
                rules[EVERY_COLUMN] = ColumnRule(missing=rule.missing)
            return replace(
                current, columns={key: own for key, own in rules.items() if own != ColumnRule()}
            )

        return read_again(workspace, ids, change, column=column)
