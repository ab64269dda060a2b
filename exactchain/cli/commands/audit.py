"""Say how many digits of a floating-point answer are right, or what a policy loses, and fail past a tolerance."""

import argparse
import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from exactchain.cli.mixtures import add_mixture_arguments, audit_strategy
from exactchain.cli.report import json_value
from exactchain.cli.request import Asked, Request, add_question_arguments, ask, holding
from exactchain.cli.sources import add_source_arguments, load_source
from exactchain.cli.states import read_key, read_state
from exactchain.errors import ModelError
from exactchain.files import extension
from exactchain.formats.contents import about, decode, read_bytes
from exactchain.formats.registry import READERS
from exactchain.model.answers import ByState
from exactchain.model.models import GameModel
from exactchain.model.naming import mention_some, state_name
from exactchain.model.protocol import Model, check_noun
from exactchain.questions.base import Question, Reaching, Shape
from exactchain.questions.equilibrium import Payoffs
from exactchain.questions.longrun import StationaryDistributions
from exactchain.questions.optimal import BestPlay, Optimal
from exactchain.questions.properties import Property

if TYPE_CHECKING:
    from exactchain.accuracy import Audit
    from exactchain.accuracy.pairing import Path
    from exactchain.accuracy.values.reports import Report


def _objection(kind: type[Question]) -> str | None:
    holds = holding("an audit", Shape.NUMBER, Shape.BY_STATE, Shape.BY_OUTCOME, Shape.MATRIX)
    return None if kind is StationaryDistributions else holds(kind)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    add_question_arguments(parser, _objection)
    group = parser.add_argument_group("the values")
    given = group.add_mutually_exclusive_group()
    given.add_argument("--value", metavar="X", help="the answer from the start, as it was printed")
    given.add_argument(
        "--values",
        metavar="FILE",
        help="a file with the answer from each state, or a matrix; or the log or results of PRISM or Storm",
    )
    add_mixture_arguments(given)
    group.add_argument(
        "--policy",
        metavar="FILE",
        help="an action for each state of a game: a file, model.py:name or [0, 1, 0]",
    )
    group.add_argument("--values-sheet", metavar="NAME", help="the sheet, if that file is a workbook")
    group.add_argument(
        "--values-decimal", choices=[".", ","], metavar="MARK", help="that file's decimal mark"
    )
    group.add_argument(
        "--dtype", choices=["float64", "float32", "float16"], help="judge the values as floats, not as text"
    )
    group = parser.add_argument_group(
        "passing",
        "A value passes if it meets any tolerance given. With none, it passes if its relative error is at "
        "most 1e-9, or if it is correctly rounded to two or more decimal places or three or more digits. "
        "A policy's losses are held to the tolerances given, and with none it passes only if it is optimal.",
    )
    group.add_argument("--tolerance", metavar="R", help="the largest relative error")
    group.add_argument("--absolute", metavar="A", help="the largest absolute error")
    group.add_argument("--ulps", metavar="N", help="the largest error in ulps")
    parser.add_argument(
        "--cause",
        action=argparse.BooleanOptionalAction,
        help="say where the error came from, by solving the rounded system (by default, up to 1,000 states)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with exact values as strings")


def run(arguments: argparse.Namespace) -> int:
    from exactchain.accuracy.result import read_tolerance

    is_mixed = arguments.row_strategy is not None or arguments.column_strategy is not None
    if not is_mixed and arguments.value is None and arguments.values is None and arguments.policy is None:
        raise ModelError("there is nothing to audit. Give --value X, --values FILE or --policy FILE")
    limits = {"relative": arguments.tolerance, "absolute": arguments.absolute, "ulps": arguments.ulps}
    limits = {name: text for name, text in limits.items() if text is not None}
    for text in limits.values():
        read_tolerance(text)
    request, content = Request.read(arguments), b""
    if arguments.values is not None:
        with about(arguments.values):
            content = read_bytes(arguments.values)  # just once, since it may be a pipe
    if content and arguments.policy is None and (reports := _reports(content, request, arguments)):
        from exactchain.cli.logs.judging import audit_reports

        return audit_reports(reports, request, arguments, limits)
    model = load_source(arguments, stop_early=arguments.values is None)
    if arguments.policy is not None:
        check_noun("--policy", ["game"], model.noun, name=arguments.source)
    if is_mixed:
        return audit_strategy(model, arguments, limits)
    asked = request.only(model.noun)
    verdicts = []
    if arguments.value is not None or arguments.values is not None:
        verdicts.append(_on_values(model, request, asked, content, arguments, limits))
    if arguments.policy is not None:
        verdicts.append(_on_policy(model, asked.question, arguments, limits))
    passed = all(verdict.passed for verdict in verdicts)
    if arguments.json:
        data = {key: value for verdict in verdicts for key, value in verdict.data.items()}
        print(json.dumps({"passed": passed, **data}, indent=2))
    else:
        print(f"{arguments.source}: {verdicts[0].question}")
        print(*(line for verdict in verdicts for line in verdict.lines), sep="\n")
    return int(not passed)


def _reports(content: bytes, request: Request, arguments: argparse.Namespace) -> "list[Report]":
    """Return what --values holds, if it is a model checker's log or file of results."""
    from exactchain.accuracy.values.reports import read_reports

    text = ""
    with suppress(ModelError):  # the reader of tables takes a workbook, or says what is wrong
        text = decode(content)
    is_prism = extension(arguments.source) in READERS["prism-language"].extensions
    with about(arguments.values):
        return read_reports(text, expected=is_prism or bool(request.properties))


class _Verdict(NamedTuple):
    """The audit of the values or of the policy: as `data` with --json, and otherwise as `lines`."""

    question: Question
    passed: bool
    data: Mapping[str, object]
    lines: Sequence[str]


