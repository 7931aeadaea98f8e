"""The smallest changes to a row that bring its prediction to a goal."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from ebm_engine.arrays import Floats
from ebm_engine.data import with_changes
from ebm_engine.errors import ParameterError
from ebm_engine.explain.change_search import ChangeSearch, Margin
from ebm_engine.explain.followers import Followers, bound_features, with_inputs_as_features
from ebm_engine.explain.support import MOST_SEEN_ROWS, RowBins, nearby_rows
from ebm_engine.explain.terms import as_dates
from ebm_engine.model import Model, class_names, class_titles, clock_column
from ebm_engine.scoring import DIRECTIONS, Predictions, score
from ebm_engine.text import CLOCK_KINDS, level_name, listing


@dataclass(frozen=True)
class Counterfactual:
    """Changes to one row, and what the model then predicts.

    Attributes
    ----------
    changes : dict
        The new value of each changed feature, by name.
    prediction : label or float
        The class or number.
    probability : float or None
        The probability of the predicted class, or None for a number.
    distance : float
        The size of the changes, which ranks them.
    goal_class : label or None
        The one class that all the answers speak of: the goal, or else the second of two.
    goal_probability : float or None
        The probability of that class, whichever is predicted.
    support : dict
        For each changed feature, the training rows at its new value or close to it.
    """

    changes: dict[str, Any]
    prediction: Any
    probability: float | None
    distance: float
    goal_class: Any = None
    goal_probability: float | None = None
    support: dict[str, int] = field(default_factory=dict)


def goal_margin(model: Model, scores: Floats, goal: Any) -> Margin:
    """Return a function of scores that is above 0 where they meet the goal.

    The goal is a class, a number to reach or, with two classes, a probability of the second. None
    means the other of two classes.
    """
    names, predicted = class_names(model), int(Predictions(model, scores).class_positions[0])
    is_number = isinstance(goal, float | int | np.number) and np.isfinite(goal)
    if goal is not None and level_name(goal) in names:
        if (klass := names.index(level_name(goal))) == predicted:
            raise ParameterError(
                f"The row is already predicted to be {class_titles(model)[klass]!r}."
            )
        if model.is_multiclass:
            return lambda found: found[:, klass] - np.delete(found, klass, axis=1).max(axis=1)
        goal = None
    if model.is_multiclass:
        raise ParameterError(f"The goal must be one of {listing(names, 20)}, not {goal!r}.")
    if names and goal is None:
        if model.cutoff in (0, 1):
            raise ParameterError(f"No probability can cross a cut-off of {model.cutoff:g}.")
        line, sign = logit(model.cutoff), 1 - 2 * predicted
    else:
        low, high = model.loss.link.bounds
        if not (is_number and low < goal < high):
            wanted = (
                "a class, or a probability between 0 and 1"
                if names
                else "a number" + " above 0" * (low == 0) + " and below 1" * (high == 1)
            )
            raise ParameterError(f"The goal must be {wanted}, not {goal!r}.")
        line = float(model.loss.link.apply(np.array(float(goal))))
        sign = 1 if line > scores[0, 0] else -1
    return lambda found: np.asarray(sign * (found[:, 0] - line))


def _seen_value(model: Model, position: int, own: int, found: int) -> Any:
    """Return the training value in that bin that is nearest to the row's own."""
    feature = model.features[position]
    if feature.has_levels:
        return feature.levels[found - 1]
    value = (feature.lowest if found > own else feature.highest)[found - 1 : found]
    if feature.kind in CLOCK_KINDS:
        return clock_column(value, feature.kind)[0]
    return as_dates(value)[0] if feature.kind == "date" else float(value[0])


def _followers(model: Model, row: pd.DataFrame, own: RowBins, free: Iterable[int]) -> Followers:
    read = {name for formula in model.used_formulas.values() for name in formula.columns}
    values = {
        at: pd.Series([_seen_value(model, at, own[at], to) for to in range(1, feature.n_bins)])
        for at in free
        if (feature := model.features[at]).name in read
    }
    return Followers(model, row, own, values)


def _check_directions(model: Model, allowed: Mapping[str, str | None]) -> None:
    for feature in model.features:
        if (direction := allowed.get(feature.name)) is None:
            continue
        if not (isinstance(direction, str) and direction in DIRECTIONS):
            raise ParameterError(
                f"The direction of {feature.name!r} must be 'up' or 'down', not {direction!r:.40}."
            )
        if formula := model.schema.formulas.get(feature.name):
            raise ParameterError(
                f"{feature.name!r} is a formula, which follows its columns. Give a direction for "
                f"{listing(formula.columns)} instead."
            )
        if feature.kind == "nominal":
            raise ParameterError(
                f"The levels of {feature.name!r} have no order, so it cannot go only {direction}."
            )


def find_counterfactuals(
    model: Model,
    row: pd.DataFrame,
    goal: Any,
    allowed: Mapping[str, str | None],
    most: int,
    offset: Floats | None = None,
    seen: pd.DataFrame | None = None,
) -> list[Counterfactual]:
    """Find the cheapest changes that bring a row to the goal.

    `row` is a frame of one row. `allowed` maps each feature that may change to "up", "down" or None
    for either way. No answer combines two values that the rows in `seen` keep apart. Each is
    confirmed by scoring the changed row afresh.

    Formulas follow their columns. A column that only they use needs `seen` to be changed.
    """
    if seen is not None and len(seen) > MOST_SEEN_ROWS:
        seen = seen.sample(MOST_SEEN_ROWS, random_state=0)
    if seen is not None and model.used_formulas:
        model = with_inputs_as_features(model, seen)
    _check_directions(model, allowed)
    outputs = score(model, row, offset)
    if not np.isfinite(scores := outputs.scores).all():
        raise ParameterError("Without an exposure above 0, no feature moves this row's prediction.")
    own = {position: int(found[0]) for position, found in outputs.bins.items()}
    margin, classes = goal_margin(model, scores, goal), class_names(model)
    is_class = goal is not None and level_name(goal) in classes
    spoken_of = classes.index(level_name(goal)) if is_class else 1
    names = {at: model.features[at].name for at in own}
    free = allowed.keys() - bound_features(model)
    ways = {at: allowed[name] for at, name in names.items() if name in free}
    seen_bins = {} if seen is None else model.bins(seen)
    seen_bins = {at: bins for at, bins in seen_bins.items() if names[at] not in model.used_formulas}
    followers = _followers(model, row, own, ways)
    search = ChangeSearch(model, own, scores, margin, ways, seen_bins, followers)

    def confirmed() -> Iterator[Counterfactual]:
        for bins in search.solutions():
            changes = {names[at]: _seen_value(model, at, own[at], to) for at, to in bins.items()}
            after = score(model, with_changes(model, row, changes), offset)
            if margin(after.scores)[0] <= 0:
                continue
            support = {names[at]: round(nearby_rows(model, at)[to]) for at, to in bins.items()}
            found = Counterfactual(
                changes, after.values.tolist()[0], None, search.cost(bins), support=support
            )
            if model.classes is not None:
                chances = after.probabilities[0].tolist()
                found = replace(
                    found,
                    probability=chances[after.class_positions[0]],
                    goal_class=model.classes.tolist()[spoken_of],
                    goal_probability=chances[spoken_of],
                )
            yield found

    return list(islice(confirmed(), most))
