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
from dashboard.wording import score_name, shortened
from ebm_engine.explain import feature_importance_table, importance_table
from ebm_engine.model import Model, outcome_name
from ebm_engine.text import number_text

TOP = 15
_PAIR_MARKER = {
    "color": "#b3a9f5",
    "pattern": {"shape": "/", "size": 6, "fgcolor": LINE, "bgcolor": "#d9d4fb"},
}


def importance_figure(
    model: Model,
    klass: int | None = None,
    *,
    show_all: bool = False,
    search: str = "",
    by_feature: bool = False,
) -> Figure:
    """Draw the importances as bars.

    A bar's `customdata` is the name and kind of the term that a click should open.
    """
    if not model.terms:
        return message_figure("This model has no terms, so it predicts the same for every row.")
    noun = "feature" if by_feature else "term"
    table = (feature_importance_table if by_feature else importance_table)(model, klass)
    matching = table[
        table[noun].str.casefold().str.contains(search.strip().casefold(), regex=False)
    ]
    if matching.empty:
        return message_figure(f"No {noun} has “{search}” in its name.")
    shown = (matching if show_all else matching.head(TOP)).reset_index(drop=True)
    covered = shown["importance"].sum() / (table["importance"].sum() or 1)
    scope = (
        (f"All {len(table):,} {noun}s" if len(table) > 1 else f"The only {noun}")
        if len(shown) == len(table)
        else f"{len(shown):,} of {len(table):,} {noun}s, with {covered:.0%} of the importance"
    )
    over_classes = model.is_multiclass and klass is None
    subject = model.target_name or "the class" if over_classes else outcome_name(model, klass or 0)
    unit = "log-odds, averaged over the classes" if over_classes else score_name(model, klass or 0)
    rows = rows_text(int(model.terms[0].counts.sum()))
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": shown["importance"].tolist(),
        "y": shown.index.tolist(),
        "text": [
            f"\u00a0{number_text(value, 3)}{_warnings(model, name)}"
            for name, value in zip(shown[noun], shown["importance"], strict=True)
        ],
        "cliponaxis": False,
        "textposition": "middle right",
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return figure(
        [*(_feature_bars if by_feature else _term_bars)(shown, rows), labels],
        table,
        f"What drives {shortened(subject, 90)}",
        plain(scope),
        150 + 26 * len(shown),
        xaxis=axis(
            f"Mean absolute effect on {plain(unit, 70)}",
            range=[0, (1.3 if model.findings else 1.13) * float(shown["importance"].max()) or 1],
            fixedrange=True,
        ),
        yaxis=label_axis([plain_term(name, 56) for name in shown[noun]], fixedrange=True),
        barmode="stack",
        bargap=0.28,
        showlegend=True,
    )


def _warnings(model: Model, name: str) -> str:
    """Return the label of the feature's most serious finding, or empty text."""
    kinds = [one.kind for one in model.findings or () if name in (one.feature, *one.others)]
    return f"\u2003{warning(kinds[0])}" if kinds else ""


def _bars(
    name: str, lengths: pd.Series, is_pair: bool, opens: list[list[str]], texts: list[str]
) -> dict[str, Any]:
    marker = _PAIR_MARKER if is_pair else {"color": LINE}
    bars = {"type": "bar", "orientation": "h", "name": name, "marker": marker, "customdata": opens}
    return {**bars, "x": lengths.tolist(), "y": lengths.index.tolist(), **hover(texts)}


def _term_bars(shown: pd.DataFrame, rows: str) -> list[dict[str, Any]]:
    return [
        _bars(
            str(kind).title(),
            part["importance"],
            kind == "pair",
            [[name, str(kind)] for name in part["term"]],
            [
                f"<b>{plain(name)}</b><br>Importance {number_text(value)}<br>Over {rows}"
                for name, value in zip(part["term"], part["importance"], strict=True)
            ],
        )
        for kind, part in shown.groupby("kind")
    ]


def _feature_bars(shown: pd.DataFrame, rows: str) -> list[dict[str, Any]]:
    opens = [[name, "feature"] for name in shown["feature"]]
    texts = [
        f"<b>{plain(name)}</b><br>Importance {number_text(total)}<br>Alone {number_text(alone)}, "
        f"and {number_text(in_pairs)} as half of its pairs<br>Over {rows}"
        for name, alone, in_pairs, total in shown.itertuples(index=False)
    ]
    return [
        _bars("Alone", shown["alone"], False, opens, texts),
        _bars("Half of its pairs", shown["in_pairs"], True, opens, texts),
    ]
