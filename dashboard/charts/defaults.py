"""The usual chart of a term or a row, for the report, `show` and `visualize`."""

from plotly import graph_objects

from dashboard.charts.effects import ShapeView
from dashboard.charts.importance import importance_figure
from dashboard.charts.pairs import heatmap_figure, reader_pair_figure
from dashboard.charts.rows import contributions_figure
from dashboard.charts.shape_words import shape_limits
from dashboard.charts.shapes import shape_figure
from dashboard.charts.sharing import shared
from dashboard.charts.theme import Figure, offering_no_csv, plain
from ebm_engine.explain import Reference, RowAccount, default_reference
from ebm_engine.model import BY_TERM, SCORE, Model, Term
from ebm_engine.text import cell_text


def default_figure(model: Model, position: int | None, klass: int | None) -> Figure:
    """Draw a term's usual chart or, without a `position`, the importances."""
    if position is None:
        return importance_figure(model, klass)
    term = model.terms[position]
    return (heatmap_figure if term.is_pair else shape_figure)(model, term, klass or 0)


@shared
def reader_view(model: Model, term: Term) -> ShapeView:
    """Give the view of a main effect that pages and reports start from."""
    return ShapeView(reference=default_reference(model, term), whole_model=True, cut_tails=True)


def reader_figure(model: Model, position: int, klass: int | None) -> Figure:
    """Draw a term as pages and reports first show it."""
    term = model.terms[position]
    if term.is_pair:
        return reader_pair_figure(model, position, klass)
    return _shape_with_limits(model, term, klass or 0, reader_view(model, term))


def _as_object(figure: Figure) -> graph_objects.Figure:
    return graph_objects.Figure(figure).update_layout(template="none")


@offering_no_csv()
def term_figure(
    model: Model,
    position: int | None,
    klass: int | None,
    reference: Reference | None = None,
    whole_model: bool = False,
    cut_tails: bool = False,
    by: str = BY_TERM,
    scale: str = SCORE,
) -> graph_objects.Figure:
    """Draw the chart for `GlobalExplanation.visualize`, as its plug-in."""
    if position is None:
        return _as_object(importance_figure(model, klass, by=by, scale=scale))
    if model.terms[position].is_pair:
        draw = reader_pair_figure if whole_model else default_figure
        return _as_object(draw(model, position, klass))
    view = ShapeView(reference=reference, whole_model=whole_model, cut_tails=cut_tails)
    return _as_object(_shape_with_limits(model, model.terms[position], klass or 0, view))


def _shape_with_limits(model: Model, term: Term, klass: int, view: ShapeView) -> Figure:
    """Draw a shape that stands alone, so that its subtitle must say what it cannot show."""
    figure, limits = shape_figure(model, term, klass, view), shape_limits(model, term, view)
    layout = figure["layout"]
    layout["title"]["subtitle"]["text"] += "".join(f"<br>{plain(one, 200)}" for one in limits)
    layout["margin"] = layout["margin"] | {"t": layout["margin"]["t"] + 18 * len(limits)}
    return figure


@offering_no_csv()
def row_figure(model: Model, account: RowAccount, actual: object) -> graph_objects.Figure:
    """Draw the chart for `LocalExplanation.visualize`, as its plug-in."""
    return _as_object(
        contributions_figure(model, account, None if actual is None else cell_text(actual))
    )
