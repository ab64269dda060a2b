"""The numbers that a Lean proof is given. Lean checks them, so a fault here cannot prove a false claim.

Each state has a whole number V, and a count u of moves that falls by at least 1, on average, at every move
that matters. Twice the expected steps, rounded up, is such a count. `Lemmas.lean` says what each proof
makes of V, and of W = stretch * u.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from exactchain.analysis import games, hitting
from exactchain.analysis.passage import Passage
from exactchain.graph.search import distances, distances_to
from exactchain.linalg.equations import Rows, Vector
from exactchain.linalg.solution import Solution
from exactchain.model.kernel import Kernel
from exactchain.model.models import GameModel
from exactchain.proof.lean.limits import check_length
from exactchain.questions.optimal import BestPlay


class Witness(NamedTuple):
    """`table` holds V and u for the states that the proof covers. No move leads out of those."""

    scale: int
    stretch: int
    table: dict[int, tuple[int, int]]


def for_limit(passage: Passage, left_out: Collection[int], sign: int) -> Witness:
    """Return the witness of a finite answer. V / scale is each state's value, and u counts down to a stop."""
    kernel, stops = passage.model.kernel, passage.target | passage.avoid
    beyond = distances_to(kernel.columns, {*left_out, *passage.endless}, stops)
    live = [i for i in range(len(kernel)) if i not in beyond]
    payments = _mean_payments(passage, live)
    scale, values = _whole(_values(passage.solution, live), kernel, payments)
    counts = _counts(kernel, stops.union(i for i in live if not values[i]), live)
    table = {i: (abs(values[i]), counts[i]) for i in live}
    return Witness(sign * scale, max(map(abs, values.values())), table)


def for_growth(passage: Passage, sign: int) -> Witness:
    """Return the witness of an infinite total. V / stretch is the chance of a state that pays again and again."""
    kernel, target = passage.model.kernel, passage.target
    live = list(distances(kernel.columns, passage.start.numerators, target))
    traps = hitting.traps(kernel, live, target)
    payers = frozenset(i for trap in traps for i in trap if i in passage.amounts)
    stretch, chances = _whole(_values(hitting.reach(kernel, payers, target), live), kernel)
    counts = _counts(kernel, payers.union(i for i in live if not chances[i]), live)
    # A payer's count is 0, so what it pays must make up for the count of the state after it.
    whole = math.lcm(*(payment.denominator for payment in _mean_payments(passage, live)))
    scale = stretch * (1 + max(counts.values())) * whole
    check_length(scale, kernel)
    return Witness(sign * scale, stretch, {i: (chances[i], counts[i]) for i in live})


def for_play(best: BestPlay) -> Witness:
    """Return the witness of a game's value. The count falls if the player who wants the target plays best."""
    model, optimum, live = best.model, best.optimum, range(len(best.model.space))
    scale, values = _whole({i: Fraction(optimum.value(i)) for i in live}, model.choices)
    over = best.stops.union(i for i in live if not values[i])

    def allowed(i: int) -> Iterable[int]:
        return [optimum.picks[i]] if optimum.maximises(i) else range(model.first[i], model.first[i + 1])

    game = _restricted(model, lambda i: () if i in over else allowed(i))
    longest = games.induction.solve(game, games.objective.steps(game, True, over))
    counts = {i: math.ceil(2 * longest.value(i)) for i in live}
    check_length(max(counts.values()), model.choices)
    return Witness(scale, scale, {i: (values[i], counts[i]) for i in live})


def for_balance(kernel: Kernel, law: Vector) -> tuple[Witness, int]:
    """Return the witness of a stationary distribution, and the state that u counts down to."""
    everywhere = range(len(kernel))
    shares = {i: Fraction(int(law.numerators.get(i, 0)), int(law.denominator)) for i in everywhere}
    flows = (share / kernel.denominators[i] for i, share in shares.items())
    scale, weights = _whole(shares, kernel, flows)
    home = max(everywhere, key=weights.__getitem__)
    counts = _counts(kernel, frozenset([home]), everywhere)
    return Witness(scale, 1, {i: (weights[i], counts[i]) for i in everywhere}), home


def _values(solution: Solution, states: Collection[int]) -> dict[int, Fraction]:
    solution.solve(states)
    return {i: Fraction(solution.value(i)) for i in states}


def _mean_payments(passage: Passage, states: Iterable[int]) -> list[Fraction]:
    return [Fraction(passage.equations.constant(i)) for i in states if i not in passage.target]


def _whole(
    values: Mapping[int, Fraction], rows: Rows, others: Iterable[Fraction] = ()
) -> tuple[int, dict[int, int]]:
    """Return the least number that makes the values and some other fractions whole, and the values times it."""
    scale = 1
    for denominator in {x.denominator for x in (*values.values(), *others)}:
        scale = math.lcm(scale, denominator)
        check_length(scale, rows)
    scaled = {i: x.numerator * (scale // x.denominator) for i, x in values.items()}
    check_length(max(map(abs, scaled.values())), rows)
    return scale, scaled


def _counts(kernel: Kernel, ends: frozenset[int], states: Collection[int]) -> dict[int, int]:
    counts = {i: math.ceil(2 * steps) for i, steps in _values(hitting.steps(kernel, ends), states).items()}
    check_length(max(counts.values()), kernel)
    return counts


def _restricted(model: GameModel, allowed: Callable[[int], Iterable[int]]) -> GameModel:
    """Return the game in which one player makes every choice, from among those allowed."""
    own = [list(allowed(i)) for i in range(len(model.space))]
    kept, rows = [c for choices in own for c in choices], model.choices
    columns, weights = [rows.columns[c] for c in kept], [rows.weights[c] for c in kept]
    choices = Rows(rows.field, columns, weights, [rows.denominators[c] for c in kept])
    return GameModel(model.space, [0, *accumulate(map(len, own))], kept, choices)
