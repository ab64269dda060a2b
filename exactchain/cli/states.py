"""States, targets and rewards as they are typed on the command line."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from exactchain.cli.programs import find_program, read_value, split_pairs
from exactchain.errors import ModelError
from exactchain.formats.records import Record
from exactchain.model.frontier import OpenSpace
from exactchain.model.naming import State, is_function, is_hashable, mention, mention_some, state_name
from exactchain.model.players import PlayersModel
from exactchain.model.protocol import Model
from exactchain.model.space import StateSet, StateSpace, Target, call_on
from exactchain.questions.base import Named


class RollSpace(StateSpace):
    """The states of one roll of some dice. The first comes before the roll, and users' functions never see it."""


def add_target_argument(
    parser: argparse.ArgumentParser | argparse._ArgumentGroup, flag: str, meaning: str
) -> None:
    """Add an option that takes a target, and may be repeated for a union."""
    parser.add_argument(
        flag,
        action="append",
        metavar="STATE",
        help=f"{meaning}: a state, a label or model.py:predicate; repeatable",
    )


def read_names(model: Model, assignments: list[str] | None, flag: str) -> dict[State, str] | None:
    """Return the names that STATE=TEXT arguments give, if there are any."""
    pairs = split_pairs(assignments or (), flag, "STATE=TEXT")
    return {read_state(model, state): text for state, text in pairs} or None


def read_state(model: Model, text: str) -> State:
    """Return the state that is typed, or printed, like this."""
    space = model.space
    for state in _readings(text):
        if is_hashable(state) and state in space.index:
            own = space.states[space.index[state]]
            return own if isinstance(own, Record) else state  # which prints with its variables
        if is_hashable(state) and space.is_unreached(state):
            return state
    typed = re.sub(r"\b(true|false)\b", lambda word: word[0].title(), text).replace(" ", "")
    for state in space.states:
        if state_name(state).replace(" ", "") in (typed, text.replace(" ", "")):
            return state
    named = [state for state in space.states if isinstance(state, Enum) and state.name == text]
    if len(named) == 1:
        return named[0]
    meant = _readings(text)[0]
    space.find(tuple(meant) if isinstance(meant, list) else text if meant is None else meant)
    return tuple(meant)  # `find` has raised, unless a list was typed for a tuple


def read_key(keys: Sequence[State], text: str) -> State:
    """Return the outcome that is typed, or printed, like this."""
    for key in keys:
        if key in _readings(text) or state_name(key).replace(" ", "") == text.replace(" ", ""):
            return key
    raise ModelError(f"there is no outcome {mention(text)}. The outcomes are {mention_some(keys, 8)}")


def _readings(text: str) -> list[State]:
    try:
        return [read_value(text), text]
    except ModelError:  # a name such as "inf" or "1/0"
        return [text]


def read_target(model: Model, texts: Sequence[str]) -> Target:
    """Return the union of some typed targets: the state itself if there is just one."""
    parts = [_one_target(model, text) for text in texts]
    if len(parts) == 1:
        return parts[0]
    space = model.space
    return StateSet(space.states[i] for i in sorted(set().union(*map(space.resolve, parts))))


def _one_target(model: Model, text: str) -> Target:
    if text in model.labels:
        return model.labels[text]
    if ".py:" in text and text not in model.space.index:
        found = find_program(text)
        if isinstance(model.space, RollSpace) and is_function(found):
            return StateSet(x for x in model.space.states[1:] if call_on(found, x, "target"))
        return found
    try:
        return read_state(model, text)
    except ModelError as error:
        if isinstance(model.space, OpenSpace):  # it may lie past the horizon
            meant = _readings(text)[0]
            return [tuple(meant) if isinstance(meant, list) else meant]
        if not model.labels:
            raise
        raise ModelError(f"{str(error).rstrip('.')}. The labels are {', '.join(model.labels)}") from None


@dataclass(frozen=True)
class TypedTarget(Named):
    """The union of some states, labels or predicates."""

    texts: tuple[str, ...]

    def find(self, model: Model) -> Target:
        return read_target(model, self.texts)

    def __str__(self) -> str:
        return " or ".join(self.texts)


class DefaultGoal(TypedTarget):
    """The target of a probability when none is typed."""

    def __init__(self) -> None:
        super().__init__(("win",))

    def find(self, model: Model) -> Target:
        if isinstance(model, PlayersModel):
            model.require_turn_based()
        if "win" not in model.labels and "win" not in model.space:
            raise ModelError("say what to reach with --target, or ask for --steps or --reward")
        return super().find(model)


@dataclass(frozen=True)
class Typed(Named):
    """One argument, as it was typed."""

    text: str

    def __str__(self) -> str:
        return self.text


class TypedState(Typed):
    def find(self, model: Model) -> object:
        return read_state(model, self.text)


class TypedFunction(Typed):
    def find(self, model: Model) -> object:
        return find_program(self.text)


class TypedPayoff(TypedFunction):
    """A function, or else the name of a payoff that the game carries."""

    def find(self, model: Model) -> object:
        return super().find(model) if ".py:" in self.text else self.text


class TypedReward(TypedFunction):
    """The reward that the model carries under this name, or else a function."""

    def find(self, model: Model) -> object:
        if self.text in model.rewards:
            return model.rewards[self.text]
        if ".py:" in self.text:
            if isinstance(model.space, RollSpace):
                raise ModelError(
                    "a roll pays its outcome. For a function of that, let the source give d.map(function), and "
                    "ask --reward outcome"
                )
            return super().find(model)
        known = (
            f"Its rewards are {', '.join(model.rewards)}"
            if model.rewards
            else "Give a function as model.py:name"
        )
        raise ModelError(f"the model has no reward called {self.text}. {known}")
