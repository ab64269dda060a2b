"""The questions of a walk or a branching process, answered with proofs."""

from typing import Any, NoReturn

from exactchain.arithmetic.bounds import Bounds
from exactchain.endless import Branching, Walk, endless_model
from exactchain.errors import ModelError
from exactchain.proof.document import Block, Document
from exactchain.proof.lean import in_lean
from exactchain.proof.options import Options
from exactchain.proof.result import Proof
from exactchain.proof.writeups.paragraphs import title
from exactchain.proof.writeups.problem import rules_in_words
from exactchain.proof.writeups.roots import RootNotation
from exactchain.proof.writeups.unbounded.branching import BranchingWriter
from exactchain.proof.writeups.unbounded.walks import WalkWriter
from exactchain.questions.base import Question, Result
from exactchain.questions.endless import (
    DEFAULT_WIDTH,
    AtBarriers,
    Extinction,
    ExtinctionBounds,
    FamilySize,
    WalkProbability,
    WalkSteps,
)


def _no_certificate() -> NoReturn:
    raise ModelError("a proof about a walk or a branching process has no certificate. Save its write-up")


def _written(result: Result[Any, Any], model: Any, notation: RootNotation) -> tuple[str, list[Block]]:
    """Return the subject of a result, and its write-up."""
    question, working, value = result.question, result.working, result.value
    if isinstance(question, AtBarriers):
        walk = WalkWriter(model, question.barriers(), working, notation)
        return walk.subject(), walk.blocks()
    writer, subject = BranchingWriter(model, notation), question.words()
    if not model.start:
        return subject, writer.of_nobody(
            question.words().removeprefix("bounds on the "), value.low if isinstance(value, Bounds) else value
        )
    if not isinstance(question, Extinction):
        return subject, writer.total(working)
    if (n := question.generation()) is not None:
        return subject, writer.by_generation(working, n, value)
    return subject, writer.extinction(working, value)


def endless_proof(result: Result[Any, Any], options: Options) -> Proof:
    """Return the proof of a result about a walk or a branching process."""
    if options.names is not None or options.classes is not None or options.matrices or options.code:
        raise ModelError("a proof about a walk or a branching process takes only a title, rules and detail")

    def write() -> Document:
        notation = RootNotation(options)
        subject, blocks = _written(result, result.model, notation)
        return Document(
            title(options, [subject]), [*rules_in_words(options.rules or ""), *blocks, *notation.appendix()]
        )

    return Proof(result.value, write, _no_certificate, lambda: in_lean(result, options))


class _Prover:
    def __init__(self, facade: Walk | Branching, options: Options) -> None:
        options.check_words()
        self._facade, self._options = facade, options

    def __repr__(self) -> str:
        questions = " or ".join(name for name in vars(type(self)) if not name.startswith("_"))
        return f"<prove({self._facade!r}): ask {questions}>"

    def _prove(self, question: Question) -> Proof:
        return endless_proof(question.ask(endless_model(self._facade)), self._options)


class WalkProver(_Prover):
    """A walk's questions. Each takes what `Walk`'s method of that name takes, and returns a Proof."""

    def probability(
        self, *, at_most: int | None = None, at_least: int | None = None, avoid: int | None = None
    ) -> Proof:
        """Prove the chance of crossing a barrier, and not `avoid` first."""
        return self._prove(WalkProbability(at_most=at_most, at_least=at_least, avoid=avoid))

    def expected_steps(self, *, at_most: int | None = None, at_least: int | None = None) -> Proof:
        """Prove the expected steps until a barrier is crossed, or that they are infinite."""
        return self._prove(WalkSteps(at_most=at_most, at_least=at_least))


class BranchingProver(_Prover):
    """A branching process's questions. Each takes what `Branching`'s method of that name takes."""

    def extinction(self, *, within: int | None = None) -> Proof:
        """Prove the chance of dying out, ever or by a generation."""
        return self._prove(Extinction(within=within))

    def extinction_bounds(self, *, within: int | None = None, width: object = DEFAULT_WIDTH) -> Proof:
        """Prove bounds on that chance."""
        return self._prove(ExtinctionBounds(within=within, width=width))

    def expected_total(self) -> Proof:
        """Prove the expected number of individuals in all generations, or that it is infinite."""
        return self._prove(FamilySize())
