"""The report: one HTML file that explains a model to someone without the app."""

from collections.abc import Sequence
from functools import partial
from os import PathLike

from dashboard import wording
from dashboard.charts.document import (
    Charts,
    arithmetic,
    described_column,
    described_terms,
    named_groups,
    write_page,
)
from dashboard.charts.gallery import ABOUT_GALLERY, gallery_figure
from dashboard.charts.importance import importance_figure
from dashboard.charts.main_points import main_points
from dashboard.charts.shape_words import about_contrasts
from dashboard.charts.sharing import sharing_work
from dashboard.charts.validation import write_validation
from dashboard.verdict import verdict
from ebm_engine.evaluation import METRIC_NAMES
from ebm_engine.model import (
    BY_GROUP,
    OUTCOME,
    Finding,
    Model,
    class_titles,
    finding_text,
    percent,
    with_suggested_groups,
)
from ebm_engine.text import number_text

# The engine finds both writers here, through the entry point that names this module.
__all__ = ["write_report", "write_validation"]


@sharing_work()
def write_report(
    model: Model,
    path: str | PathLike[str],
    name: str | None = None,
    dismissed: Sequence[Finding] = (),
) -> None:
    """Write the report. A model that has no `name` goes by what it predicts.

    The `dismissed` findings are listed after the model's own, and bear on nothing else.
    """
    model, charts = with_suggested_groups(model), Charts(range(len(model.intercept)))
    overview = {
        "importance": charts.add(partial(importance_figure, model, by=BY_GROUP, scale=OUTCOME)),
        "gallery": charts.add(partial(gallery_figure, model)),
    }
    terms = described_terms(model, charts)
    write_page(
        "report.html",
        path,
        charts,
        model=model,
        words=wording,
        name=name,
        version=model.version,
        subject=wording.subject_name(model),
        classes=class_titles(model),
        baseline=wording.baseline_text(model),
        link=arithmetic(model),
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
        columns=[described_column(model, position) for position in model.used_features],
        formulas=wording.formulas_of(model),
        groups=named_groups(model),
        terms=terms,
        **overview,
        number=number_text,
    )
