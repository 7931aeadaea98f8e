"""What drives the model."""

from typing import Any

import pandas as pd

from dashboard.charts.marks import warning
from dashboard.charts.theme import (
    LINE,
    Figure,
    axis,
    figure,
    hover,
    label_axis,
    message_figure,
    plain,
    plain_term,
    rows_text,
)
from dashboard.wording import per_exposure, score_name, shortened
from ebm_engine.explain import importance_table, influence_table
from ebm_engine.model import (
    BY_FEATURE,
    BY_GROUP,
    BY_TERM,
    OUTCOME,
    SCORE,
    Model,
    outcome_name,
    outcome_unit,
    size_text,
    target_title,
)
from ebm_engine.text import number_text

TOP = 15
_HATCHED = {
    "color": "#b3a9f5",
    "pattern": {"shape": "/", "size": 6, "fgcolor": LINE, "bgcolor": "#d9d4fb"},
}
_FEATURE, _PAIR, _GROUP = "Feature", "Pair", "Features taken together"
_BOUND = "At most: not measured on rows"
_MARKERS = {
    _FEATURE: {"color": LINE},
    _PAIR: _HATCHED,
    _GROUP: {"color": "#a99ff0"},
    _BOUND: _HATCHED,
}


def drawn_scale(model: Model, by: str, wanted: str) -> str:
    """Only a feature or a group that was measured on rows has a size in the outcome's units."""
    is_measured = by != BY_TERM and bool(model.influences)
    return OUTCOME if model.loss.link.is_additive else wanted if is_measured else SCORE


def _lines(model: Model, klass: int | None, by: str, scale: str) -> pd.DataFrame:
    """Give each bar's `name`, `title`, `features`, `kind` and `importance`, and what it `opens`."""
    if by == BY_TERM:
        table = importance_table(model, klass).rename(columns={"term": "name"})
        terms = [model.terms[at] for at in table.index]
        return table.assign(
            title=[model.term_titles[at] for at in table.index],
            features=pd.Series(
                [[model.features[at].name for at in term.features] for term in terms],
                table.index,
                object,
            ),
            opens=table[["name", "kind"]].to_numpy().tolist(),
            kind=table["kind"].str.title(),
        )
    table = influence_table(model, by, scale, klass).rename(columns={by: "name"})
    alone = dict(zip(model.term_names, model.importances(klass), strict=True))
    return table.assign(
        opens=table["features"].map(
            lambda names: [max(names, key=lambda n: alone.get(n, 0)), "feature"]
        ),
        kind=[
            _BOUND if is_bound else _GROUP if len(names) > 1 else _FEATURE
            for names, is_bound in zip(table["features"], table["is_bound"], strict=True)
        ],
    )


def _axis_title(model: Model, klass: int | None, scale: str) -> str:
    over_classes = model.is_multiclass and klass is None
    if scale == SCORE:
        unit = "the classes' scores" if over_classes else score_name(model, klass or 0)
        return f"Mean absolute effect on {plain(unit, 70)}"
    moved = "the probability" if model.predicts_chances else "the prediction"
    unit = f"{outcome_unit(model) or outcome_name(model)}{per_exposure(model)}"
    said = f"How far it moves {moved}{' of a class' * over_classes}"
    return f"{said} on average ({plain(unit, 60)})"


def importance_figure(
    model: Model,
    klass: int | None = None,
    *,
    show_all: bool = False,
    search: str = "",
    by: str = BY_TERM,
    scale: str = SCORE,
) -> Figure:
    """Draw the importances as bars.

    A bar's `customdata` is the name and kind of the term that a click should open.
    """
    if not model.terms:
        return message_figure("This model has no terms, so it predicts the same for every row.")
    by = BY_FEATURE if by == BY_GROUP and not model.schema.groups else by
    scale = drawn_scale(model, by, scale)
    table, wanted = _lines(model, klass, by, scale), search.strip().casefold()
    is_found = [
        any(wanted in text.casefold() for text in (name, title, *names, *map(model.title, names)))
        for name, title, names in table[["name", "title", "features"]].to_numpy()
    ]
    if not any(is_found):
        return message_figure(f"No {by} has “{search}” in its name.")
    is_in_points = scale == OUTCOME and model.predicts_chances
    table["size"] = [
        size_text(model, size) if scale == OUTCOME else number_text(size, 3)
        for size in table["importance"]
    ]
    table["importance"] *= 100 if is_in_points else 1
    shown = table[is_found].iloc[: None if show_all else TOP].reset_index(drop=True)
    over_classes = model.is_multiclass and klass is None
    subject = (
        target_title(model) or "the class" if over_classes else outcome_name(model, klass or 0)
    )
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": shown["importance"].tolist(),
        "y": shown.index.tolist(),
        "text": [
            f"\u00a0{plain(size)}{_warning(model, [name] if kind == _PAIR else names)}"
            for name, names, kind, size in shown[["name", "features", "kind", "size"]].to_numpy()
        ],
        "cliponaxis": False,
        "textposition": "middle right",
        "hoverinfo": "skip",
        "showlegend": False,
    }
    saved = table[["name", "kind", "importance"]].assign(kind=table["kind"].str.lower())
    return figure(
        [*(_bars(model, str(kind), part) for kind, part in shown.groupby("kind")), labels],
        saved.rename(columns={"name": by}),
        f"What drives {shortened(subject, 90)}",
        plain(_scope(shown, table, "features and groups" if by == BY_GROUP else f"{by}s")),
        150 + 26 * len(shown),
        xaxis=axis(
            _axis_title(model, klass, scale),
            range=[0, (1.3 if model.findings else 1.13) * float(shown["importance"].max()) or 1],
            fixedrange=True,
        ),
        yaxis=label_axis([plain_term(title, 56) for title in shown["title"]], fixedrange=True),
        barmode="stack",
        bargap=0.28,
        showlegend=bool((shown["kind"] != _FEATURE).any()),
    )


def _scope(shown: pd.DataFrame, table: pd.DataFrame, nouns: str) -> str:
    if len(shown) == len(table):
        return f"All {len(table):,} {nouns}" if len(table) > 1 else "There is only one"
    covered = shown["importance"].sum() / (table["importance"].sum() or 1)
    return f"{len(shown):,} of {len(table):,} {nouns}, with {covered:.0%} of the importance"


def _warning(model: Model, names: list[str]) -> str:
    """Return the label of the features' most serious finding, or empty text."""
    found = (one for one in model.findings or () if {one.feature, *one.others} & set(names))
    return next((f"\u2003{warning(one.kind)}" for one in found), "")


def _bars(model: Model, kind: str, part: pd.DataFrame) -> dict[str, Any]:
    rows = rows_text(int(model.terms[0].counts.sum()))
    texts = [
        f"<b>{plain(title)}</b><br>Importance {plain(size)}<br>Over {rows}"
        + f"<br>{plain(', '.join(map(model.title, names)))}" * (kind != _PAIR and len(names) > 1)
        for title, names, size in part[["title", "features", "size"]].to_numpy()
    ]
    return {
        "type": "bar",
        "orientation": "h",
        "name": kind,
        "marker": _MARKERS[kind],
        "customdata": part["opens"].tolist(),
        "x": part["importance"].tolist(),
        "y": part.index.tolist(),
        **hover(texts),
    }
