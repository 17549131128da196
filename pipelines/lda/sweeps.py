"""The compiled loops of the sparse collapsed Gibbs sampler.

An instance of feature f in noun n goes to cluster z with probability proportional to

    (count(f, z) + beta) * weight(z),   weight(z) = (count(n, z) + alpha) / (size(z) + V * beta).

As in Yao, Mimno and McCallum (2009), the first factor is split. Its counts are a short list, which
is summed. Its prior needs only the running sum of the weights, and is drawn from by rejection.

All the lists share one array of cells. A list begins with a cell whose `cluster` is the list's
length, and ends with enough zero cells to be read four at a time. There is no fast-math here, so
every processor takes the same path from the same seed.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

CELL = np.dtype([("cluster", np.uint32), ("count", np.float32)])
UNROLL = 4
NO_LIST = 0  # the head of a feature that occurs once: it has no other instance to follow
PREFETCH_AHEAD = 6
REJECTION_TRIES = 8
# Unsigned indices spare numba its check for negative ones.
ONE, TWO, THREE, FOUR = (np.uint64(number) for number in range(1, 5))
UNIT = np.float32(1)


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for `array[index]` to be cached."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (1, 3, 1)]  # to write, keep close, data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *flags])

    return numba.void(array, numba.uint64), generate


@numba.njit(inline="always")
def _uniform(state: np.uint64) -> tuple[np.uint64, np.float32]:
    """The next state of a 64-bit congruential generator, and its top 24 bits as a fraction."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.float32(np.int32(state >> np.uint64(40))) * np.float32(2.0**-24)


@numba.njit(inline="always")
def _add(cells: np.ndarray, head: np.uint64, cluster: np.uint64) -> None:
    at, end = head + ONE, head + ONE + cells[head].cluster
    while at < end and cells[at].cluster != cluster:
        at += ONE
    if at == end:
        cells[head].cluster += 1
        cells[at].cluster = cluster
    cells[at]["count"] += UNIT


@numba.njit(inline="always")
def _drop(cells: np.ndarray, head: np.uint64, at: np.uint64) -> None:
    """Fill an emptied cell with the list's last."""
    last = head + cells[head].cluster
    cells[at].cluster, cells[at]["count"] = cells[last].cluster, cells[last]["count"]
    cells[last]["count"] = 0
    cells[head].cluster -= 1


@numba.njit(cache=True, nogil=True)
def fill_lists(cells: np.ndarray, heads: np.ndarray, assigned: np.ndarray) -> None:
    """Count the assignments into empty lists."""
    for instance in range(len(heads)):
        if heads[instance] != NO_LIST:
            _add(cells, np.uint64(heads[instance]), np.uint64(assigned[instance]))


@numba.njit(cache=True, nogil=True)
def sort_lists(cells: np.ndarray, list_heads: np.ndarray) -> None:
    """Put large counts first, which shortens searches. The result depends on the counts alone."""
    for head in list_heads:
        first = np.int64(head) + 1
        for start in range(first + 1, first + cells[head].cluster):
            cluster, count = cells[start].cluster, cells[start]["count"]
            at = start
            while at > first:
                before = cells[at - 1]
                if before["count"] > count or (
                    before["count"] == count and before.cluster < cluster
                ):
                    break
                cells[at].cluster, cells[at]["count"] = before.cluster, before["count"]
                at -= 1
            cells[at].cluster, cells[at]["count"] = cluster, count


