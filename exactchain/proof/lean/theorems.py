"""A Result in the terms of `Lemmas.lean`: what happens in each state, what is claimed, and the witness."""

import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, cast

from exactchain.analysis.games.mixed import Mixed
from exactchain.analysis.passage import Passage
from exactchain.arithmetic.digits import fraction_text, integer_text
from exactchain.arithmetic.exact import Answer
from exactchain.errors import ModelError
from exactchain.graph.search import distances
from exactchain.linalg.equations import Rows, Vector
from exactchain.model.models import ChainModel, GameModel
from exactchain.model.naming import mention, mention_some
from exactchain.model.protocol import Markov, Model
from exactchain.model.written import written
from exactchain.proof.lean import witnesses
from exactchain.proof.lean.limits import check_length, check_size
from exactchain.proof.lean.witnesses import Witness
from exactchain.questions import longrun, optimal, passage, totals
from exactchain.questions.base import Question, Result

_BRACKETED = 60
_UNEXPLORED = "its moves were not explored, and play cannot come here"


class Line(NamedTuple):
    """Code, and a remark on it that may hold a user's text."""

    code: str
    remark: str = ""


class Argument(NamedTuple):
    """The names in `Lemmas.lean` that one kind of theorem uses."""

    parts: tuple[str, ...]  # in the file's order
    entry: str  # the type of what happens in a state
    test: str  # what the witness must pass in each state
    lemma: str


class Theorem(NamedTuple):
    """`entries` has the lines of each state. `meaning` is the `statement` in words, without the value."""

    model: ChainModel | GameModel
    argument: Argument
    entries: Sequence[Sequence[Line]]
    start: str | None
    statement: str
    meaning: str
    witness: Witness


def _limit(definitions: str, *lemmas: str) -> tuple[str, ...]:
    return (
        "draws",
        "limits",
        definitions,
        *(f"lemmas on {x}" for x in ("draws", "lookups", "limits", *lemmas)),
    )


_CHANCE = Argument(_limit("chances", "chances"), "State", "chance", "chance_sound")
_TOTAL = Argument(_limit("totals", "payments", "totals"), "Stage", "total", "total_sound")
_BEST = Argument(_limit("games", "games"), "Position", "best", "best_sound")
_GROWTH = Argument(
    ("draws", "growth", "totals", *(f"lemmas on {x}" for x in ("draws", "lookups", "payments", "growth"))),
    "Stage",
    "growth",
    "growth_sound",
)
_BALANCE = Argument(
    ("draws", "balance", "lemmas on draws", "lemmas on balance"), "Draw", "balance", "balance_sound"
)


def check_covered(question: Question, model: Model) -> None:
    """Refuse a question that has no Lean proof."""
    if type(question) not in _THEOREMS:
        name = re.sub(r"\B([A-Z])", r"_\1", type(question).__name__).lower()
        raise not_covered(f"{name} (the {question}) in a {model.noun}")


def not_covered(what: str) -> ModelError:
    """Return the refusal of something that has no Lean proof."""
    return ModelError(
        f"there is no Lean proof of {what}. There is one of probability, expected_steps, expected_reward and "
        "stationary in a chain of discrete steps, and of max_probability and min_probability in a game. "
        "Save this proof as .pdf, .tex, .md or .txt"
    )


def check_model(question: Question, model: Model) -> None:
    """Refuse a model that has symbols, or is too large. This needs no solving."""
    _require_numbers(model.symbols)
    check_size(len(model.space), _rows(model), stationary=isinstance(question, longrun.Stationary))


def theorem_of(result: Result[object, object]) -> Theorem:
    """Return the theorem that states a result."""
    check_covered(result.question, result.model)
    check_model(result.question, result.model)
    if isinstance(result.value, Fraction):
        check_length(result.value.denominator, _rows(result.model))
    return _THEOREMS[type(result.question)](result.working, result.value)


def _rows(model: Model) -> Rows:
    return model.choices if isinstance(model, GameModel) else cast(Markov, model).moves


def _require_numbers(symbols: Sequence[object]) -> None:
    if symbols:
        raise ModelError(
            f"a Lean proof is about numbers, and this has symbols ({mention_some(symbols)}). Give them values "
            "with subs({...}) or --subs"
        )


def _probability(found: Passage, value: Answer) -> Theorem:
    model = found.model

    def entry(i: int) -> Line:
        if i in found.target or i in found.avoid:
            return Line(".target" if i in found.target else ".miss")
        return Line(".miss", _UNEXPLORED) if i in model.frontier else Line(f".move {_row(model.kernel, i)}")

    return Theorem(
        model,
        _CHANCE,
        [[entry(i)] for i in range(len(model.space))],
        _start(found.start),
        _has_limit("chanceWithin chain", value),
        "the chance of entering a target in at most n moves tends to this number as n grows",
        witnesses.for_limit(found.sealed(), _unexplored(found), 1),
    )


