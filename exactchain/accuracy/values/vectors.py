"""Matching an answer for each state with a row, a column, or some columns of a matrix."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactchain.accuracy.comparison import Reading
from exactchain.accuracy.precision import FLOAT64, Binary, Printed
from exactchain.accuracy.values.axes import (
    Match,
    chain_of,
    named_axis,
    recurrent_states,
    require,
    side,
    sides,
    states_at,
    transient_states,
)
from exactchain.accuracy.values.layouts import Names, Table
from exactchain.analysis.passage import Passage
from exactchain.arithmetic.digits import decimal_text
from exactchain.arithmetic.exact import Answer
from exactchain.errors import ModelError
from exactchain.model.naming import State, mention, mention_some
from exactchain.model.protocol import Model
from exactchain.questions import longrun
from exactchain.questions.base import Named, Reaching, Result, Shape, UntilTarget
from exactchain.questions.passage import ExpectedSteps, Probability


def match_vector(table: Table, names: Names, result: Result[Any, Any]) -> Match:
    """Match a table of one column."""
    keys = names.states if result.question.shape is Shape.BY_OUTCOME else result.model.space.states
    notes = []
    is_by_state = result.question.shape is not Shape.BY_OUTCOME
    if is_by_state and hasattr(result.model.space, "program") and named_axis(table.rows, names) is None:
        keys = sorted(keys)
        notes.append(
            "The values are taken in PRISM's order: by the first variable, then the second, and so on."
        )
    states = side(table.rows, len(table.cells), names, keys, "value")
    match = _by_state(dict(zip(states, (row[0] for row in table.readings))), keys, result, table.may_lack)
    return match._replace(notes=(*notes, *match.notes))


def _by_state(
    values: Mapping[State, Reading], keys: Sequence[State], result: Result[Any, Any], may_lack: bool = False
) -> Match:
    question, exact, notes = result.question, result.value, []
    if isinstance(question, longrun.ReturnTime):
        exact = return_times(result)
        notes.append("Each value is taken as the return time of its own state.")
    absent = [state for state in keys if state not in values]
    if absent and not may_lack:
        _check_absent(absent, exact, result)
    if absent:
        judged = f"Judged {len(keys) - len(absent):,} of {len(keys):,} states"
        notes.append(f"{judged}. There is no value for {mention_some(absent)}.")
    pairs = {}
    for state, one in values.items():
        try:
            pairs[state,] = one, exact[state]
        except KeyError:
            raise ModelError(
                f"there is no exact value for {mention(state)}, which play never reaches"
            ) from None
    return Match(pairs, tuple(notes))


def _check_absent(absent: list[State], exact: Mapping[State, Answer], result: Result[Any, Any]) -> None:
    """Refuse to do without a value, unless play is over in its state.

    Programs leave out all of the endings, or else the zeros. If just some others are absent, a line was lost.
    """
    question, model = result.question, result.model
    if isinstance(question, longrun.ReturnTime):
        require(absent, transient_states(model), "value")
        return
    if not isinstance(question, UntilTarget) or question.shape is Shape.BY_OUTCOME:
        require(absent, (), "value")
        return
    terminals, advice = states_at(model, model.terminals), ""
    over = {*terminals, *_matched(question.target, model)}
    if isinstance(question, Reaching):
        over.update(_matched(question.avoid, model))
    if isinstance(question, Probability):
        over |= recurrent_states(model)
    elif isinstance(question, ExpectedSteps) and recurrent_states(model) == set(absent):
        advice = (
            "If these are the steps to any closed class, as in R, name each of their states with --target"
        )
    require(absent, over, "value", advice)
    if not set(terminals) <= set(absent):
        require(
            [state for state in absent if exact[state]], (), "value", "Give one for every ending, or for none"
        )


def _matched(target: object, model: Model) -> list[State]:
    target = target.find(model) if isinstance(target, Named) else target
    return [] if target is None else states_at(model, model.target(target))


def return_times(result: Result[Any, Any]) -> dict[State, Answer]:
    """Return each state's expected steps back to itself, which are one over its stationary share."""
    laws = longrun.StationaryDistributions().solve(chain_of(result.model)).value
    times = {state: 1 / share for law in laws for state, share in law.items()}
    return dict.fromkeys(result.model.space.states, math.inf) | times


