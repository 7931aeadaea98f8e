"""`show`: an explanation's charts behind a drop-down, in one page that needs no server."""

import html
import sys
import tempfile
import webbrowser
from collections.abc import Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from string import Template
from typing import Any

from dashboard.charts.sharing import sharing_work
from dashboard.charts.theme import CONFIG, offering_no_csv
from dashboard.folders import ASSETS
from ebm_engine import GlobalExplanation, LocalExplanation, ParameterError
from ebm_engine.explain import explained_model, explained_row, importance_table
from ebm_engine.model import Model, amount_text, class_names, class_titles, term_position
from ebm_engine.scoring import reason_style
from ebm_engine.text import CELL_DIGITS, cell_text, level_name

_MOST_ROWS = 1000
Explanation = GlobalExplanation | LocalExplanation


def show(
    explanation: Explanation | Sequence[Explanation],
    key: str | int | None = None,
    *,
    path: str | PathLike[str] | None = None,
    by: str | None = None,
    scale: str | None = None,
) -> None:
    """Explore explanations: inline in a notebook, or else in a browser.

    The page works offline. A local explanation shows its first 1,000 rows.

    Parameters
    ----------
    explanation : GlobalExplanation, LocalExplanation or a list of them
        What to show.
    key : str or int, optional
        The term or row to open first.
    path : str or path-like, optional
        Where to save the page, which is then not opened.
    by : {"term", "feature", "group"}, optional
        What a row's contributions belong to; terms by default.
    scale : {"score", "outcome"}, optional
        What a row's contributions are in: the score by default, or the amount or the probability.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from ebm_engine import ExplainableBoostingRegressor
    >>> from dashboard import show
    >>> X, y = load_diabetes(as_frame=True, return_X_y=True)
    >>> ebm = ExplainableBoostingRegressor(interactions=0).fit(X[:300], y[:300])
    >>> show(ebm.explain_global(), path="explanation.html")
    """
    several: Sequence[Any] = explanation if isinstance(explanation, list | tuple) else [explanation]
    if not several or not all(isinstance(one, Explanation) for one in several):
        raise ParameterError(
            "show takes the result of explain_global or explain_local, or a list of them."
        )
    with offering_no_csv(), sharing_work():
        sections = [_section(one, None if at else key, by, scale) for at, one in enumerate(several)]
    page = _page(sections)
    if path is not None:
        Path(path).write_text(page, "utf-8")
    elif _in_notebook():
        from IPython.display import display

        frame = (
            f'<iframe title="EBM explanation" srcdoc="{html.escape(page)}" '
            'style="width:100%;height:760px;border:0"></iframe>'
        )
        display({"text/html": frame, "text/plain": repr(explanation)}, raw=True)
    else:
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", prefix="ebm-", suffix=".html", delete=False
        ) as file:
            file.write(page)
        print(f"The explanation is in {file.name}")
        webbrowser.open(Path(file.name).as_uri())


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _section(
    explanation: Explanation, key: Any, by: str | None, scale: str | None
) -> dict[str, Any]:
    """Build an explanation's drop-down. Each choice has a label, and a figure for each class."""
    from dashboard.charts.defaults import default_figure
    from dashboard.charts.rows import contributions_figure

    model = explained_model(explanation)
    style = reason_style(model, by, scale)
    if isinstance(explanation, GlobalExplanation):
        classes = range(len(model.intercept))
        keys: list[Any] = [None, *importance_table(model).index]
        labels = ["Summary", *(model.term_titles[position] for position in keys[1:])]
        figures = [
            [default_figure(model, position, klass) for klass in classes] for position in keys
        ]
        first, name = 0 if key is None else keys.index(term_position(model, key)), "Term"
    else:
        keys = list(range(min(len(explanation), _MOST_ROWS)))
        if key is not None and key not in keys:
            keys.append(key)
        figures, labels = [], []
        for row in keys:
            accounts, value = explained_row(explanation, row, style)
            actual = None if value is None else _shown(model, value)
            figures.append([contributions_figure(model, one, actual) for one in accounts])
            label = f"Row {row}: predicted {_shown(model, accounts[0].outputs.values[0])}"
            labels.append(label if actual is None else f"{label}, actually {actual}")
        first = keys.index(key or 0)
        name = (
            "Row"
            if len(keys) == len(explanation)
            else f"Row (first {_MOST_ROWS:,} of {len(explanation):,})"
        )
    return {
        "name": name,
        "title": explanation.name or "",
        "labels": labels,
        "first": first,
        "classes": class_titles(model) if model.is_multiclass else [],
        "figures": figures,
    }


def _shown(model: Model, outcome: Any) -> str:
    """Write a prediction or an actual value, which may be anything, with its label or unit."""
    if model.classes is None and isinstance(outcome, Real):
        return amount_text(model, float(outcome), CELL_DIGITS)
    titles = dict(zip(class_names(model), class_titles(model), strict=True))
    return titles.get(level_name(outcome), cell_text(outcome))


def _page(sections: list[dict[str, Any]]) -> str:
    # Imported here so that the command line starts without plotly.
    from plotly.io.json import to_json_plotly
    from plotly.offline import get_plotlyjs

    content = to_json_plotly({"sections": sections, "config": CONFIG}).replace("<", "\\u003c")
    template = Template((ASSETS / "explorer.html").read_text("utf-8"))
    fitting = (ASSETS / "fitting.js").read_text("utf-8")
    return template.substitute(plotly=get_plotlyjs(), fitting=fitting, content=content)
