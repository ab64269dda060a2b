"""Proofs in Lean: Lean accepts the true ones, rejects altered ones, and they are about the user's own model."""

import math
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from exactchain import (
    Branching,
    CertificateError,
    Chain,
    ContinuousChain,
    Game,
    ModelError,
    Simultaneous,
    gallery,
    matrix_game,
    maximize,
    prove,
    verify,
)
from exactchain.proof.lean import limits
from tests.support.lean import LEMMAS, assert_accepted, in_one_file, proved_cases, run_lean
from tests.support.needs import ROOT

DUEL = Chain({"aim": {"hit": "1/6", "miss": "1/3", "aim": "1/2"}}, start="aim", stop=["hit", "miss"])
WEATHER = Chain({"sun": {"sun": "3/4", "rain": "1/4"}, "rain": {"sun": "1/2", "rain": "1/2"}}, start="sun")
CHOICES = {
    "start": {
        "safe": {"win": "1/3", "lose": "2/3"},
        "bold": {"foe": "9/10", "lose": "1/10"},
        "wait": {"start": 1},
    },
    "foe": {"block": {"win": "1/2", "lose": "1/2"}, "yield": {"win": "1/2", "start": "1/2"}},
}
CONTEST = Game.explore(CHOICES.get, start="start", stop=["win", "lose"], opponent=["foe"])

# One of each kind of theorem, since each is made of other parts of the lemmas.
KINDS = {
    "probability": lambda: prove(gallery.nonconformist_dice()).probability("win"),
    "steps": lambda: prove(gallery.craps()).expected_steps(),
    "infinite": lambda: prove(DUEL).expected_steps("hit"),
    "minus infinite": lambda: prove(DUEL).expected_reward({"miss": -2}, "hit"),
    "stationary": lambda: prove(WEATHER).stationary(),
    "game": lambda: prove(gallery.pig(4)).max_probability("win"),
}


def statement(text):
    return " ".join(re.search(r"^theorem answer :(.*?):=", text, re.MULTILINE | re.DOTALL)[1].split())


def code_of(text):
    return re.sub(r"--.*", "", re.sub(r"^ */-.*?-/", "", text, flags=re.MULTILINE | re.DOTALL))


def literal(value):
    return f"({Fraction(value).numerator} / {Fraction(value).denominator})"


@pytest.mark.parametrize("kind", KINDS)
def test_lean_accepts_a_file_by_itself(kind, tmp_path):
    assert_accepted(KINDS[kind]().lean(), tmp_path)


def test_the_lemmas_compile_without_a_warning(tmp_path):
    run = run_lean(LEMMAS, tmp_path)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")


def test_lean_accepts_the_gallery(tmp_path):
    proofs = [
        prove(gallery.craps()).probability("win", avoid=[4, 10]),
        prove(gallery.craps().given("win")).expected_steps(),
        prove(gallery.coupon_collector()).steps().mean(),
        prove(gallery.chutes_and_ladders()).expected_steps(),
        prove(gallery.gamblers_ruin(p="18/37")).total(lambda money: money).mean(),
        prove(gallery.monopoly(sides=2)).stationary(),
        prove(gallery.nonconformist_dice().lumped()).probability("win"),
        prove(gallery.penneys_game()).probability("HHH"),
        prove(gallery.shut_the_box(6)).probability("win"),
        prove(gallery.shut_the_box_optimal(4)).max_probability("win"),
        prove(gallery.shut_the_box_optimal(4)).min_probability("win"),
        prove(gallery.tennis_game()).probability("win"),
    ]
    assert_accepted(in_one_file([proof.lean() for proof in proofs]), tmp_path)


def random_row(generator, size):
    weights = {j: generator.randint(1, 4) for j in generator.sample(range(size), generator.randint(1, 3))}
    return {j: Fraction(weight, sum(weights.values())) for j, weight in weights.items()}


def after_three(table, start, step):
    """Return the mean over the start of a recursion that is run for three moves, with no solver."""
    values = {i: step(i, None) for i in table}
    for _ in range(3):
        values = {i: step(i, values) for i in table}
    return sum(p * values[i] for i, p in start.items())


def mean(row, values):
    return sum(p * values[j] for j, p in row.items())


def with_third_term(proof, sequence, term):
    """Add a check that the theorem's sequence is the one that the user's own table gives."""
    return f"{proof.lean()}example : start.mean ({sequence} 3) = {literal(term)} := by decide +kernel\n"


