"""Which shapes moved when a model was trained again."""

from typing import Any

import pandas as pd
from dash import html

from dashboard.services.place import Place
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.wording import score_name
from ebm_engine import EBMError
from ebm_engine.model import Model
from ebm_engine.studies import TEST, TRAINING, move_sentence, shape_moves
from ebm_engine.text import number_text

_MOST_LINES = 12
_SAME = "The rows are the same, so each move is a term adapting to what you changed."


def measured_moves(workspace: Workspace, model_id: str, old: Model) -> pd.DataFrame | None:
    """Measure on the newer model's rows, if they are here and the older one can score them."""
    try:
        scored = ScoredRows.of(workspace, model_id)
        frame = scored.known(TRAINING, TEST).features
        has_columns = all(old.features[at].name in frame for at in old.used_features)
        return shape_moves((old, scored.model), (frame, frame)) if has_columns else None
    except EBMError:
        return None


def moves_card(
    place: Place, model: Model, moves: pd.DataFrame, remarks: list[str], is_same_data: bool
) -> html.Section:
    """On the same rows nothing moves by chance, so there is no test to pass."""
    terms = dict(
        zip(model.term_names, zip(model.terms, model.term_titles, strict=True), strict=True)
    )
    lines: list[list[Any]] = []
    for line in moves.head(_MOST_LINES).to_dict("records"):
        term, title = terms.get(name := line["term"], (None, name))
        verdict: Any = html.Strong("Moved") if line["has_moved"] else "Within chance"
        verdict = "Adapted" if is_same_data else verdict
        if term is not None and model.feature_names(term) in model.kept_terms:
            verdict = "Kept"
        address = place.link("compare", view="models", term=name)
        if term is not None and term.is_pair:
            address = place.link("pairs", term=name)
        figures = (
            number_text(round(line[part], 9), 2) for part in ("move", "chance", "before", "after")
        )
        lines.append([html.A(title, href=address), verdict, *figures])
    heading = ["Term", "Verdict", "Move", "By chance", "Effect before", "Effect after"]
    about = (
        f"Each figure is a mean size over the new rows, as an effect on {score_name(model, 0)}. "
        "“By chance” is what two separate samples of rows would differ by."
    ) + " A term has moved if its change is over 2.5 times that." * (not is_same_data)
    about += f" These are the {_MOST_LINES} that moved most, of {len(moves)}." * (
        len(moves) > _MOST_LINES
    )
    parts = [
        html.H2("Which shapes moved"),
        html.P(_SAME if is_same_data else move_sentence(model, moves), className="answer"),
        *(notice(remark, "doubt") for remark in remarks),
        small_table("moved-shapes", heading, lines),
        html.P(about, className="muted"),
    ]
    return html.Section(parts, className="card")
