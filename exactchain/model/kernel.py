"""A chain's transition matrix over state indices."""

from collections.abc import Collection, Sequence
from functools import cached_property

from exactchain.arithmetic.exact import Weight
from exactchain.arithmetic.fields import RATIONALS, Element, Field, Value, field_of
from exactchain.graph.components import closed_components, stages
from exactchain.linalg.equations import Rows
from exactchain.model.frontier import Unexplored, frontier_of
from exactchain.model.memory import Memory


class Kernel(Rows):
    """Rows that are probability distributions, each in lowest terms."""

    is_stochastic = True

    @cached_property
    def terminals(self) -> frozenset[int]:
        """The states that move to themselves with probability 1."""
        if self.stored_arrays:
            return frozenset(self.stored_arrays.loops())
        rows, unknown = enumerate(self.columns), self.frontier
        return frozenset([i for i, row in rows if i not in unknown and len(row) == 1 and row[0] == i])

    @cached_property
    def frontier(self) -> dict[int, Unexplored]:
        """The states whose moves lie past a horizon."""
        return {} if self.stored_arrays else frontier_of(self.columns)

    @cached_property
    def closed_classes(self) -> list[list[int]]:
        """The communicating classes that no move leaves, terminal states included."""
        return self.traps(range(len(self)), ())

    def traps(self, origins: Collection[int], target: Collection[int]) -> list[list[int]]:
        """Return the closed classes in which play from `origins` can be caught without entering `target`."""
        if self.stored_arrays and (arrays := self.suited_arrays):
            from exactchain.graph.array_search import closed_classes

            return closed_classes(arrays.starts, arrays.columns, origins, target)
        return closed_components(self.columns, stages(self.columns, origins, target))

    @cached_property
    def remember(self) -> Memory:
        """The questions lately solved."""
        return Memory(16)

    def stopped(self, states: Collection[int]) -> "Kernel":
        """Return the kernel in which these states are terminal."""
        if self.terminals.issuperset(states):
            return self
        columns, weights, denominators = list(self.columns), list(self.weights), list(self.denominators)
        for i in states:
            columns[i], weights[i], denominators[i] = (i,), (self.field.one,), self.field.one
        return Kernel(self.field, columns, weights, denominators)

    @classmethod
    def from_weights(cls, field: Field, rows: Sequence[dict[int, Element]]) -> "Kernel":
        """Return the kernel whose rows are in proportion to these nonzero weights."""
        weights = []
        for row in rows:
            first, *others = row.values()
            common = field.content(first, others)
            reduced = [weight // common for weight in row.values()]
            weights.append(tuple(reduced if field.symbols else map(int, reduced)))
        return cls(field, [tuple(row) for row in rows], weights, list(map(sum, weights)))


def in_one_field(
    weights: list[tuple[Weight, ...]], totals: list[int]
) -> tuple[Field, list[tuple[Element, ...]], list[Element]]:
    """Return the weights and totals of checked rows (see `Weighted`) as elements of one field's ring."""
    formulas = {row for row in weights if type(row[0]) is not int}
    if not formulas:
        return RATIONALS, weights, totals
    field = field_of(formula for row in formulas for formula in row)
    converted: dict[tuple[Weight, ...], tuple[tuple[Element, ...], Element]] = {}
    for row, total in set(zip(weights, totals)):
        values = [_value(field, weight, total) for weight in row]
        numerators, denominator = field.over_one_denominator(values)
        converted[row] = tuple(numerators), denominator
    return field, [converted[row][0] for row in weights], [converted[row][1] for row in weights]


def _value(field: Field, weight: Weight, total: int) -> Value:
    if isinstance(weight, int):
        return field.ratio(weight, total)
    return field.ratio(int(weight.p), int(weight.q)) if weight.is_Rational else field.value(weight)
