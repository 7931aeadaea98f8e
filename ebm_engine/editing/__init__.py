"""Edits, which make a corrected model of a trained one."""

from ebm_engine.editing.drafts import Draft, drafted, same_pairs
from ebm_engine.editing.rerating import is_rerating
from ebm_engine.editing.spans import chosen_bins, span_of

__all__ = ["Draft", "chosen_bins", "drafted", "is_rerating", "revised", "same_pairs", "span_of"]
