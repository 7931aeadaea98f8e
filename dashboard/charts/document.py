"""What the reports share: their charts, their words for a model, and how they become a file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from importlib import metadata
from os import PathLike
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader
from plotly.offline import get_plotlyjs

from dashboard import wording
from dashboard.charts.defaults import reader_figure
from dashboard.charts.packing import drawing_to_pack, packed
from dashboard.charts.pairs import heatmap_figure, reader_pair_sentence
from dashboard.charts.shape_words import shape_sentence
from dashboard.charts.theme import Figure, offering_no_csv
from dashboard.folders import ASSETS
from ebm_engine.explain import default_reference, importance_table
from ebm_engine.files import replacing
from ebm_engine.model import (
    MISSING,
    WITHOUT_INIT_SCORE,
    Model,
    axis_title,
    shown_value,
    value_texts,
)
from ebm_engine.text import either

_KINDS = {
    "continuous": "Number",
    "date": "Date",
    "time": "Time of day",
    "duration": "Duration",
    "nominal": "Category",
    "ordinal": "Ordered category",
}
_PAIRS_BESIDE_THE_DATA = 12  # the rest get their own table alone, or the file grows too large


@dataclass(frozen=True)
class Charts:
    """Charts gathers each chart for every one of the `classes`, with the sentence above it."""

    classes: Sequence[int]
    all: list[list[Figure]] = field(default_factory=list)

    def add(
        self, draw: Callable[[int], Figure], say: Callable[[int], str] = lambda _: ""
    ) -> dict[str, Any]:
        """Return what the page needs to make room for the chart."""
        with offering_no_csv(), drawing_to_pack():
            self.all.append([draw(k) | {"sentence": say(k)} for k in self.classes])
        first = self.all[-1][0]
        place = {"number": len(self.all) - 1, "height": first["layout"]["height"]}
        return place | {"sentence": first["sentence"]}


def write_page(
    template: str, path: str | PathLike[str], charts: Charts | None, **values: Any
) -> None:
    """Fill in a template of the assets, which escapes all text, and embed what draws its charts."""
    if charts:
        values |= {
            "plotly": get_plotlyjs(),
            "fitting": (ASSETS / "fitting.js").read_text("utf-8"),
            "packed": packed(charts.all),
        }
    templates = Environment(loader=FileSystemLoader(ASSETS), autoescape=True)
    page = templates.get_template(template).stream(
        release=metadata.version("ebm-workbench"), written=f"{datetime.now(UTC):%Y-%m-%d}", **values
    )
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(page)


def arithmetic(model: Model) -> str:
    said, schema = [model.loss.link.formula], model.schema
    if schema.exposure:
        said.append(f"That is a rate, to be multiplied by {model.title(schema.exposure.name)}.")
    said += [WITHOUT_INIT_SCORE] * schema.needs_init_score
    return " ".join(
        [*said, wording.objective_sentence(model), wording.link_sentence(model)]
    ).strip()


def described_terms(model: Model, charts: Charts) -> list[dict[str, Any]]:
    """Describe and draw each term, the strongest first."""
    ranked, described = importance_table(model), []
    strongest_pairs = ranked.index[ranked["kind"] == "pair"][:_PAIRS_BESIDE_THE_DATA]
    for position, kind, importance in ranked[["kind", "importance"]].itertuples():
        term, drawn = model.terms[position], []
        as_read = partial(reader_figure, model, position)
        if not term.is_pair:
            reference = default_reference(model, term)
            drawn.append(
                charts.add(as_read, partial(shape_sentence, model, term, reference=reference))
            )
        elif position in strongest_pairs and term.predicted is not None:
            drawn.append(charts.add(as_read, partial(reader_pair_sentence, model, position)))
        if term.is_pair:
            drawn.append(charts.add(partial(heatmap_figure, model, term, for_reading=True)))
        title = model.term_titles[position]
        described.append({"title": title, "kind": kind, "importance": importance, "charts": drawn})
    return described


def named_groups(model: Model) -> dict[str, list[str]]:
    """List the members of each group whose name does not."""
    groups = {name: [*map(model.title, names)] for name, names in model.schema.groups.items()}
    return {name: titles for name, titles in groups.items() if not all(t in name for t in titles)}


def described_column(model: Model, position: int) -> dict[str, Any]:
    feature = model.features[position]
    term = next(term for term in model.terms if position in term.features)
    missing = term.counts.take(MISSING, term.features.index(position)).sum() / term.counts.sum()
    if missing == 1:
        values = "none"
    elif feature.has_levels:
        values = either([shown_value(model, feature.name, one) for one in feature.levels], 6)
    else:
        axis, rows = model.training_counts[position]
        first, last = np.flatnonzero(rows[axis[1:]])[[0, -1]]
        ends = np.append(feature.lowest[first], feature.highest[last])
        values = " to ".join(value_texts(feature, ends))
    title = axis_title(model, feature.name)
    return {
        "name": feature.name,
        "title": title * (title != feature.name),
        "kind": _KINDS[feature.kind],
        "seen": values,
        "missing": missing,
    }
