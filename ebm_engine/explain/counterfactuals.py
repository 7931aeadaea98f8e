"""The smallest changes to a row that bring its prediction to a goal.

A change of a number or an ordered level costs the share of training rows that it passes. Any other
change costs a half, and each changed feature a little more.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from ebm_engine.arrays import Floats, Ints
from ebm_engine.errors import ParameterError
from ebm_engine.explain.terms import as_dates
from ebm_engine.model import MISSING, THIN_ROWS, Model, class_names, clock_column
from ebm_engine.scoring import Predictions, score
from ebm_engine.text import CLOCK_KINDS, level_name, listing

MOST_CHANGES = 4
_COST_OF_A_LEVEL, _COST_OF_A_FEATURE = 0.5, 0.1
_BEAM, _MOST_FEATURES = 16, 40

Margin = Callable[[Floats], Floats]  # from scores of shape (n, classes); above 0 meets the goal
_Bins = Mapping[int, int]  # the new bin of each changed feature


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
    """

    changes: dict[str, Any]
    prediction: Any
    probability: float | None
    distance: float


def goal_margin(model: Model, scores: Floats, goal: Any) -> Margin:
    """Return a function of scores that is above 0 where they meet the goal.

    The goal is a class, a number to reach or, with two classes, a probability of the second. None
    means the other of two classes.
    """
    names, predicted = class_names(model), int(Predictions(model, scores).class_positions[0])
    is_number = isinstance(goal, float | int | np.number) and np.isfinite(goal)
    if goal is not None and level_name(goal) in names:
        if (klass := names.index(level_name(goal))) == predicted:
            raise ParameterError(f"The row is already predicted to be {names[klass]!r}.")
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
                else "a number" + " above 0" * (low == 0)
            )
            raise ParameterError(f"The goal must be {wanted}, not {goal!r}.")
        line = float(model.loss.link.apply(np.array(float(goal))))
        sign = 1 if line > scores[0, 0] else -1
    return lambda found: np.asarray(sign * (found[:, 0] - line))


