"""A shape as a table. `klass` is a position on the class axis, which is 0 unless multiclass."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.model import BAND_WIDTH, Model, Term, axis_labels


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
