"""The value of a property, in just the states where it is wanted. An operand of an operator is wanted in all."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

import numpy as np

from exactchain.analysis.checking import unbounded
from exactchain.analysis.checking.bounded import Rounds, induct
from exactchain.analysis.checking.earnings import Earnings
from exactchain.analysis.checking.system import System
from exactchain.arithmetic.fields import answer_text, field_of, tidy
from exactchain.errors import ModelError, UnansweredError, UndefinedError
from exactchain.formats.prism.frames import evaluate
from exactchain.formats.prism.operators import STRICT, Scalar, Undefined, compare, rational, simplest
from exactchain.formats.prism.program import shallow
from exactchain.formats.prism.properties import Filter, Label, Operator
from exactchain.formats.prism.terms import Term
from exactchain.linalg.row_arrays import Indices, Mask
from exactchain.model.coded import Coded, combine
from exactchain.model.distribution import Distribution
from exactchain.model.naming import mention
from exactchain.model.protocol import Model
from exactchain.questions.checking.subject import Subject


class Check:
    """One property of one model."""

    def __init__(self, model: Model, text: str | None, constants: Mapping[str, object]) -> None:
        self.subject = Subject(model)
        scope = self.subject.scope(constants)
        if text is None and len(scope.properties) != 1:
            raise ModelError(
                f"the file has {len(scope.properties)} properties. Choose one with --property NAME"
            )
        found = scope.properties[0] if text is None else scope.find(text)
        self.term, self.name = scope.read(found), f"the property {mention(found.title)}"
        self._all = self.subject.everywhere

    def from_start(self) -> Scalar:
        """Return the value where play begins. A condition must hold in each initial state; numbers must agree."""
        term, start = self.term, self.subject.model.start
        given = [part.value for part in term.parts() if part.op in ("given", "variable")]
        is_uniform = all(isinstance(one, Filter) and not one.kind.startswith("arg") for one in given)
        values = self._answers(self._all[:1] if is_uniform else self.subject.starts)
        if term.kind == "bool":
            return all(values)
        if len(set(values)) == 1:
            return values[0]
        if isinstance(start, Distribution) and isinstance(term.value, Operator):
            return _answer(sum(chance * value for chance, value in zip(start.values(), values)))
        raise UndefinedError(
            f"{self.name} has different values in the {len(values):,} initial states, such as "
            f"{' and '.join(map(answer_text, list(dict.fromkeys(values))[:2]))}. Say which is meant, as in "
            'filter(max, ..., "init"); or min, avg or range'
        )

    def span(self) -> tuple[Scalar, Scalar]:
        """Return the least and the greatest value in an initial state. A range is returned as it is."""
        values = self._answers(self.subject.starts)
        if self.term.kind == "bool":
            raise ModelError(f"{self.name} is true or false, and has no range")
        return values[0] if self.term.kind == "range" else (STRICT["min"](*values), STRICT["max"](*values))

    def everywhere(self) -> list[Scalar]:
        """Return the value in each state."""
        return self._answers(self._all)

    def holds(self, term: Term) -> Mask:
        """Return where a condition holds."""
        return self.values(term, self._all).where()

    def values(self, term: Term, wanted: Indices) -> Coded:
        """Return a term's values in some states."""
        subject = self.subject
        given = {part: self._given(part.value, wanted) for part in term.parts() if part.op == "given"}
        words = subject.words if wanted is self._all else subject.words.take(wanted, axis=1)
        return evaluate(term, subject.packing, words, self.name, given)

    def _answers(self, wanted: Indices) -> list[Scalar]:
        try:
            with shallow():
                return combine(_answer, self.values(self.term, wanted)).tolist()
        except Undefined as error:
            raise ModelError(f"{self.name} {error}") from None

    def _given(self, what: Label | Operator | Filter, wanted: Indices) -> Coded:
        if isinstance(what, Label):
            return Coded.of_mask(self.subject.label(what.name)[wanted])
        if isinstance(what, Filter):
            return self._filtered(what, wanted)
        found = self._probability(what, wanted) if what.letter == "P" else self._reward(what, wanted)
        return combine(lambda x: _scalar(1 - x if what.negated else x), found)

    def _filtered(self, chosen: Filter, wanted: Indices) -> Coded:
        kind, states = chosen.kind, self.holds(chosen.states).nonzero()[0]
        if (len(states) != 1 and kind == "state") or not (
            len(states) or kind in ("count", "forall", "exists", "sum")
        ):
            raise UndefinedError(f"in {self.name}, the states of filter({kind}) number {len(states):,}")
        if kind == "first":
            columns = [self.subject.packing.column(self.subject.words[:, states], k)
                       for k in range(len(self.subject.packing.variables))]  # fmt: skip
            states = states[np.lexsort([states, *reversed(columns)])[:1]]
        found = self.values(chosen.body, states)
        values = found.occurring()
        if kind in ("argmin", "argmax"):
            best, mask = STRICT[kind[3:]](*values), np.zeros(self.subject.size, bool)
            mask[states] = combine(lambda x: compare("=", x, best), found).where()
            return Coded.of_mask(mask[wanted])
        if kind in ("count", "sum", "avg"):
            counts = zip(found.table, np.bincount(found.codes).tolist())
            value = sum(x * count for x, count in counts if count) * Fraction(
                1, len(states) if kind == "avg" else 1
            )
        elif kind == "range":
            return Coded.filled(len(wanted), (STRICT["min"](*values), STRICT["max"](*values)))
        elif kind in ("forall", "exists"):
            value = (all if kind == "forall" else any)(values)
        else:
            value = STRICT[kind](*values) if kind in STRICT else values[0]
        return Coded.filled(len(wanted), simplest(value))

    def _probability(self, path: Operator, wanted: Indices) -> Coded:
        system, maximise = self.subject.system, path.maximise != path.negated
        stay, target, (low, high, reward, _) = self.holds(path.stay), self.holds(path.target), path.window
        if reward is not None:
            return self._within_reward(path, self.subject.earnings(reward), stay, target, maximise, wanted)
        hit, zero = _indicator(system, target), _indicator(system, target & False)
        if path.measure == "X":
            return induct(system, Rounds(1, stay, zero, hit), maximise, wanted)
        if high is not None and high < low:
            return zero.take(wanted)
        later = self._all if low else wanted
        if high is None:
            values = unbounded.until(system, stay, target, maximise, later, roughly=path.qualitative)
        elif high == low:
            values = hit.take(later)
        else:
            active = system.possible(stay, target, maximise) & ~target
            values = induct(system, Rounds(int(high - low), active, hit, hit), maximise, later)
        return induct(system, Rounds(int(low), stay, zero, values), maximise, wanted) if low else values

    def _within_reward(
        self, path: Operator, earnings: Earnings, stay: Mask, target: Mask, maximise: bool, wanted: Indices
    ) -> Coded:
        """Count the reward in the largest unit that divides every payment."""
        system, amounts, (low, high, reward, strict) = earnings.system, earnings.by_move(), path.window
        if self.subject.type == "ctmc" and earnings.on_states.where().any():
            raise UnansweredError(
                f'{self.name} bounds "{reward}", which grows with time, so its value is not rational'
            )
        paid = amounts.occurring()
        if field_of(paid).symbols or min(paid) < 0:
            raise ModelError(
                f'{self.name} bounds "{reward}", whose amounts must be numbers that are not negative'
            )
        unit = reduce(_gcd, paid, Fraction(0)) or Fraction(1)
        zero, active = _indicator(system, target & False), system.possible(stay, target, maximise) & stay
        if high is None:
            count = math.floor(low / unit) + 1 if strict else math.ceil(low / unit)
            rounds = Rounds(count, active, zero, unbounded.until(system, stay, target, maximise, self._all))
        else:
            count = math.ceil(high / unit) if strict else math.floor(high / unit) + 1
            rounds = Rounds(count, active & ~target, _indicator(system, target), zero)
        if not count:
            return rounds.before.take(wanted)
        costs = combine(lambda amount: min(int(amount / unit), count, 2**40), amounts)
        return induct(system, rounds, maximise, wanted, costs=np.array(costs.table)[costs.codes])

    def _reward(self, asked: Operator, wanted: Indices) -> Coded:
        subject, maximise, steps = self.subject, asked.maximise, asked.window.high
        if isinstance(asked.reward, Term):
            earnings = Earnings(subject.system, self.values(asked.reward, self._all))
        else:
            earnings = subject.earnings(str(asked.reward))
        if asked.measure == "F":
            return unbounded.reward_before(earnings, self.holds(asked.target), maximise, wanted)
        if steps is None:
            whole = unbounded.long_run_reward if asked.measure == "S" else unbounded.total_reward
            return whole(earnings, maximise, wanted)
        pay, everywhere = earnings.expected, np.ones(subject.size, bool)
        zero = _indicator(pay.system, ~everywhere)
        own = Coded(earnings.on_states.codes, list(map(pay.system.field.value, earnings.on_states.table)))
        rounds = Rounds(int(steps), everywhere, zero, own if asked.measure == "I" else zero)
        if steps <= 0:
            return rounds.before.take(wanted)
        return induct(pay.system, rounds, maximise, wanted, pay=pay if asked.measure == "C" else None)


def _indicator(system: System, states: Mask) -> Coded:
    return Coded.of_mask(states, list(map(system.field.value, (0, 1))))


def _gcd(a: Fraction, b: Fraction) -> Fraction:
    return Fraction(math.gcd(a.numerator, b.numerator), math.lcm(a.denominator, b.denominator))


def _scalar(value: Scalar) -> Scalar:
    """Return a value of a field, or an infinity, as terms hold it."""
    return simplest(value.field.answer(value) if hasattr(value, "field") else value)


def _answer(value: Scalar) -> Scalar:
    if isinstance(value, tuple):
        return tuple(map(_answer, value))
    return value if isinstance(value, bool | float) else tidy(rational(value))
