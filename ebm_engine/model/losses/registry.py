"""The objectives that users can name, and the loss of each."""

import re
from importlib import import_module

from ebm_engine.errors import ParameterError
from ebm_engine.model.losses.cox import CoxLoss
from ebm_engine.model.losses.log_loss import LogLoss, SoftmaxLoss
from ebm_engine.model.losses.loss import Loss, Objective
from ebm_engine.text import either

# A new file of losses is registered here. The Train page offers them in this order.
_FILES = (
    "squared_error",
    "tweedie",
    "pseudo_huber",
    "log_error",
    "quantile",
)

OBJECTIVES = {
    objective.name: objective
    for file in _FILES
    for objective in import_module(f"{__package__}.{file}").OFFERED
}
USUAL_OBJECTIVE, MULTIPLYING_OBJECTIVE, AUTOMATIC = "rmse", "poisson_deviance", "auto"
OBJECTIVE_WITH_EXPOSURE = MULTIPLYING_OBJECTIVE

_SPELLING = re.compile(r"(\w+)(?:\s*:\s*(\w+)\s*=\s*((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?))?")


def find_objective(text: object) -> tuple[Objective, float | None]:
    """Return the regression objective that the text names, and any value of its option."""
    if found := _SPELLING.fullmatch(text.strip().lower() if isinstance(text, str) else ""):
        name, option_name, value = found.groups()
        for objective in OBJECTIVES.values():
            if name not in (objective.name, objective.alias):
                continue
            if option_name is None:
                return objective, None
            option = objective.option
            if (
                option
                and option.name == option_name
                and option.lowest <= float(value) <= option.highest
            ):
                return objective, float(value)
    spellings = [
        f"{one.spelled('P')!r} with P from {one.option.lowest:g} to {one.option.highest:g}"
        if one.option and one.option.default
        else repr(one.name)
        for one in OBJECTIVES.values()
    ]
    spellings.append(repr(AUTOMATIC))
    raise ParameterError(f"objective must be {either(spellings, len(spellings))}, not {text!r}.")


def is_automatic(choice: object) -> bool:
    return isinstance(choice, str) and choice == AUTOMATIC


def is_for_classes(objective: object) -> bool:
    return isinstance(objective, str) and objective == LogLoss.objective


def is_for_survival(objective: object) -> bool:
    return isinstance(objective, str) and objective == CoxLoss.objective


def find_loss(objective: object, n_classes: int | None = None) -> Loss:
    """Return the loss for this many classes, or for a number."""
    if n_classes is None:
        if is_for_survival(objective):
            return CoxLoss()
        found, value = find_objective(objective)
        return found.loss(value)
    if not is_for_classes(objective):
        raise ParameterError(f"objective must be 'log_loss' for a classifier, not {objective!r}.")
    return LogLoss() if n_classes == 2 else SoftmaxLoss()


def every_loss() -> list[Loss]:
    """Return one loss of each objective, with its option at the default."""
    return [LogLoss(), SoftmaxLoss(), *(one.loss() for one in OBJECTIVES.values()), CoxLoss()]