def _total(found: Passage, value: Answer) -> Theorem:
    _require_numbers(found.solution.field.symbols)
    model, payments, sealed = found.model, found.payments, found.sealed()
    sign = _sign(sealed)

    def entry(i: int) -> Line:
        if i in found.target:
            return Line(".target")
        if i in model.frontier:
            return Line(".move 0 ⟨0, []⟩", _UNEXPLORED)
        if payments is None:
            return Line(f".move 1 {_row(model.kernel, i)}")
        paid = [payments.on_moves.get((i, j), 0) for j in model.kernel.columns[i]]
        extra = f" {_list(list(map(_number, paid)))}" if any(paid) else ""
        return Line(f".move {_argument(payments.on_states.get(i, 0))} {_row(model.kernel, i)}{extra}")

    subject = "the expected total of the first n moves"
    if payments is None:
        subject = f"every move pays 1, so a total counts the moves before the target, and {subject}"
    entries, start = [[entry(i)] for i in range(len(model.space))], _start(found.start)
    if value in (math.inf, -math.inf):
        return Theorem(
            model,
            _GROWTH if sign > 0 else _GROWTH._replace(lemma="fall_sound"),
            entries,
            start,
            f"Unbounded fun n => {'-' * (sign < 0)}start.mean (totalWithin chain n)",
            f"{subject} tends to {'minus ' * (sign < 0)}infinity as n grows",
            witnesses.for_growth(sealed, sign),
        )
    opposed = [i for i, amounts in sealed.amounts.items() if any(sign * x < 0 for x in amounts)]
    return Theorem(
        model,
        _TOTAL,
        entries,
        start,
        _has_limit("totalWithin chain", value),
        f"{subject} tends to this number as n grows",
        witnesses.for_limit(sealed, [*_unexplored(found), *opposed], sign),
    )


def _sign(found: Passage) -> int:
    """Return the sign of what play can be paid, or refuse if there are two."""
    reached = distances(found.model.kernel.columns, found.start.numerators, found.target)
    payer = {x > 0: i for i in reversed(reached) for x in found.amounts.get(i, ())}
    if len(payer) > 1:
        gain, loss = (mention(found.model.space.states[payer[side]]) for side in (True, False))
        raise ModelError(
            f"a Lean proof of expected_reward needs rewards of one sign, and these have both: state {gain} pays "
            f"a positive one, and state {loss} a negative one. Prove the gains and the losses apart"
        )
    return -1 if False in payer else 1


def _unexplored(found: Passage) -> list[int]:
    return [i for i in found.model.frontier if i not in found.target and i not in found.avoid]


def _best_probability(best: optimal.BestPlay, value: Answer) -> Theorem:
    model, optimum = best.model, best.optimum
    if isinstance(optimum, Mixed):
        raise not_covered("the best probability in a game whose players choose at once")

    def entry(i: int) -> list[Line]:
        if i in best.stops:
            return [Line(".target" if i in best.aim.target else ".miss")]
        choices = range(model.first[i], model.first[i + 1])
        draws = [
            Line(_row(model.choices, c) + ("]" if c == choices[-1] else ","), _action(model.actions[c]))
            for c in choices
        ]
        return [Line(".high [" if optimum.maximises(i) else ".low ["), *draws]

    return Theorem(
        model,
        _BEST,
        list(map(entry, range(len(model.space)))),
        _start(model.start_vector()),
        _has_limit("bestWithin game", value),
        "under best play, the chance of entering a target in at most n moves tends to this number as n grows",
        witnesses.for_play(best),
    )


def _stationary(law: longrun.Law, _: Answer) -> Theorem:
    model, everywhere = law.model, range(len(law.model.space))
    witness, home = witnesses.for_balance(model.kernel, law.weights)
    shares = _list([_number(Fraction(witness.table[i][0], witness.scale)) for i in everywhere])
    return Theorem(
        model,
        _BALANCE._replace(test=f"balance {home}"),
        [[Line(_row(model.kernel, i))] for i in everywhere],
        None,
        f"∀ p, Stationary chain p ↔ p = shares {shares}",
        "these shares, of states 0, 1, 2 and so on, are a stationary distribution, and there is no other",
        witness,
    )


def _has_limit(sequence: str, value: Answer) -> str:
    return f"HasLimit (fun n => start.mean ({sequence} n)) {_argument(value)}"


def _number(value: Any) -> str:
    return fraction_text(Fraction(value)).replace("/", " / ")


def _list(items: Sequence[str]) -> str:
    """Return a list. Lean splits a long one in brackets, and then takes cubic time to find its items' type."""
    return f"[{', '.join(items)}]" if len(items) <= _BRACKETED else f"({' :: '.join(items)} :: [])"


def _argument(value: Any) -> str:
    text = _number(value)
    return text if text.isdigit() else f"({text})"


def _draw(total: int, weights: Sequence[int], states: Sequence[int]) -> str:
    moves = [f"({integer_text(int(weight))}, {j})" for weight, j in zip(weights, states)]
    return f"⟨{integer_text(int(total))}, {_list(moves)}⟩"


def _row(rows: Rows, i: int) -> str:
    return _draw(rows.denominators[i], rows.weights[i], rows.columns[i])


def _start(start: Vector) -> str:
    return _draw(start.denominator, list(start.numerators.values()), list(start.numerators))


def _action(name: object) -> str:
    return "" if name is None else written(name)


_THEOREMS: dict[type[Question], Callable[[Any, Any], Theorem]] = {
    passage.Probability: _probability,
    passage.ExpectedSteps: _total,
    passage.ExpectedReward: _total,
    totals.TotalMean: lambda working, value: _total(working.tally.passage, value),
    longrun.Stationary: _stationary,
    optimal.MaxProbability: _best_probability,
    optimal.MinProbability: _best_probability,
}
