"""The slices of the test rows where the model does worst."""

import json
from typing import Any

from dash import html

from dashboard.services.place import Place
from dashboard.services.scored_rows import ScoredRows
from dashboard.ui.components.table import small_table, with_interval
from ebm_engine.evaluation import group_title
from ebm_engine.text import number_text


def layout(scored: ScoredRows, place: Place) -> list[Any]:
    model, loss = scored.model, scored.model.loss.name
    lines = [
        [
            html.A(
                f"{model.title(line['feature'])}: "
                + group_title(model, line["feature"], line["slice"]),
                href=place.link(
                    "rows", among=json.dumps({"column": line["feature"], "group": line["slice"]})
                ),
            ),
            f"{line['rows']:,}",
            with_interval(line, "loss", lambda value: number_text(value, 4)),
            f"{line['times_overall']:.2f}",
        ]
        for line in scored.performance().worst_slices().to_dict("records")
    ]
    about = (
        f"Each feature's worst level or range, where its {loss} is measurably above that of all "
        "test rows. A slice can be hard without the model being at fault, and among many slices a "
        "few stand out by chance."
        if lines
        else f"In no level or range of any feature is the {loss} measurably above that of all "
        "test rows."
    )
    heading = ["Slice", "Test rows", loss[0].upper() + loss[1:], "Times the overall"]
    parts = [html.H2("Where the model does worst"), html.P(about, className="muted")]
    return [
        html.Section(
            [*parts, *[small_table("slices", heading, lines)] * bool(lines)], className="card"
        )
    ]
