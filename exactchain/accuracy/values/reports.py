"""What PRISM and Storm report from the start: their console logs, and the files of PRISM's -exportresults."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from exactchain.errors import ModelError
from exactchain.formats.contents import content_lines, quoted
from exactchain.formats.tables.cells import looks_numeric

_PRISM = re.compile(r"(?:Parametric |Exact )?(?:Model checking|model checking|Simulating): (.*)")
_STORM = re.compile(r'Model checking property (?:"([^"]*)": )?(.*?) ?(?:\.\.\.|…)')
_RESULT = re.compile(r"Result(?: \((.*?)\))?: (.*)")
_CONSTANTS = re.compile(r"(?:Model|Property) constants: (.*)")
_STORM_CONSTANTS = re.compile(
    r"""Command line arguments:.* (?:--constants|-const) ['"]?((?:[^\s'"]|(?<=,) )*)"""
)
_COMMENT = re.compile(r"// ?RESULT(?: \((.*?)\))?: (.*)")
_NAMED = re.compile(r'"([^"]*)" ?: (.*)')
_AXES = re.compile(r"((?:\w+=[^,]+, ?)*)(?:(\w+)\\)?(\w+)")  # of a matrix: N=2, rows\columns
_PASTED = re.compile(r"\x1b\[[0-9;]*m|^```\w*$", re.MULTILINE)  # a terminal's colours, and a code fence
_BOUND = re.compile(r"\(\+/- ([0-9.eE+-]+)")
# How Storm prints what PRISM's notation spells otherwise.
_SPELLINGS = [
    (r"\b([RT])\[exp\]", r"\1"),
    (r"\bLRA\b", "S"),
    (r'\b([UF])(rew\{"[^"]*"\}[<>]=?\w+)', r"\1^{\2}"),
]


class Report(NamedTuple):
    """One result, as text. The file may give the property's `name`, its `formula`, both or neither.

    `value` is empty if the tool gave none. `bound` is the absolute error that the tool claims.
    """

    line: int
    name: str
    formula: str
    constants: Mapping[str, str]
    value: str = ""
    bound: str = ""

    @property
    def title(self) -> str:
        """What the file calls the property. Storm numbers those that have no name."""
        return self.formula if self.formula and (self.name.isdigit() or not self.name) else self.name


def read_reports(text: str, *, expected: bool) -> list[Report]:
    """Return the results in a file, or none if it is of another kind.

    A table could also hold a value for each state, so it is read here only if results are `expected`.
    """
    text = _PASTED.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
    lines = list(content_lines(text))
    if any(_PRISM.match(line) or _STORM.fullmatch(line) or _RESULT.match(line) for _, line in lines):
        return _from_log(lines)
    if any(_COMMENT.match(line) for _, line in lines):
        return list(_from_comments(lines))
    if not expected or not lines:
        return []
    if len(lines) == 1 and looks_numeric(lines[0][1]):
        return [_with_value(Report(lines[0][0], "", "", {}), lines[0][1])]
    return list(_from_tables(text))


def _from_log(lines: Sequence[tuple[int, str]]) -> list[Report]:
    reports: list[Report] = []
    common: dict[str, str] = {}  # Storm's constants, which hold for its whole run
    is_open = False  # whether the last report still waits for its result
    for number, line in lines:
        if line.startswith("Command line arguments:"):
            found = _STORM_CONSTANTS.match(line)
            common = _assignments(found[1], number) if found else {}
        elif found := _PRISM.match(line):
            reports.append(Report(number, *_name_and_formula(found[1]), {}))
            is_open = True
        elif found := _STORM.fullmatch(line):
            formula = found[2]
            for theirs, ours in _SPELLINGS:
                formula = re.sub(theirs, ours, formula)
            reports.append(Report(number, found[1] or "", formula, common))
            is_open = True
        elif is_open and (found := _CONSTANTS.match(line)):
            constants = {**reports[-1].constants, **_assignments(found[1], number)}
            reports[-1] = reports[-1]._replace(constants=constants)
        elif found := _RESULT.match(line):
            report = reports.pop() if is_open else Report(number, "", "", common)
            if re.fullmatch("for (?!initial).* states", found[1] or ""):  # Storm does not print the filter
                report = report._replace(formula="")
            reports.append(_with_value(report._replace(line=number), found[2]))
            is_open = False
    return reports


