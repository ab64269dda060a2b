"""Proofs that Lean checks.

`theorems` states a Result in Lean's terms, `witnesses` finds the numbers that its proof needs, and `layout` sets
out the file, with the parts of `Lemmas.lean` that it uses. `limits` refuses what Lean could not check.
"""

from exactchain.proof.lean.layout import source
from exactchain.proof.lean.theorems import theorem_of
from exactchain.proof.options import Options
from exactchain.questions.base import Result


def in_lean(result: Result[object, object], options: Options) -> str:
    """Return the Lean file that proves a result, or raise the ModelError that says why there is none."""
    return source(theorem_of(result), options)
