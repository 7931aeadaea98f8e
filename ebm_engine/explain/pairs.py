"""A pair as a table. `klass` is a position on the class axis, which is 0 unless multiclass."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.model import MISSING, THIN_ROWS, Model, Term, axis_labels

_ROWS_FOR_A_MEAN, _ROWS_FOR_A_SHARE, _MOST_CELLS, _FEWEST_RANGES = 40, 100, 400, 3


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


def pair_table(
    model: Model, term: Term, klass: int = 0, with_mains: bool = False, whole_model: bool = False
) -> pd.DataFrame:
    """Tabulate a pair's cells. A missing row or column that had no training rows is left out.

    `whole_model` adds the mean outcome and prediction of each cell's rows, per unit of `exposure`.
    """
    features = [model.features[position] for position in term.features]
    labels = [axis_labels(*side) for side in zip(features, term.axes, strict=True)]
    shown = np.outer(term.counts.any(axis=1), term.counts.any(axis=0)).ravel()
    cells = pd.MultiIndex.from_product(labels, names=[feature.name for feature in features])
    scores = pair_scores(model, term, klass, with_mains).ravel()
    table = pd.DataFrame({"score": scores, "rows": term.counts.ravel()}, index=cells)
    if whole_model:
        if model.is_rate and term.exposures is not None:
            table["exposure"] = term.exposures.ravel()
        for name, means in (("observed", term.observed), ("predicted", term.predicted)):
            table[name] = np.nan if means is None else means[..., klass].ravel()
            table[name] = table[name].where(term.cell_exposures.ravel() > 0)
    return table[shown].reset_index(allow_duplicates=True)


def merged_pair(model: Model, term: Term) -> Term:
    """Merge neighbouring ranges until a cell has enough rows for a mean. This is only for reading.

    Levels are never merged, and missing values stay apart.
    """
    rows_wanted = _ROWS_FOR_A_SHARE if model.predicts_chances else _ROWS_FOR_A_MEAN
    most_cells = min(term.counts.sum() / rows_wanted, _MOST_CELLS)
    margins = [term.counts.sum(axis=1 - side)[1:] for side in range(2)]
    sizes = [max(int(np.count_nonzero(margin)), 1) for margin in margins]
    ranged = [side for side in range(2) if not model.features[term.features[side]].has_levels]
    while ranged and sizes[0] * sizes[1] > most_cells:
        if sizes[longest := max(ranged, key=sizes.__getitem__)] <= _FEWEST_RANGES:
            break
        sizes[longest] -= 1
    first, second = (_merged_positions(*side) for side in zip(margins, sizes, strict=True))

    def total(table: np.ndarray) -> np.ndarray:
        sums = np.zeros((first.max() + 1, second.max() + 1, *table.shape[2:]), table.dtype)
        np.add.at(sums, (first[:, None], second), table)
        return sums

    def mean(table: Floats, weights: Floats) -> Floats:
        sums = total(weights)[..., None]
        return np.asarray(total(table * weights[..., None]) / np.where(sums > 0, sums, 1))

    scores = mean(term.scores, term.cell_weights)
    return Term(
        term.features,
        (first[term.axes[0]], second[term.axes[1]]),
        scores,
        np.zeros_like(scores),
        total(term.counts),
        observed=None if term.observed is None else mean(term.observed, term.cell_exposures),
        predicted=None if term.predicted is None else mean(term.predicted, term.cell_exposures),
        weights=None if term.weights is None else total(term.weights),
        exposures=None if term.exposures is None else total(term.exposures),
    )


def _merged_positions(rows: Ints, ranges: int) -> Ints:
    """Give each position a new one, so that about so many ranges hold like shares of the rows."""
    if np.count_nonzero(rows) <= ranges:
        return np.arange(len(rows) + 1)
    places = np.floor((rows.cumsum() - rows / 2) / rows.sum() * ranges).clip(max=ranges - 1)
    return np.append(MISSING, 1 + np.unique(places, return_inverse=True)[1])


def solid_cells(term: Term) -> Flags:
    """Mark the cells that have enough rows to set a scale. In a small table, all with rows do."""
    has_rows = term.cell_exposures > 0
    solid = has_rows & (term.counts >= THIN_ROWS)
    return solid if 2 * term.counts[solid].sum() >= term.counts.sum() else has_rows
