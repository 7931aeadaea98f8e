"""What drives the model."""

from typing import Any, NamedTuple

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


class _Line(NamedTuple):
    """A _Line is one bar. It `opens` a term, by that term's name and kind."""

    name: str
    title: str
    features: list[str]
    kind: str
    importance: float
    opens: list[str]


def _lines(model: Model, klass: int | None, by: str, scale: str) -> list[_Line]:
    if by == BY_TERM:
        return [
            _Line(
                name,
                model.term_titles[at],
                list(model.feature_names(model.terms[at])),
                kind.title(),
                size,
                [name, kind],
            )
            for at, name, kind, size in importance_table(model, klass).itertuples()
        ]
    alone = dict(zip(model.term_names, model.importances(klass), strict=True))
    return [
        _Line(
            name,
            title,
            names,
            _BOUND if is_bound else _GROUP if len(names) > 1 else _FEATURE,
            size,
            [max(names, key=lambda n: alone.get(n, 0)), "feature"],
        )
        for name, title, names, size, is_bound in influence_table(model, by, scale, klass).values
    ]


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
    lines, wanted = _lines(model, klass, by, scale), search.strip().casefold()
    shown = [one for one in lines if _is_found(model, one, wanted)][: None if show_all else TOP]
    if not shown:
        return message_figure(f"No {by} has “{search}” in its name.")
    factor = 100 if scale == OUTCOME and model.predicts_chances else 1
    lengths = [factor * one.importance for one in shown]
    sizes = [
        size_text(model, one.importance) if scale == OUTCOME else number_text(one.importance, 3)
        for one in shown
    ]
    over_classes = model.is_multiclass and klass is None
    subject = (
        target_title(model) or "the class" if over_classes else outcome_name(model, klass or 0)
    )
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": lengths,
        "y": list(range(len(shown))),
        "text": [
            f"\u00a0{plain(size)}{_warning(model, one)}"
            for one, size in zip(shown, sizes, strict=True)
        ],
        "cliponaxis": False,
        "textposition": "middle right",
        "hoverinfo": "skip",
        "showlegend": False,
    }
    saved = [(one.name, one.kind.lower(), factor * one.importance) for one in lines]
    kinds = sorted({one.kind for one in shown})
    return figure(
        [*(_bars(model, kind, shown, lengths, sizes) for kind in kinds), labels],
        lambda: pd.DataFrame(saved, columns=[by, "kind", "importance"]),
        f"What drives {shortened(subject, 90)}",
        plain(_scope(shown, lines, "features and groups" if by == BY_GROUP else f"{by}s")),
        150 + 26 * len(shown),
        xaxis=axis(
            _axis_title(model, klass, scale),
            range=[0, (1.3 if model.findings else 1.13) * max(lengths) or 1],
            fixedrange=True,
        ),
        yaxis=label_axis([plain_term(one.title, 56) for one in shown], fixedrange=True),
        barmode="stack",
        bargap=0.28,
        showlegend=kinds != [_FEATURE],
    )


def _is_found(model: Model, line: _Line, wanted: str) -> bool:
    texts = line.name, line.title, *line.features, *map(model.title, line.features)
    return any(wanted in text.casefold() for text in texts)


def _scope(shown: list[_Line], lines: list[_Line], nouns: str) -> str:
    if len(shown) == len(lines):
        return f"All {len(lines):,} {nouns}" if len(lines) > 1 else "There is only one"
    covered = sum(one.importance for one in shown) / (sum(one.importance for one in lines) or 1)
    return f"{len(shown):,} of {len(lines):,} {nouns}, with {covered:.0%} of the importance"


def _warning(model: Model, line: _Line) -> str:
    """Return the label of the features' most serious finding, or empty text."""
    names = {line.name} if line.kind == _PAIR else set(line.features)
    found = (one for one in model.findings or () if {one.feature, *one.others} & names)
    return next((f"\u2003{warning(one.kind)}" for one in found), "")


def _bars(
    model: Model, kind: str, shown: list[_Line], lengths: list[float], sizes: list[str]
) -> dict[str, Any]:
    rows = rows_text(int(model.terms[0].counts.sum()))
    own = {at: one for at, one in enumerate(shown) if one.kind == kind}
    texts = [
        f"<b>{plain(one.title)}</b><br>Importance {plain(sizes[at])}<br>Over {rows}"
        + f"<br>{plain(', '.join(map(model.title, one.features)))}"
        * (kind != _PAIR and len(one.features) > 1)
        for at, one in own.items()
    ]
    return {
        "type": "bar",
        "orientation": "h",
        "name": kind,
        "marker": _MARKERS[kind],
        "customdata": [one.opens for one in own.values()],
        "x": [lengths[at] for at in own],
        "y": list(own),
        **hover(texts),
    }
