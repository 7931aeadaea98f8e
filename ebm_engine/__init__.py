"""Explainable Boosting Machines: models that are sums of readable lookup tables."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ebm_engine.errors import DataError, DataWarning, EBMError, ModelFileError, ParameterError

if TYPE_CHECKING:
    from ebm_engine.data import Table, read_table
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
        suggest_formulas,
        suggest_groups,
        train_table,
        tune,
        validation_report,
    )
    from ebm_engine.evaluation import DataCheck, Performance
    from ebm_engine.explain import Counterfactual, GlobalExplanation, LocalExplanation
    from ebm_engine.model import Finding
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
    "suggest_formulas",
    "suggest_groups",
    "train_table",
    "tune",
    "validation_report",
]

# Each is loaded only if those before it lack a name, as scikit-learn alone takes over a second.
_PACKAGES = ("model", "data", "training", "evaluation", "explain", "studies", "estimators")
_IN_RELEASED_PICKLES = (
    *("_binning", "_edit", "_finding", "_losses", "_model"),
    *("_estimators", "_estimators.classifier", "_estimators.regressor"),
)


def _public(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    wanted = _PACKAGES if name[0].isupper() or name == "read_table" else _PACKAGES[-1:]
    packages = (import_module(f"{__name__}.{package}") for package in wanted)
    found = globals()[name] = next(getattr(one, name) for one in packages if name in one.__all__)
    return found


def _released(module: str, name: str) -> Any:
    if not name[0].isupper():  # tools look through every module for such names as __file__
        raise AttributeError(name)
    return import_module(f"{__name__}.released_pickles").released_class(module, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # a type checker would then accept any name
    __getattr__ = _public

for _name in _IN_RELEASED_PICKLES:
    _module = sys.modules[f"{__name__}.{_name}"] = ModuleType(f"{__name__}.{_name}")
    vars(_module).update(__getattr__=partial(_released, _name), __path__=[])
