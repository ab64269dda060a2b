"""What it costs Lean to check an exported proof. `lean` must be on the path."""

import os
import subprocess
import tempfile
from fractions import Fraction
from pathlib import Path

from exactchain import Chain, gallery, prove
from tests.benchmarks import workloads
from tests.benchmarks.measure import heading, row


def _chance(workload):
    return prove(workload.explore()).probability(workload.target)


def _race(goal):
    return workloads.Workload(
        lambda n: workloads.evenly([min(n + k, goal) for k in (1, 2, 3, 4)]), 0, [goal], goal
    )


def _shuffle(size, moves):
    """Each move adds a fixed amount, so the shares are equal and their numbers are short."""
    steps = [k * k for k in range(moves)]
    return Chain.explore(lambda n: workloads.evenly([(n + step) % size for step in steps]), start=0)


GALLERY = {
    "Nonconformist Dice": lambda: prove(gallery.nonconformist_dice()).probability("win"),
    "Shut the Box, 9 tiles": lambda: prove(gallery.shut_the_box()).probability("win"),
    "Monopoly, `stationary`": lambda: prove(gallery.monopoly()).stationary(),
    "Two-player Pig to 10": lambda: prove(gallery.pig(10)).max_probability("win"),
}
LARGEST = {
    "A race: 10,000 states and 40,000 moves": lambda: _chance(_race(9999)),
    "Optimal Shut the Box, 9 tiles": lambda: prove(gallery.shut_the_box_optimal()).max_probability("win"),
    "`stationary`: 2,000 states and 8,000 moves": lambda: prove(_shuffle(2000, 4)).stationary(),
    "Ruin: 8,800 moves and 2,100 digits": lambda: _chance(workloads.ruin(4400, Fraction(1, 4))),
}


def _checked(proof):
    """Return the CPU seconds and the peak megabytes in which Lean accepts a proof."""
    with tempfile.TemporaryDirectory() as folder:
        proof.save(path := Path(folder, "proof.lean"))
        process = subprocess.Popen(["lean", path], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit("Lean rejected a proof")
        return path.stat().st_size, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def _table(proofs):
    heading("Proof", "File (kB)", "Lean (s)", "Times the first", "Peak MB")
    base = None
    for name, proof in proofs.items():
        size, spent, megabytes = _checked(proof())
        base = base or spent
        row(name, f"{size / 1000:,.0f}", f"{spent:.3g}", f"{spent / base:.1f}", f"{megabytes:,.0f}")


def report(cap):
    _table(GALLERY)


def at_the_limits(cap):
    _table(dict([next(iter(GALLERY.items()))]) | LARGEST)
