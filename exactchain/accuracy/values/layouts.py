"""The layouts of a grid of values. Each accounts for every cell as a value, a name, a heading or a title.

A layout only proposes a `Table`. Which of them is meant is settled in `matching`, by the question.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from statistics import mode
from typing import Any, NamedTuple

from exactchain.accuracy.comparison import NOT_FINITE, Reading, read_approximation
from exactchain.accuracy.precision import Binary
from exactchain.accuracy.values.zeros import restore_zeros
from exactchain.errors import ModelError
from exactchain.formats.contents import about, quoted
from exactchain.formats.options import Spelling
from exactchain.formats.tables.cells import decimal_mark, looks_numeric, plain_number
from exactchain.formats.tables.grid import Grid, Row
from exactchain.model.naming import State, state_name

_POSITION = re.compile(r"(?:\[,?|[VX])?([0-9]{1,9})(?:,?\])?")  # 1, [1,], [,1], V1 or X1


class Cell(NamedTuple):
    """Some text, or a NumPy number, and where it stands."""

    where: str
    text: Any


class Notation(NamedTuple):
    """How a file writes numbers: its decimal mark and float format, if known, and what parts its cells."""

    decimal: str | None
    dtype: Binary | None
    delimiter: str = ""


class _Flags(Spelling):
    def option(self, name: str, value: str | bool | None = None) -> str:
        return f"--values-{name} '{value}'"


@dataclass(frozen=True)
class Table:
    """Rows of values, with the names beside them and above them if there are any."""

    rows: list[Cell] | None
    columns: list[Cell] | None
    cells: list[list[Cell]]
    notation: Notation
    fault: str = ""  # why the grid does not fit the layout
    may_lack: bool = False  # whether its writer is known to leave some states out

    def transposed(self) -> "Table":
        """Return the table with its rows as columns."""
        return Table(self.columns, self.rows, list(map(list, zip(*self.cells))), self.notation, self.fault)

    @cached_property
    def readings(self) -> list[list[Reading]]:
        """The values, each with the precision at which it was printed."""
        cells, (mark, dtype, delimiter) = [cell for row in self.cells for cell in row], self.notation
        mark = mark or decimal_mark([text for _, text in cells if isinstance(text, str)], delimiter)
        found = []
        for where, text in cells:
            with about(where):
                number = plain_number(text, mark, _Flags()) if isinstance(text, str) else text
                found.append(read_approximation(number, dtype))
        is_matrix = bool(self.rows and self.columns)
        restored = iter(restore_zeros(found, is_print=delimiter == " ", is_matrix=is_matrix))
        return [[next(restored) for _ in row] for row in self.cells]


class Names:
    """The states, or outcomes, that a file may name. `find` reads any spelling of one, or raises ModelError."""

    def __init__(self, states: Sequence[State], find: Callable[[str], State]) -> None:
        self.states, self._find = states, find
        spellings: dict[str, list[State]] = {}
        for state in states:
            spellings.setdefault(" ".join(state_name(state).split()), []).append(state)
        mangled: dict[str, list[State]] = {}  # as R renames the columns of a data frame
        for name, same in spellings.items():
            mangled.setdefault(re.sub(r"[^\w.]", ".", re.sub(r"^(?=[\W\d_])", "X", name)), []).extend(same)
        self._spellings = mangled | spellings
        self._most_words = max((name.count(" ") + 1 for name in spellings), default=1)

    def __contains__(self, text: str) -> bool:
        return text in self._spellings

    def find(self, text: str) -> State:
        """Return the state with this name."""
        found = self._spellings.get(text, ())
        return found[0] if len(found) == 1 else self._find(text)

    def in_words(self, words: Sequence[str]) -> list[str] | None:
        """Return the names that a printed line of words makes, or None if it is not all names."""
        ways: list[list[tuple[str, ...]]] = [[()]]  # two ways at most, for each number of words
        if self._most_words == 1:
            return list(words) if all(word in self for word in words) else None
        for end in range(1, len(words) + 1):
            names = {
                start: " ".join(words[start:end]) for start in range(max(0, end - self._most_words), end)
            }
            known = [(way, name) for start, name in names.items() if name in self for way in ways[start]]
            ways.append([(*way, name) for way, name in known if name not in way][:2])
        if len(ways[-1]) > 1:
            raise ModelError(f"{quoted(' '.join(words))} can be cut into names in two ways. Write it as CSV")
        return list(ways[-1][0]) if ways[-1] else None


def is_counting(labels: Sequence[str]) -> bool:
    """Return whether labels merely count from 0 or 1, as pandas and R do where there are no names."""
    numbers = [int(match[1]) if (match := _POSITION.fullmatch(label)) else None for label in labels]
    return any(numbers == list(range(first, first + len(labels))) for first in (0, 1))


def tables_of(grid: Grid, names: Names, notation: Notation) -> list[Table]:
    """Return what each layout makes of a grid."""
    rows = [row for row in grid.rows if any(row.cells)]
    titles = [Row(n, list(filter(None, cells))) for n, cells in takewhile(_is_lone_word, rows)]
    used = sorted({k for row in rows[len(titles) :] for k, cell in enumerate(row.cells) if cell})
    rows = titles + [Row(n, [cells[k] for k in used if k < len(cells)]) for n, cells in rows[len(titles) :]]
    if not any(is_value(cell) for row in rows for cell in row.cells):
        return []
    reader = _Reader(rows, names, notation._replace(delimiter=grid.delimiter))
    listed, headed = list(reader.listed()), list(reader.headed())
    if headed and listed and listed[0].fault and reader.is_wide():
        listed = []  # the others can say better what is wrong
    return [*listed, *headed, *reader.unnamed()]


def is_value(cell: str) -> bool:
    """Return whether a cell holds a number, an infinity or NaN."""
    return looks_numeric(cell) or cell.lower().lstrip("+-\N{MINUS SIGN}") in NOT_FINITE


def _is_lone_word(row: Row) -> bool:
    return sum(map(bool, row.cells)) == 1 and not any(map(is_value, row.cells))


def _cells(number: int, texts: Sequence[str]) -> list[Cell]:
    return [Cell(f"line {number}", text) for text in texts]


class _Reader:
    """The layouts of some rows. In a print, spaces part the words of a name just as they part cells."""

    def __init__(self, rows: list[Row], names: Names, notation: Notation) -> None:
        self.rows, self.names, self.notation = rows, names, notation
        self.is_print = notation.delimiter == " "
        self.wordy = len(list(takewhile(self._has_no_value, rows)))
        self.titles = len(list(takewhile(self._is_title, rows[: self.wordy])))

    def _has_no_value(self, row: Row) -> bool:
        cells = row.cells
        if cells == ["", "0"] or (cells == ["0"] and len(self.rows[-1].cells) > 1):
            return True  # how pandas heads a column that has no name
        return not any(map(is_value, [cells[0], cells[-1]] if self.is_print else cells))

    def _is_title(self, row: Row) -> bool:
        """Return whether a row of words is neither a line of states, nor a state whose value is spoilt."""
        cells = row.cells
        if cells[0] in self.names and (len(cells) == 2 or any(map(is_value, cells[1:]))):
            return False
        return len(cells) == 1 or 2 * sum(cell in self.names for cell in cells) <= len(cells)

    def is_wide(self) -> bool:
        """Return whether words head several columns of values, and are not just titles above a list of states."""
        first = self.rows[self.wordy :][:1]
        is_list = self.titles == self.wordy and first and first[0].cells[0] in self.names
        return bool(self.wordy and first and len(first[0].cells) > 2 and not is_list)

    def listed(self) -> Iterator[Table]:
        """A value on each line, perhaps after its state. Other columns need the headings state and value."""
        body = self._headed_columns() or self.rows[self.titles :]
        if not any(is_value(cell) for row in body for cell in row.cells):
            return
        is_headed = self.titles and len(self.rows[self.titles - 1].cells) > 1
        if is_headed and all(self._repeats_or_counts(k, row.cells) for k, row in enumerate(body)):
            body = [Row(number, cells[1:]) for number, cells in body]
        if self.is_print:
            labels = [self._name_in(row.cells[:-1]) for row in body]
            body = [Row(n, [label, cells[-1]] if label else cells) for label, (n, cells) in zip(labels, body)]
        width = mode(len(row.cells) for row in body if any(map(is_value, row.cells)))
        faults = (
            f"line {number} has {len(cells)} cells. Give a value on every line, or a state and its value. Among "
            "more columns, head those two state and value"
            for number, cells in body
            if len(cells) != width or width > 2
        )
        named = [Cell(f"line {number}", cells[0]) for number, cells in body] if width > 1 else None
        yield Table(
            named, None, [_cells(n, cells[-1:]) for n, cells in body], self.notation, next(faults, "")
        )

    def _name_in(self, words: list[str]) -> str:
        """Return the words as one name, unless they are no state's and hold what could be a value."""
        name = " ".join(words)
        return name if name in self.names or not any(map(is_value, words[1:])) else ""

    def _repeats_or_counts(self, k: int, cells: list[str]) -> bool:
        """Return whether row k begins with the label that a data frame puts before its column of states."""
        if len(cells) < 3 or " ".join(cells[:-1]) in self.names or " ".join(cells[1:-1]) not in self.names:
            return False
        return cells[0] in (str(k), str(k + 1), " ".join(cells[1:-1]))

    def _headed_columns(self) -> list[Row]:
        """If a column is headed "state", return it and the column of values beneath their headings."""
        for k, (_, cells) in enumerate(self.rows[: self.wordy + 1]):
            headings = [cell.lower() for cell in cells]
            others = [j for j, word in enumerate(headings) if word != "state"]
            values = [j for j in others if len(cells) == 2 or headings[j] == "value"]
            body = self.rows[k + 1 :]
            is_even = all(len(row.cells) == len(cells) for row in body)
            if "state" in headings and len(values) == 1 and is_even:
                return [Row(n, [row[headings.index("state")], row[values[0]]]) for n, row in body]
        return []

    def unnamed(self) -> Iterator[Table]:
        """Values alone: in a row, as a matrix, or as R prints a vector, with [k] before each line."""
        above, body = self.rows[: self.titles], self.rows[self.titles :]
        if not body:
            return
        if body[0].cells[0] == "[1]":
            values: list[Cell] = []
            for number, (count, *cells) in body:
                if count != f"[{len(values) + 1}]":
                    raise ModelError(
                        f"line {number} begins with {quoted(count)}, after {len(values):,} values"
                    )
                values += _cells(number, cells)
            yield Table(None, None, [values], self.notation)
        elif above and len(above[-1].cells) > 1:
            return  # those may be names, misspelt
        elif len(body[0].cells) > 1 and all(is_value(cell) for row in body for cell in row.cells):
            yield Table(None, None, [_cells(*row) for row in body], self.notation)

    def headed(self) -> Iterator[Table]:
        """Names above the columns, and perhaps beside the rows. A print may go on in further blocks."""
        for top in range(max(0, self.wordy - 2), min(self.wordy, self.titles) + 1):
            rows = self.rows[top:]
            # A frame's index, if it has a name, has a line to itself under the heading.
            depth = 2 if len(rows) > 2 and top + 2 <= self.wordy else 1
            if len(rows) <= depth or (depth == 2 and not self._is_index_name(rows[1])):
                continue
            for size in range(len(rows), depth, -1) if self.is_print else [len(rows)]:
                if len(rows) % size == 0 and (table := self._joined(rows, size, depth)):
                    yield table

    def _is_index_name(self, row: Row) -> bool:
        return not any(row.cells[1:]) or (self.is_print and self._is_title(row))

    def _joined(self, rows: list[Row], size: int, depth: int) -> Table | None:
        """Return blocks of so many lines side by side, if they all have the same rows."""
        if size < len(rows) and self._heading(rows[size].cells) is None:
            return None
        first = self._block(rows[:size], depth)
        for top in range(size, len(rows), size):
            block = self._block(rows[top : top + size], depth)
            if (
                not first
                or not block
                or first.fault
                or block.fault
                or _texts(block.rows) != _texts(first.rows)
            ):
                return None
            for whole, part in zip([first.columns or [], *first.cells], [block.columns or [], *block.cells]):
                whole.extend(part)
        if first and len(first.cells[0]) == 1 and is_value(_texts(first.columns)[0]):
            # A lone number is a heading only with nothing beside it, and only above names or a lone value.
            return None if any(rows[0].cells[:-1]) or (first.rows is None and len(first.cells) > 1) else first
        return first

    def _heading(self, cells: list[str]) -> list[str] | None:
        """Return the names in a line of them, after its corner cell if it has one."""
        corner = cells[0]
        for words in [cells] if corner in self.names or is_value(corner) else [cells, cells[1:]]:
            if self.is_print and (names := self.names.in_words(words)):
                return names
            if words and all(word in self.names or _POSITION.fullmatch(word) for word in words):
                return words
        return None

    def _misspelt(self, heading: list[str], below: list[str]) -> list[str]:
        """Return a heading's words, which may spell states in another way. If not, matching names the stranger."""
        has_corner = not heading[0] or (len(heading) == len(below) and not is_value(below[0]))
        return heading[has_corner:] if len(heading) - has_corner > 1 else []

    def _may_be_a_name(self, heading: list[str], below: list[str]) -> bool:
        """Return whether the corner has a value under it, while some state has no column."""
        has_value = len(heading) == len(below) and is_value(below[0]) and below[0] not in self.names
        return bool(heading[0]) and has_value and len(heading) <= len(self.names.states)

    def _block(self, rows: list[Row], depth: int) -> Table | None:
        (top, heading), body = rows[0], rows[depth:]
        columns = self._heading(heading) or self._misspelt(heading, body[0].cells)
        if columns == heading[1:] and self._may_be_a_name(heading, body[0].cells):
            columns = heading
        if not columns:
            return None
        corner = heading[0] if " ".join(columns) != " ".join(heading) else ""
        width, labels, fault = len(columns), [], ""
        for number, cells in body:
            labels.append(Cell(f"line {number}", " ".join(cells[:-width])))
            extra, first = len(cells) - width, len(body[0].cells) - width
            if extra < 0 or (extra > 0) != (first > 0) or (extra > 1 and not self._name_in(cells[:-width])):
                fault = (
                    fault or f"line {number} has {len(cells)} cells, under the {width} names of line {top}"
                )
        if (rows[1].cells[0] if depth == 2 else "" if self.is_print else corner).lower() == "to":
            fault = f"line {top}: the rows are headed 'to'. Transpose it, so that each row is a start"
        named = labels if len(body[0].cells) > width else None
        values = [_cells(number, cells[-width:]) for number, cells in body]
        return Table(named, _cells(top, columns), values, self.notation, fault)


def _texts(labels: list[Cell] | None) -> list[str]:
    return [label.text for label in labels or ()]
