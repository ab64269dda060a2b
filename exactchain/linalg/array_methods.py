"""Choosing a method in arrays for one value of a chain's equations, from the shape of the whole system."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from exactchain.arithmetic.fields import RATIONALS, Value
from exactchain.graph.array_search import graph_of, in_closed_components, reached, strong_components
from exactchain.linalg.array_lifting import solve_by_lifting
from exactchain.linalg.array_system import Source, System
from exactchain.linalg.contraction import contracted, contracted_in_slabs
from exactchain.linalg.equations import Diverges, Equations, Vector
from exactchain.linalg.float_solver import Stalled
from exactchain.linalg.methods import SMALL, THIN_DEGREE
from exactchain.linalg.residues import solve_by_residues
from exactchain.linalg.row_arrays import SAFE, Indices, RowArrays, by_row

# Risk battles with answers of 2,900 / 4,400 / 6,600 bits take 73 / 166 / 710 ms by residues, and otherwise
# 142 / 338 / 826.
RESIDUE_BITS = 6000
# Small components are lifted all at once while the answer is short. Crowds (104,512 states, under 130 bits) takes
# 100 ms so, and otherwise 400; rings in a row with 1,800 / 3,200 bits take 21 / 42 ms, and otherwise 7 / 11.
LIFTED_BITS = 1000
# A line of 30,000 / 100,000 / 1,000,000 states takes 15 / 50 / 620 ms in slabs, and otherwise 21 / 62 / 1,310. The
# attempt is wasted on most shapes, so it waits until the gain is large.
SLABS_FROM = 100_000

Plain: TypeAlias = Callable[[Equations, Vector], Value]


def weighted_sum(equations: Equations, rows: RowArrays, weights: Vector, plain: Plain) -> Value | None:
    """Return the sum of weights[i] * x[i], or None if no method here suits. The rows must be a chain's.

    `plain` returns such a sum for the few equations that contraction leaves.
    """
    source = Source.of(equations, rows)
    shares = [int(share) for share in weights.numerators.values()]
    if source is None or min(shares, default=0) <= 0 or sum(shares) >= SAFE:
        return None
    roots = np.fromiter(weights.numerators, np.int64, len(shares))
    value = _by_slabs(source, roots, shares, plain) if rows.size >= SLABS_FROM else None
    if value is None:
        system, root = source.system(0, rows.size), int(roots[0])
        if len(roots) > 1:
            system, root = system.with_mean(roots, shares), system.size
        value = _value(system, root, plain)
    return None if value is None else value * RATIONALS.ratio(sum(shares), weights.denominator * source.scale)


def _by_slabs(source: Source, roots: Indices, shares: list[int], plain: Plain) -> Value | None:
    """Return the mean of the roots. No search comes first, so a closed set shows only as a pivot that is 0."""
    if source.constants.min() < 0 < source.constants.max():  # those of a closed set might cancel
        return None
    found = contracted_in_slabs(source, roots)
    if found is None:
        return None
    system, names = found
    closed = system.pivots == 0
    if system.constants[closed].any():
        return None
    weights = Vector(dict(zip(names.searchsorted(roots).tolist(), shares)), sum(shares))
    return plain(system.zeroed(closed).equations(), weights)


def _value(system: System, root: int, plain: Plain) -> Value | None:
    order = reached(graph_of(system.starts, system.columns), root)
    if system.rows.lengths[order].sum() < len(system.columns):
        system, root, order = system.among(order), 0, np.arange(len(order))
    if not system.pivots[order].all():  # a state that only loops, and has a constant
        raise Diverges
    if found := solve_by_residues(system, root, RESIDUE_BITS):
        return RATIONALS.ratio(*found)
    labels = strong_components(graph_of(system.starts, system.columns))
    leaking = by_row(np.add, system.weights, system.starts) < system.pivots
    closed = in_closed_components(system.starts, system.columns, labels, leaking)
    if closed[order].any():
        if system.constants[order][closed[order]].any():
            raise Diverges
        return _value(system.zeroed(closed), root, plain)
    size, largest = len(order), int(np.bincount(labels).max())
    if 1 < largest <= SMALL:
        successors_first = order[np.argsort(labels[order], kind="stable")]
        if (value := _lifted(system, successors_first, root, LIFTED_BITS, ordered=True)) is not None:
            return value
    if len(system.columns) <= THIN_DEGREE * size:
        smaller, _ = contracted(system.among(order), order == root)
        if 3 * smaller.size <= size:
            return plain(smaller.equations(), Vector({0: 1}, 1))
    return _lifted(system, order, root, math.inf, ordered=False) if largest > max(SMALL, size // 2) else None


def _lifted(system: System, unknowns: Indices, root: int, most_bits: float, *, ordered: bool) -> Value | None:
    place = int((unknowns == root).argmax())
    try:
        return RATIONALS.ratio(*solve_by_lifting(system.among(unknowns), place, most_bits, ordered=ordered))
    except Stalled:
        return None
