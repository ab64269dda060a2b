"""What `exactchain solve` and `exactchain audit` do with the mixed strategies of a matrix game."""

import argparse
import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import partial

from exactchain.arithmetic.exact import Exact
from exactchain.cli.report import Finding
from exactchain.cli.request import Request
from exactchain.cli.states import read_key
from exactchain.errors import ModelError
from exactchain.facade import wrap
from exactchain.matrix import MatrixGame
from exactchain.model.naming import State, mention, state_name
from exactchain.model.payoffs import Actions, MatrixModel
from exactchain.model.protocol import Model, narrow

_BETWEEN = re.compile(r",(?![^()]*\))")  # a comma that is not inside the name of a tuple


def solution_findings(model: MatrixModel, arguments: argparse.Namespace) -> Iterator[Finding]:
    """Yield both strategies, and the table if it is asked for."""
    if arguments.action is not None:
        raise ModelError(
            "a matrix game has no states, so it takes no --action. For every action's cost, ask --table -"
        )
    game = wrap(MatrixGame, model)
    yield Finding("row", "a best strategy for the row player", dict(game.row))
    yield Finding("column", "a best strategy for the column player", dict(game.column))
    if arguments.table == "-":
        yield Finding("table", "strategy", game.table().csv() if arguments.json else f"\n{game.table()}")
    elif arguments.table is not None:
        game.table().save(arguments.table)
        yield Finding("table", "strategy written to", arguments.table)


def add_mixture_arguments(group: "argparse._MutuallyExclusiveGroup") -> None:
    """Add the flags that give a strategy to audit."""
    for side in ("row", "column"):
        group.add_argument(
            f"--{side}-strategy",
            metavar="MIX",
            help=f"a matrix game's {side}s, as 0.6,0.4 or a=0.6,b=0.4, or in a file: what does that guarantee?",
        )


def audit_strategy(model: Model, arguments: argparse.Namespace, limits: Mapping[str, str]) -> int:
    """Print the verdict on a strategy, and return the exit status. A relative loss is of the payoffs' range."""
    from exactchain.accuracy.mixtures import Side, audit_mixture
    from exactchain.accuracy.result import DEFAULT_TOLERANCE, read_tolerance

    side: Side = "column" if arguments.row_strategy is None else "row"
    flag = f"--{side}-strategy"
    game = narrow(
        model, MatrixModel, flag, name=arguments.source, instead="For a table of payoffs, add --payoffs"
    )
    Request.read(arguments).only(game.noun)
    if "ulps" in limits:
        raise ModelError(f"{flag} is judged by its loss, which has no ulps. Give --tolerance or --absolute")
    given = _read(
        vars(arguments)[f"{side}_strategy"], game.rows if side == "row" else game.columns, arguments
    )
    result = audit_mixture(given, wrap(MatrixGame, game), player=side, dtype=arguments.dtype)
    units = {"absolute": Exact(1), "relative": max(map(max, game.payoffs)) - min(map(min, game.payoffs))}
    rules = limits or {"relative": DEFAULT_TOLERANCE}
    passed = any(result.loss <= read_tolerance(text) * units[name] for name, text in rules.items())
    passed |= result.correctly_rounded and not limits
    if arguments.json:
        numbers = {name: str(getattr(result, name)) for name in ("value", "guarantee", "loss")}
        facts = {"passed": passed, "optimal": result.optimal, "correctly_rounded": result.correctly_rounded}
        print(
            json.dumps(facts | numbers | {"reply": state_name(result.reply), "notes": result.notes}, indent=2)
        )
    else:
        rule = " or ".join(
            text + " of the payoffs' range" * (name == "relative") for name, text in rules.items()
        )
        verdict = "PASS: within" if passed else "FAIL: outside"
        print(f"{arguments.source}: {game.summary()}\n{result}")
        print(f"{verdict} the tolerance (a loss of {rule}{', or correct rounding' * (not limits)})")
    return int(not passed)


def _read(text: str, actions: Actions, arguments: argparse.Namespace) -> object:
    """Return a strategy that was typed, or the one in a file."""
    if text in map(state_name, actions):
        return {read_key(actions, text): 1}
    if os.path.isfile(text):
        return _from_file(text, actions, arguments)
    if "=" not in text:
        return re.findall(r"[^\s,;\[\]]+", text)
    chances: dict[State, str] = {}
    for name, _, chance in (part.rpartition("=") for part in _BETWEEN.split(text)):
        if (action := read_key(actions, name.strip())) in chances:
            raise ModelError(f"the strategy gives {mention(action)} twice. Keep one")
        chances[action] = chance
    return chances


def _from_file(path: str, actions: Actions, arguments: argparse.Namespace) -> object:
    """Return the one row or column of probabilities in a file, which is read as for --values."""
    from exactchain.accuracy.precision import FORMATS
    from exactchain.accuracy.values.axes import side
    from exactchain.accuracy.values.files import read_tables
    from exactchain.accuracy.values.layouts import Names, Notation
    from exactchain.formats.contents import about, read_bytes

    names = Names(actions, partial(read_key, actions))
    notation = Notation(arguments.values_decimal, FORMATS.get(arguments.dtype))
    found, problem = [], ModelError("it is not one row or one column of probabilities")
    with about(path):
        data = read_bytes(path)
        tables = [t for t in read_tables(data, names, arguments.values_sheet, notation) if not t.fault]
        for table in (own for t in tables for own in (t, t.transposed()) if set(map(len, own.cells)) == {1}):
            try:
                keys = side(table.rows, len(table.cells), names, actions, "probability")
                found.append(dict(zip(keys, (reading for (reading,) in table.readings))))
            except ModelError as error:
                problem = error
        if not found:
            raise problem
        fullest = max(found, key=len)
        if any(own != fullest for own in found if len(own) == len(fullest)):
            raise ModelError(
                "it can be read in two ways. Write it as CSV, with the headings action and chance"
            )
    return fullest
