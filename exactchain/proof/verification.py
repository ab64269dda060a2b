"""`verify`: the stand-alone checker, and the comparison of a certificate with a model."""

import json
import os
from collections.abc import Container, Mapping
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from typing import Any, NamedTuple

from exactchain import checker
from exactchain.analysis.classes import StateClass
from exactchain.arithmetic.digits import abbreviated
from exactchain.arithmetic.exact import Answer
from exactchain.arithmetic.fields import RATIONALS, field_of
from exactchain.chain import Chain
from exactchain.continuous import ContinuousChain
from exactchain.errors import CertificateError, CertificateLimitError, ModelError
from exactchain.facade import Facade, model_of
from exactchain.files import extension
from exactchain.game import Game
from exactchain.matrix import MatrixGame
from exactchain.model.answers import ByState
from exactchain.model.distribution import Distribution, weights_as_distribution
from exactchain.model.naming import State
from exactchain.model.payoffs import MatrixModel
from exactchain.model.players import PlayersModel
from exactchain.model.protocol import Model
from exactchain.model.space import StateSpace
from exactchain.proof.certificates.encoding import (
    MOVES,
    Data,
    model_data,
    name_data,
    start_data,
    state_from_name,
)
from exactchain.proof.verdict import statement
from exactchain.questions.equilibrium import ByPlayer

# The kinds whose value is a mapping: its heading, and whether a state that never occurs has 0.
_BY_STATE = {
    "probabilities_within": ("probability", False),
    "probabilities": ("probability", False),
    "absorption": ("probability", True),
    "expected_visits": ("visits", True),
    "occupancy": ("time", True),
    "expected_times": ("expected time", False),
    "expected_rewards": ("expected reward", False),
}


class Verdict(NamedTuple):
    """The certified value, and the lines that say what it is the value of."""

    value: Answer
    statement: str


def verify(certificate: object, chain: Chain | Game | ContinuousChain | MatrixGame | None = None) -> Answer:
    """Return the value that a certificate proves, or raise CertificateError. Nothing is solved.

    The certificate is a dict, JSON text or a file's path. With `chain`, which may be a Game, it must also
    have the same states and moves, and the same start if the chain has one. The value is what the
    model's own method returns. Without `chain`, a state of a type that JSON lacks comes back as its `repr`.

    >>> from exactchain import prove
    >>> from exactchain.gallery import nonconformist_dice
    >>> print(verify(prove(nonconformist_dice()).probability("win").certificate(), nonconformist_dice()))
    9/20
    """
    if chain is not None and not isinstance(chain, Facade):
        raise ModelError(f"a certificate is compared with a Chain or a Game, not a {type(chain).__name__}")
    return _answer(checked(certificate), None if chain is None else model_of(chain))


def checked(certificate: object) -> checker.Certified:
    """Return what the checker certifies, with the checker's errors as the package's."""
    try:
        return checker.check(_read(certificate))
    except checker.CertificateError as error:
        kind = CertificateLimitError if isinstance(error, checker.PastLimit) else CertificateError
        raise kind(str(error)) from None


def examine(certificate: object, model: Model | None, *, full: bool = False) -> Verdict:
    """Do as `verify` does, and also say what was certified; with `full`, no list is cut short."""
    certified = checked(certificate)
    return Verdict(_answer(certified, model), statement(certified, full=full))


def _answer(certified: checker.Certified, model: Model | None) -> Answer:
    """Return a certified value as the model's own method does."""
    value, claim = certified
    if isinstance(model, MatrixModel):
        _match_payoffs(claim, model)
        return _number(value)
    states = None if model is None else _matched_states(claim, model)
    if isinstance(value, Fraction | float):
        return _number(value)
    if isinstance(value, checker.Quotient):
        return _formula(value)
    if claim.kind == "equilibrium":
        own = (
            {json.dumps(name_data(who)): who for who in model.players}
            if isinstance(model, PlayersModel)
            else {}
        )
        players = map(own.get, value, _decoded_states(claim.question["players"]))
        return ByPlayer(list(players), tuple(value.values()))
    states = states or _decoded_states(claim.model["states"])
    space = StateSpace(states) if model is None else model.space
    places = [space.index[state] for state in states]
    return _by_states(claim.kind, value, space, places)


def _by_states(kind: str, value: Any, space: StateSpace, places: list[int]) -> Answer:
    """Return a value of many numbers as the chain does. The certificate's state i is places[i] in `space`."""

    def state(i: int) -> State:
        return space.states[places[i]]

    def law(chances: dict[int, Fraction]) -> Distribution:
        return _distribution({state(i): chances[i] for i in sorted(chances, key=places.__getitem__)}, space)

    if isinstance(value, checker.Matrix):
        return _matrix(value, places)
    if kind == "stationary_distributions":
        return list(map(law, sorted(value, key=lambda own: min(places[i] for i in own))))
    if kind == "class_absorption":
        classes = {StateClass(map(state, sorted(own)), closed=True): p for own, p in value.items()}
        return _distribution(classes, set(classes))
    if kind == "last_move":
        return _distribution({(state(i), state(j)): p for (i, j), p in value.items()}, ())
    if kind in _BY_STATE:
        answers = {places[i]: _number(x) for i, x in value.items()}
        heading, adds_up = _BY_STATE[kind]
        unreached = _number(Fraction(0)) if adds_up else None
        return ByState(space, sorted(answers), answers.__getitem__, heading, unreached)
    return law(value)


