"""The `formulas` parameter, against the X of `fit`."""

from typing import Any

import pandas as pd

from ebm_engine.data import Rows, checked_formulas, formula_doubts, with_formulas
from ebm_engine.errors import warn
from ebm_engine.model import (
    FEATURE_KINDS,
    Column,
    ColumnKind,
    compile_formula,
    infer_kind,
    is_combination,
    kind_of_column,
    offers_of,
)
from ebm_engine.training import TrainingSettings, plan_terms


def with_own_formulas(rows: Rows, settings: TrainingSettings) -> Rows:
    """Add the formulas, which take each column as the kind of feature that it will make."""
    if not settings.formulas or settings.seeks_formulas:
        return rows
    own = list(rows.features.columns)
    names = [*own, *settings.formulas]
    only_types = TrainingSettings(feature_types=settings.feature_types)
    declared = dict(zip(names, plan_terms(names, only_types, False).types, strict=True))

    as_categories = offers_of((Column(name, ColumnKind.CATEGORY) for name in own), ())
    for name, text in checked_formulas(settings.formulas).items():
        columns = compile_formula(name, text, as_categories).columns if is_combination(text) else ()
        # An ignored column has no other way to be declared a category.
        declared |= {one: "nominal" for one in columns if declared[one] == "ignore"}

    def describe(name: str) -> Column:
        return Column(name, kind_of_column(_feature_kind(declared[name], rows.features[name])))

    extended = with_formulas(rows, settings.formulas, describe=describe)
    for doubt in formula_doubts(extended.schema, rows.features):
        warn(doubt)
    return extended


def _feature_kind(declared: Any, cells: pd.Series) -> str:
    if declared is None or isinstance(declared, str):
        if declared in (None, "ignore"):
            return infer_kind(cells)
        return str(declared) if declared in FEATURE_KINDS else "continuous"
    return "ordinal" if all(isinstance(level, str) for level in declared) else "continuous"
