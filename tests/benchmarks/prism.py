"""The published PRISM models in ../shared/prism: every answer, and whole processes beside Storm's exact engine."""

import compileall
import json
import math
import os
import re
import resource
import signal
import subprocess
import sys
from statistics import geometric_mean

from tests.benchmarks.measure import Timing, agree, heading, row, seconds, speedup
from tests.support.needs import ROOT, SHARED

FOLDER = SHARED / "prism"
TIMED = range(50_000, 1_000_001)  # states
QUICK = 4  # seconds, under which a process is timed twice
STEADY_FROM = 500  # states, from which a steady-state question is timed as well


def runs():
    if not FOLDER.is_dir():
        print("\nThere is no ../shared/prism, which holds the published models.")
        return []
    return json.loads((FOLDER / "answers.json").read_text())


def title(run):
    return " ".join(
        [run["model"].partition("/")[2].rpartition(".")[0], *map("=".join, run["constants"].items())]
    )


def formulas(run):
    """Return the text of each property that has a published answer."""
    named = dict(re.findall(r'"(\w+)"\s*:\s*([^;]+);', (FOLDER / run["properties"]).read_text()))
    return {name: named[name] for name in run["answers"]}


def process(arguments, cap):
    """Time a Python process, from its start to its exit. The answer is what it prints."""
    child = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (int(cap), int(cap))),
    )
    with child.stdout:
        printed = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    spent = usage.ru_utime + usage.ru_stime
    if child.returncode in (-signal.SIGKILL, -signal.SIGXCPU) and spent > cap - 2:
        return Timing(cap, capped=True)
    if child.returncode:
        raise SystemExit(f"{arguments} failed with exit code {child.returncode}")
    return Timing(spent, printed, usage.ru_maxrss / 1024)


def ours(run):
    flags = [f"--set={name}={value}" for name, value in run["constants"].items()]
    flags += [f"--property={name}" for name in run["answers"]]
    files = [FOLDER / run["model"], "--properties", FOLDER / run["properties"]]
    timing = process(["-m", "exactchain", "solve", *files, *flags, "--json"], 3600)
    if timing.capped or json.loads(timing.answer)["properties"] != run["answers"]:
        raise SystemExit(f"{title(run)}: the published answers were not found")
    return timing._replace(answer=list(run["answers"].values()))


def for_storm(run):
    """Return the model's own constants, and the properties with theirs written in."""
    declared = re.findall(r"const\s+\w+\s+(\w+)", (FOLDER / run["properties"]).read_text())
    own = ",".join(f"{name}={value}" for name, value in run["constants"].items() if name not in declared)
    return own, {
        name: re.sub(r"\w+", lambda word: run["constants"][word[0]] if word[0] in declared else word[0], text)
        for name, text in formulas(run).items()
    }


def storm(run, cap):
    own, texts = for_storm(run)
    timing = process([ROOT / "tests/prism/storm.py", FOLDER / run["model"], own, *texts.values()], cap)
    return timing if timing.capped else timing._replace(answer=timing.answer.split()[-len(texts) :])


def answers(cap):
    heading("Model", "States", "Answers", "exactchain (s)", "Memory (MB)")
    count = 0
    for run in runs():
        timing, count = ours(run), count + len(run["answers"])
        if run["states"] >= TIMED.stop:
            row(
                title(run),
                f"{run['states']:,}",
                len(run["answers"]),
                seconds(timing),
                f"{timing.megabytes:,.0f}",
            )
    print(f"\n{count} published answers were matched.")


def report(cap):
    compileall.compile_dir(ROOT / "exactchain", quiet=1)  # as an installed copy is
    steady = []
    for run in runs():
        names = [name for name, text in formulas(run).items() if re.search(r"^S|\[\s*S\s*\]", text)]
        if names and run["states"] >= STEADY_FROM:
            steady.append({**run, "answers": {name: run["answers"][name] for name in names}})
    for kind, chosen in (
        ("Model", [run for run in runs() if run["states"] in TIMED]),
        ("Steady state", steady),
    ):
        heading(kind, "States", "Storm (s)", "exactchain (s)", "Speed-up")
        ratios = []
        for run in chosen:
            mine = ours(run)
            theirs = storm(run, max(cap, math.ceil(mine.seconds)))  # so that a cap never looks like a loss
            if mine.seconds < QUICK:
                mine = min(mine, ours(run), key=lambda timing: timing.seconds)
            if theirs.seconds < QUICK:
                theirs = min(theirs, storm(run, cap), key=lambda timing: timing.seconds)
            agree(title(run), theirs, mine)
            ratios.append(theirs.seconds / mine.seconds)
            row(title(run), f"{run['states']:,}", seconds(theirs), seconds(mine), speedup(theirs, mine))
        if ratios:
            print(f"\nGeometric mean {geometric_mean(ratios):.1f}x, and least {min(ratios):.2f}x.")
