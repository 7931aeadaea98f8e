"""A model, or a model and some rows, as plain tables that people can read."""

from ebm_engine.explain.change_search import MOST_CHANGES
from ebm_engine.explain.contrasts import (
    Effects,
    overall_shares,
    reader_effects,
    score_effects,
    why_no_interval,
)
from ebm_engine.explain.counterfactuals import (
    Counterfactual,
    find_counterfactuals,
)
from ebm_engine.explain.departures import (
    CARRIED,
    ENLARGED,
    OFFSET,
    REVERSED,
    BinnedRows,
    Departure,
    find_departure,
)
from ebm_engine.explain.followers import formula_inputs, input_feature, tied_features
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
from ebm_engine.explain.maps import PlaceMap, place_map, place_pair
from ebm_engine.explain.pair_departures import PairDeparture, find_pair_departure, usual_pair_effect
from ebm_engine.explain.pairs import merged_pair, pair_scores, pair_table, solid_cells
from ebm_engine.explain.plug_ins import plug_in
from ebm_engine.explain.references import (
    AUTO_REFERENCE,
    Reference,
    bin_name,
    default_reference,
    known_bins,
    reference_of,
)
from ebm_engine.explain.row_differences import differences_between
from ebm_engine.explain.row_sentences import baseline_sentence, reasons_sentence
from ebm_engine.explain.rows import RowAccount, account_for_row
from ebm_engine.explain.tails import range_without_tails, solid_bins, value_range
from ebm_engine.explain.terms import lacks_exposures, shape_table, why_no_predictions
from ebm_engine.explain.widths import width_factors

__all__ = [
    "AUTO_REFERENCE",
    "CARRIED",
    "ENLARGED",
    "MOST_CHANGES",
    "OFFSET",
    "REVERSED",
    "BinnedRows",
    "Counterfactual",
    "Departure",
    "Effects",
    "GlobalExplanation",
    "LocalExplanation",
    "PairDeparture",
    "PlaceMap",
    "Reference",
    "RowAccount",
    "account_for_row",
    "baseline_sentence",
    "bin_name",
    "default_reference",
    "differences_between",
    "explained_model",
    "explained_row",
    "feature_importance_table",
    "find_counterfactuals",
    "find_departure",
    "find_pair_departure",
    "formula_inputs",
    "importance_table",
    "influence_table",
    "input_feature",
    "known_bins",
    "lacks_exposures",
    "merged_pair",
    "overall_shares",
    "pair_scores",
    "pair_table",
    "place_map",
    "place_pair",
    "plug_in",
    "range_without_tails",
    "reader_effects",
    "reasons_sentence",
    "reference_of",
    "score_effects",
    "shape_table",
    "solid_bins",
    "solid_cells",
    "tied_features",
    "usual_pair_effect",
    "value_range",
    "why_no_interval",
    "why_no_predictions",
    "width_factors",
]
