"""Solving a system one strongly connected component at a time, as its values are asked for."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from threading import RLock

from exactchain.arithmetic.fields import Element, Value
from exactchain.errors import ModelError
from exactchain.graph.components import Stage, stages
from exactchain.linalg.component import solve_component
from exactchain.linalg.dense import LONG_ENTRY_BITS
from exactchain.linalg.equations import Equations, Vector
from exactchain.linalg.methods import SMALL_SYMBOLIC
from exactchain.linalg.substitution import Values
from exactchain.progress import Progress

_CHUNK = 4096  # unknowns between looks at the clock and at memory
# A formula's size is slow to measure, and can be quadratic in its depth. Each counts as this many bits.
_FORMULA_BITS = 2**22
KEPT_BITS = 8 * 2**27  # values up to 128 MB are all kept, for the next question


class Solution:
    """The solution of some equations. It solves only what is asked for, and remembers it."""

    def __init__(self, equations: Equations) -> None:
        self.equations = equations
        self.field = equations.rows.field
        self._values: Values | None = None  # of scale * x, so that the constants are whole
        self._first: tuple[Vector, Value | None] | None = None
        self._lock = RLock()

    def value(self, i: int) -> Value:
        """Return x[i]."""
        with self._lock:
            numerator, denominator = self._solved((i,)).get(i)
        return self.field.ratio(numerator, denominator * self.equations.scale)

    def solve(self, unknowns: Collection[int]) -> None:
        """Solve for these unknowns together, which is quicker than asking for them one at a time."""
        with self._lock:
            self._solved(unknowns)

    def vector(self, unknowns: Sequence[int]) -> Vector:
        """Return these unknowns over one denominator, not in lowest terms."""
        with self._lock:
            values = self._solved(unknowns)
            self._values = None
            values.align(unknowns)
            self._values = values
            return Vector({i: values.current[i] for i in unknowns}, values.denominator * self.equations.scale)

    def as_constants(self, unknowns: Sequence[int]) -> tuple[list[Element], Element]:
        """Return the `constants` and `scale` of equations, over the same rows, whose constant terms are x."""
        denominators = self.equations.rows.denominators
        if self.field.symbols or max(denominators).bit_length() <= LONG_ENTRY_BITS:
            numerators, scale = self.vector(unknowns)
            return [numerators.get(i, 0) * d for i, d in enumerate(denominators)], scale
        # Each value's denominator may hold a long factor of its own row's (see `scaling`), which cancels here.
        self.solve(unknowns)
        terms = {i: self.value(i) * denominators[i] for i in unknowns}
        return self.field.over_one_denominator([terms.get(i, 0) for i in range(len(denominators))])

    def dot(self, weights: Vector) -> Value:
        """Return the sum of weights[i] * x[i]."""
        if (value := self._first_answer(weights)) is not None:
            return value
        found = self.vector(list(weights.numerators))
        total = sum(found.numerators[i] * weight for i, weight in weights.numerators.items())
        return self.field.ratio(total, found.denominator * weights.denominator)

    def _first_answer(self, weights: Vector) -> Value | None:
        """Return `dot` by the methods in arrays, which find no other value, if it is the first thing asked."""
        rows = self.equations.rows
        with self._lock:
            is_first = self._first is None and self._values is None
            if is_first and rows.is_stochastic and (arrays := rows.suited_arrays):
                from exactchain.linalg.array_methods import weighted_sum

                value = weighted_sum(
                    self.equations, arrays, weights, lambda rest, own: Solution(rest).dot(own)
                )
                self._first = weights, value
            return self._first[1] if self._first and self._first[0] == weights else None

    def _solved(self, wanted: Collection[int]) -> Values:
        values, first = self._values, self._values is None
        if values is None:
            values = Values(self.field, len(self.equations.rows))
            for i, value in self.equations.known.items():
                values.put(i, value.numerator * self.equations.scale, value.denominator)
        missing = [i for i in wanted if i not in values]
        if missing:
            self._values = None  # an interruption must not leave half-updated values behind
            self._extend(values, missing, self.equations.known if first else values.solved(), first)
        self._values = values
        return values

    def _extend(self, values: Values, wanted: list[int], solved: Iterable[int], first: bool) -> None:
        rows, constants = self.equations.rows, self.equations.constants
        plan = stages(rows.columns, wanted, solved)
        total, done = sum(len(stage.vertices) for stage in plan), 0
        swept, last_use = 0, list[int]()
        with Progress("solving", "states", total) as progress:
            for unknowns, cyclic in _pieces(plan, _CHUNK // 32 + 1 if self.field.symbols else _CHUNK):
                done += len(unknowns)
                try:
                    if cyclic:
                        # Nothing depends on the last component. A second question gets all its values.
                        only = wanted if first and done == total else ()
                        if first and self.field.symbols and len(unknowns) > SMALL_SYMBOLIC:
                            last_use = last_use or _last_uses(self.equations, plan, wanted)
                            only = [i for i in unknowns if last_use[i] >= done]
                        solve_component(self.equations, values, unknowns, only)
                    else:
                        values.substitute(unknowns, rows.columns, rows.weights, rows.denominators, constants)
                except ZeroDivisionError:  # a pivot that is identically zero
                    raise ModelError(
                        "no values of the symbols give every move a positive probability. Check the signs"
                    ) from None
                bits = _FORMULA_BITS if self.field.symbols else values.denominator.bit_length()
                if first and done < total and (done - swept) * bits > KEPT_BITS:
                    swept, last_use = done, last_use or _last_uses(self.equations, plan, wanted)
                    values.forget(last_use, done)
                progress.update(done)


def _pieces(plan: list[Stage], most: int) -> Iterator[Stage]:
    for stage in plan:
        if stage.cyclic:
            yield stage
        else:
            for k in range(0, len(stage.vertices), most):
                yield Stage(stage.vertices[k : k + most], cyclic=False)


def _last_uses(equations: Equations, plan: list[Stage], wanted: Iterable[int]) -> list[int]:
    """Return, for each unknown, the last place in the plan at which it is read."""
    columns = equations.rows.columns
    last = [0] * len(columns)
    for position, i in enumerate(i for stage in plan for i in stage.vertices):
        for j in columns[i]:
            last[j] = position
    for i in [*wanted, *equations.known]:
        last[i] = len(columns)
    return last
