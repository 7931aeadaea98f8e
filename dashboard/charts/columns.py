"""A column's distribution, before any model."""

import pandas as pd

from dashboard.charts.theme import LINE, SOFT, Figure, axis, figure, hover, label_axis, plain
from ebm_engine.data import ColumnProfile
from ebm_engine.text import count


def distribution_figure(column: ColumnProfile, rows: int) -> Figure:
    bars = [(label, size) for label, size in column.bars]
    colours = [LINE] * len(bars)
    others = rows - column.missing - sum(size for _, size in bars)
    for label, size in (("all other values", others), ("missing", column.missing)):
        if size:
            bars, colours = [*bars, (label, size)], [*colours, SOFT]
    texts = [
        f"<b>{plain(label)}</b><br>{count(size, 'row')} ({plain(f'{size / rows:.1%}')})"
        for label, size in bars
    ]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [size for _, size in bars],
        "y": list(range(len(bars))),
        "marker": {"color": colours},
    }
    return figure(
        [trace | hover(texts)],
        pd.DataFrame(bars, columns=["value", "rows"]),
        column.name,
        f"{count(column.distinct, 'different value')}, {column.missing:,} missing",
        120 + max(17 * len(bars), 70),
        xaxis=axis("Rows", fixedrange=True),
        yaxis=label_axis(
            [plain(label, 30) for label, _ in bars], tickfont={"size": 11}, fixedrange=True
        ),
        margin={"l": 40, "r": 12, "t": 64, "b": 44},
    )
