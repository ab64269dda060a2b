"""Time and peak memory for each family, at one size and at about ten times the states."""

from functools import partial

from tests.benchmarks import workloads
from tests.benchmarks.measure import heading, in_turns, measure, row, seconds

FAMILIES = {
    "line": (workloads.line, 1_000_000, 10_000_000),
    "shut the box, 3 dice": (lambda tiles: workloads.shut_the_box(tiles, dice=3), 15, 18),
    "ruin": (workloads.ruin, 5000, 50_000),
    "Haddad-Monmege": (workloads.haddad_monmege, 1000, 10_000),
    "Wright-Fisher": (workloads.wright_fisher, 20, 200),
    "grid escape": (workloads.grid_escape, 50, 160),
    "snakes and ladders": (workloads.snakes_and_ladders, 2000, 20_000),
    "random maze": (workloads.random_maze, 500, 5000),
    "Risk battle": (workloads.risk_battle, 95, 300),
    "rings in a row": (workloads.rings_in_a_row, 1000, 10_000),
    "maze fed by long values": (workloads.maze_before_a_ruin, 300, 3000),
    "bowl (ill-conditioned)": (workloads.bowl, 31, 100),
}


def _explore_and_solve(workload):
    chain = workload.explore()
    answer = workload.ask(chain)
    moves = chain._model.kernel.entry_count
    return len(chain.states), moves, max(answer.numerator.bit_length(), answer.denominator.bit_length())


def report(cap):
    """The job's growth is that of the moves times the answer's length, in machine words."""
    heading("Family", "States", "Answer (digits)", "Explore and solve (s)", "Peak above start (MB)",
            "Growth: job", "time", "memory")  # fmt: skip
    idle = measure(lambda: None, lambda _: None, most=1).megabytes
    for name, (family, *sizes) in FAMILIES.items():
        jobs = [
            partial(measure, partial(family, size), _explore_and_solve, cap=600, most=1) for size in sizes
        ]
        small, big = in_turns(*jobs, rounds=3, quick=5)
        if big.capped:
            row(name, "", "", f"{seconds(small)}; {seconds(big)}", "", "", "", "")
            continue
        (states, moves, bits), (more_states, more_moves, more_bits) = small.answer, big.answer
        job = more_moves * (more_bits // 64 + 1) / (moves * (bits // 64 + 1))
        memory, more_memory = (max(1, timing.megabytes - idle) for timing in (small, big))
        row(
            name,
            f"{states:,}; {more_states:,}",
            f"{bits * 0.30103:,.0f}; {more_bits * 0.30103:,.0f}",
            f"{seconds(small)}; {seconds(big)}",
            f"{memory:,.0f}; {more_memory:,.0f}",
            *(
                f"{ratio:,.{int(ratio < 20)}f}x"
                for ratio in (job, big.seconds / small.seconds, more_memory / memory)
            ),
        )
