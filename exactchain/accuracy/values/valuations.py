"""The values that PRISM and Storm write for each state, which they know by its variables."""

import json
import re
from collections.abc import Sequence

from exactchain.accuracy.values.layouts import Cell, Names, Notation, Table
from exactchain.errors import ModelError
from exactchain.formats.contents import content_lines

_PRINTED = re.compile(r"\d+:\(([^()]*)\)=(\S+)")  # PRISM's 3:(1,true)=0.5
_EXPORTED = re.compile(r'\s*\[\s*\{\s*"(?:s|v|rew)"')  # Storm's [{"s": {"x": 1}, "v": 0.5}, ...]


def valuation_table(text: str, names: Names, notation: Notation) -> Table | None:
    """Return such a file's values, or None if it is of another kind. Both tools may leave states out."""
    if _EXPORTED.match(text):
        pairs = _exported(text, getattr(names.states[0], "_fields", ()))
    else:
        found = ((number, _PRINTED.fullmatch(line)) for number, line in content_lines(text))
        pairs = [(f"line {k}", _state(match[1].split(",")), match[2]) for k, match in found if match]
    if not pairs:
        return None
    states = [Cell(where, state) for where, state, _ in pairs]
    cells = [[Cell(where, value)] for where, _, value in pairs]
    return Table(states, None, cells, notation._replace(decimal="."), may_lack=True)


def _exported(text: str, variables: Sequence[str]) -> list[tuple[str, str, str]]:
    try:
        entries = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"it is not readable JSON ({error})") from None
    pairs = []
    for k, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or not {"s", "v"} <= entry.keys():
            raise ModelError(f'entry {k} lacks a state "s" or a value "v"')
        state = entry["s"]
        if isinstance(state, dict) and state.keys() != set(variables):
            raise ModelError(
                f"entry {k} has the variables {', '.join(map(ascii, state))}, and the model has "
                f"{', '.join(variables) or 'none'}"
            )
        if variables and not isinstance(state, dict):
            raise ModelError(
                "it has Storm's own numbers for the states, which do not show their variables. Run Storm with "
                "--buildstateval"
            )
        name = _state([str(state[name]) for name in variables]) if variables else str(state)
        pairs.append((f"entry {k}", name, str(entry["v"])))
    return pairs


def _state(values: Sequence[str]) -> str:
    return f"({', '.join(value.strip().capitalize() for value in values)},)"
