"""Times to an event, some of them censored, and the risk sets that they make."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints

_BELOW_ZERO = 1e-300  # so that a row censored at time zero has a sign too


def signed_times(times: Floats, events: Flags) -> Floats:
    """Pack each row into one number, as any other target: its time, negative if it is censored."""
    return np.where(events, np.abs(times), -np.abs(times) - _BELOW_ZERO)


def times_and_events(signed: Floats) -> tuple[Floats, Flags]:
    events = signed >= 0
    return np.where(events, signed, -signed - _BELOW_ZERO), events


@lru_cache(maxsize=1)  # training asks about the same rows after every sweep
def _in_order(signed: bytes) -> tuple[Floats, Ints]:
    return np.unique(times_and_events(np.frombuffer(signed))[0], return_inverse=True)


@dataclass(frozen=True, eq=False)
class FollowUp:
    """A FollowUp has rows' `signed` times. A row is at risk up to and including its own time."""

    signed: Floats
    weights: Floats

    @cached_property
    def events(self) -> Flags:
        return self.signed >= 0

    @cached_property
    def _distinct(self) -> tuple[Floats, Ints]:
        return _in_order(self.signed.astype(np.float64).tobytes())

    @property
    def times(self) -> Floats:
        """Return the distinct times, in order."""
        return self._distinct[0]

    @property
    def places(self) -> Ints:
        """Return each row's position in `times`."""
        return self._distinct[1]

    def at_each_time(self, amounts: Floats | Flags) -> Floats:
        return np.bincount(self.places, self.weights * amounts, len(self.times)).astype(np.float64)

    def at_risk(self, amounts: Floats) -> Floats:
        """Sum the weighted amounts of the rows that are at risk at each time."""
        return self.at_each_time(amounts)[::-1].cumsum()[::-1]

    @cached_property
    def deaths(self) -> Floats:
        """Return the weight of the events at each time."""
        return self.at_each_time(self.events)

    def hazards(self, ratios: Floats) -> Floats:
        """Return Breslow's estimate of the baseline hazard at each time, given hazard ratios."""
        return np.asarray(self.deaths / np.maximum(self.at_risk(ratios), _BELOW_ZERO))