@numba.njit(cache=True, nogil=True, error_model="numpy")
def sample_block(
    bounds: np.ndarray,
    block: int,
    heads: np.ndarray,
    assigned: np.ndarray,
    cells: np.ndarray,
    sizes: np.ndarray,
    alpha: np.float32,
    beta: np.float32,
    prior_mass: np.float32,
    state: np.uint64,
) -> None:
    """Resample, for each row of `bounds`, the instances from column `block` to the next.

    A row spans one noun. `heads` locates each instance's list, `sizes` counts each cluster's
    instances, and `prior_mass` is V * beta.
    """
    clusters = len(sizes)
    last_instance = np.uint64(len(heads) - 1)
    in_noun = np.zeros(clusters, np.float32)
    weights = np.empty(clusters, np.float32)
    inverse = np.empty(clusters, np.float32)
    inverse_sum, largest_inverse = 0.0, np.float32(0)
    for z in range(clusters):
        inverse[z] = UNIT / (np.float32(sizes[z]) + prior_mass)
        inverse_sum += inverse[z]
        largest_inverse = max(largest_inverse, inverse[z])

    for noun in range(len(bounds)):
        begin, end = np.uint64(bounds[noun, block]), np.uint64(bounds[noun, block + 1])
        if begin == end:
            continue
        first, stop = np.uint64(bounds[noun, 0]), np.uint64(bounds[noun, -1])
        following = np.uint64(bounds[min(noun + 1, len(bounds) - 1), block])
        in_noun[:] = 0
        weight_sum = alpha * inverse_sum
        for instance in range(first, stop):
            in_noun[assigned[instance]] += UNIT
            weight_sum += inverse[assigned[instance]]
        for z in range(clusters):
            weights[z] = (in_noun[z] + alpha) * inverse[z]
        others = np.float32(stop - first - ONE)
        proposal_mass = others + alpha * np.float32(clusters)

        for instance in range(begin, end):
            ahead = instance + np.uint64(PREFETCH_AHEAD)
            ahead = min(ahead if ahead < end else ahead - end + following, last_instance)
            _prefetch(cells, heads[ahead])

            head, old = np.uint64(heads[instance]), np.uint64(assigned[instance])
            old_inverse = UNIT / (np.float32(sizes[old] - 1) + prior_mass)
            old_weight = (in_noun[old] - UNIT + alpha) * old_inverse
            weight_with_instance = weights[old]
            others_sum = weight_sum + (old_weight - weight_with_instance)

            # Most instances stay where they are, so that outcome is set apart and tested first.
            new, own, to = old, head, head
            staying = moving = np.float32(0)
            list_end = head + ONE + cells[head].cluster
            if head != NO_LIST:
                weights[old] = 0
                at = head + ONE
                while at < list_end:
                    a, b, c, d = cells[at], cells[at + ONE], cells[at + TWO], cells[at + THREE]
                    moving += (
                        a["count"] * weights[a.cluster] + b["count"] * weights[b.cluster]
                    ) + (c["count"] * weights[c.cluster] + d["count"] * weights[d.cluster])
                    at += FOUR
                own = head + ONE
                while cells[own].cluster != old:
                    own += ONE
                staying = (cells[own]["count"] - UNIT) * old_weight
            state, draw = _uniform(state)
            draw = draw * (staying + moving + beta * np.float32(others_sum)) - staying

            if draw >= moving:
                largest_inverse = max(largest_inverse, old_inverse)
                for _ in range(REJECTION_TRIES):
                    # Propose another instance's cluster, or any cluster, as the numerator says.
                    state, draw = _uniform(state)
                    draw *= proposal_mass
                    if draw < others:
                        other = first + np.uint64(np.int32(draw))
                        new = np.uint64(assigned[other + np.uint64(other >= instance)])
                    else:
                        new = np.uint64(min(int((draw - others) / alpha), clusters - 1))
                    state, draw = _uniform(state)
                    if draw * largest_inverse < (old_inverse if new == old else inverse[new]):
                        break
                else:
                    weights[old] = old_weight
                    state, draw = _uniform(state)
                    left = draw * others_sum - weights[0]
                    new = np.uint64(0)
                    while left >= 0 and new + ONE < np.uint64(clusters):
                        new += ONE
                        left -= weights[new]
            elif draw >= 0:
                while draw >= 0 and to + ONE < list_end:
                    to += ONE
                    draw -= cells[to]["count"] * weights[cells[to].cluster]
                new = np.uint64(cells[to].cluster)

            if new == old:
                weights[old] = weight_with_instance
                continue
            assigned[instance] = new
            sizes[old] -= 1
            sizes[new] += 1
            in_noun[old] -= UNIT
            in_noun[new] += UNIT
            new_inverse = UNIT / (np.float32(sizes[new]) + prior_mass)
            new_weight = (in_noun[new] + alpha) * new_inverse
            weight_sum = others_sum + (new_weight - weights[new])
            inverse_sum += np.float64(old_inverse - inverse[old]) + (new_inverse - inverse[new])
            weights[old], weights[new] = old_weight, new_weight
            inverse[old], inverse[new] = old_inverse, new_inverse
            largest_inverse = max(largest_inverse, old_inverse)
            if head != NO_LIST:
                if to != head:
                    cells[to]["count"] += UNIT
                cells[own]["count"] -= UNIT
                if cells[own]["count"] == 0:
                    _drop(cells, head, own)
                if to == head:
                    _add(cells, head, new)
