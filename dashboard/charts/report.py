"""The report: one HTML file that explains a model to someone without the app."""

import base64
import gzip
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from importlib import metadata
from os import PathLike
from typing import Any

import numpy as np
from jinja2 import Template
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from dashboard import wording
from dashboard.charts.defaults import reader_figure, without_csv
from dashboard.charts.gallery import ABOUT_GALLERY, gallery_figure
from dashboard.charts.importance import importance_figure
from dashboard.charts.main_points import main_points
from dashboard.charts.pairs import heatmap_figure, reader_pair_sentence
from dashboard.charts.shape_words import about_contrasts, shape_sentence
from dashboard.charts.theme import CONFIG, Figure
from dashboard.folders import ASSETS
from dashboard.verdict import verdict
from ebm_engine.evaluation import METRIC_NAMES
from ebm_engine.explain import default_reference, importance_table
from ebm_engine.files import replacing
from ebm_engine.model import (
    BY_GROUP,
    MISSING,
    OUTCOME,
    WITHOUT_INIT_SCORE,
    Finding,
    Model,
    axis_title,
    class_titles,
    finding_text,
    percent,
    shown_value,
    value_texts,
    with_suggested_groups,
)
from ebm_engine.text import either, number_text

_KINDS = {
    "continuous": "Number",
    "date": "Date",
    "time": "Time of day",
    "duration": "Duration",
    "nominal": "Category",
    "ordinal": "Ordered category",
}
_PAIRS_BESIDE_THE_DATA = 12  # the rest get their own table alone, or the file grows too large


class _Charts:
    """_Charts gathers each chart for every class, with the sentence that goes above it."""

    def __init__(self, model: Model) -> None:
        self._classes = range(len(model.intercept))
        self.all: list[list[Figure]] = []

    def add(
        self, draw: Callable[[int], Figure], say: Callable[[int], str] = lambda _: ""
    ) -> dict[str, Any]:
        """Return what the page needs to make room for the chart."""
        self.all.append([without_csv(draw(k)) | {"sentence": say(k)} for k in self._classes])
        first = self.all[-1][0]
        place = {"number": len(self.all) - 1, "height": first["layout"]["height"]}
        return place | {"sentence": first["sentence"]}


def write_report(
    model: Model,
    path: str | PathLike[str],
    name: str | None = None,
    dismissed: Sequence[Finding] = (),
) -> None:
    """Write the report. A model that has no `name` goes by what it predicts.

    The `dismissed` findings are listed after the model's own, and bear on nothing else.
    """
    model, charts = with_suggested_groups(model), _Charts(model)
    overview = {
        "importance": charts.add(partial(importance_figure, model, by=BY_GROUP, scale=OUTCOME)),
        "gallery": charts.add(partial(gallery_figure, model)),
    }
    terms = _terms(model, charts)
    packed = gzip.compress(
        to_json_plotly({"charts": charts.all, "config": CONFIG}).encode(), 6, mtime=0
    )
    page = Template((ASSETS / "report.html").read_text("utf-8"), autoescape=True).render(
        model=model,
        words=wording,
        name=name,
        version=model.version,
        release=metadata.version("ebm-workbench"),
        subject=wording.subject_name(model),
        written=f"{datetime.now(UTC):%Y-%m-%d}",
        classes=class_titles(model),
        baseline=", ".join(number_text(value) for value in model.intercept.tolist()),
        link=_arithmetic(model),
        measured=model.test_metrics,
        verdict=verdict(model),
        points=main_points(model),
        findings=[
            (one.kind, finding_text(model, one) + " (Dismissed.)" * (one in dismissed))
            for one in (*(model.findings or ()), *dismissed)
        ],
        percent=percent,
        about_contrasts=about_contrasts(model),
        about_gallery=ABOUT_GALLERY,
        metric_names=METRIC_NAMES,
        columns=[_column(model, position) for position in model.used_features],
        groups=_named_groups(model),
        terms=terms,
        **overview,
        number=number_text,
        plotly=get_plotlyjs(),
        fitting=(ASSETS / "fitting.js").read_text("utf-8"),
        packed=base64.b64encode(packed).decode(),
    )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8")


def _arithmetic(model: Model) -> str:
    said, schema = [model.loss.link.formula], model.schema
    if schema.exposure:
        said.append(f"That is a rate, to be multiplied by {model.title(schema.exposure.name)}.")
    said += [WITHOUT_INIT_SCORE] * schema.needs_init_score
    return " ".join([*said, wording.objective_sentence(model)])


def _terms(model: Model, charts: _Charts) -> list[dict[str, Any]]:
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


def _named_groups(model: Model) -> dict[str, list[str]]:
    """List the members of each group whose name does not."""
    groups = {name: [*map(model.title, names)] for name, names in model.schema.groups.items()}
    return {name: titles for name, titles in groups.items() if not all(t in name for t in titles)}


def _column(model: Model, position: int) -> dict[str, Any]:
    feature = model.features[position]
    term = next(term for term in model.terms if position in term.features)
    missing = term.counts.take(MISSING, term.features.index(position)).sum() / term.counts.sum()
    if missing == 1:
        values = "none"
    elif feature.has_levels:
        values = either([shown_value(model, feature.name, one) for one in feature.levels], 6)
    else:
        values = " to ".join(
            value_texts(feature, np.append(feature.lowest[0], feature.highest[-1]))
        )
    title = axis_title(model, feature.name)
    return {
        "name": feature.name,
        "title": title * (title != feature.name),
        "kind": _KINDS[feature.kind],
        "seen": values,
        "missing": missing,
    }
