"""Why one row got its score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.model import MISSING, UNSEEN, Model, outcome_name
from ebm_engine.text import cell_text


@dataclass(frozen=True)
class RowAccount:
    """One row's score for one class: `intercept + offset + terms.contribution.sum()`.

    `terms` is indexed by term position, largest first. Its `rows` are the training rows in the
    same cell. `scores` covers every class.
    """

    klass: int
    intercept: float
    offset: float | None
    terms: pd.DataFrame
    scores: Floats

    @property
    def score(self) -> float:
        return float(self.scores[self.klass])


def account_for_row(
    model: Model, row: pd.DataFrame, klass: int | None = None, offset: Floats | None = None
) -> RowAccount:
    """`row` is a frame of one row. With no `klass`, the predicted class is explained."""
    bins = model.bins(row)
    scores = model.scores(bins, 1)[0] + (0 if offset is None else offset)
    klass = int(scores.argmax()) if klass is None else klass
    values = {position: cell_text(row.iloc[0, position]) for position in bins}
    notes = {position: _note(model, position, row, int(bins[position][0])) for position in bins}
    terms = pd.DataFrame(
        {
            "term": list(model.term_names),
            "value": [", ".join(values[i] for i in term.features) for term in model.terms],
            "contribution": model.contributions(bins, 1)[0, :, klass],
            "rows": [
                np.append(t.counts, 0).take(t.cells(bins)[0], mode="clip") for t in model.terms
            ],
            "note": ["; ".join(sorted({notes[i] for i in t.features} - {""})) for t in model.terms],
        }
    )
    terms = terms.sort_values("contribution", key=np.abs, ascending=False, kind="stable")
    own_offset = None if offset is None else float(offset[klass])
    return RowAccount(klass, float(model.intercept[klass]), own_offset, terms, scores)


def reasons_sentence(model: Model, account: RowAccount, most: int = 3) -> str:
    """The terms that raise and lower the score most, leaving out those that hardly matter."""
    terms, outcome = account.terms, outcome_name(model, account.klass)
    terms = terms[terms["contribution"].abs() > terms["contribution"].abs().max() / 10]
    subject = f"Predicted {outcome} is" if model.classes is None else f"The odds of {outcome} are"
    clauses = []
    for verb, side in (
        ("raised", terms["contribution"] > 0),
        ("lowered", terms["contribution"] < 0),
    ):
        named = [
            f"{term} ({value})" for term, value in terms[side][["term", "value"]].to_numpy()[:most]
        ]
        if named:
            clauses.append(
                f"{verb} most by {' and '.join(filter(None, [', '.join(named[:-1]), named[-1]]))}"
            )
    return f"{subject} {'; and '.join(clauses) or 'at the baseline: no term moves this row'}."


def _note(model: Model, position: int, row: pd.DataFrame, found: int) -> str:
    feature = model.features[position]
    if found == UNSEEN:
        return "level not seen in training"
    if found == MISSING:
        main = model.main_term(position)
        return "never missing in training" if main is not None and not main.counts[0] else ""
    if feature.has_levels:
        return ""
    value = feature.numbers(row.iloc[:, position])[0]
    return "" if feature.lowest[0] <= value <= feature.highest[-1] else "outside the training range"