def match_columns(table: Table, names: Names, result: Result[Any, Passage]) -> Match:
    """Take the chance of a target, or the steps to it, from a matrix that has a column for each end."""
    model, passage = chain_of(result.model), result.working
    states, target, recurrent = model.space.states, states_at(model, passage.target), recurrent_states(model)
    is_chance = isinstance(result.question, Probability)
    heads = named_axis(table.columns, names)
    is_absorption = is_chance and heads is not None and recurrent.issuperset([*heads, *target])
    rows, columns = sides(table, names, transient_states(model) if is_absorption else states, states)
    if not passage.avoid <= model.terminals or result.question.given is not None:
        raise ModelError("a matrix says nothing of --avoid or --given. Give a value for each state")
    if is_absorption and (recurrent.isdisjoint(rows) or passage.target <= model.terminals):
        # A column is the chance of entering a closed class there, and play then visits all of the class.
        classes = [closed for closed in model.kernel.closed_classes if passage.target.intersection(closed)]
        target = states_at(model, [i for closed in classes for i in closed])
    elif len(target) != 1 and not (is_chance and passage.target <= model.terminals):
        raise ModelError("no column of a matrix, nor sum of columns, is about that target. Name one state")
    elif not is_chance:
        require(states, columns, "column", "The steps to a state are a column of a square matrix")
    require(target, columns, "column", f"Its columns are {mention_some(columns)}")
    chosen = [columns.index(state) for state in target]
    values = {state: _sum([row[k] for k in chosen]) for state, row in zip(rows, table.readings)}
    pairs, notes, _ = _by_state(values, states, result)
    taken = "the column" if len(target) == 1 else "the sum of the columns"
    notes = (f"The values are {taken} {mention_some(target)}, of {len(columns):,}.", *notes)
    own = target[0]
    # On the diagonal, R's hittingProbabilities has the chance of coming back, and Kemeny and Snell the time.
    if len(target) == 1 and own in values:
        is_return = values[own].value != 1 if is_chance else shows_returns(table, rows, columns)
        if is_return:
            moves = model.kernel.entries(model.space.locate(own))
            back = (not is_chance) + sum(p * result.value[states[j]] for j, p in moves)
            note = f"The value for {mention(own)} itself is taken as that of coming back to it."
            return Match(pairs | {(own,): (values[own], back)}, (*notes, note), is_solution=False)
    return Match(pairs, notes)


def _sum(parts: list[Reading]) -> Reading:
    """Add values. Each may have been rounded by half of its last place, so those places add up too."""
    if len(parts) == 1:
        return parts[0]
    total = sum(part.value for part in parts)
    if isinstance(total, float):
        return Reading(total, FLOAT64, str(total))
    printed = [one.precision for one in parts if isinstance(one.precision, Printed) and not one.is_coarse]
    if not printed:
        form = parts[0].precision if isinstance(parts[0].precision, Binary) else FLOAT64
        return Reading(form.nearest(total), form, decimal_text(total, 17))
    unit = sum((precision.unit for precision in printed), Fraction())
    return Reading(
        total, Printed(max(precision.digits for precision in printed), unit), decimal_text(total, 17)
    )


def shows_returns(table: Table, rows: list[State], columns: list[State]) -> bool:
    """Return whether a matrix of passage times has return times on its diagonal, as Kemeny and Snell's has."""
    place = {state: k for k, state in enumerate(columns)}
    return all(row[place[state]].value for state, row in zip(rows, table.readings) if state in place)
