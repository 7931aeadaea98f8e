"""Why one row got its score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.explain.lines import term_lines
from ebm_engine.model import Model, outcome_name
from ebm_engine.scoring import Outputs
from ebm_engine.text import number_text


@dataclass(frozen=True)
class RowAccount:
    """A RowAccount gives one row's score for one class, term by term.

    The score is `intercept + offset + terms.contribution.sum()`. `terms` is indexed by term
    position, largest first. Its `rows` are the training rows in the same cell. An exposure that is
    zero or unusable has no logarithm to add, so there is then no offset, and `without_exposure`
    says what became of the prediction.
    """

    klass: int
    terms: pd.DataFrame
    outputs: Outputs

    @property
    def intercept(self) -> float:
        return float(self.outputs.model.intercept[self.klass])

    @property
    def offset(self) -> float | None:
        offset = self.outputs.offset
        return None if offset is None or self.without_exposure else float(offset[0, self.klass])

    @property
    def without_exposure(self) -> str | None:
        exposure, total = self.outputs.model.schema.exposure, self.outputs.scores[0, 0]
        if exposure is None or np.isfinite(total):
            return None
        return f"{exposure.name} is {'missing or negative' if np.isnan(total) else 'zero'}"

    @property
    def scores(self) -> Floats:
        """Return the row's score for every class."""
        outputs = self.outputs
        return np.asarray((outputs.term_scores if self.offset is None else outputs.scores)[0])

    @property
    def score(self) -> float:
        return float(self.scores[self.klass])

    @property
    def expected(self) -> float:
        """Return the row's prediction, or its probability of the class."""
        return float(self.outputs.expected[0, self.klass])


def account_for_row(outputs: Outputs, klass: int | None = None) -> RowAccount:
    """Explain the outputs of one row. With no `klass`, the predicted class is explained."""
    klass = int(outputs.scores[0].argmax()) if klass is None else klass
    terms, cells = term_lines(outputs, np.array([klass])), outputs.bins
    rows = [
        np.append(t.counts, 0).take(t.cells(cells)[0], mode="clip") for t in outputs.model.terms
    ]
    terms.insert(3, "rows", np.array(rows, np.int64)[terms.index])
    return RowAccount(klass, terms, outputs)


def reasons_sentence(model: Model, account: RowAccount, most: int = 3) -> str:
    """Name the terms that raise and lower the score most, leaving out those that hardly matter."""
    terms = account.terms
    terms = terms[terms["contribution"].abs() > terms["contribution"].abs().max() / 10]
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
    moves = "; and ".join(clauses) or "at the baseline: no term moves this row"
    return f"{_subject(model, account)} {moves}."


def _subject(model: Model, account: RowAccount) -> str:
    """Say what the terms move. An offset is not ranked with them, as it is not centred."""
    outcome, exposure = outcome_name(model, account.klass), model.schema.exposure
    if account.without_exposure:
        return f"As {account.without_exposure}, only the rate can be explained. It is"
    subject = f"Predicted {outcome} is" if model.classes is None else f"The odds of {outcome} are"
    if exposure and account.offset is not None:
        amount = number_text(float(np.exp(account.offset)), 4)
        return f"{subject} a rate times the exposure, {exposure.name} ({amount}). The rate is"
    if account.offset:
        start = f"Apart from an init_score of {number_text(account.offset)}"
        return f"{start}, {subject[0].lower()}{subject[1:]}"
    return subject
