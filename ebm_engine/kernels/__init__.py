"""The compiled loops. Kernels take arrays only, check no bounds and must never see NaN."""

from ebm_engine.kernels.concordance import count_concordant
from ebm_engine.kernels.fast import pair_strengths
from ebm_engine.kernels.jit import cache_folder
from ebm_engine.kernels.lanes import WIDTH, Lanes, lane_array, maximum, minimum, splat, square_root
from ebm_engine.kernels.monotone import keep_increasing
from ebm_engine.kernels.nominal import boost_levels
from ebm_engine.kernels.ordered import RIDGE, boost_ordered
from ebm_engine.kernels.pairs import boost_pair
from ebm_engine.kernels.rows import (
    CHUNK_ROWS,
    MAX_SCORE,
    RowPass,
    apply_update,
    commit_update,
    exp_of_score,
    pool_bags,
)
from ebm_engine.kernels.search import find_bins
from ebm_engine.kernels.smooth import smooth_step
from ebm_engine.kernels.textbook import TREE_SCRATCH_ROWS, grow_tree

__all__ = [
    "CHUNK_ROWS",
    "MAX_SCORE",
    "RIDGE",
    "TREE_SCRATCH_ROWS",
    "WIDTH",
    "Lanes",
    "RowPass",
    "apply_update",
    "boost_levels",
    "boost_ordered",
    "boost_pair",
    "cache_folder",
    "commit_update",
    "count_concordant",
    "exp_of_score",
    "find_bins",
    "grow_tree",
    "keep_increasing",
    "lane_array",
    "maximum",
    "minimum",
    "pair_strengths",
    "pool_bags",
    "smooth_step",
    "splat",
    "square_root",
]
