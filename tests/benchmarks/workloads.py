"""The benchmark's families of chains. Each stands for one shape, and takes its size as an argument."""

import random
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import comb
from typing import Any, NamedTuple

from exactchain import Chain


class Workload(NamedTuple):
    """The question is the chance of `target`, or the expected number of steps if that is None."""

    rule: Callable
    start: Any
    stop: Any
    target: Any = None

    def explore(self):
        return Chain.explore(self.rule, start=self.start, stop=self.stop, max_states=20_000_000)

    def ask(self, chain):
        return chain.expected_steps() if self.target is None else chain.probability(self.target)


def evenly(options):
    return {option: Fraction(count, len(options)) for option, count in Counter(options).items()}


def shut_the_box(tiles, dice=2):
    """No cycles. A state is a bit mask of the upright tiles; 0 wins and -1 loses."""
    totals = evenly([sum(roll) for roll in product(range(1, 7), repeat=dice)])
    fitting = {total: [] for total in totals}
    for count in range(1, 7):
        for flipped in combinations(range(tiles), count):
            fitting.get(sum(flipped) + count, []).append(sum(1 << tile for tile in flipped))

    def rule(upright):
        row = {}
        for total, chance in totals.items():
            results = [upright - mask for mask in fitting[total] if mask & upright == mask] or [-1]
            each = chance / len(results)
            for result in results:
                row[result] = row[result] + each if result in row else each
        return row

    return Workload(rule, (1 << tiles) - 1, [0, -1], 0)


