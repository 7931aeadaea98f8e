"""How far each feature of a new file has moved from the training rows."""

import pandas as pd

from dashboard.charts.theme import LINE, SOFT, Figure, axis, figure, hover, label_axis, plain
from ebm_engine.evaluation import LARGE, MODERATE, group_title
from ebm_engine.model import Model, axis_title

_SHOWN = 15


def drift_figure(model: Model, drift: pd.DataFrame) -> Figure:
    """Draw the highest PSI values in a `DataCheck`'s `drift` table."""
    shown = drift.head(_SHOWN)
    shown = shown.assign(feature=shown["feature"].map(model.title))
    lines = list(shown[["feature", "psi", "moved", "label"]].itertuples(index=False))
    bars = {
        "type": "bar",
        "name": "PSI",
        "orientation": "h",
        "x": shown["psi"].tolist(),
        "y": list(range(len(shown))),
        "text": [f"{psi:.2f}, {label}" for _, psi, _, label in lines],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [LINE if label in (LARGE, MODERATE) else SOFT for *_, label in lines]},
        **hover(
            [
                f"<b>{plain(name)}</b><br>PSI {psi:.4f}<br>{plain(f'{moved:.1%}')} of rows have "
                "moved"
                for name, psi, moved, _ in lines
            ]
        ),
    }
    scope = f"The {_SHOWN} highest of {len(drift):,}. " * (len(drift) > _SHOWN)
    return figure(
        [bars],
        drift,
        "Drift by feature",
        f"{scope}Beyond chance, 0.1 is moderate and 0.25 large",
        150 + 26 * len(shown),
        xaxis=axis(
            "How far its values have moved (PSI)", range=[0, 1.45 * max(shown["psi"].max(), 0.25)]
        ),
        yaxis=label_axis([plain(name, 28) for name in shown["feature"]]),
    )


def groups_figure(model: Model, feature: str, groups: pd.DataFrame) -> Figure:
    """Draw one feature's `groups` from a `DataCheck`: training's shares beside the new rows'."""
    groups = groups.assign(group=[group_title(model, feature, one) for one in groups["group"]])
    traces = [
        {
            "type": "bar",
            "name": name,
            "orientation": "h",
            "x": groups[column].tolist(),
            "y": list(range(len(groups))),
            "marker": {"color": colour},
            **hover(
                [
                    plain(f"{group}: {share:.2%} of the rows in {name.lower()}")
                    for group, share in zip(groups["group"], groups[column], strict=True)
                ]
            ),
        }
        for column, name, colour in (("training", "Training", SOFT), ("new", "This file", LINE))
    ]
    return figure(
        traces,
        groups,
        axis_title(model, feature),
        "",
        150 + 26 * max(len(groups), 4),
        xaxis=axis("Share of the rows", tickformat=".0%"),
        yaxis=label_axis([plain(group, 28) for group in groups["group"]]),
        showlegend=True,
    )
