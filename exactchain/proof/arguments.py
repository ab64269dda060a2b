"""Which argument proves which question. Each reads a Result, and solves nothing.

An argument says what its claim is about, and `proof_of` has that stated in the same way for all.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from exactchain.analysis.countdown import Countdown
from exactchain.analysis.games.equilibria import Stable
from exactchain.analysis.passage import Passage
from exactchain.arithmetic.exact import Answer
from exactchain.arithmetic.fields import field_of
from exactchain.errors import ModelError
from exactchain.model.answers import ByState
from exactchain.model.distribution import Distribution
from exactchain.model.naming import in_fixed_order
from exactchain.model.payoffs import MatrixModel
from exactchain.model.simultaneous import SimultaneousModel
from exactchain.proof import certificates
from exactchain.proof.certificates.minimax import minimax_certificate
from exactchain.proof.certificates.players import equilibrium_certificate, mixed_certificate
from exactchain.proof.document import Document
from exactchain.proof.guarantees import find_witness, read_play
from exactchain.proof.lean import in_lean
from exactchain.proof.options import Options
from exactchain.proof.patterns import with_rule
from exactchain.proof.profiles import mixed_play, replies
from exactchain.proof.result import Certificate, Proof
from exactchain.proof.writeups.continuous.arguments import IN_TIME
from exactchain.proof.writeups.equilibrium import write_equilibrium
from exactchain.proof.writeups.first_step import write_passage
from exactchain.proof.writeups.flows.arguments import FLOWS
from exactchain.proof.writeups.game_long_run import AverageWriter, DiscountWriter
from exactchain.proof.writeups.minimax import write_minimax
from exactchain.proof.writeups.optimal import PlayWriter, write_play
from exactchain.proof.writeups.problem import Payment, Problem, with_problem
from exactchain.proof.writeups.simultaneous import write_mixed
from exactchain.proof.writeups.stationary import write_stationary
from exactchain.proof.writeups.time import after, arrival, generating, moments
from exactchain.proof.writeups.totals import chances
from exactchain.proof.writeups.totals import moments as total_moments
from exactchain.proof.writeups.within import write_countdown, write_countdowns
from exactchain.questions import optimal, timing, totals, whereabouts, within
from exactchain.questions.base import Named, Question, Result
from exactchain.questions.equilibrium import OnePayoff, Payoffs
from exactchain.questions.longrun import Law, Stationary
from exactchain.questions.minimax import GameValue
from exactchain.questions.passage import ExpectedReward, ExpectedSteps, Probability

_TABLED = {**FLOWS, **IN_TIME}


class Argument(NamedTuple):
    """The parts of a proof, each made when it is wanted. The write-up's first block is its claim."""

    state: Callable[[], Problem]
    write: Callable[[], Document]
    certify: Callable[[], certificates.Data]


def _problem(result: Result[object, object]) -> Problem:
    """Return the model, with what only the question knows: its reward's name, and any target that cannot occur."""
    model = result.model
    target, reward = (getattr(result.question, field, None) for field in ("target", "reward"))
    target, reward = (x.find(model) if isinstance(x, Named) else x for x in (target, reward))
    named = in_fixed_order(target) if isinstance(target, set | frozenset | list) else [target]
    name = next((name for name, own in model.rewards.items() if own is reward), "")
    return Problem(model, reward_name=name, absent=list(filter(model.space.is_unreached, named)))


def _passage_problem(result: Result[Answer, Passage]) -> Problem:
    passage, payments = result.working, None
    if passage.payments is not None:
        payments = [Payment(amount, i) for i, amount in passage.payments.on_states.items()]
        payments += [Payment(amount, *move) for move, amount in passage.payments.on_moves.items()]
    sets = replace(_problem(result), target=passage.target, avoid=passage.avoid)
    return replace(sets, field=passage.solution.field, start=passage.start, payments=payments)


def _by_first_step(result: Result[Answer, Passage], options: Options) -> Argument:
    passage = result.working.sealed()

    def certify() -> certificates.Data:
        data = certificates.passage_certificate(passage)
        return certificates.about(result.model, data) if result.model.frontier else data

    return Argument(lambda: _passage_problem(result), lambda: write_passage(passage, options), certify)


def _by_countdown(result: Result[Answer, Countdown], options: Options) -> Argument:
    countdown = result.working
    sets = replace(_problem(result), target=countdown.target, avoid=countdown.avoid)
    return Argument(
        lambda: replace(sets, field=countdown.rows.field, start=result.model.start_vector()),
        lambda: write_countdown(countdown, result.value, options),
        lambda: certificates.certificate_of(result),
    )


def _by_countdowns(result: Result[ByState, Countdown], options: Options) -> Argument:
    countdown = result.working
    return Argument(
        lambda: replace(
            _problem(result), field=countdown.rows.field, target=countdown.target, avoid=countdown.avoid
        ),
        lambda: write_countdowns(countdown, result.value, options),
        lambda: certificates.certificate_of(result),
    )


def _as_expected_reward(result: Result[Answer, totals.Tallied]) -> Result[Answer, Passage]:
    return Result(result.question, result.model, result.value, result.working.tally.passage)


def _of_total(result: Result[Answer, totals.Tallied], options: Options) -> Argument:
    return Argument(
        lambda: _passage_problem(_as_expected_reward(result)),
        lambda: _TOTALS[type(result.question)](result, options),
        lambda: certificates.certificate_of(result),
    )


_TOTALS: dict[type[Question], Callable[[Result[Answer, totals.Tallied], Options], Document]] = {
    totals.TotalVariance: total_moments.write_variance,
    totals.TotalMoment: total_moments.write_moment,
    totals.TotalPmf: chances.write_pmf,
    totals.TotalCdf: chances.write_cdf,
    totals.TotalQuantile: chances.write_quantile,
}


