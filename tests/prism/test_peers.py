"""Agreement with Storm on random programs, and with the published answers of the benchmark set."""

import json
import random
from pathlib import Path

import pytest

from exactchain import Chain, load
from tests.prism import random_programs
from tests.prism.support import write
from tests.support.needs import need_module, shared_folder


@pytest.mark.parametrize("kind", ["dtmc", "mdp", "ctmc"])
def test_random_programs_agree_with_storm(kind):
    need_module("stormpy")
    from tests.prism import storm

    draw, fractions = random.Random(1), 0
    for _ in range(60 if kind == "mdp" else 25):
        text, formulas = random_programs.program(draw, kind), random_programs.properties(draw, kind)
        model = load(write(text))
        if model.labels["deadlock"]:  # where Storm pays no state reward, and PRISM does
            formulas = [formula for formula in formulas if '{"' not in formula]
        if kind == "dtmc":  # Storm may crash on these
            formulas = [formula for formula in formulas if "rew{" not in formula]
        if len(model.states) <= 40:
            ours = [str(model.check(formula)).lower() for formula in formulas]
            assert (len(model.states), ours) == storm.answers("m.prism", "", formulas), text
            fractions += sum("/" in value for value in ours)
    assert fractions > 5


@pytest.mark.parametrize("kind", ["dtmc", "mdp", "ctmc"])
def test_wide_and_narrow_steps_build_the_same_model(kind, monkeypatch):
    draw = random.Random(2)
    for text in (random_programs.program(draw, kind) for _ in range(8)):
        for name, least in ("wide.json", 0), ("narrow.json", 10**9):
            monkeypatch.setattr("exactchain.formats.prism.exploring.WIDE_FROM", least)
            load(write(text)).save(name)
        assert Path("wide.json").read_text() == Path("narrow.json").read_text()


def test_a_reward_bound_agrees_with_counting_the_reward_in_the_state():
    draw = random.Random(3)
    for _ in range(20):
        chain = load(write(random_programs.program(draw, "dtmc")))
        if len(chain.states) <= 60:
            paid, goal = chain.rewards["states"], chain.labels["goal"]

            def rule(state, chain=chain, paid=paid):
                return chain.row(state[0]).map(lambda to: (to, min(3, state[1] + paid.get(state[0], 0))))

            counted = Chain.explore(rule, start=(chain.start, 0))
            for bound, test in ("<=1.5", lambda total: total <= 1.5), (">=2", lambda total: total >= 2):
                target = [(state, total) for state, total in counted.states if state in goal and test(total)]
                assert chain.check(f'P=? [ F^{{rew{{"states"}}{bound}}} "goal" ]') == counted.probability(
                    target
                )


def test_the_small_published_answers(command):
    folder, checked = shared_folder("prism"), 0
    for run in json.loads((folder / "answers.json").read_text()):
        if run["states"] <= 2000:
            flags = [f"--set={name}={value}" for name, value in run["constants"].items()]
            flags += [f"--property={name}" for name in run["answers"]]
            _, out, err = command(
                "solve", folder / run["model"], "--properties", folder / run["properties"], *flags, "--json"
            )
            assert out and json.loads(out)["properties"] == run["answers"], (run["model"], err)
            checked += 1
    assert checked > 40


def test_rounding_among_many_ties_does_not_send_a_game_to_the_slow_solver(command, monkeypatch):
    need_module("scipy")
    folder, constants = shared_folder("prism"), {"N": "20", "K": "4", "reset": "false"}
    [run] = [
        run for run in json.loads((folder / "answers.json").read_text()) if run["constants"] == constants
    ]
    monkeypatch.setattr("exactchain.analysis.games.induction.solve_plainly", lambda *_: pytest.fail("plain"))
    flags = [f"--set={name}={value}" for name, value in constants.items()]
    _, out, _ = command(
        "solve", folder / run["model"], "--properties", folder / run["properties"], *flags, "--json"
    )
    assert json.loads(out)["properties"] == run["answers"]
