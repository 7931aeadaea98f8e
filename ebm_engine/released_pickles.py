"""The modules that released pickles name, each made to offer the classes of today."""

import sys
from dataclasses import fields
from types import ModuleType
from typing import Any

import msgspec

from ebm_engine.estimators import ExplainableBoostingClassifier, ExplainableBoostingRegressor
from ebm_engine.model import (
    Edit,
    Feature,
    Finding,
    HoldoutMetrics,
    LogLoss,
    Model,
    Revision,
    SoftmaxLoss,
    Span,
    SquaredError,
    Term,
    TweedieDeviance,
    inferred_schema,
    stored_recipe,
)


def _become(released: Any, current: Any) -> None:
    released.__class__ = type(current)
    vars(released).update(vars(current))


class _ReleasedTerm:
    def __setstate__(self, state: dict[str, Any]) -> None:
        errors = state.pop("spread")
        _become(self, Term(standard_errors=errors, **state))


class _ReleasedModel:
    def __setstate__(self, state: dict[str, Any]) -> None:
        recipe, file = stored_recipe(state["recipe"])
        naming = state["target_name"], state["named_columns"]
        state |= {
            "schema": inferred_schema(state["features"], state["classes"], *naming, recipe, file),
            "recipe": recipe,
            "test_metrics": msgspec.convert(state["test_metrics"], HoldoutMetrics | None),
        }
        known = state.keys() & {one.name for one in fields(Model)}
        _become(self, Model(**{name: state[name] for name in known}))


class _ReleasedTweedie(TweedieDeviance):
    def __setstate__(self, state: dict[str, Any]) -> None:
        _become(self, TweedieDeviance(state["power"]))


_CLASSES_BY_MODULE: dict[str, dict[str, type]] = {
    "_binning": {"Feature": Feature},
    "_edit": {"Edit": Edit, "Revision": Revision, "Span": Span},
    "_estimators": {},
    "_estimators.classifier": {"ExplainableBoostingClassifier": ExplainableBoostingClassifier},
    "_estimators.regressor": {"ExplainableBoostingRegressor": ExplainableBoostingRegressor},
    "_finding": {"Finding": Finding},
    "_losses": {loss.__name__: loss for loss in (LogLoss, SoftmaxLoss, SquaredError)}
    | {"TweedieDeviance": _ReleasedTweedie},
    "_model": {"Model": _ReleasedModel, "Term": _ReleasedTerm},
}


def register_released_modules() -> None:
    for name, classes in _CLASSES_BY_MODULE.items():
        module = sys.modules[f"ebm_engine.{name}"] = ModuleType(f"ebm_engine.{name}")
        vars(module).update(classes, __path__=[])
