"""Linear systems as data."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self, TypeAlias

from exactchain.arithmetic.fields import RATIONALS, Element, Field, Value
from exactchain.errors import ModelError
from exactchain.extras import optional

if TYPE_CHECKING:
    from exactchain.arithmetic.functions import FunctionField
    from exactchain.linalg.row_arrays import RowArrays

# Entries from which arrays are the quicker. At 1,000, in arrays / in lists, a ruin takes 3.8 / 5.5 ms, a grid
# 4.4 / 6.1, a maze 4.5 / 7.3, snakes and ladders 4.6 / 3.9 and a Risk battle 2.7 / 1.5.
ARRAYS_FROM = 1000
# Loading NumPy and SciPy takes about 0.5 s. In lists, an entry takes from 0.2 us (Shut the Box) to 6 us (a ruin).
LOADING_FROM = 400_000
# A PRISM model has loaded NumPy, and its rows would have to be unpacked. Zeroconf, a game of 89,586 states, takes
# 3 s from its file in arrays and 6 s in lists.
_WITH_NUMPY = 4


_Key: TypeAlias = Iterable[tuple[tuple[int, ...], int]]  # a polynomial's terms


class Diverges(ArithmeticError):
    """A closed set of unknowns has a nonzero constant, so the series for its values has no sum."""


class Vector(NamedTuple):
    """A sparse vector: numerators by index, over one denominator."""

    numerators: dict[int, Element]
    denominator: Element


def suits_arrays(entries: int) -> bool:
    """Return whether work on so many entries is quicker in arrays, counting the import of their libraries."""
    loading = LOADING_FROM // (_WITH_NUMPY if "numpy" in sys.modules else 1)
    least = ARRAYS_FROM if "scipy.sparse" in sys.modules else loading
    return entries >= least and bool(optional("scipy"))


class Rows:
    """A sparse square matrix: entry (i, columns[i][k]) is weights[i][k] / denominators[i].

    No weight is zero, no column repeats within a row, and nothing is changed after construction.

    Rows of numbers have a second form, `arrays`. Either form is made from the other when it is first read.
    """

    is_stochastic: ClassVar[bool] = False  # whether each row is known to be a probability distribution

    def __init__(
        self,
        field: Field,
        columns: Sequence[Sequence[int]],
        weights: Sequence[Sequence[Element]],
        denominators: Sequence[Element],
    ) -> None:
        self.field, self.columns, self.weights, self.denominators = field, columns, weights, denominators
        self._size = len(columns)

    @classmethod
    def from_arrays(cls, arrays: "RowArrays") -> Self:
        """Return rows that make no object for a row or an entry until their lists are read."""
        rows = cls.__new__(cls)
        rows.field, rows.arrays, rows._size = RATIONALS, arrays, arrays.size
        return rows

    @cached_property
    def columns(self) -> Sequence[Sequence[int]]:
        """Each row's columns."""
        assert self.arrays is not None
        return self.arrays.column_tuples()

    @cached_property
    def weights(self) -> Sequence[Sequence[Element]]:
        """Each row's weights."""
        assert self.arrays is not None
        return self.arrays.weight_tuples()

    @cached_property
    def denominators(self) -> Sequence[Element]:
        """Each row's denominator."""
        assert self.arrays is not None
        denominators: list[int] = self.arrays.denominators.tolist()
        return denominators

    @cached_property
    def arrays(self) -> "RowArrays | None":
        """The rows as arrays; None if they have symbols, lie past a horizon, or do not suit arrays."""
        try:
            if self.field.symbols or not suits_arrays(sum(map(len, self.columns))):
                return None
        except ModelError:  # a row that was not explored has no length
            return None
        from exactchain.linalg.row_arrays import RowArrays

        return RowArrays.packed(self.columns, self.weights, self.denominators)

    @property
    def stored_arrays(self) -> "RowArrays | None":
        """`arrays` if they have been made already, for work that would not repay making them."""
        return vars(self).get("arrays")

    @cached_property
    def entry_count(self) -> int:
        """How many entries are known, counted in whichever form the rows have."""
        return len(self.stored_arrays.columns) if self.stored_arrays else sum(map(len, self.weights))

    @property
    def suited_arrays(self) -> "RowArrays | None":
        """`arrays` if SciPy is there, and worth loading for them. Rows that began as arrays may be few."""
        return self.arrays if self.arrays and suits_arrays(len(self.arrays.columns)) else None

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[object, ...]:
        if not self.field.symbols:
            return type(self), (self.field, self.columns, self.weights, self.denominators)
        key = self.field.key  # FLINT's polynomials cannot be pickled, and the reader may not have FLINT
        weights = [tuple(map(key, row)) for row in self.weights]
        return self._from_keys, (self.field, self.columns, weights, list(map(key, self.denominators)))

    @classmethod
    def _from_keys(
        cls,
        field: "FunctionField",
        columns: Sequence[Sequence[int]],
        weights: Sequence[Sequence[_Key]],
        denominators: Sequence[_Key],
    ) -> Self:
        rows = [tuple(field.ring.build(dict(key)) for key in row) for row in weights]
        return cls(field, columns, rows, [field.ring.build(dict(key)) for key in denominators])

    def entries(self, i: int) -> Iterator[tuple[int, Value]]:
        """Yield row i as (column, value) pairs."""
        for j, weight in zip(self.columns[i], self.weights[i]):
            yield j, self.field.ratio(weight, self.denominators[i])

    def over(self, field: Field) -> Self:
        """Return the same matrix over a field with more symbols."""
        if field is self.field:
            return self
        weights = [tuple(field.adopt(w, self.field) for w in row) for row in self.weights]
        return type(self)(
            field, self.columns, weights, [field.adopt(d, self.field) for d in self.denominators]
        )

    def transposed_weights(self, among: Sequence[int]) -> "Rows":
        """Return the rows and columns `among`, with the weights transposed and the denominators in place.

        If v = vQ + c, then u[i] = v[i] / denominators[i] solves this matrix's equations with constants c,
        so a left-hand system needs no common denominator.
        """
        unused: list[int] = []  # stands for every row outside `among`, and is never added to
        columns, weights = [unused] * len(self), [unused] * len(self)
        for i in among:
            columns[i], weights[i] = [], []
        inside = set(among)
        for i in among:
            for j, weight in zip(self.columns[i], self.weights[i]):
                if j in inside:
                    columns[j].append(i)
                    weights[j].append(weight)
        return Rows(self.field, columns, weights, self.denominators)


