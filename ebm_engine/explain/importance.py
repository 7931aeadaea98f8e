"""How much each term, feature or group matters."""

import numpy as np
import pandas as pd

from ebm_engine.model import OUTCOME, Model, parts_of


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


def influence_table(model: Model, by: str, scale: str, klass: int | None = None) -> pd.DataFrame:
    """Tabulate the mean size of each feature's or group's summed contribution, largest first.

    That takes rows to measure. A group that was made without them gets the sum of its members',
    which is an upper bound, and so does a feature of a model that has no influences: its terms'
    sum, which is on the score's scale whatever is asked. `is_bound` marks these.
    """
    measured = {
        frozenset(one.features): np.array(one.on_outcome if scale == OUTCOME else one.on_score)
        for one in model.influences
    }
    by_term = [term.class_importances() for term in model.terms]
    lines = []
    for part in (one for one in parts_of(model, by) if one.shares):
        names = [model.features[at].name for at in part.features]
        sizes = measured.get(frozenset(names))
        is_bound = sizes is None and len(part.shares) > 1
        if sizes is None and measured:
            sizes = np.asarray(sum(measured.get(frozenset([name]), 0) for name in names))
        elif sizes is None:
            sizes = np.sum([share * by_term[at] for at, share in part.shares.items()], axis=0)
        size = sizes.mean() if klass is None else sizes[klass]
        lines.append((part.name, part.title, names, size, is_bound))
    table = pd.DataFrame(lines, columns=[by, "title", "features", "importance", "is_bound"])
    return table.sort_values("importance", ascending=False, kind="stable")
