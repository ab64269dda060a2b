"""What a user waits for besides the solver: the imports of a first large solve, and the answer to Ctrl-C."""

import compileall
import signal
import subprocess
import sys
from functools import partial
from itertools import pairwise

from exactchain.gallery import pig
from tests.benchmarks import workloads
from tests.benchmarks.measure import cpu_seconds, heading, measure, row, seconds
from tests.support.needs import ROOT

TWICE = """
import sys, time
from tests.benchmarks import workloads
for _ in range(2):
    workload, began = (workloads.STANDARD | workloads.LARGE)[sys.argv[1]](), time.process_time()
    workload.ask(workload.explore())
    print(time.process_time() - began)
print("numpy" in sys.modules)
"""


def cold(cap):
    compileall.compile_dir(ROOT / "exactchain", quiet=1)  # as an installed copy is
    heading("From the rules, in a new process", "First time (s)", "Second time (s)", "Loads NumPy")
    for name in [*workloads.STANDARD, "random_maze_3000"]:
        runs = [
            subprocess.check_output([sys.executable, "-c", TWICE, name], cwd=ROOT).split() for _ in range(3)
        ]
        first, second = (f"{min(float(run[k]) for run in runs):.3g}" for k in (0, 1))
        row(f"`{name}`", first, second, "yes" if runs[0][2] == b"True" else "no")


def _longest_silence(job):
    """Return the most CPU time that passed without Python's handling a signal, as it must to hear Ctrl-C."""
    heard = [cpu_seconds()]
    signal.signal(signal.SIGALRM, lambda *_: heard.append(cpu_seconds()))
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    job()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return max(later - earlier for earlier, later in pairwise([*heard, cpu_seconds()]))


def _first_question(workload):
    return workload.ask(workload.explore())


def interruption(cap):
    heading("From the rules", "Time (s)", "Longest wait for Ctrl-C (s)")
    jobs = {
        "Wright-Fisher, 201 states": workloads.wright_fisher(200),
        "A maze of 10,002": workloads.random_maze(10_000),
        "Snakes and ladders, 18,001": workloads.snakes_and_ladders(20_000),
        "Grid escape, 26,081": workloads.grid_escape(160),
        "The bowl (ill-conditioned), 10,301": workloads.bowl(100),
        "Ruin, 300,001": workloads.ruin(300_000),
        "A line of 3,000,001": workloads.line(3_000_000),
    }
    jobs = {name: partial(_first_question, workload) for name, workload in jobs.items()} | {
        "Every state of a maze of 5,002": lambda: workloads.random_maze(5000).explore().probabilities(-1),
        "Two-player Pig to 60": lambda: pig(60).max_probability("win").value,
    }
    for name, job in jobs.items():
        timing = measure(lambda job=job: job, _longest_silence, cap=600, most=1)
        row(name, seconds(timing), f"{timing.answer:.2f}")