class _Search:
    """A _Search is a beam search over the allowed features' bins, on the whole score with pairs."""

    def __init__(
        self, model: Model, own: _Bins, scores: Floats, margin: Margin, allowed: list[int]
    ) -> None:
        self._own, self._scores, self._margin = own, scores, margin
        self._terms = {at: [t for t in model.terms if at in t.features] for at in allowed}
        reach = {at: sum(np.ptp(t.scores) for t in terms) for at, terms in self._terms.items()}
        strongest = sorted(allowed, key=lambda at: -reach[at])[:_MOST_FEATURES]
        self._costs = {at: _costs(model, at, own[at]) for at in strongest}
        self._pairs = [
            t.features for t in model.terms if t.is_pair and set(t.features) <= set(strongest)
        ]
        self._model = model

    def cost(self, changes: _Bins) -> float:
        return float(sum(self._costs[at][found] for at, found in changes.items()))

    def _sweep(self, changes: _Bins, scores: Floats, at: int) -> Floats:
        """Return the scores with one more feature set to each of its bins."""
        now, size = {**self._own, **changes}, len(self._costs[at])
        bins: dict[int, Ints] = {
            other: np.full(size + 1, now[other]) for t in self._terms[at] for other in t.features
        }
        bins[at][:size] = np.arange(size)
        total = np.sum([term.contributions(bins) for term in self._terms[at]], axis=0)
        return np.asarray(scores + total[:size] - total[size])

    def _steps(self, changes: _Bins, scores: Floats) -> Iterator[tuple[_Bins, Floats]]:
        """Yield each other feature's cheapest bin that meets the goal, or else its best two."""
        before = self._margin(scores)[0]
        for at, costs in self._costs.items():
            if at not in changes and np.isfinite(costs).any():
                swept = self._sweep(changes, scores, at)
                margins = np.where(np.isfinite(costs), self._margin(swept), -np.inf)
                if (margins > 0).any():
                    chosen = {np.where(margins > 0, costs, np.inf).argmin()}
                else:
                    gains = (margins - before) / np.where(np.isfinite(costs), costs, 1)
                    chosen = {margins.argmax(), gains.argmax()}
                yield from (({**changes, at: int(found)}, swept[[found]]) for found in chosen)

    def _halves_of_pairs(self) -> Iterator[tuple[_Bins, Floats]]:
        """Yield half of a strong pair's best move, which may do nothing without its other half."""
        pairs = [term for term in self._model.terms if term.features in self._pairs]
        for term in sorted(pairs, key=lambda term: -np.ptp(term.scores))[: _BEAM // 2]:
            own = term.contributions({at: np.array([self._own[at]]) for at in term.features})
            moved = self._scores + term.scores.reshape(term.counts.size, -1) - own
            best = np.where(term.counts.ravel() > 0, self._margin(moved), -np.inf).argmax()
            at = term.features[0]
            costs = np.where(term.axes[0] == best // term.counts.shape[1], self._costs[at], np.inf)
            if np.isfinite(costs).any():
                found = int(costs.argmin())
                yield {at: found}, self._sweep({}, self._scores, at)[[found]]

    def _shrunk(self, changes: _Bins, scores: Floats) -> _Bins:
        """Pull each change back as far as the goal allows, perhaps all the way."""
        kept = dict(changes)
        for at in sorted(changes, key=lambda at: -self._costs[at][changes[at]]):
            swept, costs = self._sweep(kept, scores, at), self._costs[at].copy()
            if self._own[at] >= 0:
                costs[self._own[at]] = 0
            kept[at] = int(np.where(self._margin(swept) > 0, costs, np.inf).argmin())
            scores = swept[[kept[at]]]
        return {at: found for at, found in kept.items() if found != self._own[at]}

    def solutions(self) -> Iterator[_Bins]:
        """Yield the solutions, cheapest first. None changes all the features of a cheaper one."""
        start, found = self._margin(self._scores)[0], []
        beam: list[tuple[_Bins, Floats]] = [({}, self._scores)]
        for depth in range(MOST_CHANGES):
            steps = {
                frozenset(new.items()): (new, s) for state in beam for new, s in self._steps(*state)
            }
            states = [(self._margin(s)[0], self.cost(new), new, s) for new, s in steps.values()]
            met = sorted((one for one in states if one[0] > 0), key=lambda one: one[1])
            found += [self._shrunk(*one[2:]) for one in met[: 3 * _BEAM]]
            short = [one for one in states if one[0] <= 0]
            furthest = sorted(short, key=lambda one: -one[0])[: _BEAM // 2]
            thriftiest = sorted(short, key=lambda one: (start - one[0]) / one[1])[:_BEAM]
            beam = [one[2:] for one in furthest + thriftiest]
            beam += [] if depth else self._halves_of_pairs()
        given: list[set[int]] = []
        for changes in sorted(found, key=self.cost):
            if changes and not any(earlier <= set(changes) for earlier in given):
                given.append(set(changes))
                yield changes


def _costs(model: Model, position: int, own: int) -> Floats:
    """Return the cost of moving to each bin.

    It is infinite for staying, for becoming missing, and for a rare level.
    """
    feature, main = model.features[position], model.main_term(position)
    costs = np.full(feature.n_bins, _COST_OF_A_LEVEL)
    if feature.kind != "nominal" and own > MISSING:
        rows = np.ones(feature.n_bins) if main is None else main.counts
        ranks = (rows.cumsum() - rows / 2) / rows[1:].sum()
        costs = np.abs(ranks - ranks[own])
    costs[[MISSING, max(own, MISSING)]] = np.inf
    if main is not None:
        is_choosy = feature.kind == "nominal" and main.counts.max() >= 10 * THIN_ROWS
        costs[main.counts < (THIN_ROWS if is_choosy else 1)] = np.inf
    return np.asarray(costs + _COST_OF_A_FEATURE)


def _seen_value(model: Model, position: int, own: int, found: int) -> Any:
    """Return the training value in that bin that is nearest to the row's own."""
    feature = model.features[position]
    if feature.has_levels:
        return feature.levels[found - 1]
    value = (feature.lowest if found > own else feature.highest)[found - 1 : found]
    if feature.kind in CLOCK_KINDS:
        return clock_column(value, feature.kind)[0]
    return as_dates(value)[0] if feature.kind == "date" else float(value[0])


def changed_row(row: pd.DataFrame, changes: Mapping[str, Any]) -> pd.DataFrame:
    changed = row.copy()
    for name, value in changes.items():
        changed[name] = [value]
    return changed


def find_counterfactuals(
    model: Model,
    row: pd.DataFrame,
    goal: Any,
    allowed: Sequence[str],
    most: int,
    offset: Floats | None = None,
) -> list[Counterfactual]:
    """Find the cheapest changes that bring a row to the goal.

    `row` is a frame of one row. Each result is confirmed by scoring the changed row afresh.
    """

    outputs = score(model, row, offset)
    if not np.isfinite(scores := outputs.scores).all():
        raise ParameterError("Without an exposure above 0, no feature moves this row's prediction.")
    own = {position: int(found[0]) for position, found in outputs.bins.items()}
    margin = goal_margin(model, scores, goal)
    search = _Search(
        model, own, scores, margin, [at for at in own if model.features[at].name in allowed]
    )

    def confirmed() -> Iterator[Counterfactual]:
        for bins in search.solutions():
            changes = {
                model.features[at].name: _seen_value(model, at, own[at], to)
                for at, to in bins.items()
            }
            after = score(model, changed_row(row, changes), offset)
            if margin(after.scores)[0] > 0:
                chance = None
                if model.classes is not None:
                    chance = float(after.probabilities[0, after.class_positions[0]])
                yield Counterfactual(changes, after.values.tolist()[0], chance, search.cost(bins))

    return list(islice(confirmed(), most))
