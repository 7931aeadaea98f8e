"""The search for the cheapest bins that bring a row's score to a goal.

A change of a number or an ordered level costs the share of training rows that it passes. Any other
change costs a half, and each changed feature a little more.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.explain.followers import Followers
from ebm_engine.explain.support import Clashes, RowBins, bin_rows, supported_bins
from ebm_engine.model import MISSING, Bins, Model
from ebm_engine.scoring import UP

MOST_CHANGES = 4
_COST_OF_A_LEVEL, _COST_OF_A_FEATURE = 0.5, 0.1
_BEAM, _MOST_FEATURES = 16, 40

Margin = Callable[[Floats], Floats]  # from scores of shape (n, classes); above 0 meets the goal
_State = tuple[float, float, RowBins, Floats]  # the margin, the cost, the changes and the scores


class ChangeSearch:
    """A ChangeSearch is a beam search over some features' bins, on the whole score with pairs.

    `allowed` maps each feature that may change to "up", "down" or None. `seen` has the bins of
    some real rows, and rules out combinations of values that they never have. `followers` move the
    formulas along.
    """

    def __init__(
        self,
        model: Model,
        own: RowBins,
        scores: Floats,
        margin: Margin,
        allowed: Mapping[int, str | None],
        seen: Bins,
        followers: Followers,
    ) -> None:
        self._own, self._scores, self._margin = own, scores, margin
        self._followers = followers
        moved = {at: {at, *followers.of(at)} for at in allowed}
        self._terms = {at: [t for t in model.terms if moved[at] & {*t.features}] for at in allowed}
        reach = {at: sum(np.ptp(t.scores) for t in terms) for at, terms in self._terms.items()}
        strongest = sorted(allowed, key=lambda at: -reach[at])[:_MOST_FEATURES]
        self._costs = {at: _costs(model, at, own[at], allowed[at]) for at in strongest}
        self._clashes = Clashes(model, own, strongest, seen)
        self._pairs = [
            t.features for t in model.terms if t.is_pair and set(t.features) <= set(strongest)
        ]
        self._model = model

    def cost(self, changes: RowBins) -> float:
        return float(sum(self._costs[at][found] for at, found in changes.items()))

    def _sweep(self, changes: RowBins, scores: Floats, at: int) -> Floats:
        """Return the scores with one more feature set to each of its bins."""
        now, size = {**self._own, **changes}, len(self._costs[at])
        bins: dict[int, Ints] = {
            other: np.full(size + 1, now[other]) for t in self._terms[at] for other in t.features
        }
        bins[at][:size] = np.arange(size)
        bins |= self._followers.bins({**changes, at: bins[at]}, size + 1)
        total = np.sum([term.contributions(bins) for term in self._terms[at]], axis=0)
        return np.asarray(scores + total[:size] - total[size])

    def _free_bins(self, changes: RowBins, at: int) -> Flags:
        size = len(self._costs[at])
        is_usual = self._followers.are_usual({**changes, at: np.arange(size)}, size)
        return self._clashes.free_bins(changes, at) & is_usual

    def _is_possible(self, changes: RowBins) -> bool:
        return not self._clashes.any_in(changes) and bool(self._followers.are_usual(changes)[0])

    def _steps(self, changes: RowBins, scores: Floats) -> Iterator[tuple[RowBins, Floats]]:
        """Yield each other feature's cheapest bin that meets the goal, or else its best two."""
        before = self._margin(scores)[0]
        for at, costs in self._costs.items():
            if at not in changes and np.isfinite(costs).any():
                swept = self._sweep(changes, scores, at)
                margins = np.where(np.isfinite(costs), self._margin(swept), -np.inf)
                if (meets := (margins > 0) & self._free_bins(changes, at)).any():
                    chosen = {np.where(meets, costs, np.inf).argmin()}
                else:
                    gains = (margins - before) / np.where(np.isfinite(costs), costs, 1)
                    chosen = {margins.argmax(), gains.argmax()}
                yield from (({**changes, at: int(found)}, swept[[found]]) for found in chosen)

    def _halves_of_pairs(self) -> Iterator[tuple[RowBins, Floats]]:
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

    def _shrunk(self, changes: RowBins, scores: Floats) -> RowBins:
        """Pull each change back as far as the goal allows, perhaps all the way."""
        kept = dict(changes)
        for at in sorted(changes, key=lambda at: -self._costs[at][changes[at]]):
            swept, costs = self._sweep(kept, scores, at), self._costs[at].copy()
            if self._own[at] >= 0:
                costs[self._own[at]] = 0
            meets = (self._margin(swept) > 0) & self._free_bins(kept, at)
            kept[at] = int(np.where(meets, costs, np.inf).argmin())
            scores = swept[[kept[at]]]
        return {at: found for at, found in kept.items() if found != self._own[at]}

    def solutions(self) -> Iterator[RowBins]:
        """Yield the solutions, cheapest first. None changes all the features of a cheaper one."""
        start, found = self._margin(self._scores)[0], []
        beam: list[tuple[RowBins, Floats]] = [({}, self._scores)]
        for depth in range(MOST_CHANGES):
            steps = {
                frozenset(new.items()): (new, s) for state in beam for new, s in self._steps(*state)
            }
            states = [(self._margin(s)[0], self.cost(new), new, s) for new, s in steps.values()]
            met: list[_State] = []
            short: list[_State] = []  # where one more change may also mend a clash
            for one in states:
                (met if one[0] > 0 and self._is_possible(one[2]) else short).append(one)
            met.sort(key=lambda one: one[1])
            found += [self._shrunk(*one[2:]) for one in met[: 3 * _BEAM]]
            furthest = sorted(short, key=lambda one: -one[0])[: _BEAM // 2]
            thriftiest = sorted(short, key=lambda one: (start - one[0]) / one[1])[:_BEAM]
            beam = [one[2:] for one in furthest + thriftiest]
            beam += [] if depth else self._halves_of_pairs()
        given: list[set[int]] = []
        for changes in sorted(found, key=self.cost):
            if changes and not any(earlier <= set(changes) for earlier in given):
                given.append(set(changes))
                yield changes


def _costs(model: Model, position: int, own: int, direction: str | None) -> Floats:
    """Return the cost of moving to each bin.

    It is infinite for staying, for a bin without support, and for going the wrong way. A value that
    is missing can go neither up nor down.
    """
    feature = model.features[position]
    costs, bins = np.full(feature.n_bins, _COST_OF_A_LEVEL), np.arange(feature.n_bins)
    if feature.kind != "nominal" and own > MISSING:
        rows = bin_rows(model, position)
        ranks = (rows.cumsum() - rows / 2) / max(rows.sum(), 1)
        costs = np.abs(ranks - ranks[own])
    is_open = supported_bins(model, position) & (bins != own)
    if direction is not None:
        is_open &= (own > MISSING) & ((bins > own) == (direction == UP))
    return np.where(is_open, costs + _COST_OF_A_FEATURE, np.inf)
