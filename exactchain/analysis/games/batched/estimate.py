"""Strategies found in doubles, and a bound on how far their estimated values are from their true ones.

Let P and c be the chances and the rewards of the strategies, and let r bound the residual c + Px - x of the
estimates x. If r > 0 and some e >= 0 has e >= r + Pe, then play surely ends, and the true values are within e of x.
That inequality is checked with every rounding counted against it, so nothing rests on how x and e were found.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from exactchain.analysis.games.batched.game import ArrayGame, Unsuited
from exactchain.linalg.row_arrays import Indices, Mask, entries_of, owners_of, starts_of
from exactchain.progress import Progress

Doubles: TypeAlias = NDArray[np.float64]

_ROUNDING = 2.0**-52  # twice the relative error of one operation
_UNDERFLOW = 1e-280  # more than all that a row can lose below the least normal double
_DIAGONAL = 1 + 2.0**-47  # keeps the equations of endless play solvable
_NOISE = 1e-12  # a smaller relative gain may be rounding
_ROUNDS = 200
_TOGETHER = 20  # rounds in which both players switch at once, which is quick but can cycle
_SWEEPS = 8


class Estimate:
    """The `values` of the states under a `policy`, with their `errors`, which hold if it `is_bounded`.

    The choices that are `near` are those that might be as good as the policy's.
    """

    def __init__(self, game: ArrayGame) -> None:
        self.game, self.policy = game, game.policy.copy()
        self._batches = game.batches(game.live)
        self._rewards = game.constants / game.rows.denominators
        self._signs = np.where(game.maximiser, 1.0, -1.0)
        self._slack = (game.rows.lengths + 8) * _ROUNDING  # the relative error of a choice's whole sum
        self._place = np.full(game.size, -1)
        self._evaluate(game.live)

    def refine(self, choices: Indices, surpluses: Doubles) -> None:
        """Improve the policy, given by how much the near choices are worth more than their states' values.

        A game that pays these surpluses has the same best strategies, and there doubles can tell them apart.
        """
        game, rewards = self.game, np.zeros(len(self._rewards))
        rewards[choices] = surpluses
        self._sweep(self.near | self.taken(), rewards, np.zeros(game.size))
        self._evaluate(self.taken())

    def taken(self) -> Mask:
        """Return the policy's choices."""
        choices = np.zeros(len(self._rewards), bool)
        choices[self.policy[self.game.settled < 0]] = True
        return choices

    def _evaluate(self, allowed: Mask) -> None:
        with np.errstate(all="ignore"):
            self._sweep(
                allowed, self._rewards, np.array([*map(float, self.game.amounts), 0])[self.game.settled]
            )
            self.near = self._near()

    def _sweep(self, allowed: Mask, rewards: Doubles, values: Doubles) -> None:
        """Make the policy as good as doubles can among some choices, given the values of the settled states."""
        self.values, done = values, 0
        self.errors = np.where(self.game.settled > 0, abs(values) * _ROUNDING + _UNDERFLOW, 0.0)
        with Progress("estimating", "states", sum(map(len, self._batches))) as progress:
            for states in filter(len, self._batches):
                choices = entries_of(self.game.first, states)[1]
                self._solve(states, choices[allowed[choices]], rewards)
                progress.update(done := done + len(states))

    def _solve(self, states: Indices, choices: Indices, rewards: Doubles) -> None:
        game, values = self.game, self.values
        starts, places = entries_of(game.rows.starts, choices)
        rows, columns, chances = owners_of(starts), game.rows.columns.take(places), game.moves.data[places]
        self._place[states] = np.arange(len(states))
        owners, inner = self._place[game.owner[choices]], self._place.take(columns)
        self._place[states] = -1

        def mean(numbers: Doubles) -> Doubles:
            return _sums(rows, chances * numbers, len(choices))

        batch = Batch(owners, self._signs[states], rewards[choices] + mean(values.take(columns)))
        if inner.max() < 0:
            picks, factors = batch.best(batch.constants), None
            values[states] = batch.constants[picks]
        else:
            inside, picks = inner >= 0, np.flatnonzero(self.policy[states][owners] == choices)
            picks, factors, values[states] = batch.iterate(
                rows[inside], inner[inside], chances[inside], picks
            )
        self.policy[states] = taken = choices[picks]
        size = abs(values[states]) if game.sign else abs(rewards[taken]) + mean(abs(values[columns]))[picks]
        errors = mean(self.errors.take(columns))[picks] + 5 * (self._slack[taken] * size + _UNDERFLOW)
        if factors:
            residuals = rewards[taken] + mean(values.take(columns))[picks] - values[states]
            errors = factors.solve(errors + 2 * abs(residuals), "T")
        self.errors[states] = errors

    def _near(self) -> Mask:
        """Return the live choices that are not picks, and are not surely worse."""
        game, values, errors = self.game, self.values, self.errors
        own, taken = values[game.owner], self.policy[game.settled < 0]
        surplus = self._rewards + game.moves @ values - own
        size = abs(self._rewards) + game.moves @ abs(values) + abs(own)
        doubt = (game.moves @ errors + self._slack * size + _UNDERFLOW) * (1 + self._slack)
        bound = errors[game.owner]
        needed = (abs(surplus[taken]) + doubt[taken]) * (1 + 2 * _ROUNDING)
        self.is_bounded = bool(
            errors.min() >= 0 and errors.max() < math.inf and (bound[taken] >= needed).all()
        )
        near = game.live.copy()
        if self.is_bounded:
            near &= ~(surplus * self._signs[game.owner] < -(doubt + bound) * (1 + 2 * _ROUNDING))
        near[taken] = False
        return near


