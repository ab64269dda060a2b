"""Running Lean on exported proofs."""

import re
import subprocess
from importlib.resources import files

from tests.support.needs import need_program

LEMMAS = files("exactchain.proof.lean").joinpath("Lemmas.lean").read_text(encoding="utf-8")
STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


def run_lean(text, folder):
    need_program("lean")
    path = folder / "proof.lean"
    path.write_text(text, encoding="utf-8")
    return subprocess.run(["lean", path.name], cwd=folder, capture_output=True, encoding="utf-8", check=False)


def assert_accepted(text, folder):
    """Lean must print nothing but each answer's axioms, and those must be the standard ones."""
    run = run_lean(text, folder)
    lists = re.findall(r"^'\S*answer' depends on axioms: \[([^]]*)\]\n", run.stdout, re.MULTILINE)
    assert (run.returncode, run.stderr, len(run.stdout.splitlines())) == (0, "", len(lists)), run.stdout[
        :3000
    ]
    assert len(lists) == text.count("\n#print axioms answer") > 0
    assert {name for names in lists for name in names.split(", ")} <= STANDARD_AXIOMS


def in_one_file(texts):
    """Return several proofs after one copy of the lemmas, which take most of a small file's time."""
    parts = [part.strip() for part in re.split(r"^-- PART .*\n", LEMMAS, flags=re.MULTILINE)[1:]]
    bodies = []
    for k, text in enumerate(texts):
        for part in parts:
            text = text.replace(part, "")
        bodies.append(f"namespace Case{k}\n{text}\nend Case{k}\n")
    return "\n".join([LEMMAS, *bodies])


def proved_cases(texts, folder):
    """Return, for each proof, whether Lean accepts it."""
    whole = in_one_file(texts)
    output, lines = run_lean(whole, folder).stdout, whole.split("\n")
    firsts = [lines.index(f"namespace Case{k}") + 1 for k in range(len(texts))]
    errors = [int(line) for line in re.findall(r"^proof\.lean:(\d+):\d+: error", output, re.MULTILINE)]
    assert min(errors, default=firsts[0]) >= firsts[0], output[:3000]
    return [not any(a <= line < b for line in errors) for a, b in zip(firsts, [*firsts[1:], len(lines) + 1])]
