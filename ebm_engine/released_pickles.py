"""Today's classes for those that released pickles name."""

from dataclasses import fields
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
    "_estimators.classifier": {"ExplainableBoostingClassifier": ExplainableBoostingClassifier},
    "_estimators.regressor": {"ExplainableBoostingRegressor": ExplainableBoostingRegressor},
    "_finding": {"Finding": Finding},
    "_losses": {loss.__name__: loss for loss in (LogLoss, SoftmaxLoss, SquaredError)}
    | {"TweedieDeviance": _ReleasedTweedie},
    "_model": {"Model": _ReleasedModel, "Term": _ReleasedTerm},
}


def released_class(module: str, name: str) -> type:
    if found := _CLASSES_BY_MODULE.get(module, {}).get(name):
        return found
    raise AttributeError(f"No released pickle has {name!r} in {module!r}.")
