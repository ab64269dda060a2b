"""From a file of values to the tables that it could be. Values stay text, so they keep their printed precision."""

import json
import re

from exactchain.accuracy.values.layouts import Cell, Names, Notation, Table, tables_of
from exactchain.accuracy.values.valuations import valuation_table
from exactchain.errors import ModelError
from exactchain.formats.contents import content_lines, decode, quoted
from exactchain.formats.libraries.npy import read_array
from exactchain.formats.registry import READERS
from exactchain.formats.tables.cells import looks_numeric
from exactchain.formats.tables.grid import Grid, Row, split_table
from exactchain.formats.tables.workbook import read_sheets
from exactchain.model.naming import mention_some

_BRACKETED = re.compile(r"\s*(?:array\()?\[(.*)\]\)?\s*|\s*\(([^()\[\]]*)\)\s*", re.DOTALL)
_COMMA_DECIMAL = re.compile(r"[+-]?[0-9]+(,[0-9]+)?([eE][+-]?[0-9]+)?%?")
_KNITTED = re.compile(r"^#[#>] ?", re.MULTILINE)  # what R Markdown puts before each line of output
_FRAMING = re.compile(  # R's prompt, a tibble's types, what pandas prints around values, and a code fence
    r"^> ?(?:[\w.]+ ?[(<].*)?$|^ *(?:<\w+> *)+$|^(?:Name: .*, )?(?:Length: [0-9]+, )?dtype: \w+ *$"
    r"|^\[[0-9]+ rows x [0-9]+ columns\] *$| \\$|^```\w*$",
    re.MULTILINE,
)
_ELIDED = re.compile(r"(?:^ *| {2})\.\.\.?(?: {2}| *$)|^ \[ reached getOption", re.MULTILINE)


def read_tables(data: bytes, names: Names, sheet: str | None, notation: Notation) -> list[Table]:
    """Return each way of reading a file that accounts for its cells."""
    if data.startswith(READERS["xlsx"].signature):
        return tables_of(_sheet(data, sheet), names, notation._replace(decimal=notation.decimal or "."))
    if sheet is not None:
        raise ModelError("it is not a workbook, so it has no sheet to choose")
    if data.startswith(READERS["npy"].signature):
        return [_from_array(data, notation)]
    text = decode(data)
    if table := valuation_table(text, names, notation):
        return [table]
    if text.lstrip().startswith("{"):
        return _from_json(text, notation)
    if inside := _BRACKETED.fullmatch(text):
        rows = [re.findall(r'[^\s,;\[\]"]+', row) for row in (inside[1] or inside[2] or "").split("]")]
        count = iter(range(1, len(text)))
        cells = [[Cell(f"value {next(count)}", word) for word in row] for row in rows if row]
        return [Table(None, None, cells, notation)]
    if text.startswith('"";'):  # only R's write.csv2 begins so
        notation = notation._replace(decimal=notation.decimal or ",")
    grid = _column_with_commas(text) or split_table(_unframed(text))
    return tables_of(grid, names, notation)


def _unframed(text: str) -> str:
    """Return printed text without what the printer put around it. Each line keeps its number."""
    if all(_KNITTED.match(line) for _, line in content_lines(text)):
        text = _KNITTED.sub("", text)
    if cut := _ELIDED.search(text):
        line = text.count("\n", 0, cut.start()) + 1
        raise ModelError(f"line {line}: the print leaves some values out. Write them to a CSV file instead")
    return _FRAMING.sub("", text)


def _column_with_commas(text: str) -> Grid | None:
    """Return one column of numbers such as 0,25, if the lines cannot be pairs of a state and a value."""
    lines = list(content_lines(text, "#"))
    numbers = [line for _, line in lines if _COMMA_DECIMAL.fullmatch(line)]
    if len(numbers) < 2 or numbers != [line for _, line in lines[-len(numbers) :]]:
        return None
    wholes = {line.partition(",")[0] for line in numbers if "," in line}
    return (
        Grid([Row(number, [line]) for number, line in lines], ";") if 0 < len(wholes) < len(numbers) else None
    )


def _sheet(data: bytes, name: str | None) -> Grid:
    grids = {
        title: grid
        for title, grid in read_sheets(data, name, raw=True).items()
        if any(looks_numeric(cell) for row in grid.rows for cell in row.cells)
    }
    if len(grids) > 1:
        raise ModelError(f"the sheets {mention_some(grids)} all hold numbers. Choose one with --values-sheet")
    return next(iter(grids.values()), Grid([], ""))


def _from_array(data: bytes, notation: Notation) -> Table:
    array = read_array(data).squeeze()
    if array.ndim > 2:
        raise ModelError(f"values are a vector or a matrix, and this array has the shape {array.shape}")
    rows = array if array.ndim == 2 else array.reshape(-1, 1)
    return Table(None, None, [[Cell(f"index {i}", x) for x in row] for i, row in enumerate(rows)], notation)


def _from_json(text: str, notation: Notation) -> list[Table]:
    try:
        pairs = json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=tuple)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"it is not readable JSON ({error})") from None
    outer = [Cell(f"key {quoted(name)}", name) for name, _ in pairs]
    if not pairs or not all(isinstance(row, tuple) for _, row in pairs):
        cells = [[Cell(key.where, str(value))] for key, (_, value) in zip(outer, pairs)]
        return [Table(outer, None, cells, notation)]
    inner = [name for name, _ in pairs[0][1]]
    for key, (_, row) in zip(outer, pairs):
        if sorted(name for name, _ in row) != sorted(inner):
            raise ModelError(f"{key.where} has other keys than {outer[0].where}. Give each the same ones")
    rows = [dict(row) for _, row in pairs]
    cells = [[Cell(key.where, str(row[name])) for name in inner] for key, row in zip(outer, rows)]
    table = Table(outer, [Cell(outer[0].where, name) for name in inner], cells, notation)
    return [
        table,
        table.transposed(),
    ]  # pandas puts the columns outside, and most programs put the rows there