@dataclass(frozen=True)
class Equations:
    """x[i] = known[i] where that is given, and elsewhere x[i] = sum_j rows[i, j] x[j] + constant(i).

    The solution meant is the sum of the series c + Qc + Q²c + ..., so a closed set of unknowns whose
    constants are all zero has the value 0.
    """

    rows: Rows
    known: Mapping[int, Value]
    constants: Sequence[Element] | None = None  # over the row's denominator times `scale`; None for zeros
    scale: Element = 1

    def constant(self, i: int) -> Value:
        """Return the constant term of unknown i's equation."""
        top = 0 if self.constants is None else self.constants[i]
        return self.rows.field.ratio(top, self.rows.denominators[i] * self.scale)


class Block(NamedTuple):
    """A nonsingular system over a ring: diagonal[i] x[i] = sum_j rows[i][j] x[j] + constants[i], j != i."""

    rows: list[dict[int, Element]]
    diagonal: list[Element]
    constants: list[Element]

    def restricted(self, kept: Sequence[int]) -> "Block":
        """Return the equations of these unknowns, renumbered in that order, with the other unknowns as 0."""
        place = {i: k for k, i in enumerate(kept)}
        rows = [{place[j]: weight for j, weight in self.rows[i].items() if j in place} for i in kept]
        return Block(rows, [self.diagonal[i] for i in kept], [self.constants[i] for i in kept])

    def is_solved_by(self, numerators: Sequence[Element], denominator: Element) -> bool:
        """Return whether x = numerators / denominator satisfies every equation exactly."""
        for row, pivot, constant, own in zip(self.rows, self.diagonal, self.constants, numerators):
            total = constant * denominator
            for j, weight in row.items():
                total += numerators[j] if weight == 1 else numerators[j] * weight
            if total != own * pivot:
                return False
        return bool(denominator)


class Solved(NamedTuple):
    """The solution of a Block. An unknown that was not wanted may be left as None."""

    numerators: list[Element]
    denominator: Element
