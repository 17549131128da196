"""LIBSVM's solver, step for step, in loops that vectorise. It serves model selection.

Choosing C takes thousands of fits on parts of one Gram matrix. This follows LIBSVM's working-set
rule (Fan, Chen and Lin 2005), ties and rounding included, so it gives the decision values that
LIBSVM gives without shrinking. It reads the shared matrix in place, and items that are held out
just ride along in the gradient, which then holds their decision values.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

TOLERANCE = 1e-3
_MOST_STEPS = 10_000_000
_LEAST_CURVATURE = 1e-12
_FAR = 2.0**100


@intrinsic
def _larger(_context: Any, _a: Any, _b: Any) -> Any:
    """A maximum that LLVM may reorder, while all other arithmetic stays exact."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        double = ir.DoubleType()
        shape = ir.FunctionType(double, [double, double])
        maximum = builder.module.declare_intrinsic("llvm.maxnum", [double], shape)
        return builder.call(maximum, arguments, fastmath=("nnan", "nsz"))

    return numba.float64(numba.float64, numba.float64), generate


@numba.njit(cache=True, nogil=True)
def _last_index(values: np.ndarray, wanted: float) -> int:
    # Counting in halves vectorises, which a loop that can stop at any item doesn't.
    start, stop = 0, len(values)
    while stop - start > 16:
        middle = stop - (stop - start + 16) // 32 * 16
        found = 0
        for k in range(numba.uint64(middle), numba.uint64(stop)):
            found += values[k] == wanted
        start, stop = (middle, stop) if found else (start, middle)
    while stop > start + 1 and values[stop - 1] != wanted:
        stop -= 1
    return stop - 1


@numba.njit(cache=True, nogil=True)
def _barriers(sign: float, alpha: float, cost: float) -> tuple[float, float]:
    """What keeps sign * alpha from rising and from falling: 0 where it is free to."""
    growing, shrinking = _FAR * (alpha >= cost), _FAR * (alpha <= 0)
    return (growing, shrinking) if sign > 0 else (shrinking, growing)


@numba.njit(cache=True, nogil=True)
def _clipped_pair(
    first: float, second: float, same_sign: bool, step: float, cost: float
) -> tuple[float, float]:
    """Move two multipliers along their constraint, stopping at the edge of the box."""
    if same_sign:
        total = first + second
        first, second = first + step, second - step
        if total > cost:
            if first > cost:
                first, second = cost, total - cost
            if second > cost:
                first, second = total - cost, cost
        else:
            if second < 0:
                first, second = total, 0.0
            if first < 0:
                first, second = 0.0, total
    else:
        difference = first - second
        first, second = first + step, second + step
        if difference > 0:
            if second < 0:
                first, second = difference, 0.0
            if first > cost:
                first, second = cost, cost - difference
        else:
            if first < 0:
                first, second = 0.0, -difference
            if second > cost:
                first, second = cost + difference, cost
    return first, second


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _solve(
    gram: np.ndarray, diagonal: np.ndarray, signs: np.ndarray, cost: float
) -> tuple[np.ndarray, bool]:
    """Decision values for the items whose sign is 0, and whether the cost ever limited a step."""
    count = len(signs)
    alphas = np.zeros(count)
    errors = signs.copy()  # the sign minus the output so far, without the intercept
    scores = np.empty(count)
    # Subtracting a barrier rules an item out more cheaply than a branch or a mask.
    no_rise, no_fall = np.full(count, _FAR), np.full(count, _FAR)
    for k in range(count):
        if signs[k]:
            no_rise[k], no_fall[k] = _barriers(signs[k], 0.0, cost)
    i = j = 0
    change_i = change_j = highest = lowest = 0.0
    limited = False
    for _ in range(_MOST_STEPS):
        highest = -_FAR
        for k in range(count):
            error = errors[k] - (gram[i, k] * change_i + gram[j, k] * change_j)
            errors[k] = error
            score = error - no_rise[k]
            scores[k] = score
            highest = _larger(highest, score)
        i = _last_index(scores, highest)

        widest, best, own = -_FAR, 0.0, diagonal[i]
        for k in range(count):
            gap = highest - errors[k] - no_fall[k]
            widest = _larger(widest, gap)
            curvature = own + diagonal[k] - 2.0 * gram[i, k]
            gap = _larger(gap, 0.0)
            score = gap * gap / _larger(curvature, _LEAST_CURVATURE)
            scores[k] = score
            best = _larger(best, score)
        lowest = highest - widest
        if widest < TOLERANCE:
            break
        j = _last_index(scores, best)

        curvature = own + diagonal[j] - 2.0 * gram[i, j]
        step = (errors[i] - errors[j]) / _larger(curvature, _LEAST_CURVATURE)
        new_i, new_j = _clipped_pair(
            alphas[i], alphas[j], signs[i] == signs[j], signs[i] * step, cost
        )
        change_i, change_j = signs[i] * (new_i - alphas[i]), signs[j] * (new_j - alphas[j])
        alphas[i], alphas[j] = new_i, new_j
        no_rise[i], no_fall[i] = _barriers(signs[i], new_i, cost)
        no_rise[j], no_fall[j] = _barriers(signs[j], new_j, cost)
        limited |= max(new_i, new_j) >= cost

    total, free = 0.0, 0
    for k in range(count):
        if 0 < alphas[k] < cost:
            total += errors[k]
            free += 1
    intercept = total / free if free else (highest + lowest) / 2
    for k in range(count):
        scores[k] = intercept - errors[k]
    return scores, limited


def held_out_decisions(
    gram: np.ndarray, diagonal: np.ndarray, members: np.ndarray, held: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """Train `members` against the rest, without the `held` items, and score those at each cost.

    `gram` is float32 and its `diagonal` float64, as LIBSVM keeps them. `members` and `held` are
    masks, `costs` rise, and training needs both kinds of item. The shape is (costs, held items).
    """
    # scikit-learn hands LIBSVM the rest as its positive class, which decides how ties fall.
    signs = np.where(held, 0.0, np.where(members, -1.0, 1.0))
    decisions = np.empty((len(costs), np.count_nonzero(held)))
    for index, cost in enumerate(costs):
        values, limited = _solve(gram, diagonal, signs, float(cost))
        decisions[index:] = -values[held]
        if not limited:  # A larger cost would take the very same steps.
            break
    return decisions
