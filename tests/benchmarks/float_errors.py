"""Measure four floating-point solvers on the hard families, and write docs/float-errors.md and its plot.

Run from the root of the project: python -m tests.benchmarks.float_errors
"""

import math
import tempfile
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
import stormpy
from matplotlib.figure import Figure
from scipy.sparse.csgraph import breadth_first_order

from exactchain.accuracy.verdict import short
from exactchain.testing import stress_test
from tests.benchmarks.measure import machine, measure
from tests.benchmarks.peers import drn_text

DOCS = Path(__file__).resolve().parents[2] / "docs"
QUESTIONS = {"probability": "Probability of the target", "expected_steps": "Expected steps"}
# For each family: what its size counts, and the size whose error is tabulated.
FAMILIES = {
    "long_runs": ("sixes in a row", 20),
    "haddad_monmege": ("depth", 50),
    "nearly_decomposable": ("k, for a coupling of 1e-k", 12),
    "wide_range": ("orders of magnitude", 16),
    "closed_tenths": ("states in the closed class", 3),
}
STORM_SECONDS = 1  # of CPU time; no chain here has more than 141 states
TOLERANCE = 1e-6
SQUARINGS = 128  # 2**128 steps is far past the longest mean here, which is below 1e26
EXACT, LOST, NO_ANSWER = 1e-18, 1e2, 1e5  # where the plot puts what has no place on its scale


def first_step_system(P, start, target, question):
    """Return Q, b and the start's place in x = Qx + b, as a textbook states them.

    For a probability, the states with no path to the target are dropped. For steps, only the target is.
    """
    live = [i for i in range(len(P)) if i not in target]
    if question == "probability":
        backwards = scipy.sparse.csr_array(P.T > 0)
        leading = {i for goal in target for i in breadth_first_order(backwards, goal)[0]}
        live = [i for i in live if i in leading]
    side = P[np.ix_(live, target)].sum(axis=1) if question == "probability" else np.ones(len(live))
    return P[np.ix_(live, live)], side, live.index(start)


def numpy_solve(*problem):
    Q, side, start = first_step_system(*problem)
    return np.linalg.solve(np.eye(len(Q)) - Q, side)[start]


def numpy_matrix_power(*problem):
    """The last column of a high power of [[Q, b], [0, 1]] is b + Qb + Q²b + ..."""
    Q, side, start = first_step_system(*problem)
    step = np.block([[Q, side[:, None]], [np.zeros((1, len(Q))), 1]])
    return np.linalg.matrix_power(step, 2**SQUARINGS)[start, -1]


def scipy_spsolve(*problem):
    Q, side, start = first_step_system(*problem)
    return scipy.sparse.linalg.spsolve(scipy.sparse.csc_array(np.eye(len(Q)) - Q), side)[start]


def storm(*problem):
    """Run Storm in a process of its own, since its iteration cannot be interrupted."""
    timing = measure(lambda: problem, lambda _: _storm(*problem), cap=STORM_SECONDS, most=1)
    if timing.capped:
        raise TimeoutError
    if isinstance(timing.answer, Exception):
        raise timing.answer
    return timing.answer


def _storm(P, start, target, question):
    rows = [{j: repr(float(p)) for j, p in enumerate(row) if p} for row in P]
    text = drn_text(rows, set(target)).replace("@value_type: rational", "@value_type: double")
    formula = 'P=? [F "goal"]' if question == "probability" else 'R=? [F "goal"]'
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.drn")
        path.write_text(text)
        model = stormpy.build_model_from_drn[float](str(path))
    try:
        return stormpy.model_checking(model, stormpy.parse_properties(formula)[0]).get_value(start)
    except Exception as error:  # Storm's own exceptions need not survive pickling
        return RuntimeError(str(error))


SOLVERS = {
    "NumPy solve": numpy_solve,
    "NumPy matrix_power": numpy_matrix_power,
    "SciPy spsolve": scipy_spsolve,
    "Storm (float)": storm,
}


def strictly(solver, question):
    """Return the solver as `stress_test` calls it. A warning counts as an exception: the user was told."""

    def run(P, start, target):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            return solver(P, start, target, question)

    return run


def measure_all():
    """Return the trials by (question, solver, family)."""
    found = {}
    for question in QUESTIONS:
        for name, solver in SOLVERS.items():
            for trial in stress_test(
                strictly(solver, question), question=question, relative=TOLERANCE
            ).trials:
                found.setdefault((question, name, trial.case.family), []).append(trial)
            if not found[question, name, "long_runs"][0].passed:
                raise SystemExit(f"{name} fails the easiest case, so it is probably being called wrongly")
    return found


def error_text(trial):
    if trial.audit is None:
        return "timed out" if isinstance(trial.error, TimeoutError) else type(trial.error).__name__
    if trial.audit.relative_error == math.inf:
        return f"{float(trial.audit._worst.reading.value):.2g} for {short(trial.case.exact)}"
    return short(trial.audit.relative_error, 2)


def first_break(trials):
    return next((str(trial.case.size) for trial in trials if not trial.passed), "never")


