"""A Newton step to a term's smooth fit, from its histogram alone."""

import numpy as np

from ebm_engine.arrays import Floats, Floats32, Ints
from ebm_engine.kernels.jit import kernel
from ebm_engine.kernels.lanes import if_bit, lane_sum, load, splat, store


@kernel
def _multiply(
    matrices: Floats32,
    shape: tuple[int, int, int],
    steps: tuple[int, int, int],
    source: Floats32,
    out: Floats32,
) -> None:
    """Multiply each group of `source` by a matrix. `shape` is (groups, rows, columns).

    `matrices` is flat, and `steps` lead to the next group's, row's and column's entry. Four rows
    are summed side by side, so that no addition waits for the one before.
    """
    groups, rows, columns = shape
    for group in range(groups):
        for i in range(0, rows, 4):
            j, k, m = min(i + 1, rows - 1), min(i + 2, rows - 1), min(i + 3, rows - 1)
            a = b = c = d = splat(0.0)
            for column in range(columns):
                at = group * steps[0] + column * steps[2]
                value = load(source, group * columns + column)
                a = a + splat(matrices[np.uint64(at + i * steps[1])]) * value
                b = b + splat(matrices[np.uint64(at + j * steps[1])]) * value
                c = c + splat(matrices[np.uint64(at + k * steps[1])]) * value
                d = d + splat(matrices[np.uint64(at + m * steps[1])]) * value
            store(out, group * rows + i, a)
            store(out, group * rows + j, b)
            store(out, group * rows + k, c)
            store(out, group * rows + m, d)


@kernel
def smooth_step(
    gradient: Floats32,
    scores: Floats32,
    bags: int,
    cells: Ints,
    sizes: Floats32,
    curves: Floats32,
    directions: Floats32,
    information: Floats,
    groups: int,
    noise: float,
    penalties: tuple[float, float, float],
    scratch: Floats32,
    update: Floats32,
) -> float:
    """Store the step to a mean plus a ridge fit of the curves in `update`, and return the penalty.

    The arrays are flat. `cells` and their Hessian `sizes` have shape (groups, places), and `curves`
    (places, curves). `information` and `directions` are the eigenvalues and eigenvectors of each
    group's Hessian of the curves' amounts. `penalties` are the least, the present and the most.
    The penalty first takes one of MacKay's updates, on the bags whose bits are set. More would
    overdo it, as nearly certain scores look like no evidence until they have shrunk.
    """
    places, amounts = len(cells) // groups, len(information) // groups
    left, right = scratch[: len(scratch) // 2], scratch[len(scratch) // 2 :]
    none, one = np.int64(0), np.int64(1)  # a literal would have `_multiply` compiled anew
    mean, total = splat(0.0), 1e-12
    for at in range(len(cells)):
        store(left, at, load(gradient, cells[at]) + splat(sizes[at]) * load(scores, cells[at]))
        mean, total = mean + load(left, at), total + sizes[at]
    mean = mean / splat(total)
    for at in range(len(cells)):
        store(left, at, load(left, at) - splat(sizes[at]) * mean)
    _multiply(curves, (groups, amounts, places), (none, one, amounts), left, right)
    _multiply(
        directions, (groups, amounts, amounts), (amounts * amounts, one, amounts), right, left
    )

    least, penalty, most = penalties
    used = lane_sum(if_bit(bags, splat(1.0), splat(0.0)))
    freedom, squares = 0.0, splat(0.0)
    for at in range(len(information)):
        inverse = 1 / (information[at] + penalty)
        amount = load(left, at) * splat(inverse)
        freedom, squares = freedom + information[at] * inverse, squares + amount * amount
    size = lane_sum(if_bit(bags, squares, splat(0.0))) / used
    penalty = min(max(noise * freedom / (size + 1e-30), least), most)

    for at in range(len(information)):
        store(left, at, load(left, at) * splat(1 / (information[at] + penalty)))
    _multiply(
        directions, (groups, amounts, amounts), (amounts * amounts, amounts, one), left, right
    )
    _multiply(curves, (groups, places, amounts), (none, amounts, one), right, left)
    for at in range(len(cells)):
        mean = mean - load(left, at) * splat(sizes[at] / total)
    for at in range(len(cells)):
        store(update, cells[at], load(left, at) + mean - load(scores, cells[at]))
    return penalty
