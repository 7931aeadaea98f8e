"""Counting the pairs of rows whose risks are in the order of their events."""

import numpy as np

from ebm_engine.arrays import Flags, Floats, Ints
from ebm_engine.kernels.jit import kernel


@kernel
def count_concordant(steps: Ints, events: Flags, ranks: Ints, weights: Floats, out: Floats) -> None:
    """Store the weight of the concordant pairs, and of all that compare, for each line of weights.

    Rows come latest first, and those of one step do not compare. `ranks` of risk start at 1.
    """
    size = ranks.max() + 1
    for line in range(len(weights)):
        tree, at_rank, own = np.zeros(size), np.zeros(size), weights[line]  # a Fenwick tree
        added, total, concordant, compared = 0, 0.0, 0.0, 0.0
        for row in range(len(steps)):
            while steps[added] != steps[row]:
                node = ranks[added]
                at_rank[node] += own[added]
                while node < size:
                    tree[node] += own[added]
                    node += node & -node
                total += own[added]
                added += 1
            if events[row]:
                node, lower = ranks[row] - 1, 0.5 * at_rank[ranks[row]]
                while node > 0:
                    lower += tree[node]
                    node -= node & -node
                concordant += own[row] * lower
                compared += own[row] * total
        out[0, line], out[1, line] = concordant, compared
