"""One unknown of a system with no cycles, computed a level at a time, modulo many word-sized numbers at once.

The unknowns of a level refer only to later levels. So D, the product over the levels of the least common
multiple of their pivots, is a multiple of every denominator. No row weighs more than its pivot, so no value
exceeds B, the number of levels times the greatest |constant| / pivot. D x is then an integer within DB of 0,
and its residues modulo coprime numbers whose product exceeds 2DB determine it. Nothing is guessed.
"""

import math
from typing import TypeAlias

import numpy as np

from exactchain.graph.array_search import levels, matrix_of
from exactchain.linalg.array_system import System
from exactchain.linalg.row_arrays import Indices, Integers, RowArrays, by_row
from exactchain.progress import Progress

_WIDEST = 31  # bits of a modulus, so that the product of two residues fits an int64
_NARROWEST = 18  # below this, wide moduli and weights cut in two are less work than narrow ones
# Risk battles with 90 / 150 / 210 entries a level take 6.3 / 13 / 23 ms here, and otherwise 7.5 / 19 / 33.
ENTRIES_A_LEVEL = 100
_RESIDUES = 1 << 24  # held at once: 128 MB
_FEW_PRODUCTS = 15_000  # SciPy takes 0.7 ns for each and NumPy 2.5, but a SciPy matrix takes 0.03 ms to make

Level: TypeAlias = tuple[Indices, RowArrays]


def solve_by_residues(system: System, root: int, most_bits: int) -> tuple[int, int] | None:
    """Return x[root] as a numerator and a denominator; None for a cycle, thin levels, or too long a D.

    The root must reach every unknown that has entries, and none whose pivot is 0.
    """
    width = 62 - int(system.pivots.max()).bit_length()
    width = width if _NARROWEST <= width < _WIDEST else _WIDEST
    grace = 3 + len(system.columns) // (4 * ENTRIES_A_LEVEL)  # levels, since the first few are always thin
    plan, pivots, denominator, entries = list[Level](), set[int](), 1, 0
    with Progress("ordering", "moves", len(system.columns)) as progress:
        for unknowns, rows in levels(system.rows, root):
            own = set(rows.denominators.tolist())
            denominator *= math.lcm(*own)
            pivots |= own
            if len(plan) > grace + entries // ENTRIES_A_LEVEL or denominator.bit_length() > most_bits:
                return None
            plan.append((unknowns, rows))
            entries += len(rows.columns)
            progress.update(entries)
    if not plan or entries < len(system.columns):  # the rows on a cycle were left out
        return None
    bound = denominator * len(plan) * (int((np.abs(system.constants) // system.pivots.clip(1)).max()) + 1)
    moduli = _moduli(width, 2 * bound, denominator)
    residues, at_once = list[int](), max(4, _RESIDUES // system.size)
    for k in range(0, len(moduli), at_once):
        residues += _evaluate(system, plan, pivots, np.array(moduli[k : k + at_once]))[root].tolist()
    product = math.prod(moduli)
    whole = sum(r * pow(product // m, -1, m) % m * (product // m) for r, m in zip(residues, moduli))
    return (whole * denominator + bound) % product - bound, denominator


def _product(rows: RowArrays, values: Integers, moduli: Integers, room: int) -> Integers:
    """Return numbers below 2**62 that are congruent to rows @ values. Weights that sum to 2**room would pass it."""
    bits = int(rows.denominators.max()).bit_length()
    if bits <= room:
        if len(rows.columns) * len(moduli) > _FEW_PRODUCTS:
            return np.asarray(matrix_of(rows, len(values)) @ values)
        return by_row(np.add, values.take(rows.columns, axis=0) * rows.weights[:, None], rows.starts)
    step = room - int(rows.lengths.max()).bit_length()
    total = np.zeros((rows.size, len(moduli)), np.int64)
    for shift in reversed(range(0, bits, step)):  # the weights, a digit at a time
        digits = rows._replace(weights=rows.weights >> shift & (1 << step) - 1)
        total = ((total << step) + matrix_of(digits, len(values)) @ values) % moduli
    return total


def _moduli(width: int, beyond: int, coprime_to: int) -> list[int]:
    """Return numbers of `width` bits, coprime to one another and to `coprime_to`, whose product is `beyond`."""
    moduli, product, candidate = [], 1, (1 << width) - 1
    while product <= beyond:
        if math.gcd(candidate, product) == 1 == math.gcd(candidate, coprime_to):
            moduli.append(candidate)
            product *= candidate
        candidate -= 2
    return moduli


def _evaluate(system: System, plan: list[Level], pivots: set[int], moduli: Integers) -> Integers:
    """Return a row of residues for each unknown."""
    distinct = np.array(sorted(pivots))
    inverses = _inverses(distinct[:, None] % moduli, moduli)
    values, room = np.zeros((system.size, len(moduli)), np.int64), 62 - int(moduli.max()).bit_length()
    with Progress("solving", "levels", len(plan)) as progress:
        for done, (unknowns, rows) in enumerate(reversed(plan)):
            total = _product(rows, values, moduli, room)
            total += system.constants[unknowns, None]
            total %= moduli
            total *= inverses.take(distinct.searchsorted(rows.denominators), axis=0)
            total %= moduli
            values[unknowns] = total
            progress.update(done)
    return values


def _inverses(residues: Integers, moduli: Integers) -> Integers:
    """Return the inverse of each residue, by inverting the products of pairs."""
    if len(residues) == 1:
        return np.array([[pow(r, -1, m) for r, m in zip(residues[0].tolist(), moduli.tolist())]])
    half = len(residues) // 2
    first, second, odd = residues[:half], residues[half : 2 * half], residues[2 * half :]
    inverses = _inverses(np.concatenate([first * second % moduli, odd]), moduli)
    both = inverses[:half]
    return np.concatenate([both * second % moduli, both * first % moduli, inverses[half:]])
