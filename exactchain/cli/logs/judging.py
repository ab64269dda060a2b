"""Holding each result of a file to the exact answer."""

import argparse
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from exactchain.accuracy.auditing import audit, audit_result
from exactchain.accuracy.result import Audit
from exactchain.accuracy.values.reports import Report
from exactchain.cli.files import prism_source
from exactchain.cli.logs.findings import Finding, as_json, as_text, finding_of
from exactchain.cli.logs.selecting import Case, cases_of, constants_of, models_for, with_settings, words_in
from exactchain.cli.request import Request, ask
from exactchain.cli.sources import is_data
from exactchain.errors import ModelError, UnansweredError, UndefinedError
from exactchain.formats.contents import about
from exactchain.model.naming import mention
from exactchain.model.protocol import Model
from exactchain.questions.base import Shape
from exactchain.questions.properties import Property
from exactchain.text.escaping import printable_text


def audit_reports(
    reports: Sequence[Report], request: Request, arguments: argparse.Namespace, limits: Mapping[str, str]
) -> int:
    """Judge each result that the arguments select, print the verdicts, and return the exit status."""
    texts = prism_source(arguments) if is_data(arguments.source) else None
    with about(arguments.values):
        cases = cases_of(with_settings(reports, arguments.set), request, texts)
    empty = [case.report for case in cases if not case.report.value]
    findings, refused = [], [f"line {one.line}: {mention(one.title)} has no result" for one in empty]
    for model, own in models_for([case for case in cases if case.report.value], arguments, texts):
        for case in own:
            try:
                title, outcome = _judged(case, model, request, arguments, is_built=texts is not None)
            except UnansweredError as error:
                refused.append(f"line {case.report.line}: {error}")
            except (ModelError, UndefinedError) as error:
                raise ModelError(f"{arguments.values}: line {case.report.line}: {error}") from None
            else:
                findings.append(finding_of(title, case.report, outcome, limits))
    for reason in refused:
        print(printable_text(f"exactchain: not judged: {reason}"), file=sys.stderr)
    if not findings:
        raise ModelError(f"{arguments.values}: it has no result that can be judged")
    findings.sort(key=_line)
    print((as_json if arguments.json else as_text)(findings, refused, arguments))
    return 1 if not all(one.passed for one in findings) else 2 if refused and arguments.property else 0


def _line(finding: Finding) -> int:
    return finding.report.line


def _judged(
    case: Case, model: Model, request: Request, arguments: argparse.Namespace, *, is_built: bool
) -> tuple[str, Audit | bool]:
    """Return a result's title, and its audit or else the true verdict. `is_built`: with its constants."""
    report, asked, is_assumed = case
    if asked is None:
        question = request.only(model.noun).question
        if question.shape is not Shape.NUMBER:
            raise ModelError(f"this result is one number, and the {question} is {question.shape.value}")
        return str(question), audit_result(report.value, ask(question, model), arguments.dtype)
    own = {name: value for name, value in constants_of(report).items() if name in words_in(asked)}
    question = Property(asked, {} if is_built else own)
    title = report.title if asked == report.formula else asked
    if is_assumed:
        _check_same(question, report, model)
    if report.value.lower() in ("true", "false"):
        if not isinstance(verdict := question.ask(model).value, bool):
            raise ModelError(f"the result is {report.value}, and {mention(title)} is a number")
        return title, verdict
    if ends := re.fullmatch(r"\[([^,]+), ?([^,]+)\]", report.value):
        return title, audit(list(ends.groups()), list(question.span(model)), dtype=arguments.dtype)
    return title, audit_result(report.value, question.audited(model, arguments.cause), arguments.dtype)


def _check_same(question: Property, report: Report, model: Model) -> None:
    """Refuse to take the file's property for the one asked, unless their exact values agree."""
    ours, theirs = question.ask(model).value, None
    with suppress(ModelError, UndefinedError):
        theirs = Property(report.formula, question.constants).ask(model).value
    if theirs != ours:
        raise ModelError(
            f"the result is for {mention(report.formula)}, not for {mention(question.text)}. To judge it as it "
            "stands, leave out --property"
        )
