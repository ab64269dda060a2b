"""Properties in solve, sweep, audit and prove."""

import json
import subprocess
import sys

import pytest

from tests.prism.support import QUEUE, ROADS, RUIN, module, write

FAIR = ["--set", "N=4", "--set", "p=0.5"]
RICH = 'P=? [ F "rich" ]'


def test_solve_takes_names_and_formulas(command):
    file = write('const k; "soon": P=? [ F<=k x=0 ]; "ends": P>=1 [ F "over" ];', "m.props")
    asked = ["--property", "soon", "--property", "ends", "--property", 'R=? [ F "rich" ]']
    status, out, _ = command(
        "solve", write(RUIN), *FAIR, "--set", "k=3", "--properties", file, *asked, "--json"
    )
    assert status == 0
    assert json.loads(out)["properties"] == {"soon": "5/8", "ends": "true", 'R=? [ F "rich" ]': "inf"}
    assert command("solve", "m.prism", *FAIR, "--properties", file, "--property", "ends")[1].endswith(
        "ends: true\n"
    )
    assert (
        "m.props, line 1, column 7: the constant k has no"
        in command("solve", "m.prism", *FAIR, "--properties", file)[2]
    )


def test_a_time_bound_is_refused_by_name_and_the_rest_is_answered(command):
    file = write('const double T; "full": P=? [ F<=T n=K ]; "idle": S=? [ n=0 ];', "m.props")
    status, out, err = command("solve", write(QUEUE), "--properties", file, "--json")
    assert (status, json.loads(out)["properties"], list(json.loads(out)["refused"])) == (
        0,
        {"idle": "9/19"},
        ["full"],
    )
    assert "the property 'full' is time-bounded" in err
    assert command("solve", "m.prism", "--properties", file, "--property", "full")[0] == 2


def test_nothing_is_explored_beyond_what_settles_every_property(command):
    counter = write(module("x : [0..99]; [] x<99 -> (x'=x+1);"))

    def solved(*formulas, more=()):
        found = json.loads(
            command("solve", counter, *(f"--property={x}" for x in formulas), *more, "--json")[1]
        )
        return found["states"], *found["properties"].values()

    assert solved("T=? [ F x>=5 ]") == (6, "5")
    assert solved("T=? [ F x>=5 ]", "P=? [ x<9 U x=50 ]") == (10, "5", "0")
    assert solved("P=? [ F>=7 x=5 ]") == solved("S=? [ x=5 ]") == (100, "0")
    assert solved("P=? [ F x=5 & P>0 [ X x=6 ] ]") == solved("filter(count, x=50)") == (100, "1")
    assert solved("P=? [ F x=5 ]", more=["--start", "(9,)"]) == (100, "0")


def test_sweep_builds_the_model_for_each_cell_and_resumes(command):
    line = ["sweep", write(RUIN), "--set", "p=1/2", "--vary", "N=2..4", "--checkpoint", "kept.jsonl"]
    for _ in range(2):
        status, out, _ = command(*line, "--property", RICH)
        assert status == 0 and [row.split()[-1] for row in out.splitlines()[2:]] == ["1/2", "1/3", "1/4"]
    assert command(*line, "--property", "P=? [ F x=0 ]")[0] == 2
    write(RUIN.replace("init 1", "init 2"))
    assert command(*line, "--property", RICH)[0] == 2


def test_sweep_takes_several_properties_and_their_own_constants(command):
    asked = ["--property", "Pmax=? [ F<=k s=2 ]", "--property", "P>0 [ F<=k s>0 ]"]
    out = command("sweep", write(ROADS), "--vary", "k=0..1", *asked)[1]
    assert [row.split()[-1] for row in out.splitlines()[2:]] == ["0", "False", "3/4", "True"]


def test_audit_follows_the_definitions_of_properties(command):
    line = ["audit", write(ROADS), "--property", 'Rmin=? [ F "home" ]', "--value"]
    assert [command(*line, value)[0] for value in ("5.0", "0.0")] == [0, 1]
    assert "solver error" in command("audit", write(RUIN), *FAIR, "--property", RICH, "--value", "0.2499")[1]
    assert "not one number" in command("audit", "m.prism", *FAIR, "--property", "x=1", "--value", "1")[2]


@pytest.mark.parametrize(
    ("text", "formula", "value"),
    [
        (RUIN, "P=? [ x!=3 U x=0 ]", "2/3"),
        (RUIN, "P=? [ F<=3 x=0 ]", "5/8"),
        (RUIN, 'R{"wealth"}=? [ F "over" ]', "5"),
        (RUIN, "R=? [ C ]", "3"),
        (RUIN, 'S=? [ "rich" ]', "1/4"),
        (ROADS, 'Tmin=? [ F "home" ]', "2"),
        (ROADS, "Smax=? [ s=3 ]", "1/4"),
        (QUEUE, 'R{"served"}=? [ S ]', "30/19"),
        (QUEUE, "T=? [ F n=K ]", "7/4"),
    ],
    ids=lambda text: text[-20:],
)
def test_prove_writes_a_certificate_of_the_value(command, text, formula, value):
    line = [
        "prove",
        write(text),
        *FAIR * (text == RUIN),
        "--property",
        formula,
        "-o",
        "c.json",
        "-o",
        "c.txt",
    ]
    assert command(*line)[0] == 0
    status, out, _ = command("verify", "c.json")
    assert status == 0 and f"is {value}" in out


def test_prove_refuses_where_the_definitions_differ(command):
    status, _, err = command("prove", write(ROADS), "--property", 'Rmin=? [ F "home" ]')
    assert status == 2 and "is 5 because PRISM counts" in err


def test_a_property_goes_with_no_other_question(command):
    assert "no other question" in command("solve", write(ROADS), "--property", "s=0", "--min-steps")[2]


def test_other_commands_import_neither_library():
    script = "import sys; from exactchain.cli import main; main(['solve', '[1/2 1/2; 0 1]', '--start', '0']);"
    script += "assert not {'lark', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_the_extra_prism_is_enough_by_itself():
    """A loaded model's rows are NumPy's arrays, which must not lead to the methods that need SciPy."""
    script = (
        "import sys; sys.modules.update(scipy=None, flint=None); from exactchain import load\n"
        f"ruin = load({write(RUIN)!r}, constants={{'N': 800, 'p': '1/2'}})\n"
        "print(ruin.probability(ruin.labels['rich']), ruin.check('T=? [ F \"over\" ]'), len(ruin.long_run()))\n"
        f"print(load({write(ROADS, 'roads.prism')!r}).check('Pmax=? [ F s=3 ]'))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert run.stdout.split() == ["1/800", "799", "2", "1/4"], run.stderr
