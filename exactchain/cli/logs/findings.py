"""The verdicts on a file's results, as text and as JSON."""

import argparse
import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exactchain.accuracy.result import Audit, as_data, failures, read_tolerance, verdict_on
from exactchain.accuracy.values.reports import Report
from exactchain.arithmetic.digits import abbreviated
from exactchain.arithmetic.fields import answer_decimal, answer_text
from exactchain.cli.logs.selecting import (
    setting_of,
)
from exactchain.text.escaping import printable_text
from exactchain.text.tables import text_table


class Finding(NamedTuple):
    """`audit` is None for a verdict of true or false. `rule` is what the value was held to."""

    title: str
    report: Report
    exact: str
    passed: bool
    audit: Audit | None = None
    rule: str = ""

    @property
    def within_bound(self) -> bool | None:
        """Whether the error is at most what the tool claims, if it claims anything."""
        if self.audit is None or not self.report.bound:
            return None
        return bool(self.audit.absolute_error <= read_tolerance(self.report.bound))


def finding_of(title: str, report: Report, outcome: Audit | bool, limits: Mapping[str, str]) -> Finding:
    """Return the verdict on a result, given its audit or else the truth of its property."""
    if isinstance(outcome, bool):
        return Finding(title, report, str(outcome).lower(), outcome == (report.value.lower() == "true"))
    failed, rule = failures(outcome, limits)
    exact = answer_decimal(outcome.exact, 12) or answer_text(outcome.exact)
    return Finding(title, report, exact, not failed, outcome, rule)


def as_text(findings: Sequence[Finding], refused: Sequence[str], arguments: argparse.Namespace) -> str:
    """Return one audit in full, or several in a table."""
    first, failed = findings[0], [one for one in findings if not one.passed]
    rule = next((one.rule for one in [*failed, *findings] if one.rule), "")
    if len(findings) == 1 and first.audit:
        setting = f", with {setting_of(first.report)}" * bool(first.report.constants)
        lines = [printable_text(f"{arguments.source}: {first.title}{setting}")]
        lines.append(verdict_on(first.audit, arguments.cause, "Add --cause"))
        last = f"{'FAIL: outside' if failed else 'PASS: within'} the tolerance ({rule})"
    else:
        lines = [printable_text(f"{arguments.source}: the results in {arguments.values}"), _table(findings)]
        count = (
            f"{len(failed):,} of {len(findings):,} results" if failed else f"all {len(findings):,} results"
        )
        last = (
            f"FAIL: {count} wrong or outside the tolerance"
            if failed
            else f"PASS: {count} right or within the tolerance"
        )
        last += f" ({rule})" * bool(rule)
    lines += [
        f"The error on line {one.report.line} is more than the {one.report.bound} that the file claims."
        for one in findings
        if one.within_bound is False
    ]
    return "\n".join([*lines, last + f"; {len(refused):,} not judged" * bool(refused)])


def _table(findings: Sequence[Finding]) -> str:
    rows = [
        [
            abbreviated(one.title, 50),
            setting_of(one.report),
            abbreviated(one.report.value, 40),
            one.exact,
            "" if one.audit is None else answer_text(one.audit.correct_digits).replace("inf", "all"),
            "pass" if one.passed else "FAIL",
        ]
        for one in findings
    ]
    head = ["property", "constants", "reported", "exact", "right digits", "verdict"]
    shown = [k for k in range(len(head)) if any(row[k] for row in rows)]
    return text_table([head[k] for k in shown], [[printable_text(row[k]) for k in shown] for row in rows])


def as_json(findings: Sequence[Finding], refused: Sequence[str], arguments: argparse.Namespace) -> str:
    """Return every result. If there is just one, its keys also stand at the top, as for --value."""
    results = [
        {
            "property": one.title,
            "constants": one.report.constants,
            "line": one.report.line,
            "value": one.report.value,
            "passed": one.passed,
            **({"exact": one.exact} if one.audit is None else as_data(one.audit, arguments.cause)),
            **({} if one.within_bound is None else {"within_bound": one.within_bound}),
        }
        for one in findings
    ]
    only = results[0] if len(results) == 1 else {}
    passed = all(one.passed for one in findings)
    return json.dumps({"passed": passed, **only, "results": results, "refused": refused}, indent=2)
