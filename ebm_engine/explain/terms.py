"""Terms as tables. `klass` is a position on the class axis, which is 0 unless multiclass."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.model import BAND_WIDTH, Model, Term, axis_labels


def importance_table(model: Model, klass: int | None = None) -> pd.DataFrame:
    """Tabulate the terms, strongest first. The index is the term's position."""
    table = pd.DataFrame(
        {
            "term": list(model.term_names),
            "kind": ["pair" if term.is_pair else "feature" for term in model.terms],
            "importance": model.importances(klass),
        }
    )
    return table.sort_values("importance", ascending=False, kind="stable")


def feature_importance_table(model: Model, klass: int | None = None) -> pd.DataFrame:
    """Tabulate each feature's own importance, and half that of each pair that it is in."""
    parts = np.zeros((len(model.features), 2))
    for term, importance in zip(model.terms, model.importances(klass), strict=True):
        parts[list(term.features), int(term.is_pair)] += importance / len(term.features)
    table = pd.DataFrame(parts, columns=["alone", "in_pairs"])
    table.insert(0, "feature", [feature.name for feature in model.features])
    table["importance"] = parts.sum(axis=1)
    used = table.iloc[list(model.used_features)]
    return used.sort_values("importance", ascending=False, kind="stable")


def shape_table(model: Model, term: Term, klass: int = 0) -> pd.DataFrame:
    """Tabulate a main effect, indexed by bin.

    Bin 0, for missing values, is listed only if it has training rows or an edit.
    """
    feature, scores = model.features[term.features[0]], term.scores[:, klass]
    table = pd.DataFrame({"value": axis_labels(feature, term.axes[0])})
    if not feature.has_levels:
        for name, ends in (("from", (np.nan, -np.inf)), ("below", (np.nan,))):
            edges = np.concatenate([ends, feature.cuts, [np.inf] * (2 - len(ends))])
            is_date = feature.kind == "date"
            table[name] = as_dates(np.where(np.isinf(edges), np.nan, edges)) if is_date else edges
    margin = BAND_WIDTH * term.standard_errors[:, klass]
    table["score"], table["lower"], table["upper"] = scores, scores - margin, scores + margin
    table["rows"] = term.counts
    assert term.observed is not None
    table["observed"] = term.observed[:, klass]
    if term.edited is not None:
        table["edited"] = term.edited[:, klass]
    has_missing = term.counts[0] or (term.edited is not None and term.edited[0].any())
    return table if has_missing else table.iloc[1:]


def as_dates(seconds: Floats) -> pd.DatetimeIndex:
    return pd.to_datetime(np.round(seconds * 1000), unit="ms")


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