def random_chain_proofs(generator):
    size = generator.randint(3, 8)
    table = {i: {i: 1} if generator.random() < 0.15 else random_row(generator, size) for i in range(size)}
    start, sign = random_row(generator, size), generator.choice([1, -1])
    target, avoid = (generator.sample(range(size), generator.randint(least, 2)) for least in (1, 0))
    pay = {i: sign * Fraction(generator.randint(0, 2), generator.randint(1, 3)) for i in table}
    extra = {(i, j): sign * Fraction(1, 3) for i in table for j in table[i] if generator.random() < 0.2}
    chain = Chain(table, start=start)

    def chance(i, later):
        return 1 if i in target else 0 if i in avoid or not later else mean(table[i], later)

    def steps(i, later):
        return 0 if i in target or not later else 1 + mean(table[i], later)

    def total(i, later):
        if i in target or not later:
            return 0
        return pay[i] + mean(table[i], {j: extra.get((i, j), 0) + later[j] for j in table})

    for proof, sequence, step in [
        (prove(chain).probability(target, avoid=avoid), "chanceWithin chain", chance),
        (prove(chain).expected_steps(target), "totalWithin chain", steps),
        (prove(chain).expected_reward(pay, target, on_moves=extra), "totalWithin chain", total),
    ]:
        yield with_third_term(proof, sequence, after_three(table, start, step))
    if len(chain.stationary_distributions()) == 1:
        yield prove(chain).stationary().lean()


def random_game_proofs(generator):
    size = generator.randint(4, 8)
    table = {i: {k: random_row(generator, size) for k in range(generator.randint(1, 3))} for i in range(size)}
    table[0]["stall"], start = {0: 1}, dict.fromkeys(range(size), Fraction(1, size))
    target, avoid, end = size - 1, size - 2, size - 3
    opponent = generator.sample(range(size), generator.choice([0, 2]))
    game = Game.explore(table.get, start=start, stop=[end], opponent=opponent)
    for name, wants in [("max_probability", True), ("min_probability", False)]:

        def best(i, later, wants=wants):
            if i in (target, avoid, end) or not later:
                return int(i == target)
            return (max if wants != (i in opponent) else min)(mean(row, later) for row in table[i].values())

        proof = getattr(prove(game), name)(target, avoid=avoid)
        yield with_third_term(proof, "bestWithin game", after_three(table, start, best))


@pytest.mark.parametrize("proofs", [random_chain_proofs, random_game_proofs])
def test_lean_accepts_random_models_and_they_are_the_users_own(proofs, tmp_path):
    texts = [text for seed in range(25) for text in proofs(random.Random(seed))]
    assert len(set(map(statement, texts))) > 15
    assert_accepted(in_one_file(texts), tmp_path)


def test_lean_accepts_awkward_models(tmp_path):
    rare = Fraction(1, 7**5200)  # its digits are past what Python's `str` allows
    far = Chain.explore(lambda n: {n + 1: "1/2", "out": "1/2"}, start=0, stop=["out"], horizon=4)
    aside = Chain({"a": {"end": 1}, "b": {"a": 1}, "c": {"c": 1}}, start="a", stop=["end"])
    wheel = Chain.explore(lambda n: {0: 1} if n else dict.fromkeys(range(70), "1/70"), start=0)  # long lists
    proofs = [
        prove(wheel).stationary(),
        prove(wheel).expected_reward(target=7, on_moves=lambda a, b: Fraction(b, 3)),
        prove(Chain({0: {1: rare, 2: 1 - rare}}, start=0, stop=[1, 2])).probability(1),
        prove(far).probability(2),
        prove(far).expected_steps([2, "out"]),
        prove(aside).expected_reward({"a": 1, "b": -1, "c": -1}, "end"),  # the other sign is out of reach
        prove(DUEL).probability("aim"),
        prove(DUEL).probability(lambda state: False),
        prove(DUEL).expected_reward({}),
        prove(Chain({0: {0: 1}})).stationary(),
        prove(Chain({0: {1: 1}, 1: {2: 1}, 2: {1: 1}})).stationary(),  # periodic, with a transient state
    ]
    assert_accepted(in_one_file([proof.lean() for proof in proofs]), tmp_path)


def altered(text, old, new):
    assert old in text
    return text.replace(old, new)