def _on_policy(
    model: Model, question: Question, arguments: argparse.Namespace, limits: Mapping[str, str]
) -> _Verdict:
    from exactchain.accuracy.policies import PolicyAudit
    from exactchain.accuracy.result import read_tolerance
    from exactchain.cli.policies import read_policy

    game = cast(GameModel, model)
    if isinstance(question, Property):
        raise ModelError("--policy does not go with a property. Ask with --target or --reward")
    if isinstance(question, Payoffs):
        raise ModelError(
            "--policy is for one player, alone or against an opponent. Audit an equilibrium by its values, with "
            "--values FILE, or with --player NAME and --value X"
        )
    if not isinstance(question, Optimal):
        raise ModelError(
            "with --within the best action depends on the moves left, so --policy cannot state it"
        )
    policy, result = read_policy(game, arguments.policy), ask(question, game, everywhere=True)
    found, best = PolicyAudit(cast(BestPlay, result.working), policy), cast(ByState, result.value)
    relative, absolute = (read_tolerance(limits.get(name, 0)) for name in ("relative", "absolute"))
    passed = all(
        not loss or (loss != math.inf and loss <= max(absolute, relative * abs(best[state])))
        for state, loss in found.losses.items()
    )
    rule = " or ".join(f"{name} {text}" for name, text in limits.items() if name != "ulps") or "no loss"
    if arguments.json:
        corrections = {state: state_name(action) for state, action in found.corrections.items()}
        data = {
            "optimal": found.optimal,
            "loss": found.loss,
            "losses": found.losses,
            "corrections": corrections,
        }
        return _Verdict(question, passed, {key: json_value(value) for key, value in data.items()}, ())
    last = (
        f"{'PASS: the policy is within' if passed else 'FAIL: the policy is outside'} the tolerance ({rule})"
    )
    return _Verdict(question, passed, {}, [str(found), last])


def _on_values(
    model: Model,
    request: Request,
    asked: Asked,
    content: bytes,
    arguments: argparse.Namespace,
    limits: Mapping[str, str],
) -> _Verdict:
    from exactchain.accuracy.pairing import key_of
    from exactchain.accuracy.result import by_convention, failures, verdict_on, worst_of

    notes: Sequence[str] = ()
    if arguments.values is None:
        question, result = asked.question, _audit_value(model, asked, arguments)
    else:
        implied = not (request.flags or request.target or request.avoid)
        question, result, notes = _audit_file(model, asked, content, arguments, implied)
    failed, rule = failures(result, limits)
    conventional = set(by_convention(result)).intersection(failed)
    if arguments.json:
        return _Verdict(question, not failed, _as_data(result, failed, notes, arguments), ())
    lines = [*notes, verdict_on(result, arguments.cause, "Add --cause")]
    if failed and arguments.value and isinstance(question, Reaching) and worst_of(result).reading.value >= 2:
        lines.append("That is no probability. To audit an expectation, add --steps or --reward.")
    last = f"{'FAIL: outside' if failed else 'PASS: within'} the tolerance ({rule})"
    if arguments.values and (others := [path for path in failed if path not in conventional]):
        last += f", at {mention_some(map(key_of, others))}"
    if arguments.values and conventional:
        where = mention_some(key_of(path) for path in failed if path in conventional)
        last += f"; the convention for a missed target bears on {where}"
    return _Verdict(question, not failed, {}, [*lines, last])


def _audit_value(model: Model, asked: Asked, arguments: argparse.Namespace) -> "Audit":
    from exactchain.accuracy.auditing import audit_result
    from exactchain.formats.tables.cells import plain_number

    flag, question = asked
    if question.shape is not Shape.NUMBER:
        raise ModelError(f"--{flag.name} gives {question.shape.value}, so it goes with --values FILE")
    result = (
        question.audited(model, arguments.cause) if isinstance(question, Property) else ask(question, model)
    )
    return audit_result(plain_number(arguments.value, "."), result, arguments.dtype)


def _audit_file(
    model: Model, asked: Asked, content: bytes, arguments: argparse.Namespace, implied: bool
) -> tuple[Question, "Audit", Sequence[str]]:
    """Return the question that the file answers, its audit, and notes on how it was read."""
    from exactchain.accuracy.precision import FORMATS
    from exactchain.accuracy.values.files import read_tables
    from exactchain.accuracy.values.layouts import Names, Notation
    from exactchain.accuracy.values.matching import audit_tables, question_meant

    (flag, question), result = asked, None
    if question.shape is Shape.BY_OUTCOME:
        result = ask(question, model)
        outcomes = list(cast(Mapping[object, object], flag.show(result)))
        names = Names(outcomes, partial(read_key, outcomes))
    else:
        names = Names(model.space.states, partial(read_state, model))
    notation = Notation(arguments.values_decimal, FORMATS.get(arguments.dtype))
    with about(arguments.values):
        tables = read_tables(content, names, arguments.values_sheet, notation)
    question = question_meant(question, model, tables, names, implied)
    result = result or ask(question, model, everywhere=question.shape is Shape.NUMBER)
    with about(arguments.values):
        audit, notes = audit_tables(tables, names, result)
    return question, audit, notes


def _as_data(
    result: "Audit", failed: list["Path"], notes: Sequence[str], arguments: argparse.Namespace
) -> dict[str, object]:
    from exactchain.accuracy.pairing import key_of
    from exactchain.accuracy.result import as_data

    data: dict[str, object] = {"correctly_rounded": result.correctly_rounded}
    if arguments.values:
        data |= {"worst": state_name(result.worst), "failed": [state_name(key_of(path)) for path in failed]}
        data |= {"judged": len(result.entries), "notes": notes}
    return data | as_data(result, arguments.cause)