def _number(value: Fraction | float) -> Answer:
    return RATIONALS.answer(value) if isinstance(value, Fraction) else value


def _distribution(chances: Mapping[State, Fraction], known: Container[State]) -> Distribution:
    weights, total = RATIONALS.over_one_denominator(list(chances.values()))
    return weights_as_distribution(RATIONALS, dict(zip(chances, weights)), total, known)


def _formula(quotient: checker.Quotient) -> Answer:
    import sympy

    field = field_of([symbol := sympy.Symbol(quotient.symbol)])
    z = field.value(symbol).numerator
    whole, _ = RATIONALS.over_one_denominator([*quotient.top, *quotient.bottom])
    top, bottom = (
        reduce(lambda higher, c: higher * z + int(c), reversed(own), field.one * 0)
        for own in (whole[: len(quotient.top)], whole[len(quotient.top) :])
    )
    return field.answer(field.ratio(top, bottom))


def _matrix(matrix: checker.Matrix, places: list[int]) -> Answer:
    import sympy

    from exactchain.arithmetic.printable import printable, sympy_rational

    down, across = (sorted(range(len(axis)), key=lambda k: places[axis[k]]) for axis in matrix[:2])
    entries = (matrix.entries[i][j] for i in down for j in across)
    cells = [sympy_rational(x) if isinstance(x, Fraction) else sympy.oo for x in entries]
    return printable(sympy.Matrix(len(down), len(across), cells))


def _read(certificate: Any) -> Any:
    if hasattr(certificate, "certificate"):  # a Proof
        return certificate.certificate()
    if isinstance(certificate, bytes):
        return checker.parse(certificate)
    if isinstance(certificate, str) and certificate.lstrip().startswith(("{", "[")):
        return checker.parse(certificate)
    if not isinstance(certificate, str | os.PathLike):
        return certificate
    if extension(certificate) == ".lean":
        raise CertificateError(
            "this is a Lean file, not a certificate. It can run code, so exactchain does not open it. If you trust "
            "it, run `lean` on it; otherwise ask its author for the certificate, which is saved as .json"
        )
    return checker.read(certificate)


def _decoded_states(names: list[Any]) -> list[Any]:
    try:
        states = list(map(state_from_name, names))
    except RecursionError:
        states = []
    return states if len(set(states) - {None}) == len(names) else list(map(json.dumps, names))


def _differ(model: Model, detail: str) -> CertificateError:
    return CertificateError(f"the certificate is sound, but is not about this {model.noun}: {detail}")


def _match_payoffs(claim: checker.Claim, model: MatrixModel) -> None:
    """Check that a certificate has a matrix game's actions and payoffs, in any order."""

    def cells(data: Data) -> dict[tuple[str, ...], str]:
        places = product(*(map(json.dumps, data[key]) for key in checker.SIDES.values()))
        return dict(zip(places, (a for line in data["payoffs"] for a in line)))

    if claim.noun != model.noun:
        raise _differ(model, f"it is about a {claim.noun}")
    ours, theirs = cells(model_data(model)), cells(claim.model)
    for place in (*ours, *theirs):
        if ours.get(place) != theirs.get(place):
            row, column = map(abbreviated, place)
            raise _differ(model, f"the two do not have the same payoff for row {row}, column {column}")


def _matched_states(claim: checker.Claim, model: Model) -> list[Any]:
    """Return the model's states in the certificate's order, having checked that the two agree."""
    differ = partial(_differ, model)
    if model.symbols:
        raise differ(f"the {model.noun} has symbols")
    ours = model_data(model, with_turns="turns" in claim.model)
    if ("frontier" in ours) != ("frontier" in claim.model):
        raise differ("only one of the two has a horizon")
    if ours.keys() != claim.model.keys():
        raise differ(
            "other players choose in it" if claim.noun == model.noun else f"it is not about a {model.noun}"
        )
    (our_names, our_moves), (names, moves) = _by_name(ours), _by_name(claim.model)
    for name in (*our_names, *names):
        if name not in moves or name not in our_moves:
            raise differ(f"only one of the two has the state {abbreviated(name)}")
    for name in names:
        if moves[name] != our_moves[name]:
            raise differ(f"state {abbreviated(name)} has other moves")
    start = claim.question.get("start")
    if start and model.start is not None and _row(start, names) != _row(start_data(model), our_names):
        raise differ("it has another start")
    by_name = dict(zip(our_names, model.space.states))
    return [by_name[name] for name in names]


def _by_name(model: Data) -> tuple[list[str], dict[str, Any]]:
    """Return the states' names, and their moves in a form that does not depend on any order."""
    names = list(map(json.dumps, model["states"]))
    for key in model.keys() & MOVES.values():
        return names, {name: _row(row, names) for name, row in zip(names, model[key])}
    second = set(model.get("opponent", ()))
    who: list[object] = list(map(json.dumps, model.get("turns", ()))) or [
        i in second for i in range(len(names))
    ]
    for i, width in model.get("simultaneous", ()):
        pairs = [json.dumps(pair) for pair, _ in model["actions"][i]]
        rows = [pairs[k : k + width] for k in range(0, len(pairs), width)]
        who[i] = [set(map(frozenset, side)) for side in (rows, zip(*rows))]
    return names, {
        names[i]: (who[i], sorted((json.dumps(action), _row(row, names)) for action, row in own))
        for i, own in enumerate(model["actions"])
    }


def _row(pairs: list[list[Any]], names: list[str]) -> list[tuple[str, str]]:
    return sorted((names[j], p) for j, p in pairs)