def test_lean_rejects_an_altered_value_or_move(tmp_path):
    dice, weather = KINDS["probability"]().lean(), KINDS["stationary"]().lean()
    steps, endless = prove(DUEL).expected_steps().lean(), KINDS["infinite"]().lean()
    best, worst = prove(CONTEST).max_probability("win").lean(), prove(CONTEST).min_probability("win").lean()
    stuck = prove(Chain({0: {0: 1}, 1: {1: 1}}, start=0)).probability(1).lean()
    true = [dice, weather, steps, endless, best, worst, stuck]
    false = [
        altered(dice, "9 / 20", "1 / 2"),
        dice.replace("9 / 20", "1 / 2", 1),  # in the claim alone
        altered(dice, "[(10, 1), (1, 2),", "[(9, 1), (2, 2),"),
        altered(dice, "[(10, 1), (1, 2),", "[(10, 12), (1, 2),"),
        altered(dice, "(0, .move ⟨64,", "(0, .move ⟨65,"),
        altered(dice, "⟨1, [(1, 0)]⟩", "⟨1, [(1, 5)]⟩"),  # the start
        altered(weather, "2 / 3, 1 / 3", "1 / 3, 2 / 3"),
        altered(weather, "[(3, 0), (1, 1)]", "[(2, 0), (2, 1)]"),
        # These shares are still stationary, but no longer the only ones.
        altered(altered(weather, "[(3, 0), (1, 1)]", "[(4, 0)]"), "[(1, 0), (1, 1)]", "[(2, 1)]"),
        altered(steps, "chain n)) 2", "chain n)) 3"),
        altered(steps, ".move 1", ".move 2"),
        altered(endless, "(2, .move 1", "(2, .move 0"),
        altered(best, "9 / 20", "1 / 3"),
        altered(best, ".low [", ".high ["),
        altered(worst, ".low [", ".high ["),
        # Any value solves the equation of a state that is never left.
        altered(altered(stuck, "chain n)) 0", "chain n)) 1"), ".node 0 0 0", ".node 0 1 9"),
    ]
    assert proved_cases(true + false, tmp_path) == [True] * len(true) + [False] * len(false)


def test_lean_fails_on_a_whole_file_with_another_value(tmp_path):
    assert (
        run_lean(altered(prove(DUEL).probability("hit").lean(), "1 / 3", "1 / 2"), tmp_path).returncode == 1
    )


def test_names_stay_text(tmp_path):
    names = ["-/ #eval 1 /-", "a\n#eval 2", "b\r#eval 3", "/- open", 'q"\\', "c\u2028#eval 4", "\ud800\0é🎲"]
    rule = {name: {name: {names[k + 1]: "1/2", "out": "1/2"}} for k, name in enumerate(names[:-1])}
    game = Game.explore(rule.get, start=names[0], stop=["out", names[-1]])
    chain = game.max_probability(names[-1]).chain()
    texts = [
        prove(model, title=names[1], rules="-/\n\n#eval 5\n/-", names={"out": "\n#eval 6"})
        for model in (game, chain)
    ]
    texts = [texts[0].max_probability(names[-1]).lean(), texts[1].probability(names[-1]).lean()]
    assert all("-- -/ #eval 1 /-\n" in text and "-- a\\n#eval 2\n" in text for text in texts)
    assert not any("#eval" in line.partition("--")[0] for text in texts for line in text.splitlines())
    assert_accepted(in_one_file(texts), tmp_path)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("probability", "HasLimit (fun n => start.mean (chanceWithin chain n)) (9 / 20)"),
        ("steps", "HasLimit (fun n => start.mean (totalWithin chain n)) (557 / 165)"),
        ("infinite", "Unbounded fun n => start.mean (totalWithin chain n)"),
        ("minus infinite", "Unbounded fun n => -start.mean (totalWithin chain n)"),
        ("stationary", "∀ p, Stationary chain p ↔ p = shares [2 / 3, 1 / 3]"),
    ],
)
def test_the_theorem_holds_the_value_and_no_hypothesis(kind, expected):
    text = KINDS[kind]().lean()
    assert statement(text) == expected
    assert not re.search(r"\b(sorry|native_decide|axiom|import|unsafe|macro|notation)\b", code_of(text))
    opening = text.partition("4. The proof")[0]
    assert (expected in opening, "theorem" in code_of(opening)) == (True, False)


def test_every_state_is_listed_under_its_name():
    text = prove(gallery.nonconformist_dice(), names={"win": "all differ"}).probability("win").lean()
    listed = re.findall(r"^  -- (.*)\n  \((\d+), ", text, re.MULTILINE)
    assert [int(number) for _, number in listed] == list(range(27))
    assert {"all differ", "loss", "(1, 1, 2, 3)"} < {name for name, _ in listed}
    alike = prove(Chain({1: {"1": 1}}, start=1, stop=["1"])).probability("1").lean()
    assert re.findall(r"^  -- (.*)\n  \(\d", alike, re.MULTILINE) == ["1", "“1”"]


def test_a_derived_chain_says_so():
    def opening(chain):
        return " ".join(prove(chain).expected_steps().lean().partition("/-!")[0].replace("--", "").split())

    assert "conditioned on reaching win. This file takes it as given" in opening(gallery.craps().given("win"))
    assert "with equivalent states merged" in opening(gallery.craps().lumped())
    assert "as given" not in opening(gallery.craps())


