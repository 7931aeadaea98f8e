"""The report: one HTML file that explains a model to someone without the app."""

import base64
import gzip
from datetime import UTC, datetime
from importlib import metadata
from os import PathLike
from typing import Any

import numpy as np
from jinja2 import Template
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from dashboard import wording
from dashboard.charts.defaults import default_figure, without_csv
from dashboard.charts.importance import importance_figure
from dashboard.charts.theme import CONFIG, Figure
from dashboard.folders import ASSETS
from ebm_engine.evaluation import METRIC_NAMES
from ebm_engine.explain import importance_table
from ebm_engine.files import replacing
from ebm_engine.model import MISSING, WITHOUT_INIT_SCORE, Model, class_names, value_texts
from ebm_engine.text import either, number_text

_KINDS = {
    "continuous": "Number",
    "date": "Date",
    "time": "Time of day",
    "duration": "Duration",
    "nominal": "Category",
    "ordinal": "Ordered category",
}


def write_report(model: Model, path: str | PathLike[str], name: str | None = None) -> None:
    """Write the report. A model that has no `name` goes by what it predicts."""
    ranked, measured = importance_table(model), model.test_metrics
    charts = _charts(model, ranked.index.tolist())
    packed = gzip.compress(
        to_json_plotly({"charts": charts, "config": CONFIG}).encode(), 6, mtime=0
    )
    page = Template((ASSETS / "report.html").read_text("utf-8"), autoescape=True).render(
        model=model,
        words=wording,
        name=name,
        version=model.version,
        release=metadata.version("ebm-workbench"),
        subject=wording.subject_name(model),
        written=f"{datetime.now(UTC):%Y-%m-%d}",
        classes=class_names(model),
        baseline=", ".join(number_text(value) for value in model.intercept.tolist()),
        link=_arithmetic(model),
        measured=measured,
        metric_names=METRIC_NAMES,
        columns=[_column(model, position) for position in model.used_features],
        terms=ranked.to_dict("records"),
        heights=[by_class[0]["layout"]["height"] for by_class in charts],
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
        said.append(f"That is a rate, to be multiplied by {schema.exposure.name}.")
    said += [WITHOUT_INIT_SCORE] * schema.needs_init_score
    return " ".join([*said, wording.objective_sentence(model)])


def _charts(model: Model, positions: list[int]) -> list[list[Figure]]:
    """Draw the importances and then each term, for each class."""
    classes = range(len(model.intercept))
    charts = [[importance_figure(model, klass) for klass in classes]]
    charts += [[default_figure(model, at, klass) for klass in classes] for at in positions]
    return [[without_csv(figure) for figure in by_class] for by_class in charts]


def _column(model: Model, position: int) -> dict[str, Any]:
    feature = model.features[position]
    term = next(term for term in model.terms if position in term.features)
    missing = term.counts.take(MISSING, term.features.index(position)).sum() / term.counts.sum()
    if missing == 1:
        values = "none"
    elif feature.has_levels:
        values = either(feature.levels, 6)
    else:
        values = " to ".join(
            value_texts(feature, np.append(feature.lowest[0], feature.highest[-1]))
        )
    return {"name": feature.name, "kind": _KINDS[feature.kind], "seen": values, "missing": missing}
