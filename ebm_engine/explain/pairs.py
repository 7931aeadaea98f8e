"""A pair as a table. `klass` is a position on the class axis, which is 0 unless multiclass."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.model import Model, Term, axis_labels


def pair_scores(model: Model, term: Term, klass: int = 0, with_mains: bool = False) -> Floats:
    """Return a pair's scores. `with_mains` adds each main effect's mean over a position's bins."""
    scores = term.scores[..., klass].copy()
    for side, (feature, axis) in enumerate(zip(term.features, term.axes, strict=True)):
        if with_mains and (main := model.main_term(feature)) is not None:
            totals = np.bincount(axis, main.cell_weights * main.scores[:, klass])
            scores += np.expand_dims(
                totals / np.maximum(np.bincount(axis, main.cell_weights), 1e-300), 1 - side
            )
    return scores


def pair_table(model: Model, term: Term, klass: int = 0, with_mains: bool = False) -> pd.DataFrame:
    """Tabulate a pair's cells. A missing row or column that had no training rows is left out."""
    features = [model.features[position] for position in term.features]
    labels = [axis_labels(*side) for side in zip(features, term.axes, strict=True)]
    shown = np.outer(term.counts.any(axis=1), term.counts.any(axis=0)).ravel()
    cells = pd.MultiIndex.from_product(labels, names=[feature.name for feature in features])
    scores = pair_scores(model, term, klass, with_mains).ravel()
    table = pd.DataFrame({"score": scores, "rows": term.counts.ravel()}, index=cells)
    return table[shown].reset_index(allow_duplicates=True)
