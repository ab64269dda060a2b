"""Backward induction: components are solved successors first, and a state on no cycle takes its best choice.

Values are kept as numerators over a shared denominator, so that comparing choices costs no fractions.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from operator import mul

from exactchain.analysis.games.cycles import solve_component
from exactchain.analysis.games.objective import Objective
from exactchain.analysis.games.optimum import Optimum
from exactchain.linalg.equations import suits_arrays
from exactchain.model.models import GameModel
from exactchain.progress import Progress

# Than a chain's entry, a game's is so much dearer. Pig with 200 / 744 / 1,984 entries takes 3.6 / 6.2 / 9.1 ms in
# arrays and 2.6 / 6.6 / 25 in lists; with no cycles, arrays lose 2 ms at those sizes.
_DEARER = 2
_CHUNK = 4096  # states between looks at the clock


def solve(model: GameModel, objective: Objective) -> Optimum:
    """Return every state's value and best choice."""
    if suits_arrays(_DEARER * model.choices.entry_count):
        from exactchain.analysis.games.batched.game import Unsuited
        from exactchain.analysis.games.batched.solving import ArrayOptimum

        with suppress(Unsuited):
            return ArrayOptimum(model, objective, partial(solve_plainly, model, objective))
    return solve_plainly(model, objective)


def solve_plainly(model: GameModel, objective: Objective) -> Optimum:
    """Solve a game one state or component at a time."""
    optimum, done = Optimum(model, objective), len(objective.known)
    with Progress("solving", "states", len(model.space)) as progress:
        for states, cyclic in optimum.plan:
            if cyclic:
                solve_component(optimum, states)
            else:
                for k in range(0, len(states), _CHUNK):
                    progress.update(done + k)
                    _induct(optimum, states[k : k + _CHUNK])
            done += len(states)
            progress.update(done)
    return optimum


def _induct(optimum: Optimum, order: list[int]) -> None:
    """Solve states that are on no cycle, unless it be a loop of their own, successors first."""
    values, first, successors, picks = optimum.values, optimum.first, optimum.board.successors, optimum.picks
    read, keep = values.current.__getitem__, values.put_all
    maximise, opponent = optimum.objective.maximise, optimum.model.opponent
    unpaid = optimum.objective.constants is None
    for i in order:
        low, high, row = first[i], first[i + 1], successors[i]
        ahead = list(map(read, row))
        if None in ahead:  # infinite, over an older denominator, or this very state
            if i in row or not optimum.unbounded.keys().isdisjoint(row):
                _solve_unusual(optimum, i)
                continue
            values.align(row)
            ahead = list(map(read, row))
        if unpaid and len(row) == high - low:  # every choice is certain
            best = max(ahead) if maximise != (i in opponent) else min(ahead)
            picks[i] = low + ahead.index(best)
            keep((i,), (best,), 1)
        else:
            _choose(optimum, i, range(low, high))


def _solve_unusual(optimum: Optimum, i: int) -> None:
    """Solve a state that may loop back to itself, or lead to a value that is not a number."""
    row, choices = optimum.board.successors[i], optimum.board.arena.choices(i)
    if i not in row:
        _choose_beside_infinities(optimum, i)
    elif optimum.unbounded.keys().isdisjoint(row) and all(_pivot(optimum, i, c) for c in choices):
        optimum.values.put(i, 0, 1)  # a choice that is repeated until it moves on is worth what it moves to
        optimum.values.align(row)
        _choose(optimum, i, choices, loops=True)
    else:
        solve_component(optimum, [i])


def _pivot(optimum: Optimum, i: int, c: int) -> int:
    """Return the weight with which choice c leaves its state i."""
    rows = optimum.rows
    staying = rows.weights[c][rows.columns[c].index(i)] if i in rows.columns[c] else 0
    return int(rows.denominators[c] - staying)


def _choose(optimum: Optimum, i: int, choices: Iterable[int], *, loops: bool = False) -> None:
    """Give state i the best of these choices, whose successors are all over the shared denominator."""
    values, rows, constants = optimum.values, optimum.rows, optimum.objective.constants
    read = values.current.__getitem__
    best, pick, pivot = 0, -1, 1
    for c in choices:
        total = sum(map(mul, map(read, rows.columns[c]), rows.weights[c]))
        if constants is not None:
            total += constants[c] * values.denominator
        divisor = _pivot(optimum, i, c) if loops else rows.denominators[c]
        if pick < 0 or ((lead := total * pivot - best * divisor) and (lead > 0) == optimum.maximises(i)):
            best, pick, pivot = total, c, divisor
    optimum.picks[i] = pick
    value, remainder = divmod(best, pivot)
    if remainder:  # the shared denominator must grow
        columns, weights = {i: rows.columns[pick]}, {i: rows.weights[pick]}
        values.substitute((i,), columns, weights, {i: rows.denominators[pick]}, {i: optimum.constant(pick)})
    else:
        values.put_all((i,), (value,), 1)


def _choose_beside_infinities(optimum: Optimum, i: int) -> None:
    """Solve a state that is on no cycle, and that may lead to an infinite or undefined value."""
    unbounded, columns = optimum.unbounded, optimum.rows.columns
    goal = math.inf if optimum.maximises(i) else -math.inf
    worth = {c: sum(unbounded.get(j, 0.0) for j in columns[c]) for c in optimum.board.arena.choices(i)}
    finite = [c for c in worth if not worth[c]]
    if goal in worth.values():
        unbounded[i], optimum.picks[i] = goal, next(c for c in worth if worth[c] == goal)
    elif any(map(math.isnan, worth.values())):
        optimum.give_up([i], "an action may lead to a total of either inf or -inf")
    elif finite:
        optimum.values.align([j for c in finite for j in columns[c]])
        _choose(optimum, i, finite)
    else:
        unbounded[i] = -goal
