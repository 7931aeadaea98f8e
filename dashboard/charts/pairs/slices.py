"""A pair's own table, as slices through it."""

import numpy as np

from dashboard.charts.pairs.sides import GAP, as_drawn, cell_text, pair_title, scope_text, sides_of
from dashboard.charts.theme import (
    FADED,
    LEGEND,
    QUIET,
    Figure,
    axis,
    figure,
    hover,
    plain,
    zero_line,
)
from dashboard.wording import score_name
from ebm_engine.arrays import Flags, Floats
from ebm_engine.explain import pair_scores, pair_table, solid_cells
from ebm_engine.model import (
    MISSING,
    THIN_ROWS,
    Model,
    Term,
)

_SLICE_COLOURS = ("#a8c512", "#2fb36d", "#1596a8", "#5468d4", "#a04fc9")


def slices_figure(
    model: Model,
    term: Term,
    klass: int = 0,
    with_mains: bool = False,
    swap: bool = False,
    for_reading: bool = False,
) -> Figure:
    """Draw a line for each of a few values of the vertical feature.

    The values are spread over its rows if it is ordered, and are otherwise its commonest.
    `for_reading` keeps thin cells from setting the axis.
    """
    across, up = sides_of(model, term, swap)
    scores = as_drawn(pair_scores(model, term, klass, with_mains), across)
    rows = as_drawn(term.counts, across)
    present, sizes = [i for i in up.order if i > MISSING], rows.sum(axis=1)
    chosen = present
    if len(present) > len(_SLICE_COLOURS) and up.is_ordered:
        shares = sizes[present].cumsum() / sizes[present].sum()
        chosen = sorted(
            {
                present[at]
                for at in np.searchsorted(shares, np.linspace(0.03, 0.97, len(_SLICE_COLOURS)))
            }
        )
    elif len(present) > len(_SLICE_COLOURS):
        chosen = sorted(sorted(present, key=lambda i: -sizes[i])[: len(_SLICE_COLOURS)])
    shades = np.linspace(0, len(_SLICE_COLOURS) - 1, len(chosen)).round().astype(int)
    colours = {i: _SLICE_COLOURS[shade] for i, shade in zip(chosen, shades, strict=True)}
    if MISSING in up.order:
        colours[MISSING] = QUIET
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": plain(up.labels[i], 28),
            "y": [None if j == GAP else float(scores[i, j]) for j in across.order],
            "line": {"color": colour, "shape": "hvh", "dash": "dot" if i == MISSING else "solid"},
            "marker": {
                "size": 7,
                "opacity": [1 if rows[i, j] >= THIN_ROWS else FADED for j in across.order],
                "symbol": ["circle" if rows[i, j] else "x" for j in across.order],
            },
            **hover(
                [cell_text(across, up, i, j, scores[i, j], int(rows[i, j])) for j in across.order]
            ),
        }
        for i, colour in colours.items()
    ]
    drawn = np.ix_(list(colours), [j for j in across.order if j != GAP])
    is_solid = as_drawn(solid_cells(term), across)[drawn]
    ends = _ends(scores[drawn], is_solid) if for_reading and is_solid.any() else None
    shown = "" if len(chosen) == len(present) else f"{len(chosen)} of {len(present)} slices. "
    return figure(
        traces,
        pair_table(model, term, klass, with_mains),
        pair_title(model, term),
        f"{scope_text(with_mains)}{'' if with_mains else ' alone'}. "
        f"{shown}Faded dots have under {THIN_ROWS} rows, and crosses none"
        + ". Some are off the scale"
        * bool(ends),
        520,
        xaxis=across.axis(),
        yaxis=axis(
            f"Effect on {plain(score_name(model, klass), 44)}", **({"range": ends} if ends else {})
        ),
        shapes=[zero_line("y")],
        showlegend=True,
        legend=LEGEND
        | {"title": {"text": plain(up.name, 40), "side": "top", "font": {"size": 12.5}}},
    )


def _ends(scores: Floats, is_solid: Flags) -> list[float] | None:
    """Give a range for the axis, if a thin cell would stretch it far beyond the others."""
    low, high = min(scores[is_solid].min(), 0), max(scores[is_solid].max(), 0)
    ends = [float(low - (high - low) / 4), float(high + (high - low) / 4)]
    return ends if high > low and (scores.min() < ends[0] or scores.max() > ends[1]) else None