def _by_balance(result: Result[Distribution, Law], options: Options) -> Argument:
    model, law = result.working
    return Argument(
        lambda: _problem(result),
        lambda: write_stationary(model, law, options),
        lambda: certificates.stationary_certificate(model, law),
    )


def _by_guarantees(
    kind: type[PlayWriter], result: Result[Answer, optimal.BestPlay], options: Options
) -> Argument:
    play, rule = with_rule(read_play(result.working, result.value))
    witness = find_witness(play) if play.is_total else None
    target = play.target if play.is_total or getattr(result.question, "target", None) is not None else None
    certificate = Certificate(lambda: certificates.game_certificate(play, witness))
    return Argument(
        lambda: replace(_problem(result), start=play.model.start_vector(), target=target, avoid=play.avoid),
        partial(_checked, lambda: write_play(kind, play, witness, rule, options), certificate),
        certificate,
    )


def _checked(write: Callable[[], Document], certificate: Certificate) -> Document:
    """Return a write-up that asserts what its certificate checks. One that cites it has it checked then."""
    document = write()
    if not document.needs_certificate:
        certificate.file()
    return document


def _by_matrices(result: Result[Any, Any], options: Options) -> Argument:
    solved, play = result.working.optimum, mixed_play(result.working)
    certificate = Certificate(lambda: mixed_certificate(solved, play))
    start = result.model.start_vector()
    return Argument(
        lambda: replace(_problem(result), start=start, target=play.target, avoid=play.avoid),
        partial(_checked, lambda: write_mixed(solved, play, options), certificate),
        certificate,
    )


def _by_replies(result: Result[Answer, Stable], options: Options) -> Argument:
    found, plays, question = result.working, replies(result.working), result.question
    player = question.number(found.players) if isinstance(question, OnePayoff) else None
    certificate = Certificate(lambda: equilibrium_certificate(found, plays))
    return Argument(
        lambda: replace(_problem(result), start=result.model.start_vector()),
        partial(_checked, lambda: write_equilibrium(found, plays, player, options), certificate),
        certificate,
    )


def _by_mixtures(result: Result[Answer, MatrixModel], options: Options) -> Argument:
    return Argument(
        lambda: replace(_problem(result), rule_gives="the payoff of a row and a column"),
        lambda: write_minimax(result.working, options),
        lambda: minimax_certificate(result),
    )


def _about_steps(
    write: Callable[[Result[Any, Any], Options, Callable[[], bool]], Document],
    result: Result[Any, Any],
    options: Options,
) -> Argument:
    """The write-up may ask whether there is a certificate, since a quick answer can be too slow to check."""
    model, target = result.model, getattr(result.working, "target", None)
    certificate = Certificate(lambda: certificates.certificate_of(result))
    return Argument(
        lambda: replace(
            _problem(result), field=field_of(model.symbols), start=model.start_vector(), target=target
        ),
        lambda: write(result, options, certificate.exists),
        certificate,
    )


def _from_table(result: Result[Any, Any], options: Options) -> Argument:
    stated, write = _TABLED[type(result.question)]
    return Argument(
        lambda: stated(result, _problem(result)),
        lambda: write(result, options),
        lambda: certificates.certificate_of(result),
    )


_IN_TOTAL = partial(_by_guarantees, PlayWriter)
ARGUMENTS: dict[type[Question], Callable[[Result[Any, Any], Options], Argument]] = {
    **dict.fromkeys([Probability, ExpectedSteps, ExpectedReward], _by_first_step),
    Stationary: _by_balance,
    **dict.fromkeys([timing.Variance, timing.Moment], partial(_about_steps, moments.write_moment)),
    **dict.fromkeys([timing.Pmf, timing.Cdf], partial(_about_steps, arrival.write_chance)),
    timing.Quantile: partial(_about_steps, arrival.write_quantile),
    timing.Pgf: partial(_about_steps, generating.write_pgf),
    whereabouts.After: partial(_about_steps, after.write_after),
    **dict.fromkeys(_TABLED, _from_table),
    within.ProbabilitiesWithin: _by_countdowns,
    within.ProbabilityWithin: _by_countdown,
    **dict.fromkeys([within.MaxProbabilityWithin, within.MinProbabilityWithin], _by_countdown),
    totals.TotalMean: lambda result, options: _by_first_step(_as_expected_reward(result), options),
    **dict.fromkeys(_TOTALS, _of_total),
    **dict.fromkeys([optimal.MaxProbability, optimal.MinProbability], _IN_TOTAL),
    **dict.fromkeys([optimal.MaxSteps, optimal.MinSteps], _IN_TOTAL),
    **dict.fromkeys([optimal.MaxReward, optimal.MinReward], _IN_TOTAL),
    **dict.fromkeys([optimal.MaxDiscounted, optimal.MinDiscounted], partial(_by_guarantees, DiscountWriter)),
    **dict.fromkeys([optimal.MaxAverage, optimal.MinAverage], partial(_by_guarantees, AverageWriter)),
    GameValue: _by_mixtures,
    **dict.fromkeys([Payoffs, OnePayoff], _by_replies),
}


def proof_of(result: Result[object, object], options: Options) -> Proof:
    """Return the proof of a result."""
    if type(result.question) not in ARGUMENTS:
        raise ModelError(f"exactchain has no proof of the {result.question.words()}")
    argue = _by_matrices if isinstance(result.model, SimultaneousModel) else ARGUMENTS[type(result.question)]
    state, write, certify = argue(result, options)
    return Proof(
        result.value,
        lambda: with_problem(write(), state(), options),
        certify,
        partial(in_lean, result, options),
    )