class Batch:
    """Some states and their choices, numbered from 0, with what each choice collects outside them."""

    def __init__(self, owners: Indices, signs: Doubles, constants: Doubles) -> None:
        self.constants, self._owners, self._signs = constants, owners, signs[owners]
        self._first = starts_of(np.bincount(owners))[:-1]

    def best(self, worth: Doubles) -> Indices:
        """Return the first best choice of each state."""
        if len(self._first) == len(worth):
            return self._first
        merit, picks = worth * self._signs, self._first.copy()
        best = np.flatnonzero(merit == np.maximum.reduceat(merit, self._first)[self._owners])[::-1]
        picks[self._owners[best]] = best
        return picks

    def iterate(
        self, rows: Indices, columns: Indices, chances: Doubles, picks: Indices
    ) -> tuple[Indices, SuperLU, Doubles]:
        """Return the picks that strategy iteration leads to, their factorised equations and their values."""
        size, count = len(picks), len(self.constants)
        starts = starts_of(np.bincount(rows, minlength=count) + 1)  # each row begins with its diagonal entry
        places = np.arange(len(rows)) + rows + 1
        entries, indices = np.full(starts[-1], _DIAGONAL), np.empty(starts[-1], np.int32)
        entries[places], indices[places], indices[starts[:-1]] = -chances, columns, self._owners
        seen, is_alone = set(), bool((self._signs == self._signs[0]).all())
        for done in range(_ROUNDS):
            seen.add((done >= _TOGETHER, hash(picks.tobytes())))
            own, taken = entries_of(starts, picks)
            factors = _factorised(
                sparse.csc_array((entries[taken], indices[taken], own.astype(np.int32)), (size, size))
            )
            values = ahead = factors.solve(self.constants[picks], "T")
            better = picks
            for sweep in range(_SWEEPS):
                worth = self.constants + _sums(rows, chances * ahead[columns], count)
                best = self.best(worth)
                sizes = abs(self.constants) + abs(worth - self.constants)  # the two parts may cancel
                noise = _NOISE * np.maximum(sizes[best], sizes[better]) + _UNDERFLOW
                gains = (worth[best] - worth[better]) * self._signs[best] > noise
                if not sweep and not gains.any():
                    return picks, factors, values
                if done >= _TOGETHER and (replies := gains & (self._signs[best] < 0)).any():
                    gains = replies
                better = np.where(gains, best, better)
                ahead = worth[better]
            # Among ties that are worth about 0, rounding can lead in a circle. The exact comparison settles them.
            is_circle = (done >= _TOGETHER, hash(better.tobytes())) in seen
            if is_circle and (done >= _TOGETHER or is_alone):
                return picks, factors, values
            picks = better
        raise Unsuited


def _sums(rows: Indices, entries: Doubles, count: int) -> Doubles:
    return np.bincount(rows, entries, count).astype(float, copy=False)


def _factorised(matrix: sparse.csc_array) -> SuperLU:
    try:  # an M-matrix needs no pivoting
        return splu(
            matrix, "COLAMD", diag_pivot_thresh=0.0, relax=1, panel_size=1, options={"SymmetricMode": True}
        )
    except RuntimeError:  # singular
        raise Unsuited from None
