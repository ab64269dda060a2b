"""Audit Storm's floating-point methods on the published PRISM models, for the last part of docs/float-errors.md.

Run from the root of the project: python -m tests.benchmarks.storm_methods
"""

import ctypes
import os
import re
import sys
import tempfile
from fractions import Fraction
from functools import partial
from itertools import product
from statistics import median_low
from typing import Any, NamedTuple

import stormpy
from stormpy.environments import (
    Environment,
    EquationSolverType,
    MinMaxMethod,
    NativeLinearEquationSolverMethod,
    sound,
)

from exactchain import audit
from tests.benchmarks.float_errors import DOCS, STORM_HEADING, table
from tests.benchmarks.measure import machine, measure
from tests.benchmarks.prism import FOLDER, for_storm, runs, title

MOST_STATES = 25_000
SECONDS = 1  # of CPU time, for one property
PRECISION = Fraction(1, 10**6)  # relative; what Storm is asked for by default


def linear(kind, method=None):
    def environment():
        made = Environment()
        made.solver().set_linear_equation_solver_type(getattr(EquationSolverType, kind))
        if method:
            made.solver().native().method = getattr(NativeLinearEquationSolverMethod, method)
        return made

    return environment


def optimal(method):
    def environment():
        made = Environment()
        made.solver().min_max().method = getattr(MinMaxMethod, method)
        return made

    return environment


# For each method: its column's heading, and its settings for a chain and for an MDP.
METHODS = {
    "Topological": ("Top", Environment, Environment),
    "Topological, sound": ("TopS", sound, sound),
    "Value iteration": ("VI", linear("NATIVE", "POWER"), optimal("VALUE_ITERATION")),
    "Interval iteration": ("II", linear("NATIVE", "INTERVAL_ITERATION"), optimal("INTERVAL_ITERATION")),
    "Sound value iteration": (
        "SVI",
        linear("NATIVE", "SOUND_VALUE_ITERATION"),
        optimal("SOUND_VALUE_ITERATION"),
    ),
    "Optimistic value iteration": (
        "OVI",
        linear("NATIVE", "OPTIMISTIC_VALUE_ITERATION"),
        optimal("OPTIMISTIC_VALUE_ITERATION"),
    ),
    "Rational search": ("RS", linear("NATIVE", "RATIONAL_SEARCH"), optimal("RATIONAL_SEARCH")),
    "Jacobi": ("Jac", linear("NATIVE", "JACOBI"), None),
    "Gauss-Seidel": ("GS", linear("NATIVE", "GAUSS_SEIDEL"), None),
    "Successive over-relaxation": ("SOR", linear("NATIVE", "SOR"), None),
    "Walker-Chae": ("WC", linear("NATIVE", "WALKER_CHAE"), None),
    "Gmm++": ("Gmm", linear("GMMXX"), None),
    "Eigen": ("Eig", linear("EIGEN"), None),
    "State elimination": ("Elim", linear("ELIMINATION"), None),
    "Policy iteration": ("PI", None, optimal("POLICY_ITERATION")),
    "Linear programming": ("LP", None, optimal("LINEAR_PROGRAMMING")),
}


class Trial(NamedTuple):
    """One method on one property. If there is no `audit`, the `log` is None after the cap, or else the error."""

    kind: str
    family: str
    question: str
    method: str
    value: Any
    audit: Any
    log: Any


def questions(run):
    """Return the model's constants, and the properties that have a published number and need equations solved."""
    own, texts = for_storm(run)
    return own, {
        name: text
        for name, text in texts.items()
        if run["answers"][name] not in ("true", "false") and not re.search(r"[CF]<=", text)
    }


def check(model, question, environment):
    """Return the greatest value in an initial state, and what Storm logged; or None, and its error."""
    with tempfile.TemporaryFile("w+") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
        try:
            result = stormpy.model_checking(
                model, question, only_initial_states=True, environment=environment()
            )
        except Exception as error:
            return None, str(error)
        ctypes.CDLL(None).fflush(None)
        log.seek(0)
        return max(float(result.get_value(state)) for state in model.initial_states), log.read()


def trials(run):
    constants, texts = questions(run)
    program = stormpy.parse_prism_program(str(FOLDER / run["model"]), prism_compatibility=True)
    program = stormpy.instantiate_constants(program, constants)[0] if constants else program
    kind = "MDPs" if re.search(r"(?m)^\s*mdp\b", (FOLDER / run["model"]).read_text()) else "Chains"
    for name, text in texts.items():
        question = stormpy.parse_property(text, program)
        model = stormpy.build_model[float](program, [question])
        for method, (_, for_chain, for_mdp) in METHODS.items():
            if not (environment := for_mdp if kind == "MDPs" else for_chain):
                continue
            try:
                job = partial(check, model, question)
                timing = measure(lambda own=environment: own, job, cap=SECONDS, most=1)
                value, log = timing.answer or (None, None)
            except RuntimeError as crash:
                value, log = None, str(crash)
            found = None if value is None else audit(value, run["answers"][name])
            yield Trial(
                kind, run["model"].partition("/")[0], f"{title(run)}: {name}", method, value, found, log
            )


