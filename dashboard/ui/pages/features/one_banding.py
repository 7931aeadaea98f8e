"""One feature's bands: suggested, then split, merged and moved by hand, and fitted."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from dashboard.services.reshaping import FeatureBands, present_bands, suggested_bands
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, menu, options, switch, toolbar
from dashboard.ui.components.editor import BANDS
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.ui.pages.features import banding
from dashboard.ui.pages.features.band_text import listed_text, typed_values
from dashboard.wording import shortened
from ebm_engine import EBMError, ParameterError
from ebm_engine.model import Feature, Model, amount_text, percent
from ebm_engine.studies import EITHER_WAY, TRAINING, BandRequest, band_preview

_DIRECTIONS = {"0": "Any shape", EITHER_WAY: "One way", "1": "Only up", "-1": "Only down"}
_FORM = {
    "edges": ("band-edges", "value"),
    "groups": ("band-groups", "data"),
    "special": ("band-special", "value"),
    "direction": ("band-direction", "value"),
}
_PRESENT, _SUGGESTED = "It starts from the bands that it has.", "It starts from suggested bands."
_NONE_FOUND = "No bands of it add more than chance would. You can still make your own."
_IN_PAIRS = " Its pairs follow its bands, so with a single band they would be lost."
_LONGEST_LABEL = 200


def panel() -> list[Any]:
    def box(name: str) -> dcc.Input:
        return not_kept(dcc.Input("", id=f"band-{name}", autoComplete="off"))

    edges = "Add one to split a band, or change one to move it. Each starts a band: 25; 40; 60."
    levels = menu("band-levels", [], [], multi=True, searchable=True, placeholder="Choose")
    return [
        html.H2("Bands of this feature"),
        html.P(id="band-origin", className="muted", role="status"),
        html.Div(id="band-preview"),
        toolbar(field("Edges", box("edges"), edges, wide=True)),
        html.Div(
            [
                field("Levels", levels, wide=True),
                html.Button("Make these one band", id="band-group"),
            ],
            id="band-grouping",
            className="toolbar",
            hidden=True,
        ),
        toolbar(
            field("Special codes, each in its own band", box("special")),
            field("Direction", switch("band-direction", _DIRECTIONS)),
        ),
        html.Div(id="band-fault"),
        html.Div(
            [
                html.Button("Fit with these bands", id="band-fit", className="primary"),
                html.Button("Suggest bands", id="band-suggest"),
            ],
            className="buttons",
        ),
        dcc.Store(id="band-groups", data=[]),
    ]


def _feature(model: Model, name: str) -> Feature:
    return next(feature for feature in model.features if feature.name == name)


def _typed(feature: Feature, form: Mapping[str, Any]) -> tuple[list[Any], list[Any]]:
    parts = form["groups"] if feature.has_levels else typed_values("Edges", form["edges"], feature)
    return parts, typed_values("Special codes", form["special"], feature)


def _preview(
    scored: ScoredRows, feature: Feature, form: Mapping[str, Any], klass: int
) -> pd.DataFrame:
    return band_preview(
        scored.model, scored.known(TRAINING), feature, *_typed(feature, form), klass
    )


def _preview_table(model: Model, table: pd.DataFrame) -> html.Div:
    def button(text: str, action: str, band: int, name: str) -> html.Button:
        words: list[Any] = [text, html.Span(f" {name}", className="unseen")]
        return html.Button(
            words, id={"band": band, "action": action}, className=f"quiet band-{action}"
        )

    lines, ordered = [], table.index[~table["is_apart"]].tolist()
    for band, line in enumerate(table.to_dict("records")):
        if band or line["rows"]:
            name = shortened(line["band"], _LONGEST_LABEL)
            tools = [button("Merge with the next", "merge", band, name)] * (band in ordered[:-1])
            tools += [button("Split up", "split", band, name)] * (len(line["levels"]) > 1)
            share = percent(line["rows"] / table["rows"].sum())
            observed = amount_text(model, line["observed"], 3)
            lines.append(
                [name, f"{line['rows']:,}", share, observed, html.Div(tools, className="buttons")]
            )
    observed = "Observed, per unit of exposure" if model.is_rate else "Observed"
    heading = ["Band", "Training rows", "Share", observed, html.Span("Change", className="unseen")]
    return small_table("band-table", heading, lines)


def _regrouped(feature: Feature, groups: list[list[str]], together: list[str]) -> list[list[str]]:
    """Make one band of some levels, at the place of the first. Ordered levels stay in order."""
    first = next((at for at, group in enumerate(groups) if set(group) & set(together)), len(groups))
    rest = [[level for level in group if level not in together] for group in groups]
    found = [group for group in (*rest[:first], together, *rest[first:]) if group]
    if feature.kind == "ordinal":
        found.sort(key=lambda group: min(map(feature.levels.index, group)))
    return found


def _changed(
    feature: Feature, table: pd.DataFrame, form: Mapping[str, Any], tool: Any
) -> list[Any]:
    """Give the edges or groups after a merge or a split."""
    parts, band = _typed(feature, form)[0], tool["band"]
    if not feature.has_levels:
        return [*parts[: band - 1], *parts[band:]]
    levels = table["levels"].tolist()
    if tool["action"] == "merge":
        return _regrouped(feature, parts, levels[band] + levels[band + 1])
    for level in levels[band]:
        parts = _regrouped(feature, parts, [level])
    return parts


def register(app: Dash, workspace: Workspace) -> None:
    context, mode = State("context", "data"), Input("edit-mode", "value")

    def form_of(kind: Any) -> dict[str, Any]:
        return {name: kind(*control) for name, control in _FORM.items()}

    def suggestion(model_id: str, feature: Feature, form: Any, limits: Any) -> FeatureBands:
        way = form["direction"] if form["direction"] == EITHER_WAY else int(form["direction"])
        request = BandRequest(
            **banding.typed_limits(limits),
            features=(feature.name,),
            monotone={feature.name: way},
            special={feature.name: typed_values("Special codes", form["special"], feature)},
        )
        return suggested_bands(workspace, model_id, request)

    @app.callback(
        output={
            "form": form_of(Output),
            "origin": Output("band-origin", "children"),
            "levels": [Output("band-levels", "options"), Output("band-levels", "value")],
            "hidden": [
                Output(name, "hidden")
                for name in ("band-edges-field", "band-grouping", "band-direction-field")
            ],
        },
        inputs={
            "name": Input("feature", "value"),
            "shown": mode,
            "_": Input("band-suggest", "n_clicks"),
            "form": form_of(State),
            "limits": banding.limit_states(),
            "ids": context,
        },
    )
    def start_from(name: str, shown: str, _: Any, form: Any, limits: Any, ids: Any) -> Any:
        if shown != BANDS:
            raise PreventUpdate
        model = workspace.models.model(ids["model"])
        feature, origin = _feature(model, name), _PRESENT
        found = present_bands(workspace, ids["model"], name)
        if ctx.triggered_id != "band-suggest":
            form = {"special": listed_text(feature, found.special), "direction": found.direction}
        if ctx.triggered_id == "band-suggest" or found.parts is None:
            found = suggestion(ids["model"], feature, form, limits)
            origin = _SUGGESTED if found.parts or found.special else _NONE_FOUND
            in_pair = any(t.is_pair and name in model.feature_names(t) for t in model.terms)
            origin += _IN_PAIRS * (in_pair and not found.parts)
        parts, labels = list(found.parts or ()), model.schema.caption(name).labels
        return {
            "form": {
                "edges": "" if feature.has_levels else listed_text(feature, parts),
                "groups": parts * feature.has_levels,
                "special": listed_text(feature, found.special) or form["special"],
                "direction": str(found.direction),
            },
            "origin": origin,
            "levels": [options({one: labels.get(one, one) for one in feature.levels}), []],
            "hidden": [
                feature.has_levels,
                not feature.has_levels,
                feature.kind == "nominal" or model.is_multiclass,
            ],
        }

    shown = {"name": State("feature", "value"), "ids": context}

    @app.callback(
        output=[Output("band-preview", "children"), Output("band-fault", "children")],
        inputs={"form": form_of(Input), "klass": Input("feature-class", "value"), **shown},
        prevent_initial_call=True,
    )
    def preview(form: Any, klass: int, name: str, ids: dict[str, str]) -> Any:
        scored = ScoredRows.of(workspace, ids["model"])
        try:
            table = _preview(scored, _feature(scored.model, name), form, klass)
        except EBMError as error:
            return no_update, notice(str(error))
        return _preview_table(scored.model, table), None

    @app.callback(
        output=[
            Output(*control, allow_duplicate=True)
            for control in (
                _FORM["edges"],
                _FORM["groups"],
                ("band-levels", "value"),
                ("band-origin", "children"),
            )
        ],
        inputs={
            "_": [Input({"band": ALL, "action": ALL}, "n_clicks"), Input("band-group", "n_clicks")],
            "form": form_of(State),
            "levels": State("band-levels", "value"),
            **shown,
        },
        prevent_initial_call=True,
    )
    def change(_: Any, form: Any, levels: list[str], name: str, ids: dict[str, str]) -> Any:
        if not ctx.triggered[0]["value"]:
            raise PreventUpdate
        scored = ScoredRows.of(workspace, ids["model"])
        feature = _feature(scored.model, name)
        if ctx.triggered_id != "band-group":
            parts = _changed(feature, _preview(scored, feature, form, 0), form, ctx.triggered_id)
        elif levels:
            parts = _regrouped(feature, form["groups"], levels)
        else:
            raise ParameterError("Choose the levels that belong together first.")
        if feature.has_levels:
            return no_update, parts, [], ""
        return listed_text(feature, parts), no_update, no_update, ""

    @app.callback(
        output=Output("band-fault", "children", allow_duplicate=True),
        inputs={"_": Input("band-fit", "n_clicks"), "form": form_of(State), **shown},
        prevent_initial_call=True,
    )
    def fit(_: int, form: Any, name: str, ids: dict[str, str]) -> Any:
        scored = ScoredRows.of(workspace, ids["model"])
        feature = _feature(scored.model, name)
        try:
            parts, special = _typed(feature, form)
            table = _preview(scored, feature, form, 0)
            if len(empty := table["band"][~table["is_apart"] & (table["rows"] == 0)]):
                raise ParameterError(
                    f"No training row is in the band “{empty.iloc[0]}”. Merge it with another."
                )
            way = form["direction"] if form["direction"] == EITHER_WAY else int(form["direction"])
            request = BandRequest(
                features=(name,), monotone={name: way}, special={name: special}, given={name: parts}
            )
            banding.start(workspace, ids, request, name)
        except EBMError as error:
            return notice(str(error))
        return None
