"""The section on challengers."""

from collections.abc import Iterator, Mapping
from typing import Any

from dashboard import wording
from dashboard.charts.studies import learners_figure
from dashboard.charts.validation.blocks import (
    Block,
    Cell,
    Chart,
    Grid,
    Text,
    figure_cell,
)
from ebm_engine.evaluation import METRIC_NAMES
from ebm_engine.studies import Validation


def challengers(validation: Validation) -> Iterator[Block]:
    if not validation.challengers:
        return
    (comparison, scope), model = validation.challengers, validation.model
    lines: list[Any] = comparison.table.to_dict("records")
    metrics = [name for name in METRIC_NAMES if name in lines[0]]

    def cell(line: Mapping[str, Any], name: str) -> Cell:
        ends = (
            wording.difference_text(name, line[f"{name}_difference_{end}"])
            for end in ("lower", "upper")
        )
        return figure_cell(
            wording.metric_text(name, line[name]), " to ".join(ends) * (line is not lines[0])
        )

    yield Grid(
        "learners",
        ["Learner", *(METRIC_NAMES[name] for name in metrics)],
        [[line["learner"], *(cell(line, name) for name in metrics)] for line in lines],
    )
    yield Text(
        f"{scope} Small print gives the 95% interval of the difference from the EBM. Every "
        "learner gets the same rows and features, and none is tuned at length. The EBM here is "
        "trained anew from this model's settings"
        + ", without its edits" * bool(model.revisions)
        + ", and learns its kept terms afresh" * bool(model.kept_terms)
        + "."
        + " Classes are cut at 0.5." * model.is_binary,
        "muted",
    )
    yield Chart([learners_figure(lines, model.loss.metric.key)])
