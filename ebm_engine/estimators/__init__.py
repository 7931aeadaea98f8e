"""The public API: thin scikit-learn classes, and the functions that take them."""

from ebm_engine.estimators.advice import counterfactuals
from ebm_engine.estimators.classifier import ExplainableBoostingClassifier
from ebm_engine.estimators.grouping import suggest_groups
from ebm_engine.estimators.judging import evaluate, explain_change
from ebm_engine.estimators.loading import load_model
from ebm_engine.estimators.questions import (
    check_data,
    compare,
    diagnose,
    simplify,
    suggest_cutoff,
    tune,
)
from ebm_engine.estimators.regressor import ExplainableBoostingRegressor
from ebm_engine.estimators.reshaping import band, moved_shapes, retrain
from ebm_engine.estimators.suggesting import suggest_formulas
from ebm_engine.estimators.survival import ExplainableBoostingSurvival
from ebm_engine.estimators.tables import score_table, train_table
from ebm_engine.estimators.validating import validation_report

__all__ = [
    "ExplainableBoostingClassifier",
    "ExplainableBoostingRegressor",
    "ExplainableBoostingSurvival",
    "band",
    "check_data",
    "compare",
    "counterfactuals",
    "diagnose",
    "evaluate",
    "explain_change",
    "load_model",
    "moved_shapes",
    "retrain",
    "score_table",
    "simplify",
    "suggest_cutoff",
    "suggest_formulas",
    "suggest_groups",
    "train_table",
    "tune",
    "validation_report",
]
