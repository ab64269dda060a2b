"""What the graph leaves open, as a smaller chain or game for the solvers."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from exactchain.analysis import games
from exactchain.analysis.checking.system import System, as_rows
from exactchain.analysis.games.objective import Objective
from exactchain.arithmetic.fields import Element, Value
from exactchain.linalg.equations import Equations, Rows, Vector
from exactchain.linalg.row_arrays import Indices, Integers, Mask, RowArrays, owners_of, starts_of
from exactchain.linalg.solution import Solution
from exactchain.model.coded import Coded
from exactchain.model.kernel import Kernel
from exactchain.model.lazy_space import LazySpace
from exactchain.model.models import GameModel


class Part:
    """The states `inside`, numbered afresh, followed by one end for each value in the table of `known`.

    States that have the same `leaders` become one, and only `live` rows are kept.
    """

    def __init__(
        self,
        system: System,
        inside: Mask,
        known: Coded,
        live: Mask | None = None,
        leaders: Indices | None = None,
    ) -> None:
        self._field, self._known = system.field, known.table
        numbers = (inside if leaders is None else inside & (leaders == np.arange(system.size))).cumsum()
        self.size = int(numbers[-1])
        self.numbers = np.where(
            inside, (numbers if leaders is None else numbers[leaders]) - 1, self.size + known.codes
        )
        self.kept = (inside[system.owners] if live is None else inside[system.owners] & live).nonzero()[0]
        if leaders is not None:
            self.kept = self.kept[self.numbers[system.owners[self.kept]].argsort(kind="stable")]
        counts = np.bincount(self.numbers[system.owners[self.kept]], minlength=self.size + len(known.table))
        self._first, rows = starts_of(counts), system.rows.take(self.kept)
        self._rows = _merged(rows._replace(columns=self.numbers[rows.columns].astype(np.int32)))

    def solve(
        self, wanted: Indices, maximise: bool, constants: Integers | None = None, scale: Element = 1
    ) -> Coded:
        """Return the values of some states of the system. `constants` are those of the rows that were `kept`."""
        places = self.numbers[wanted]
        unknown = np.unique(places[places < self.size]).tolist()
        value = self._solved(unknown, maximise, constants, scale) if unknown else None
        values = Coded.of([*(map(value, unknown) if value else ()), *self._known])
        return values.take(
            np.where(places < self.size, np.searchsorted(unknown, places), places - self.size + len(unknown))
        )

    @cached_property
    def game(self) -> GameModel:
        """The part as a game, in which the ends have no choices."""
        space = LazySpace(range(len(self._first) - 1), {})
        return GameModel(space, self._first.tolist(), range(self._rows.size), Rows.from_arrays(self._rows))

    @cached_property
    def kernel(self) -> Kernel:
        """The part as a chain, in which the ends are terminal."""
        count = len(self._known)
        ends, ones = np.arange(self.size, self.size + count, dtype=np.int32), np.ones(count, np.int64)
        loops = RowArrays(np.arange(count + 1), ends, ones, ones)
        return as_rows(Kernel, self._field, RowArrays.joined([self._rows, loops]))

    def _solved(
        self, unknown: Sequence[int], maximise: bool, constants: Integers | None, scale: Element
    ) -> Callable[[int], Value]:
        """An end that is infinite cannot be reached, so the solvers are not told of that."""
        known = {self.size + k: 0 if isinstance(x, float) else x for k, x in enumerate(self._known)}
        paid = None if constants is None else constants.tolist()
        if self._rows.size == self.size:
            solution = Solution(Equations(self.kernel, known, paid and paid + [0] * len(known), scale))
            if len(unknown) == 1:
                return lambda i: solution.dot(Vector({i: self._field.one}, self._field.one))
            solution.solve(unknown)
            return solution.value
        known = {i: int(x) for i, x in known.items()}
        target = frozenset(i for i, x in known.items() if x == (paid is None))
        aim = Objective("reward" if paid else "probability", maximise, target, known, paid, int(scale))
        return games.induction.solve(self.game, aim).value


def _merged(rows: RowArrays) -> RowArrays:
    """Return the rows with the entries of each column added up."""
    owners = owners_of(rows.starts)
    keys = owners << 32 | rows.columns
    order = keys.argsort(kind="stable")
    firsts = np.diff(keys[order], prepend=-1).nonzero()[0]
    if len(firsts) == len(keys):
        return rows
    starts = starts_of(np.bincount(owners[firsts], minlength=rows.size))
    return RowArrays(
        starts, rows.columns[order[firsts]], np.add.reduceat(rows.weights[order], firsts), rows.denominators
    )
