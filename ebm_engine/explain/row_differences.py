"""Why two rows get different predictions."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.explain.rows import RowAccount, as_rate
from ebm_engine.model import BY_TERM, Bins, Model, Part, Term


def differences_between(start: RowAccount, end: RowAccount) -> pd.DataFrame:
    """Share out the step from one two-sided account's total to another's, the largest part first.

    The accounts have one class and style. The columns are `name`, `title`, `before`, `after`,
    `note` and `difference`. The index has the parts' positions, and -1 for the exposure. If either
    row lacks a usable exposure, the step is from rate to rate.
    """
    model, old, new = start.model, start.outputs, end.outputs
    if start.without_exposure or end.without_exposure:
        old, new = as_rate(old), as_rate(new)
    steps = _score_steps(model, start.parts, start.by, old.bins, new.bins)
    table = end.lines[["name", "title", "note"]].assign(
        before=start.lines["value"], after=end.lines["value"]
    )
    if old.offset is not None and new.offset is not None and (exposure := model.schema.exposure):
        steps = np.vstack([steps, new.offset - old.offset])
        amounts = [start.exposure_text, end.exposure_text]
        table.loc[-1] = [exposure.name, model.title(exposure.name), "", *amounts]
    if start.is_in_outcome_units:
        # Restating each row by itself would make a feature that both share seem to differ.
        steps = model.loss.link.in_outcome_units(old.scores, steps[None])[0]
    table["difference"] = steps[table.index, start.klass]
    return table.sort_values("difference", key=abs, ascending=False, kind="stable")


def _score_steps(model: Model, parts: list[Part], by: str, old: Bins, new: Bins) -> Floats:
    """Give each part's change in score. A pair's goes to those of its features that moved it."""
    steps = np.zeros((len(parts), len(model.intercept)))
    owner = {feature: at for at, part in enumerate(parts) for feature in part.features}
    for position, term in enumerate(model.terms):
        step = (term.contributions(new) - term.contributions(old))[0]
        takers = [position] if by == BY_TERM else [owner[at] for at in _moved(term, old, new)]
        for at in takers:
            steps[at] += step / len(takers)
    return steps


def _moved(term: Term, old: Bins, new: Bins) -> list[int]:
    places = (np.append(axis, -1) for axis in term.axes)  # an unseen level takes the last
    return [
        at
        for at, place in zip(term.features, places, strict=True)
        if place[old[at][0]] != place[new[at][0]]
    ]
