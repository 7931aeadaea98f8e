"""From each column to its feature, and to the main effect that is boosted on it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ebm_engine.data import Rows
from ebm_engine.model import MISSING, Feature
from ebm_engine.training.banded import in_bands
from ebm_engine.training.binning import fit_feature
from ebm_engine.training.boosted_terms import BoostedTerm, make_axis
from ebm_engine.training.checks import not_ordered
from ebm_engine.training.direct_steps import smooth_basis
from ebm_engine.training.plan import IGNORED, Plan
from ebm_engine.training.settings import TrainingSettings
from ebm_engine.training.workers import Workers


def declared_type(rows: Rows, name: str, declared: Any) -> Any:
    """Return what the user said of a column's type, or else what the schema knows."""
    known = rows.schema.column_by_name.get(name)
    if declared is None and known and not getattr(rows.features[name].dtype, "ordered", False):
        return known.feature_type
    return declared


def bin_columns(
    rows: Rows,
    plan: Plan,
    settings: TrainingSettings,
    given: Mapping[str, Feature],
    workers: Workers,
) -> tuple[tuple[Feature, ...], list[BoostedTerm]]:
    columns = [column for _, column in rows.features.items()]
    types = [
        declared_type(rows, str(column.name), declared)
        for column, declared in zip(columns, plan.types, strict=True)
    ]

    def bin_column(position: int) -> tuple[Feature, BoostedTerm]:
        column, declared = columns[position], types[position]
        name, direction = str(column.name), plan.directions[position]
        banding, smoothness, apart = plan.bandings[position], plan.smoothness[position], 0
        if declared is IGNORED:
            column, declared = pd.Series(np.nan, column.index), "continuous"
            direction, banding, smoothness = 0, None, 0
        if banding or name not in given:
            feature, bins = fit_feature(name, column, declared, settings.max_bins, settings.binning)
        if banding:
            feature, apart = in_bands(feature, column, banding)
        if name in given:
            feature = given[name]
        if banding or name in given:
            bins = np.maximum(feature.bins(column), MISSING)  # an outlier's level may be unseen
        unordered = feature.kind == "nominal"
        if unordered and (direction or smoothness):
            raise not_ordered(name, bool(direction))
        positions = np.arange(feature.n_bins) if feature.bands is None else feature.bands
        axis = replace(make_axis(position, positions, bins, direction), apart=apart)
        term = BoostedTerm((axis,), unordered, is_banded=feature.bands is not None)
        if smoothness and not term.is_banded:
            term.basis = smooth_basis(feature, term.counts, smoothness)
        return feature, term

    features, terms = zip(*workers.map(bin_column, range(len(columns))), strict=True)
    return features, list(terms)
