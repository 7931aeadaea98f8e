"""A model, or a model and some rows, as plain tables that people can read."""

from ebm_engine.explain.counterfactuals import (
    MOST_CHANGES,
    Counterfactual,
    changed_row,
    find_counterfactuals,
)
from ebm_engine.explain.global_explanation import GlobalExplanation
from ebm_engine.explain.importance import (
    feature_importance_table,
    importance_table,
    influence_table,
)
from ebm_engine.explain.local_explanation import (
    LocalExplanation,
    explained_model,
    explained_row,
)
from ebm_engine.explain.pairs import pair_scores, pair_table
from ebm_engine.explain.plug_ins import plug_in
from ebm_engine.explain.rows import RowAccount, account_for_row, reasons_sentence
from ebm_engine.explain.terms import (
    shape_table,
)

__all__ = [
    "MOST_CHANGES",
    "Counterfactual",
    "GlobalExplanation",
    "LocalExplanation",
    "RowAccount",
    "account_for_row",
    "changed_row",
    "explained_model",
    "explained_row",
    "feature_importance_table",
    "find_counterfactuals",
    "importance_table",
    "influence_table",
    "pair_scores",
    "pair_table",
    "plug_in",
    "reasons_sentence",
    "shape_table",
]