def ruin(goal, up=Fraction(18, 37)):
    """One long path, whose answers have thousands of digits."""
    down = 1 - up
    return Workload(lambda n: {n + 1: up, n - 1: down}, goal // 2, [0, goal], goal)


def haddad_monmege(depth):
    """A condition number near 2**depth (Haddad and Monmege, 2018). The answer is always 7/10."""
    half = Fraction(1, 2)

    def rule(n):
        return {n + (1 if n > 0 else -1): half, 0: half} if n else {-1: Fraction(7, 10), 1: Fraction(3, 10)}

    return Workload(rule, 0, [-depth, depth], -depth)


def wright_fisher(size):
    """Dense, with entries of hundreds of digits: fixation of an allele with a 10% advantage."""

    def rule(carriers):
        p = Fraction(11 * carriers, 10 * size + carriers)
        return {k: comb(size, k) * p**k * (1 - p) ** (size - k) for k in range(size + 1)}

    return Workload(rule, 1, [0, size], size)


def grid_escape(width):
    """One planar component: a walk on a board of width x (width + 3) until it steps off."""

    def rule(square):
        x, y = square
        steps = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        return evenly([(a, b) if 0 <= a < width and 0 <= b < width + 3 else "off" for a, b in steps])

    return Workload(rule, (width // 3, width // 2), ["off"])


def snakes_and_ladders(squares, seed=1):
    """A band, with a long jump from one square in ten."""
    picked = random.Random(seed).sample(range(2, squares), 2 * (squares // 10))
    jumps = dict(zip(picked[::2], picked[1::2]))

    def rule(square):
        return evenly(
            [jumps.get(to, to) if to <= squares else square for to in range(square + 1, square + 7)]
        )

    return Workload(rule, 0, [squares])


def random_maze(rooms, seed=1, ends=2):
    """An expander, on which elimination fills in. With `ends=0` there is no way out."""
    generator = random.Random(seed)
    doors = [[(room + 1) % rooms] + [generator.randrange(rooms) for _ in range(3)] for room in range(rooms)]
    for k, room in enumerate(generator.sample(range(rooms), max(ends, rooms // 50)) if ends else ()):
        doors[room][3] = -1 - k % ends
    return Workload(lambda room: evenly(doors[room]), 0, range(-ends, 0), -1)


def line(length):
    """Very many states with short answers: each is left with probability 2/3."""
    stay, go = Fraction(1, 3), Fraction(2, 3)
    return Workload(lambda n: {n: stay, n + 1: go}, 0, [length])


def risk_battle(armies):
    """Deep and acyclic, with denominators that grow at every level."""

    @cache
    def defenders_lost(attack, defence):
        rolls = product(range(1, 7), repeat=attack + defence)
        ranked = (zip(sorted(roll[:attack])[::-1], sorted(roll[attack:])[::-1]) for roll in rolls)
        return evenly([sum(a > d for a, d in pairs) for pairs in ranked])

    def rule(state):
        attack, defence = min(3, state[0]), min(2, state[1])
        row = {}
        for lost, chance in defenders_lost(attack, defence).items():
            left = state[0] - min(attack, defence) + lost, state[1] - lost
            row["held" if not left[0] else "taken" if not left[1] else left] = chance
        return row

    return Workload(rule, (armies, armies), ["taken", "held"], "taken")


def rings_in_a_row(rings):
    """Thousands of small components, each fed by the ever longer values of the next two."""

    def rule(state):
        ring, seat = divmod(state, 3)
        onward = min(3 * (ring + 1 + seat % 2), 3 * rings)
        return evenly([3 * ring + (seat + 1) % 3] * (2 + ring % 3) + [onward] * 3 + [-1] * (seat == 2))

    return Workload(rule, 0, [3 * rings, -1], 3 * rings)


def maze_before_a_ruin(rooms, goal=4000):
    """A large component whose exits are worth fractions with thousands of digits."""
    maze, walk = random_maze(rooms, ends=4), ruin(goal)

    def rule(state):
        if isinstance(state, tuple):
            return {(n,): p for n, p in walk.rule(state[0]).items()}
        return {to if to >= 0 else (goal + 7 * to,): p for to, p in maze.rule(state).items()}

    return Workload(rule, 0, [(0,), (goal,)], (goal,))


def bowl(width):
    """Large, sparse and ill-conditioned: a walk that is pulled 9 to 1 toward the middle of a board."""
    middle = width // 2

    def rule(square):
        x, y = square
        options = []
        for a, b in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]:
            inward = abs(a - middle) + abs(b - middle - 1) < abs(x - middle) + abs(y - middle - 1)
            options += [(a, b) if 0 <= a < width and 0 <= b < width + 3 else "off"] * (9 if inward else 1)
        return evenly(options)

    return Workload(rule, (1, 1), ["off"])


def tennis_set(p, q):
    """Point by point, with a tie-break. The first player wins a point with p on serve and q on return."""

    def rule(state):
        games, points = state
        tie_break = games == (6, 6)
        serving = (sum(points) + 1) % 4 < 2 if tie_break else sum(games) % 2 == 0
        chance = p if serving else q
        return {score(games, points, 0): chance, score(games, points, 1): 1 - chance}

    def bump(pair, winner):
        return pair[0] + 1 - winner, pair[1] + winner

    def score(games, points, winner):
        points, need, lap = bump(points, winner), *((7, 2) if games == (6, 6) else (4, 1))
        if max(points) < need or abs(points[0] - points[1]) < 2:
            return games, (points[0] - lap, points[1] - lap) if min(points) >= need - 1 + lap else points
        games = bump(games, winner)
        over = max(games) == 7 or (max(games) == 6 and min(games) <= 4)
        return ("won", "lost")[winner] if over else (games, (0, 0))

    return Workload(rule, ((0, 0), (0, 0)), ["won", "lost"], "won")


STANDARD = {
    "shut_the_box_12": lambda: shut_the_box(12),
    "shut_the_box_15": lambda: shut_the_box(15, dice=3),
    "roulette_ruin_5000": lambda: ruin(5000),
    "haddad_monmege_1000": lambda: haddad_monmege(1000),
    "wright_fisher_60": lambda: wright_fisher(60),
    "grid_escape_40": lambda: grid_escape(40),
    "snakes_and_ladders_1000": lambda: snakes_and_ladders(1000),
    "random_maze_500": lambda: random_maze(500),
}
SMALLER = {
    "shut_the_box_10": lambda: shut_the_box(10),
    "shut_the_box_13": lambda: shut_the_box(13, dice=3),
    "roulette_ruin_2000": lambda: ruin(2000),
    "haddad_monmege_500": lambda: haddad_monmege(500),
    "wright_fisher_40": lambda: wright_fisher(40),
    "grid_escape_25": lambda: grid_escape(25),
    "snakes_and_ladders_500": lambda: snakes_and_ladders(500),
    "random_maze_300": lambda: random_maze(300),
}
LARGER = {
    "shut_the_box_14": lambda: shut_the_box(14, dice=3),
    "shut_the_box_16": lambda: shut_the_box(16, dice=3),
    "roulette_ruin_8000": lambda: ruin(8000),
    "haddad_monmege_3000": lambda: haddad_monmege(3000),
    "wright_fisher_80": lambda: wright_fisher(80),
    "grid_escape_50": lambda: grid_escape(50),
    "snakes_and_ladders_1500": lambda: snakes_and_ladders(1500),
    "random_maze_900": lambda: random_maze(900),
}
LARGE = {
    "grid_escape_100": lambda: grid_escape(100),
    "snakes_and_ladders_10000": lambda: snakes_and_ladders(10000),
    "random_maze_3000": lambda: random_maze(3000),
}