def _from_comments(lines: Sequence[tuple[int, str]]) -> Iterator[Report]:
    """Each property follows its results."""
    waiting: list[Report] = []
    for number, line in lines:
        if found := _COMMENT.match(line):
            waiting.append(
                _with_value(Report(number, "", "", _assignments(found[1] or "", number)), found[2])
            )
        elif not re.match(r"//|(const|label|formula)\b", line):
            name, formula = _name_and_formula(line.rstrip(";"))
            yield from (report._replace(name=name, formula=formula) for report in waiting)
            waiting = []
    yield from waiting


def _from_tables(text: str) -> Iterator[Report]:
    """Read lists, which have a column for each constant and then Result, and matrices, which name their axes."""
    about = "", ""
    header: list[str] = []  # of a list; or else the values of the constant that runs across a matrix
    axes: re.Match[str] | None = None
    is_results = False
    for number, line in content_lines(text, "#"):
        cells = _cells(line)
        if not cells:
            continue
        if (heading := _heading(line, cells)) is not None:
            axes, header = _AXES.fullmatch(heading), []
            about = about if axes else _name_and_formula(heading)
            is_results = is_results or "[" in heading or "\\" in heading or bool(axes and line.endswith(":"))
        elif {"result", "state"}.intersection(map(str.lower, cells)) == {"result"}:
            axes, header, is_results = None, ["Result" if x.lower() == "result" else x for x in cells], True
        elif axes and not header:
            header = [cell for cell in cells if cell]
        elif axes and (is_results or len(cells) == len(header) > 1):
            fixed = _assignments(axes[1], number) | ({axes[2]: cells.pop(0)} if axes[2] else {})
            _check_width(cells, header, number)
            for across, cell in zip(header, cells):
                yield _with_value(Report(number, *about, {**fixed, axes[3]: across}), cell)
        elif is_results:
            _check_width(cells, header or ["Result"], number)
            row = {name: cell for name, cell in zip(header or ["Result"], cells) if cell}
            value, named = row.pop("Result", ""), (row.pop("Property"), "") if "Property" in row else about
            yield _with_value(Report(number, *named, row), value)


def _cells(line: str) -> list[str]:
    """Return a line's cells, without the empty ones that a spreadsheet adds at the end."""
    delimiter = next((mark for mark in "\t;," if mark in re.sub(r'"[^"]*"', "", line)), " ")
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    while cells and not cells[-1]:
        cells.pop()
    if delimiter == ",":
        return cells
    return [re.sub(r"^([+-]?\d+),(\d+([eE][+-]?\d+)?)$", r"\1.\2", cell) for cell in cells]


def _heading(line: str, cells: Sequence[str]) -> str | None:
    """Return the property or the axes that a line names, if it does."""
    if line.endswith(":"):
        return line[:-1]
    is_name = len(cells) == 1 and cells[0] != "Result" and not _is_value(cells[0])
    return cells[0] if is_name and line.startswith('"') else line.rstrip(",;") if "=?" in line else None


def _is_value(text: str) -> bool:
    return looks_numeric(text) or text.lower().lstrip("-") in ("true", "false", "inf", "infinity", "nan")


def _check_width(cells: Sequence[str], header: Sequence[str], number: int) -> None:
    if len(cells) != len(header):
        raise ModelError(f"line {number}: it has {len(cells)} cells, and its headings are for {len(header)}")


def _name_and_formula(text: str) -> tuple[str, str]:
    found = _NAMED.fullmatch(text)
    return (found[1], found[2]) if found else ("", text)


def _assignments(text: str, number: int) -> dict[str, str]:
    pairs = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(sign for _, sign, _ in pairs):
        raise ModelError(f"line {number}: {quoted(text)} does not give constants as NAME=VALUE")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _with_value(report: Report, text: str) -> Report:
    """Add what follows "Result:". A remark in brackets may come after the value, which may be a range."""
    value, bound = re.split(r"\s+\(", text)[0].strip(), _BOUND.search(text)
    is_missing = value.startswith("Error") or value in ("?", "null")
    return report._replace(value="" if is_missing else value, bound=bound[1] if bound else "")