def table(headings, rows):
    lines = [headings, ["---", *["---:"] * (len(headings) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def section(found, question):
    def at_size(trials, size):
        return error_text(next(trial for trial in trials if trial.case.size == size))

    errors = [
        [f"`{family}`", size, *(at_size(found[question, name, family], size) for name in SOLVERS)]
        for family, (_, size) in FAMILIES.items()
    ]
    breaks = [
        [f"`{family}`", *(first_break(found[question, name, family]) for name in SOLVERS)]
        for family in FAMILIES
    ]
    return (
        f"## {QUESTIONS[question]}\n\nThe relative error at one size:\n\n"
        f"{table(['Family', 'Size', *SOLVERS], errors)}\n\nThe smallest size tried that fails:\n\n"
        f"{table(['Family', *SOLVERS], breaks)}"
    )


def totals(found):
    rows = []
    for name in SOLVERS:
        trials = [trial for key, some in found.items() if key[1] == name for trial in some]
        wrong = [trial for trial in trials if not trial.passed and trial.audit is not None]
        passed = sum(trial.passed for trial in trials)
        hopeless = sum(trial.audit.correct_digits == 0 for trial in wrong)
        slow = sum(isinstance(trial.error, TimeoutError) for trial in trials)
        raised = len(trials) - passed - len(wrong) - slow
        rows.append([name, len(trials), passed, raised, slow, len(wrong), hopeless])
    outcomes = ["Passed", "Raised or warned", "Timed out", "Wrong", "Of those, off by over 10%"]
    return table(["Solver", "Cases", *outcomes], rows)


def plotted(trial):
    if trial.audit is None:
        return NO_ANSWER
    return float(min(max(trial.audit.relative_error, EXACT), LOST))


def draw(found, path):
    figure = Figure(figsize=(8, 10.5), layout="constrained")
    panels = figure.subplots(len(FAMILIES), len(QUESTIONS), sharey=True)
    for row, (family, (counts, _)) in zip(panels, FAMILIES.items()):
        for ax, (question, title) in zip(row, QUESTIONS.items()):
            for name, marker, size in zip(SOLVERS, "osx+", (8, 5, 5, 7)):
                trials = found[question, name, family]
                sizes = [trial.case.size for trial in trials]
                style = {"marker": marker, "markersize": size, "fillstyle": "none", "linewidth": 0.6}
                ax.plot(sizes, list(map(plotted, trials)), label=name, **style)
            ax.axhline(TOLERANCE, color="0.5", linestyle=":", linewidth=1)
            ax.set(yscale="log", xlabel=counts, ylim=(EXACT / 30, NO_ANSWER * 30))
            ax.set_title(f"{family}: {title.lower()}", size=10)
            ax.xaxis.get_major_locator().set_params(integer=True)
            ax.set_yticks(
                [EXACT, 1e-12, 1e-6, 1e-2, LOST, NO_ANSWER],
                ["0", "1e-12", "1e-6", "1e-2", "≥ 100", "no answer"],
                size=8,
            )
    figure.supylabel("relative error")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=100)


STORM_HEADING = "## Storm's methods on published models"  # where the part that storm_methods writes begins
PAGE = """\
# Measured floating-point errors

Four float64 solvers answer two questions about the [hard families](auditing.md#the-hard-families), and each
answer is audited against the exact one. A case passes if its relative error is at most 1e-6. The families
are built to be hard, so the counts say what can go wrong, and not how often it does. The last section audits
[each of Storm's methods on published models](#storms-methods-on-published-models).

{totals}

![Relative error against size, for each family, question and solver](images/float-errors.png)

{sections}

## Method

The sections above and their plot are written by one command, which needs the `plot` and `bench` extras:

```sh
python -m tests.benchmarks.float_errors
```

Every solver gets the same matrix, with each entry correctly rounded to float64.

| Solver | What is run |
|---|---|
| NumPy solve | `numpy.linalg.solve` on (I - Q) x = b |
| NumPy matrix_power | `numpy.linalg.matrix_power` on [[Q, b], [0, 1]], to the power 2^{squarings} |
| SciPy spsolve | `scipy.sparse.linalg.spsolve` on (I - Q) x = b |
| Storm (float) | `stormpy.model_checking` with default settings, on a DRN file, for up to {seconds} s of CPU time |

For a probability, Q leaves out the states with no path to the target. For steps, it leaves out only the
target, as the textbook formula does. Storm does its own graph analysis, which settles a probability of 1 or
an infinite time without arithmetic. With more time it would answer more cases. Its other methods are
measured below. A Python warning counts as an exception. Storm's log is not read, so an
answer that is counted as wrong may have come with a line in that log.

Measured on {machine}.
"""


def main():
    found = measure_all()
    (DOCS / "images").mkdir(parents=True, exist_ok=True)
    draw(found, DOCS / "images" / "float-errors.png")
    sections = "\n\n".join(section(found, question) for question in QUESTIONS)
    page = PAGE.format(
        totals=totals(found), sections=sections, squarings=SQUARINGS, seconds=STORM_SECONDS, machine=machine()
    )
    path = DOCS / "float-errors.md"
    _, heading, rest = path.read_text(encoding="utf-8").partition(STORM_HEADING)
    path.write_text(f"{page}\n{heading}{rest}", encoding="utf-8")


if __name__ == "__main__":
    main()