def test_the_manual_quotes_the_file():
    text = KINDS["probability"]().lean()
    others = [KINDS[kind]().lean() for kind in KINDS] + [prove(DUEL).probability("hit").lean()]
    for page, files in [("README.md", [text]), ("docs/lean.md", others)]:
        blocks = re.findall(
            r"^```lean\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL
        )
        assert blocks
        assert [block for block in blocks if not any(block in file for file in files)] == []


P = sympy.Symbol("p")
PENNIES = Game.explore(
    lambda _: Simultaneous({(a, b): {"win" if a == b else "lose": 1} for a in "HT" for b in "HT"}),
    start="toss",
    stop=["win", "lose"],
)
RATES = ContinuousChain({"up": {"down": 1}}, start="up", stop=["down"])


@pytest.mark.parametrize(
    ("proof", "cause"),
    [
        (lambda: prove(DUEL).steps().variance(), "no Lean proof of variance"),
        (
            lambda: prove(DUEL).probability("hit", within=3),
            "no Lean proof of probability_within .*within 3",
        ),
        (lambda: prove(DUEL).probabilities("hit"), "no Lean proof of probabilities"),
        (lambda: prove(DUEL).absorption(), "no Lean proof of absorption"),
        (lambda: prove(WEATHER).long_run(), "no Lean proof of long_run"),
        (lambda: prove(CONTEST).min_steps(), "no Lean proof of min_steps .the fewest"),
        (lambda: prove(RATES).probability("down"), "no Lean proof of probability.* continuous"),
        (lambda: prove(PENNIES).max_probability("win"), "no Lean proof of .* players choose at once"),
        (lambda: prove(matrix_game([[1, 0], [0, 1]])).value(), "no Lean proof of game_value"),
        (lambda: prove(Branching({0: "1/4", 2: "3/4"})).extinction(), "no Lean proof of extinction"),
        (lambda: prove(maximize(P * (1 - P), P, over=(0, 1))), "no Lean proof of the extremum"),
        (lambda: prove(gallery.gamblers_ruin(p=P)).expected_steps(), r"has symbols \(p\)"),
        (lambda: prove(DUEL).expected_reward({"aim": P}), r"has symbols \(p\)"),
        (lambda: prove(DUEL).expected_reward({"aim": 1}, on_moves={("aim", "hit"): -1}), "one sign.*'aim'"),
    ],
)
def test_other_questions_are_refused_by_name(proof, cause, tmp_path):
    proof = proof()
    with pytest.raises(ModelError, match=cause):
        proof.save(tmp_path / "a.lean")
    assert list(tmp_path.iterdir()) == []


def line(length, row=lambda n: {n + 1: 1}):
    return Chain.explore(row, start=0, stop=lambda n: n >= length)


def test_the_limits_are_where_they_are_said_to_be():
    most = limits.MOST_STATES
    assert statement(prove(line(most - 1)).expected_steps().lean()).endswith(f" {most - 1}")
    with pytest.raises(ModelError, match=f"limited to {most:,} states, and this model has {most + 1:,}"):
        prove(line(most)).expected_steps().lean()
    side = math.isqrt(limits.MOST_MOVES) + 1
    with pytest.raises(ModelError, match=f"limited to {limits.MOST_MOVES:,} moves"):
        prove(line(side, lambda n: dict.fromkeys(range(side), Fraction(1, side)))).probability(1).lean()
    with pytest.raises(ModelError, match="limited to 2,000 states for a stationary distribution"):
        prove(line(2000)).stationary().lean()
    with pytest.raises(ModelError, match=r"limited to numbers of [\d,]+ digits"):
        prove(gallery.gamblers_ruin(1500, 3000, Fraction(1, 10**6))).expected_steps().lean()


def test_the_command(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("prove", "shut-the-box", "--target", "win", "-o", "box.lean") == (
        0,
        "wrote box.lean\n",
        "",
    )
    assert Path("box.lean").read_text("utf-8") == prove(gallery.shut_the_box()).probability("win").lean()
    status, out, err = command("verify", "box.lean")
    assert (status, out, "can run code" in err, "run `lean`" in err) == (1, "", True, True)
    with pytest.raises(CertificateError, match="can run code"):
        verify("box.lean")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["craps", "--variance"], "no Lean proof of variance"),
        (["shut-the-box-optimal", "--set", "tiles=11", "--target", "win"], "is limited to"),
    ],
)
def test_the_command_refuses_before_it_solves_or_writes(arguments, cause, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr("exactchain.cli.commands.prove.ask")
    status, out, err = command("prove", *arguments, "-o", "a.json", "-o", "a.lean")
    assert (status, out, cause in err, list(tmp_path.iterdir())) == (2, "", True, [])
