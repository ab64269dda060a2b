"""Write the proof of an answer, as LaTeX, PDF, Markdown, text or Lean, or its certificate as JSON."""

import argparse
import os
import sys
from typing import TYPE_CHECKING

from exactchain.cli.programs import find_program
from exactchain.cli.request import Request, add_question_arguments, ask, holding, needing_start
from exactchain.cli.sources import add_source_arguments, load_source
from exactchain.cli.states import RollSpace, read_names
from exactchain.drawing.names import Naming
from exactchain.errors import ModelError
from exactchain.files import by_extension, extension
from exactchain.model.protocol import Model
from exactchain.questions.base import Question, Shape
from exactchain.questions.longrun import StationaryDistributions
from exactchain.questions.properties import Property

if TYPE_CHECKING:
    from exactchain.proof import Proof

_FIRST = ".lean", ".json", ".pdf"


def _objection(kind: type[Question]) -> str | None:
    holds = holding("a proof", *set(Shape) - {Shape.LIST, Shape.TRUTH})
    return None if kind is StationaryDistributions else holds(kind)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    add_question_arguments(parser, _objection)
    group = parser.add_argument_group("the write-up")
    group.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help="a .tex, .pdf, .md or .txt write-up, a .json certificate or a .lean proof; repeatable (by default, "
        "print text)",
    )
    group.add_argument("--fragment", action="store_true", help="write .tex to \\input, with no preamble")
    group.add_argument("--title", metavar="TEXT", help="the title")
    group.add_argument(
        "--rules", metavar="TEXT", help="the rules, in words (by default, the rule's docstring)"
    )
    group.add_argument("--code", action="store_true", help="add the rule's source as an appendix")
    group.add_argument(
        "--detail", choices=["normal", "full"], default="normal", help="how much working to show"
    )
    group.add_argument(
        "--name",
        action="append",
        metavar="STATE=TEXT",
        help="what to call a state; repeatable. Or FILE.py:NAME, a function of states",
    )
    group.add_argument(
        "--class-name",
        action="append",
        metavar="STATE=TEXT",
        help="what to call a state's class; repeatable. Or FILE.py:NAME, a function of states",
    )
    group.add_argument("--matrices", action="store_true", help="add the textbook form, with Q, R, N and NR")


def run(arguments: argparse.Namespace) -> int:
    from exactchain.proof.result import FORMS, needs_certificate

    for path in arguments.output:
        by_extension(path, FORMS)
    extensions = list(map(extension, arguments.output))
    if arguments.fragment and ".tex" not in extensions:
        raise ModelError("--fragment needs -o FILE.tex")
    with needing_start():
        proof = _proof(arguments, in_lean=".lean" in extensions)
    # What may fail is written first, and the certificate before any write-up that gives its name.
    for path in sorted(arguments.output, key=lambda path: [extension(path) != form for form in _FIRST]):
        proof.save(path, fragment=arguments.fragment and extension(path) == ".tex")
        print(f"wrote {path}")
    if not arguments.output:
        print(proof.text())
    if ".json" not in extensions and set(extensions) != {".lean"} and needs_certificate(proof):
        print(
            "exactchain: note: this proof rests on its certificate. Add -o FILE.json to write it",
            file=sys.stderr,
        )
    return 0


def _proof(arguments: argparse.Namespace, *, in_lean: bool) -> "Proof":
    from exactchain.proof.arguments import proof_of
    from exactchain.proof.lean.theorems import check_covered, check_model
    from exactchain.proof.options import Options

    request, model = Request.read(arguments), load_source(arguments)
    names = _naming(model, arguments.name or [], "--name")
    classes = _naming(model, arguments.class_name or [], "--class-name")
    options = Options(
        arguments.title, names, classes, arguments.matrices, arguments.rules, arguments.code, arguments.detail
    )
    options.check(model)
    question = request.only(model.noun).question
    if in_lean and model.noun in question.about:  # these refusals need not wait for the solver
        if not isinstance(question, Property):
            check_covered(question, model)
        if question.given is None:
            check_model(question, model)
    return proof_of(
        question.restated(model) if isinstance(question, Property) else ask(question, model), options
    )


def _naming(model: Model, texts: list[str], flag: str) -> Naming:
    """Return the names that some STATE=TEXT arguments give, or the function that one FILE.py:NAME does."""
    source = next(filter(_is_function, texts), None)
    if source is None:
        return read_names(model, texts, flag)
    if len(texts) > 1:
        raise ModelError(f"{flag} {source} names every state, so give no other {flag} with it")
    function = find_program(source)
    if not callable(function):
        raise ModelError(f"{flag} takes a function of states, and {source} is a {type(function).__name__}")
    if isinstance(model.space, RollSpace):
        return lambda state: None if state == model.space.states[0] else function(state)
    return function


def _is_function(text: str) -> bool:
    """Return whether an argument is FILE.py:NAME. A path may hold =, and the TEXT of a state may hold .py."""
    if "=" in text:
        return ".py:" in text and os.path.isfile(text.rpartition(":")[0])
    return ".py:" in text or text.endswith(".py")
