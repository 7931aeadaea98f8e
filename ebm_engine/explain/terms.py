"""A shape as a table. `klass` is a position on the class axis, which is 0 unless multiclass."""

import numpy as np
import pandas as pd

from ebm_engine.arrays import Floats
from ebm_engine.explain.contrasts import score_effects
from ebm_engine.explain.references import known_bins
from ebm_engine.model import MISSING, Model, Term, axis_labels


def shape_table(
    model: Model,
    term: Term,
    klass: int = 0,
    reference: int | None = None,
    whole_model: bool = False,
) -> pd.DataFrame:
    """Tabulate a main effect, indexed by bin, against the bin `reference` or the average row.

    Bin 0, for missing values, is listed only if it has training rows or an edit. With a reference
    or `whole_model`, means are per unit of any `exposure`. Without, they are per row, as released.
    """
    feature = model.features[term.features[0]]
    table = pd.DataFrame({"value": axis_labels(feature, term.axes[0])})
    if not feature.has_levels:
        for name, ends in (("from", (np.nan, -np.inf)), ("below", (np.nan,))):
            edges = np.concatenate([ends, feature.cuts, [np.inf] * (2 - len(ends))])
            is_date = feature.kind == "date"
            table[name] = as_dates(np.where(np.isinf(edges), np.nan, edges)) if is_date else edges
    table["score"], table["lower"], table["upper"] = score_effects(model, term, klass, reference)
    table["rows"] = term.counts
    assert term.observed is not None
    observed = term.observed[:, klass]
    if model.is_rate and term.exposures is not None:
        if whole_model or reference is not None:
            table["exposure"] = term.exposures
        else:
            observed = observed * term.exposures / np.where(term.counts > 0, term.cell_weights, 1)
    table["observed"] = observed
    if whole_model:
        table["predicted"] = np.nan if term.predicted is None else term.predicted[:, klass]
    if term.edited is not None:
        table["edited"] = term.edited[:, klass]
    return table if known_bins(term)[MISSING] else table.iloc[1:]


def lacks_exposures(model: Model, term: Term) -> bool:
    """Say whether a rate's means are per row, which is how the first release kept them."""
    kept = term.exposures, term.predicted, term.bag_differences
    return model.is_rate and all(one is None for one in kept)


def why_no_predictions(term: Term) -> str | None:
    """Say why the whole model's mean predictions are not known, if they are not."""
    if term.predicted is not None:
        return None
    is_old = (term.observed if term.is_pair else term.bag_differences) is None
    cause = "comes from the first release" if is_old else "was edited"
    return f"The whole model's predictions need its training rows, as this model {cause}."


def as_dates(seconds: Floats) -> pd.DatetimeIndex:
    return pd.to_datetime(np.round(seconds * 1000), unit="ms")
