"""Threads for one fit. The work is split the same way however many there are."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
from joblib import effective_n_jobs

Item = TypeVar("Item")
Result = TypeVar("Result")

ROWS_WORTH_THREADS = 1 << 16
# Float32 sums lose digits as they grow, so stripes are summed apart and then added in float64.
_MOST_STRIPE_ROWS = 1 << 17


def stripes(rows: int) -> list[slice]:
    """Split the rows into equal runs, in a number that two or four threads can share evenly."""
    count = 1 if rows < ROWS_WORTH_THREADS else 4 * -(-rows // (4 * _MOST_STRIPE_ROWS))
    edges = np.linspace(0, rows, count + 1).astype(int).tolist()
    return [slice(start, stop) for start, stop in pairwise(edges)]


class Workers:
    def __init__(self, n_jobs: int | None) -> None:
        self.threads = int(effective_n_jobs(None if n_jobs is None else int(n_jobs)))
        self._pool = ThreadPoolExecutor(max(1, self.threads - 1))

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.shutdown()

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Run `work` on each item, and return the results in order.

        The calling thread takes the first share.
        """
        size = max(1, -(-len(items) // self.threads))

        def run_share(start: int) -> list[Result]:
            return [work(item) for item in items[start : start + size]]

        others = [self._pool.submit(run_share, start) for start in range(size, len(items), size)]
        return run_share(0) + [result for share in others for result in share.result()]
