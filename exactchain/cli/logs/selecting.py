"""Which results of a file are to be judged, against which property, and in which model."""

import argparse
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from exactchain.accuracy.values.reports import Report
from exactchain.cli.programs import read_settings, read_value
from exactchain.cli.request import Request
from exactchain.cli.sources import load_source
from exactchain.errors import ModelError
from exactchain.formats.prism.texts import Texts
from exactchain.model.naming import mention, mention_some
from exactchain.model.protocol import Model


class Case(NamedTuple):
    """A result, and the property that it is held to. `asked` is None if the flags ask an ordinary question."""

    report: Report
    asked: str | None
    is_assumed: bool = False  # the file's only property stands for the one asked, though their texts differ


def with_settings(reports: Sequence[Report], settings: Sequence[str]) -> list[Report]:
    """Return the results whose constants agree with --set."""
    given = read_settings(settings)
    kept = [
        report
        for report in reports
        if all(given.get(name, value) == value for name, value in constants_of(report).items())
    ]
    if not kept:
        raise ModelError(
            f"none of its results is for --set {' --set '.join(settings)}. That on line {reports[0].line} is for "
            f"{setting_of(reports[0])}"
        )
    return kept


def constants_of(report: Report) -> dict[str, object]:
    """Return the values of a result's constants."""
    return {name: read_value(text) for name, text in report.constants.items()}


def setting_of(report: Report) -> str:
    """Return a result's constants as text."""
    return ", ".join(map("=".join, report.constants.items()))


def cases_of(reports: Sequence[Report], request: Request, texts: Texts | None) -> list[Case]:
    """Pair each result with a property: one that was asked, or else its own."""
    known, held = texts.formulas if texts else {}, list(dict.fromkeys(report.title for report in reports))
    wanted = list(filter(None, request.properties or ()))
    if not request.properties and request != Request():
        if len(held) > 1:
            raise ModelError(
                f"it has results for {mention_some(held)}. Choose with --property, not with flags"
            )
        return [Case(report, None) for report in reports]
    if held == [""] or (len(held) == len(wanted) == 1 and held[0].isdigit() and not known):
        if len(wanted := wanted or list(known)) != 1:
            raise ModelError("it does not say which property its results are for. Give one --property")
        return [Case(report, wanted[0]) for report in reports]
    if not wanted:
        return [Case(report, _own(report, known)) for report in reports]
    cases = []
    for text in wanted:
        by_name = [Case(report, _own(report, known)) for report in reports if report.name == text]
        forms = {_bare(text), _bare(known.get(text, text))}
        found = by_name or [Case(report, text) for report in reports if forms & _forms(report, known)]
        if not found and len(held) == len(wanted) == 1 and reports[0].formula:
            found = [Case(report, text, is_assumed=True) for report in reports]
        if not found:
            raise ModelError(
                f"it has no result for {mention(text)}. Its properties are {mention_some(held, 8)}"
            )
        cases += found
    return cases


def _in_file(report: Report, known: Mapping[str, str]) -> str | None:
    """Return the title of a result's property in the file of properties. The third may be Property_3, or 3."""
    if report.name in known:
        return report.name
    number = re.fullmatch(r"(?:Property_)?([1-9][0-9]{0,5})", report.name)
    return (
        list(known)[int(number[1]) - 1]
        if number and int(number[1]) <= len(known) and not report.formula
        else None
    )


def _own(report: Report, known: Mapping[str, str]) -> str:
    """Return a result's property. That in the file of properties comes first, since Storm prints no filter."""
    if text := _in_file(report, known) or report.formula:
        return text
    raise ModelError(
        f"line {report.line}: it does not say what the property {mention(report.name)} is. Give its file with "
        "--properties"
    )


def _forms(report: Report, known: Mapping[str, str]) -> set[str]:
    return {_bare(report.formula), _bare(known.get(_in_file(report, known) or "", ""))}


def _bare(formula: str) -> str:
    """Return a formula without spaces, nor the brackets that Storm puts around a comparison or a whole target."""
    bare, count = re.subn(r"(?<!\w)\((!?[^()&|?+*/,-]*)\)", r"\1", formula)
    return _bare(bare) if count else re.sub(r"(?<=F)\((.*)\)\]$", r"\1]", "".join(formula.split()))


def models_for(
    cases: Sequence[Case], arguments: argparse.Namespace, texts: Texts | None
) -> Iterator[tuple[Model, list[Case]]]:
    """Yield the model for each setting of the constants, with the results that are about it."""
    groups: dict[tuple[tuple[str, str], ...], list[Case]] = {}
    given, words = read_settings(arguments.set), words_in(texts.model, texts.properties) if texts else set()
    for case in cases:
        own = words_in(case.asked or "")
        constants = case.report.constants.items()
        if texts is None:  # only a property's own constants can vary
            key = tuple(pair for pair in constants if pair[0] not in own)
        else:
            key = tuple(pair for pair in constants if pair[0] in words | own and pair[0] not in given)
        groups.setdefault(key, []).append(case)
    if texts is None and len(groups) > 1:
        raise ModelError(
            f"{arguments.values}: its results are for several settings of the constants, and {arguments.source} "
            "is one model. Give the model in the PRISM language"
        )
    for key, own_cases in groups.items():
        changed = argparse.Namespace(**vars(arguments))
        changed.property = [case.asked for case in own_cases if case.asked] or None
        changed.set = [*arguments.set, *map("=".join, key if texts else ())]
        is_plain = all(case.asked and not case.is_assumed for case in own_cases)
        yield load_source(changed, stop_early=is_plain), own_cases


def words_in(*texts: str) -> set[str]:
    """Return the names that occur in some PRISM text."""
    return {word for text in texts for word in re.findall(r"\w+", re.sub(r'//.*|"[^"]*"', "", text))}