def measure_all():
    found, families = [], {}
    for run in sorted(runs(), key=lambda run: run["states"]):
        if run["states"] <= MOST_STATES:
            families.setdefault(run["model"].partition("/")[0], []).append(run)
    for _, own in sorted(families.items()):
        for run in [own[0], *own[1:][-1:]]:
            print(title(run), file=sys.stderr, flush=True)
            found += trials(run)
    return found


def digits(trial):
    """Return the right digits, counting a correctly rounded float as all 16."""
    return 16 if trial.audit.correctly_rounded else min(16, trial.audit.correct_digits)


def is_outside(trial):
    return trial.audit is not None and not trial.audit.within(relative=PRECISION)


def summary(found):
    rows = []
    for kind, method in product(("Chains", "MDPs"), METHODS):
        own = [trial for trial in found if (trial.kind, trial.method) == (kind, method)]
        if right := [digits(trial) for trial in own if trial.audit]:
            slow = sum(trial.audit is None and trial.log is None for trial in own)
            counts = len(right), slow, len(own) - len(right) - slow
            rows.append([method, kind, *counts, median_low(right), min(right), sum(map(is_outside, own))])
    outcomes = ["Answered", "Timed out", "Failed", "Median digits", "Fewest", "Off by over 1e-6"]
    return table(["Method", "Models", *outcomes], rows)


def by_family(found, kind):
    own = [trial for trial in found if trial.kind == kind]
    methods = [name for name in METHODS if any(trial.method == name and trial.audit for trial in own)]
    rows = []
    for family in dict.fromkeys(trial.family for trial in own):
        answered = [trial for trial in own if trial.family == family and trial.audit]
        least = (min((digits(t) for t in answered if t.method == name), default="") for name in methods)
        rows.append([family, *least])
    return table([kind, *(METHODS[name][0] for name in methods)], rows)


def worst(found):
    """The largest error of each method that passed its precision without a warning."""
    rows = []
    for method in METHODS:
        silent = [
            t for t in found if t.method == method and is_outside(t) and not re.search("WARN|ERROR", t.log)
        ]
        if trial := max(silent, key=lambda t: t.audit.relative_error, default=None):
            exact = trial.audit.exact
            rows.append([method, len(silent), trial.question, f"{trial.value:.10g}", f"{float(exact):.10g}"])
    return table(["Method", "Cases", "The worst", "Storm", "Exact"], rows)


SECTION = """\
{heading}

Each of Storm's floating-point methods answers {questions} questions about {families} families of the
Quantitative Verification Benchmark Set (Hartmanns, Klauck, Parker, Quatmann and Ruijters, TACAS 2019; CC-BY
4.0). Unlike the families above, most are models of real protocols. Each answer is audited against the published
exact one, which exactchain also finds from the [PRISM source](prism.md). Digits are as in
[an audit](auditing.md), and 16 stands for a correctly rounded float.

{summary}

The fewest right digits in each family. The columns are the methods above, in that order, and a blank had no
answer.

{chains}

{mdps}

Answers that were off by more than the 1e-6 that Storm was asked for, with no warning in its log:

{worst}

This section is written by one command, which needs the `bench` and `plot` extras, and the models in
`../shared/prism`:

```sh
python -m tests.benchmarks.storm_methods
```

It takes each family's smallest model and its largest of up to {states:,} states. It leaves out verdicts and
step bounds, which need no equations. "Topological" is Storm's default. The other rows force a method, even
where Storm would not choose it: the failures on polling and tandem are in steady-state equations. Each has
{seconds} s of CPU time, and "Failed" is an exception or a crash. Only the interval, sound and optimistic
methods promise the precision. Value iteration and the like stop when an iteration changes little.

Measured on {machine}.
"""


def main():
    found = measure_all()
    if not found:
        return
    section = SECTION.format(
        heading=STORM_HEADING,
        questions=len({trial.question for trial in found}),
        families=len({trial.family for trial in found}),
        summary=summary(found),
        chains=by_family(found, "Chains"),
        mdps=by_family(found, "MDPs"),
        worst=worst(found),
        states=MOST_STATES,
        seconds=SECONDS,
        machine=machine(),
    )
    page = DOCS / "float-errors.md"
    page.write_text(page.read_text("utf-8").partition(STORM_HEADING)[0].rstrip() + "\n\n" + section, "utf-8")


if __name__ == "__main__":
    main()
