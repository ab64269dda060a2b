"""The function that `exactchain sweep` evaluates.

The function is plain data that can be pickled. It carries the text of any model.py that it names, so it
also runs on a machine that does not have the file.
"""

import argparse
import inspect
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, cast

from exactchain.cli.files import prism_source
from exactchain.cli.programs import build, find_program, is_program, read_settings
from exactchain.cli.request import Request, ask
from exactchain.cli.rewards import TypedArray
from exactchain.cli.sources import as_model, check_source_flags, open_source, prepare, with_values
from exactchain.cli.states import TypedFunction, TypedTarget
from exactchain.errors import ModelError
from exactchain.facade import Facade, noun_of
from exactchain.formats.prism.texts import Texts
from exactchain.model.naming import state_name
from exactchain.model.players import PlayersModel, read_payoff
from exactchain.model.protocol import Model
from exactchain.questions.base import Named, Question
from exactchain.sweeps.identity import Described, fingerprint

_LOADING = threading.Lock()  # a Dask worker runs cells in threads, and a file should be run only once
_VARIED = "as varied"  # stands for the discount, if each cell has its own
_EACH = "each player"  # and this for the player


@dataclass(frozen=True)
class Program:
    """A model.py:name as it was typed, with the file's text."""

    name: str
    text: bytes
    uses: str  # a fingerprint, which tells a checkpoint when a module that the file imports has changed
    path: Path = field(compare=False)

    def source(self) -> str:
        """Return the model.py:name that leads to this text on this machine, with the file loaded."""
        with _LOADING:
            is_here = self.path.is_file() and self.path.read_bytes() == self.text
            path = self.path if is_here else Path(_copy(self.path.name, self.text).name, self.path.name)
            find_program(f"{path}:{self.name}")
        return f"{path}:{self.name}"


@cache
def _copy(name: str, text: bytes) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, name).write_bytes(text)
    return folder


@dataclass(frozen=True)
class CellFunction:
    """Builds the model for one cell and asks it the question.

    The names in `symbols` are not parameters. Nor is `axis`, whose value is the flag to ask if there are several,
    nor `within` if it `varies_within`, nor a `discount` or a `player` that the request leaves to each cell.
    """

    source: str | Texts | Model  # text that names a program, a file in the PRISM language, or a file's model
    settings: Mapping[str, object]
    symbols: tuple[str, ...]
    subs: tuple[str, ...]
    start: str | None
    request: Request
    programs: Mapping[str, Program]
    axis: str | None = None
    varies_within: bool = False

    def __call__(self, /, **point: object) -> object:
        request = self.request
        if self.axis and request.properties:
            request = replace(request, properties=(str(point.pop(self.axis)),))
        elif self.axis:
            request = replace(request, flags=((str(point.pop(self.axis)), True),))
        if self.varies_within:
            request = replace(request, within=point["within"])
        if request.player == _EACH:
            request = replace(request, player=state_name(point["player"]))
        if request.discount == _VARIED:
            request = replace(request, discount=point["discount"])
        model, number = self._build(point)
        if model is None:
            if self.symbols or self.subs or self.start or request != Request():
                raise ModelError(
                    f"the source gave a {type(number).__name__}, not a Chain or a Game to ask about"
                )
            return number
        if self.symbols:
            model = with_values(model, {name: point[name] for name in self.symbols})
        model = prepare(model, self.subs, self.start)
        value = ask(self._here_too(request.only(model.noun).question), model).value
        if isinstance(value, tuple):
            raise ModelError(
                "a sweep's cell cannot hold a range. Ask for filter(min, ...) and filter(max, ...)"
            )
        return value

    def first_model(self, grid: Mapping[str, Sequence[object]]) -> Model | None:
        """Return the model of the first cell that can be built."""
        for values in product(*grid.values()):
            with suppress(Exception, SystemExit):  # the sweep will report it
                return self._build(dict(zip(grid, values)))[0]
        return None

    def declared_noun(self) -> str | None:
        """Return what kind of model the source gives, if that can be told without building one."""
        if not isinstance(self.source, str):
            return self.source.noun
        program = find_program(self.source)
        kind = inspect.signature(program).return_annotation if callable(program) else type(program)
        return noun_of(kind) if isinstance(kind, type) and issubclass(kind, Facade) else None

    def identity(self) -> Described:
        """Return what a checkpoint knows this sweep by. The form is fixed, since users hold such files."""
        request = self.request
        name, value = (
            request.flags[0] if request.flags else ("reward" if request.reward else "probability", True)
        )
        aim, kind = (name[:3], name[4:]) if name.startswith(("max-", "min-")) else (None, name)
        asked: list[object] = [
            kind,
            aim,
            request.target.texts if request.target else (),
            request.reward and request.reward.text,
        ]
        if value is not True or request.avoid or request.given:
            asked += [str(value), *(typed and typed.texts for typed in (request.avoid, request.given))]
        if request.within is not None:
            asked += ["within", request.within]
        if request.discount is not None or request.on_moves:
            asked += ["discount", request.discount, "on moves", str(request.on_moves)]
        if request.player is not None:
            asked += ["player", request.player]
        if request.properties:
            asked += ["properties", request.properties]
        if isinstance(array := request.reward, TypedArray):
            asked += [array.data, array.options.snap, array.options.normalize, array.options.floats]
        record = Described.record(
            "exactchain.cli.varying.CellFunction",
            self.source if isinstance(self.source, str) else Described("model", [self.source]),
            self.settings, self.symbols, self.subs, self.start,
            Described.record("exactchain.cli.quantity.Quantity", *asked),
            {text: Described.record("exactchain.cli.varying.Program", p.name, p.text, p.uses)
             for text, p in self.programs.items()},
        )  # fmt: skip
        return replace(record, uses=list(map(find_program, self.programs)))

    def _build(self, point: Mapping[str, object]) -> tuple[Model | None, object]:
        """Return one cell's model, if the source gave one, and whatever the source gave."""
        if not isinstance(self.source, str | Texts):
            return self.source, None
        others = [*self.symbols, self.axis, "within" if self.varies_within else None]
        others += ["discount"] * (self.request.discount == _VARIED) + ["player"] * (
            self.request.player == _EACH
        )
        parameters = {name: value for name, value in point.items() if name not in others}
        if isinstance(self.source, Texts):
            constants, asked = {**self.settings, **parameters}, self.request.properties or ()
            return self.source.build(constants, asked, stop_early=self.start is None).model, None
        found = build(self.source, find_program(self._here(self.source)), {**self.settings, **parameters})
        return as_model(found, dict(self.request.flags)), found

    def _here(self, text: str) -> str:
        return self.programs[text].source() if text in self.programs else text

    def _here_too(self, question: Question) -> Question:
        """Return the question with each model.py that it names where this machine has it."""
        moved: dict[str, Any] = {}
        for part, name in vars(question).items():
            if isinstance(name, TypedFunction):
                moved[part] = replace(name, text=self._here(name.text))
            elif type(name) is TypedTarget:
                moved[part] = TypedTarget(tuple(map(self._here, name.texts)))
        return replace(question, **moved)


