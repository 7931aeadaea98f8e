"""The order of visits. A schedule yields after each sweep, with the trees that it grew per term."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

import numpy as np

from ebm_engine.training.boosted_terms import BoostedTerm
from ebm_engine.training.booster import Booster

# With many rows, a pass costs far more than a tree and noise is fitted late: take fewer passes.
_FEW_ROWS, _MANY_ROWS = 15_000, 300_000
# Main effects fall more slowly, as correlated features need many turns to share their credit.
_MAIN_DECAY, _PAIR_DECAY = (0.75, 0.45), (0.5, 0.4)
_MAIN_TREES_PER_VISIT, _PAIR_TREES_PER_VISIT = (100, 600), (15, 300)
# A term whose gain is below this share of the threshold is looked at only every few sweeps.
_NEAR_THRESHOLD, _SWEEPS_BETWEEN_LOOKS = 0.8, 4
_LEAST_GAIN, _MOST_LAST_SWEEPS, _LAST_TREES_PER_VISIT = 1e-9, 50, 4
# Trees at a rate below this hardly differ from one to the next, so several are taken as one step.
_LEAST_STEP = 0.25
# A tree is a mean over many cuts, and falls short of the best step, a pair's most of all. So it is
# taken up to this many times over, in a step this long. Below 2, any such mean lowers the loss.
_NO_REPEATS, _MAIN_REPEATS, _PAIR_REPEATS = (1, 1.0), (2, 1.0), (3, 1.5)
_STEPS_TO_SETTLE = 10  # a long step may overshoot, so the last few before `max_rounds` are short
_ROWS_WORTH_GROUPING = 5000


@dataclass(eq=False)
class Slot:
    """A Slot is one class of one term. `gain` is what the last visit left unfitted."""

    term: BoostedTerm
    klass: int
    trees: int = 0
    gain: float = math.inf


def _for_size(booster: Booster, ends: tuple[float, float]) -> float:
    """Return the first value for few rows, the second for many, and a geometric blend between."""
    rows = min(max(booster.state.outcome.rows, _FEW_ROWS), _MANY_ROWS)
    share = math.log(rows / _FEW_ROWS, _MANY_ROWS / _FEW_ROWS)
    return float(ends[0] * (ends[1] / ends[0]) ** share)


def cyclic_sweeps(booster: Booster, slots: Sequence[Slot]) -> Iterator[int]:
    for _ in range(max(slot.trees for slot in slots), booster.settings.max_rounds):
        for slot in slots:
            slot.trees += booster.visit(slot.term, slot.klass, 0.0, booster.settings.rate, 1)[0]
        yield 1


def fast_sweeps(booster: Booster, slots: Sequence[Slot], rng: np.random.Generator) -> Iterator[int]:
    """Fit strong terms first and noise last.

    A term takes trees while they beat a falling threshold.
    """
    for slot in slots:
        _, slot.gain = booster.visit(slot.term, slot.klass, 1e30, 1.0, 1)
    is_pairs = slots[0].term.is_pair
    threshold, decay = math.inf, _for_size(booster, _PAIR_DECAY if is_pairs else _MAIN_DECAY)
    usual = _for_size(booster, _PAIR_TREES_PER_VISIT if is_pairs else _MAIN_TREES_PER_VISIT)
    for sweep in count():
        slots = [slot for slot in slots if slot.trees < booster.settings.max_rounds]
        threshold = decay * min(threshold, max((slot.gain for slot in slots), default=0))
        if threshold < _LEAST_GAIN:
            break
        trees = 1
        for position in _shuffled(booster, slots, rng):
            is_due = (sweep + position) % _SWEEPS_BETWEEN_LOOKS == 0
            if is_due or slots[position].gain > _NEAR_THRESHOLD * threshold:
                trees = max(trees, _visit(booster, slots[position], threshold, usual))
        yield trees
    yield from _last_sweeps(booster, slots)


def _last_sweeps(booster: Booster, slots: Sequence[Slot]) -> Iterator[int]:
    """Go on once the threshold is spent, as a few correlated terms may still be sharing credit."""
    for _ in range(_MOST_LAST_SWEEPS):
        slots = [slot for slot in slots if slot.trees < booster.settings.max_rounds]
        grown = [_visit(booster, slot, _LEAST_GAIN, _LAST_TREES_PER_VISIT) for slot in slots]
        if not any(grown):
            return
        yield max(grown)


def _shuffled(booster: Booster, slots: Sequence[Slot], rng: np.random.Generator) -> list[int]:
    """Order a sweep. With many rows, each class has one turn, while its scores are in the cache."""
    order: list[int] = rng.permutation(len(slots)).tolist()
    outcome = booster.state.outcome
    if outcome.classes > 1 and outcome.rows >= _ROWS_WORTH_GROUPING:
        turns = rng.permutation(outcome.classes).tolist()
        order.sort(key=lambda at: turns[slots[at].klass])
    return order


@lru_cache(maxsize=4096)  # on a small table, this would cost as much as a pass over the rows
def _steps(
    rate: float, left: int, usual_trees: float, most_repeats: tuple[int, float]
) -> tuple[float, int, int]:
    """Return a step's length, the most steps in a visit, and how many trees each stands for."""
    merged = min(math.ceil(_LEAST_STEP / rate), left)
    step, (times, longest) = 1 - (1 - rate) ** merged, most_repeats
    repeats = max(min(times, int(longest / step), left // merged // _STEPS_TO_SETTLE), 1)
    most = math.ceil(usual_trees * max(1, 0.5 / step) / repeats)
    return step * repeats, min(most, left // (merged * repeats)), merged * repeats


def _visit(booster: Booster, slot: Slot, threshold: float, usual_trees: float) -> int:
    term, settings = slot.term, booster.settings
    repeats = _PAIR_REPEATS if term.is_pair else _MAIN_REPEATS if term.has_cuts else _NO_REPEATS
    step, most, each = _steps(settings.rate, settings.max_rounds - slot.trees, usual_trees, repeats)
    steps, slot.gain = booster.visit(term, slot.klass, threshold, step, most)
    slot.trees += steps * each
    return steps * each
