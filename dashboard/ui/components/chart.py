"""A chart, with buttons for its numbers and its image."""

from typing import Any

from dash import Output, dcc, html

from dashboard.charts.theme import CONFIG, Figure, message_figure


def chart(name: str, figure: Figure | None = None) -> html.Figure:
    figure, style = drawn(figure or message_figure("Drawing…"))
    config: Any = CONFIG | {"displayModeBar": False, "responsive": True}
    buttons = [
        html.Button("CSV", className="save-csv quiet", title="Download this chart's numbers"),
        html.Button("PNG", className="save-png quiet", title="Download this chart as an image"),
    ]
    # With responsive=True a figure is first drawn at the last one's height, and loses its margins.
    graph = dcc.Graph(id=name, figure=figure, style=style, config=config, responsive="auto")
    return html.Figure([graph, html.Div(buttons, className="chart-buttons")], className="chart")


def chart_outputs(name: str) -> list[Output]:
    """List the outputs of a callback that returns `drawn(figure)`."""
    return [Output(name, "figure"), Output(name, "style")]


def drawn(figure: Figure) -> tuple[Figure, dict[str, str]]:
    """On a resize, a graph takes its height from its box, not from its figure."""
    return figure, {"height": f"{figure['layout']['height']}px"}