def cell_function(arguments: argparse.Namespace, grid: dict[str, list[object]]) -> CellFunction:
    """Return the function that the arguments describe, having checked that it can take the grid's names.

    An equilibrium with no --player adds its players to the grid.
    """
    request, settings = Request.read(arguments), read_settings(arguments.set)
    request.with_goal()
    for flag, fixed in ("--set", settings), ("--subs", read_settings(arguments.subs, "--subs")):
        if both := [name for name in grid if name in fixed]:
            raise ModelError(f"both {flag} and --vary give {both[0]}. Keep one")
    check_source_flags(arguments)
    source = (
        arguments.source
        if is_program(arguments.source)
        else prism_source(arguments) or open_source(arguments)
    )
    parameters = _parameters(find_program(source), grid) if isinstance(source, str) else []
    if isinstance(source, Texts):
        parameters = [name for name in grid if request.properties or name not in ("within", "discount")]
        if request.properties == (None,):
            request = replace(request, properties=tuple(source.formulas) or None)
    targets = [text for texts in (arguments.target, arguments.avoid, arguments.given) for text in texts or ()]
    programs = {
        text: _program(text)
        for text in (
            arguments.source,
            *targets,
            arguments.reward or "",
            arguments.on_moves or "",
            str(arguments.equilibrium),
        )
        if ".py:" in text
    }
    symbols = tuple(name for name in grid if name not in parameters)
    function = CellFunction(
        source, settings, symbols, tuple(arguments.subs), arguments.start, request, programs
    )
    if symbols:
        model, _ = function._build({name: values[0] for name, values in grid.items()})
        known = [*parameters, *map(str, model.symbols if model else ())]
        if "within" in symbols and "within" not in known:
            if request.within is not None:
                raise ModelError("both --within and --vary give within. Keep one")
            symbols = tuple(name for name in symbols if name != "within")
            function = replace(function, symbols=symbols, varies_within=True)
        if "discount" in symbols and "discount" not in known:
            if request.discount is not None:
                raise ModelError("both --discount and --vary give the discount. Keep one")
            symbols = tuple(name for name in symbols if name != "discount")
            function = replace(function, symbols=symbols, request=replace(request, discount=_VARIED))
        if unknown := [name for name in symbols if name not in known]:
            raise ModelError(
                f"{arguments.source} has no parameter or symbol called {unknown[0]}. It has "
                f"{', '.join(known) or 'none'}"
            )
    return _for_each_player(function, grid) if arguments.equilibrium and request.player is None else function


def _for_each_player(function: CellFunction, grid: dict[str, list[object]]) -> CellFunction:
    if "player" in grid:
        raise ModelError("the source has its own player, so say whose value to take with --player")
    if isinstance(model := function.first_model(grid), PlayersModel):
        ((_, payoff),) = function.request.flags
        grid["player"] = list(map(state_name, read_payoff(model, cast(Named, payoff).find(model))[0]))
        return replace(function, request=replace(function.request, player=_EACH))
    return function  # whose cells will say what is wrong


def _parameters(program: object, grid: Mapping[str, object]) -> list[str]:
    parameters = inspect.signature(program).parameters if callable(program) else {}
    return list(grid if any(one.kind is one.VAR_KEYWORD for one in parameters.values()) else parameters)


def _program(text: str) -> Program:
    uses = fingerprint(find_program(text))
    path, _, name = text.rpartition(":")
    return Program(name, Path(path).read_bytes(), uses, Path(path).resolve())
