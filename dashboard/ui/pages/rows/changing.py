"""The smallest changes that would give the chosen row another prediction."""

from numbers import Integral
from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.ui.components.typed import typed_number
from dashboard.wording import percent
from ebm_engine import EBMError
from ebm_engine.explain import MOST_CHANGES, feature_importance_table
from ebm_engine.model import class_names
from ebm_engine.text import cell_text

_MOST_ANSWERS = 5
_ABOUT = (
    "New values are ones that training saw, and a change is small if few training rows lie "
    "between the old value and the new. This is what the model would say, not what would happen."
)


def panel(scored: ScoredRows) -> list[Any]:
    model, names = scored.model, feature_importance_table(scored.model)["feature"].tolist()
    if model.is_multiclass:
        goal = field("Class to reach", menu("goal", class_names(model), None, placeholder="Choose"))
    else:
        label, hint = (
            ("Prediction", "A number")
            if model.classes is None
            else ("Probability", "Cross the cut-off")
        )
        goal = field(
            f"{label} to reach",
            dcc.Input("", id="goal", debounce=0.5, placeholder=hint, autoComplete="off"),
        )
    allowed = menu(
        "changeable", names, names, multi=True, clearable=True, placeholder="Choose one or more"
    )
    return [
        toolbar(goal, field("Features that may change", allowed, wide=True)),
        html.Div(id="changes", role="status"),
        html.P(_ABOUT, className="muted"),
    ]


def _change_text(name: str, old: Any, new: Any) -> str:
    is_whole = isinstance(old, Integral) and isinstance(new, float) and new.is_integer()
    return f"{name}: {cell_text(old)} → {cell_text(int(new) if is_whole else new)}"


def _answers(scored: ScoredRows, row: int, typed: str | None, allowed: list[str]) -> Any:
    model, goal = scored.model, (typed or "").strip()
    if not goal and (model.classes is None or model.is_multiclass):
        return html.P("Say what the row should reach.", className="muted")
    wanted: Any = goal or None
    if goal and not model.is_multiclass:
        wanted = typed_number("The goal", goal)
    lines = [
        [
            [
                html.Div(_change_text(name, scored.data[name].iloc[row], new))
                for name, new in found.changes.items()
            ],
            cell_text(found.prediction)
            + ("" if found.probability is None else f" ({percent(found.probability)})"),
        ]
        for found in scored.counterfactuals(row, wanted, allowed, _MOST_ANSWERS)
    ]
    if not lines:
        return notice(
            f"No change of up to {MOST_CHANGES} of these features was found to get there.", "plain"
        )
    return small_table(
        "changes-found", ["Change, smallest first", "The model then predicts"], lines
    )


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("changes", "children"),
        Input("row-chosen", "data"),
        *(Input(name, "value") for name in ("row-question", "goal", "changeable")),
        State("context", "data"),
    )
    def search(
        chosen: Any,
        question: str,
        typed: str | None,
        allowed: list[str] | None,
        ids: dict[str, str],
    ) -> Any:
        if chosen is None or question != "change":
            return None
        try:
            return _answers(ScoredRows.at(workspace, ids), chosen["row"], typed, allowed or [])
        except EBMError as error:
            return notice(str(error), "plain")
