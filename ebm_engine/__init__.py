"""Explainable Boosting Machines: models that are sums of readable lookup tables."""

from ebm_engine.data import Table, read_table
from ebm_engine.errors import DataError, DataWarning, EBMError, ModelFileError, ParameterError
from ebm_engine.estimators import (
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ExplainableBoostingSurvival,
    band,
    check_data,
    compare,
    counterfactuals,
    diagnose,
    evaluate,
    explain_change,
    load_model,
    moved_shapes,
    retrain,
    score_table,
    simplify,
    suggest_cutoff,
    suggest_groups,
    train_table,
    tune,
    validation_report,
)
from ebm_engine.evaluation import DataCheck, Performance
from ebm_engine.explain import Counterfactual, GlobalExplanation, LocalExplanation
from ebm_engine.model import Finding
from ebm_engine.released_pickles import register_released_modules
from ebm_engine.studies import Comparison, Tuning
from ebm_engine.training import Progress

__all__ = [
    "Comparison",
    "Counterfactual",
    "DataCheck",
    "DataError",
    "DataWarning",
    "EBMError",
    "ExplainableBoostingClassifier",
    "ExplainableBoostingRegressor",
    "ExplainableBoostingSurvival",
    "Finding",
    "GlobalExplanation",
    "LocalExplanation",
    "ModelFileError",
    "ParameterError",
    "Performance",
    "Progress",
    "Table",
    "Tuning",
    "band",
    "check_data",
    "compare",
    "counterfactuals",
    "diagnose",
    "evaluate",
    "explain_change",
    "load_model",
    "moved_shapes",
    "read_table",
    "retrain",
    "score_table",
    "simplify",
    "suggest_cutoff",
    "suggest_groups",
    "train_table",
    "tune",
    "validation_report",
]

register_released_modules()
