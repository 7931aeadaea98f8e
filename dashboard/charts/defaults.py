"""The usual chart of a term or a row, for the report, `show` and `visualize`."""

from plotly import graph_objects

from dashboard.charts.importance import importance_figure
from dashboard.charts.pairs import heatmap_figure
from dashboard.charts.rows import contributions_figure
from dashboard.charts.shapes import shape_figure
from dashboard.charts.theme import Figure
from ebm_engine.explain import RowAccount
from ebm_engine.model import Model
from ebm_engine.text import cell_text


def default_figure(model: Model, position: int | None, klass: int | None) -> Figure:
    """Draw a term's usual chart or, without a `position`, the importances."""
    if position is None:
        return importance_figure(model, klass)
    term = model.terms[position]
    return (heatmap_figure if term.is_pair else shape_figure)(model, term, klass or 0)


def without_csv(figure: Figure) -> Figure:
    return {**figure, "layout": {k: v for k, v in figure["layout"].items() if k != "meta"}}


def _as_object(figure: Figure) -> graph_objects.Figure:
    return graph_objects.Figure(without_csv(figure)).update_layout(template="none")


def term_figure(model: Model, position: int | None, klass: int | None) -> graph_objects.Figure:
    """Draw the chart for `GlobalExplanation.visualize`, as its plug-in."""
    return _as_object(default_figure(model, position, klass))


def row_figure(model: Model, account: RowAccount, actual: object) -> graph_objects.Figure:
    """Draw the chart for `LocalExplanation.visualize`, as its plug-in."""
    return _as_object(
        contributions_figure(model, account, None if actual is None else cell_text(actual))
    )
