"""What happened in each row, beside what was expected."""

from dataclasses import dataclass, replace

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.data import Rows
from ebm_engine.errors import ParameterError
from ebm_engine.model import CoxLoss, Model, class_names
from ebm_engine.scoring import Outputs
from ebm_engine.text import listing


@dataclass(frozen=True, eq=False)
class Experience:
    """Experience has each row's `actual` and `expected` amount, or 0 or 1 and the probability.

    `rates` are the predictions per unit of `exposures`, which are 1 in a model without any. None
    of these is weighted. Rows with the same `groups` code are not independent. For a time to an
    event, the amounts are the events by the horizon, while the row was followed.
    """

    model: Model
    actual: Floats
    expected: Floats
    rates: Floats
    exposures: Floats
    weights: Floats
    groups: Ints | None

    def __len__(self) -> int:
        return len(self.actual)

    def take(self, chosen: Flags | Ints) -> "Experience":
        arrays = (one for one in vars(self).items() if isinstance(one[1], np.ndarray))
        return replace(self, **{name: array[chosen] for name, array in arrays})

    def totals(self, cells: Ints, values: Floats | float = 1.0) -> Floats:
        """Add up the weighted values in each cell."""
        return np.asarray(np.bincount(cells, self.weights * values), np.float64)


def is_exposure(model: Model, offset: Floats | None) -> bool:
    """Say whether the offset multiplies a predicted amount, as the log of an exposure does."""
    return offset is not None and not (model.predicts_chances or model.loss.link.is_additive)


def experience_of(rows: Rows, outputs: Outputs, klass: int) -> Experience:
    """Line up the rows and their predictions. `klass` is a position in the model's classes."""
    model, exposures = outputs.model, np.ones(len(rows))
    if isinstance(model.loss, CoxLoss):
        actual, expected = model.loss.events_by_horizon(rows.target, outputs.scores)
        weights = rows.weights_or_ones
        return Experience(model, actual, expected, outputs.values, exposures, weights, rows.groups)
    if model.classes is None:
        actual, expected = rows.values, outputs.expected[:, 0]
    else:
        actual, expected = (rows.codes == klass).astype(np.float64), outputs.probabilities[:, klass]
    rates = expected
    if rows.offset is not None and is_exposure(model, rows.offset):
        exposures, rates = np.exp(rows.offset[:, 0]), np.exp(outputs.term_scores[:, 0])
    return Experience(model, actual, expected, rates, exposures, rows.weights_or_ones, rows.groups)


def rival_predictions(outputs: Outputs, class_name: str | None) -> Floats:
    """Give another model's amounts, or its probabilities of the class of this name."""
    names = class_names(outputs.model)
    return of_class(outputs.probabilities if names else outputs.expected[:, 0], names, class_name)


def of_class(predictions: Floats, names: list[str], class_name: str | None) -> Floats:
    """Pick a class's column from another model's predictions. A regression has no `names`."""
    if class_name not in names and (names or class_name is not None):
        theirs = f"the classes {listing(names)}" if names else "a number"
        own = "a number" if class_name is None else f"the class {class_name!r}"
        raise ParameterError(f"The other model predicts {theirs}, and this model {own}.")
    return predictions if class_name is None else predictions[:, names.index(class_name)]
