"""`audit --values` on what PRISM and Storm write: logs, files of results, and a value for each state."""

import json
from pathlib import Path

import pytest

from tests.prism.support import QUEUE, RUIN, module, write

# With N=4 and p=2/5, the gambler is rich with 8/65, after 33/13 bets. With N=3 the chance is 4/19.
RICH = 'P=? [ F "rich" ]'
PROPERTIES = f'const k; "win": {RICH}; "length": R{{"bets"}}=? [ F "over" ]; P=? [ F<=k x=0 ];'
FIXED = ["--set", "N=4", "--set", "p=0.4"]

PRISM_LOG = """PRISM
=====

Version: 4.8
Command line: prism m.prism m.props -const N=4,p=0.4,k=3

3 properties:
(1) "win": P=? [ F "rich" ]

---------------------------------------------------------------------

Model checking: "win": P=? [ F "rich" ]
Model constants: N=4,p=0.4

States:      5 (1 initial)

Value in the initial state: 0.12307673

Result: 0.12307673 (+/- 1.0E-7 estimated; rel err 8.1E-7)

---------------------------------------------------------------------

Model checking: "length": R{"bets"}=? [ F "over" ]
Model constants: N=4,p=0.4

Result: 2.5384615384615383 (+/- 1.0E-5 estimated; rel err 3.9E-6)

---------------------------------------------------------------------

Model checking: P=? [ F<=k x=0 ]
Model constants: N=4,p=0.4
Property constants: k=3

Result: 0.744 (exact floating point)

---------------------------------------------------------------------

Model checking: P>=1 [ F "over" ]
Model constants: N=4,p=0.4

Result: true (property satisfied in the initial state)
"""

STORM_LOG = """Storm 1.9.0

Command line arguments: --prism m.prism --prop m.props --constants 'N=4,p=0.4,k=3'

Model checking property "win": P=? [F "rich"] ...
Result (for initial states): 0.1230769231
Time for model checking: 0.000s.

Model checking property "length": R[exp]{"bets"}=? [F "over"] ...
Result (for initial states): 33/13 (approx. 2.538461538)

Model checking property "3": P=? [true U<=3 (x = 0)] ...
Result (for initial states): 0.744

Model checking property "4": R{"bets"}=? [F "rich"] ...
Result (for initial states): inf
"""


@pytest.fixture
def audited(command):
    def run(text, *flags, model=RUIN):
        Path("values.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        write(PROPERTIES, "m.props")
        status, out, err = command("audit", write(model), "--values", "values.txt", *flags, "--json")
        return status, json.loads(out) if out else None, err

    return run


def exact(data):
    return [(result["exact"], result["passed"]) for result in data["results"]]


@pytest.mark.parametrize("flags", [[], FIXED, ["--properties", "m.props"]])
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_a_log_brings_its_own_properties_and_constants(audited, flags, saved):
    status, data, _ = audited(saved(PRISM_LOG), *flags)
    assert (status, exact(data)) == (1, [("8/65", False), ("33/13", True), ("93/125", True), ("true", True)])
    assert [result.get("within_bound") for result in data["results"]] == [False, True, None, None]
    status, data, _ = audited(saved(STORM_LOG), *flags)
    assert (status, exact(data)) == (0, [("8/65", True), ("33/13", True), ("93/125", True), ("inf", True)])


@pytest.mark.parametrize("log", [PRISM_LOG, STORM_LOG])
@pytest.mark.parametrize(
    ("flags", "value"),
    [
        (["--property", "length"], "33/13"),
        (["--property", "length", "--properties", "m.props"], "33/13"),
        (["--property", 'R{"bets"}=?[F "over"]'], "33/13"),
        (["--property", RICH, "--tolerance", "1e-5"], "8/65"),
    ],
)
def test_a_property_selects_its_result(audited, log, flags, value):
    status, data, _ = audited(log, *flags)
    assert (status, data["exact"], len(data["results"])) == (0, value, 1)


def test_a_log_that_was_copied_from_a_terminal(audited):
    text = STORM_LOG.replace("Result", "\x1b[32mResult\x1b[0m").replace(" [", "\N{NO-BREAK SPACE}[")
    assert audited(text)[:2] == audited(STORM_LOG)[:2]


def test_the_verdicts_in_words(command):
    _, out, _ = command("audit", write(RUIN), "--values", write(PRISM_LOG, "run.log"))
    rows = [" ".join(line.split()) for line in out.splitlines()]
    assert "win N=4, p=0.4 0.12307673 0.123076923077 5 FAIL" in rows
    assert "The error on line 19 is more than the 1.0E-7 that the file claims." in rows
    assert rows[-1].startswith("FAIL: 1 of 4 results")
    _, out, _ = command("audit", "m.prism", "--values", "run.log", "--property", "win")
    assert out.startswith("m.prism: win, with N=4, p=0.4\n0.12307673 has 5 correct digits")


EXPERIMENTS = [
    "N\tResult\n3\t0.21052631578947367\n4\t0.13\n",
    "N, Result\n3, 0.21052631578947367\n4, 0.13\n",
    "N;Result;\n\n3;0,21052631578947367;\n4;0,13;\n;;\n",
    "```\nRESULT,N\n0.21052631578947367,3\n0.13,4\n```\n",
    "N  Result\n3  0.21052631578947367\n4  0.13\n",
    "Property,N,k,Result\nwin,3,,0.21052631578947367\nwin,4,,0.13\nProperty_3,4,3,0.744\n",
    f'"win": {RICH}:\nN\tResult\n3\t0.21052631578947367\n4\t0.13\n\nP=? [ F<=3 x=0 ]:\nN\tResult\n4\t0.744\n',
    '"P=? [ F ""rich"" ]"\nN, Result\n3, 0.21052631578947367\n4, 0.13\n',
    "N:\n3\t4\n0.21052631578947367\t0.13\n",
    '"N"\n3,4\n0.21052631578947367,0.13\n',
    '"p\\N"\n,3,4\n0.4,0.21052631578947367,0.13\n0.5,0.3333333333333333,0.25\n',
    "p=0.4, N\\k:\n\t1\n3\t0.21052631578947367\n4\t0.13\n",
    "// RESULT (N=3): 0.21052631578947367\n// RESULT (N=4): 0.13\n",
    f"// RESULT (N=3): 0.21052631578947367\n// RESULT (N=4): 0.13\n{RICH}\n\n// RESULT (N=4): 1\nP=? [ F x>=0 ]\n",
]


@pytest.mark.parametrize("text", EXPERIMENTS)
def test_every_form_of_prisms_results(audited, text):
    status, data, err = audited(text, "--set", "p=0.4", "--properties", "m.props", "--property", "win")
    assert (status, err) == (1, "")
    assert exact(data) == [("4/19", True), ("8/65", False)]


@pytest.mark.parametrize(
    "text", ["Result\n0.123077\n", "0.123077", "// RESULT: 0.123077", "Result: 0.123077"]
)
@pytest.mark.parametrize("question", [["--property", RICH], ["--target", "rich"]])
def test_a_lone_result(audited, text, question):
    status, data, _ = audited(text, *FIXED, *question)
    assert (status, data["exact"], data["correct_digits"]) == (0, "8/65", "6")


def test_set_selects_among_the_rows_of_an_experiment(audited):
    assert exact(audited(EXPERIMENTS[0], "--set=N=3", "--set=p=2/5", "--property", RICH)[1]) == [
        ("4/19", True)
    ]


def test_a_wrong_verdict_fails(audited):
    status, data, _ = audited('Model checking: P>=8/65 [ F "rich" ]\nResult: false\n', *FIXED)
    assert (status, exact(data)) == (1, [("true", False)])


def test_several_initial_states(audited):
    model = module("x : [0..3]; [] x=1|x=2 -> 0.5:(x'=x+1) + 0.5:(x'=x-1);", before="init x=1|x=2 endinit")
    log = "Model checking: P=? [ F x=3 ]\nResult: [0.3333333333,0.6666666667] (range of values over initial states)"
    assert audited(log, model=model)[0] == 0
    assert audited(log.replace("0.666", "0.766"), model=model)[0] == 1
    filtered = 'Model checking property "1": P=? [F (x = 3)] ...\nResult (for (x < 3) states): 0.6666666667'
    assert (
        audited(filtered, "--property", "filter(max, P=? [ F x=3 ], x<3)", model=model)[1]["exact"] == "2/3"
    )
    assert "does not say what the property '1' is" in audited(filtered, model=model)[2]


def test_what_cannot_be_judged_is_named_and_the_rest_is_judged(audited):
    log = (
        'Model checking property "soon": P=? [true U<=1 (n = 2)] ...\nResult (for initial states): 0.4\n'
        'Model checking property "idle": LRA=? [(n = 0)] ...\nResult (for initial states): 0.4736842105\n'
        'Model checking property "late": P=? [F (n = 2)] ...\nERROR: The program received signal 15\n'
    )
    status, data, err = audited(log, model=QUEUE)
    assert (status, exact(data), len(data["refused"])) == (0, [("9/19", True)], 2)
    assert "line 5: 'late' has no result" in err
    assert audited(log, "--property=soon", "--property=idle", model=QUEUE)[0] == 2
    assert "no result that can be judged" in audited(log, "--property=late", model=QUEUE)[2]


def test_a_property_that_is_spelt_otherwise_must_have_the_same_value(audited):
    log = (
        'Model checking property "win": P=? [true U (x = 4)] ...\nResult (for initial states): 0.1230769231\n'
    )
    assert audited(log, *FIXED, "--property", RICH)[0] == 0
    status, _, err = audited(log, *FIXED, "--property", "P=? [ F x=0 ]")
    assert (status, "line 2: the result is for 'P=? [true U (x = 4)]', not for" in err) == (2, True)


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (
            PRISM_LOG,
            ["--set", "N=5"],
            "none of its results is for --set N=5. That on line 19 is for N=4, p=0.4",
        ),
        (PRISM_LOG, ["--property", "lose"], "no result for 'lose'. Its properties are 'win', 'length'"),
        (PRISM_LOG, ["--steps"], "Choose with --property"),
        (EXPERIMENTS[0], ["--set", "p=0.4"], "does not say which property its results are for"),
        (EXPERIMENTS[5], ["--set", "p=0.4"], "line 2: it does not say what the property 'win' is"),
        ("N,Result\n3,0.2,7\n", ["--property", RICH], "line 2: it has 3 cells"),
        ("Result: __import__('os')", [*FIXED, "--property", RICH], "line 1: "),
        ("Result: true", [*FIXED, "--property", RICH], "is a number"),
        ('[{"s": 0, "v": 0.12}]', [*FIXED, "--property", RICH], "--buildstateval"),
        (
            '[{"s": {"y": 1}, "v": 0.12}]',
            [*FIXED, "--property", RICH],
            "has the variables 'y', and the model has x",
        ),
    ],
)
def test_a_file_that_does_not_fit_is_refused_with_the_cause(audited, text, flags, cause):
    status, data, err = audited(text, *flags)
    assert (status, data) == (2, None)
    assert cause in err
    assert "values.txt: " in err


def test_a_log_goes_with_a_model_of_any_format(command):
    command("convert", write(RUIN), *FIXED, "-o", "m.drn")
    assert command("audit", "m.drn", "--values", write(STORM_LOG, "run.log"), "--property", "win")[0] == 0
    two = write(EXPERIMENTS[0], "two.txt")
    assert "several settings" in command("audit", "m.drn", "--values", two, "--property", RICH)[2]


CHANCES = ["0.0", "0.12307692307692308", "0.3076923076923077", "0.5846153846153846", "1.0"]  # from x = 0 to 4


@pytest.mark.parametrize(
    ("text", "judged"),
    [
        ("\n".join(CHANCES), 5),  # PRISM sorts the states, and exploration meets them as 1, 2, 0, 3, 4
        ("\n".join(f"{x}:({x})={CHANCES[x]}" for x in range(1, 5)), 4),
        (json.dumps([{"s": {"x": x}, "v": float(CHANCES[x])} for x in (1, 2, 0)], indent=4), 3),
    ],
)
def test_a_value_for_each_state(audited, text, judged):
    status, data, _ = audited(text, *FIXED, "--property", RICH)
    assert (status, data["judged"]) == (0, judged)
    status, data, _ = audited(text.replace("0.307", "0.308"), *FIXED, "--property", RICH)
    assert (status, data["failed"]) == (1, ["State(x=2)"])


def test_storm_lists_the_variables_in_its_own_order(audited):
    model = module("x : [0..1]; b : bool; [] x=0 -> 0.25:(x'=1) + 0.75:(x'=1)&(b'=true);")
    values = [{"s": {"b": b, "x": x}, "v": v} for b, x, v in [(False, 0, 0.75), (True, 1, 1), (False, 1, 0)]]
    status, data, _ = audited(json.dumps(values), "--property", "P=? [ F b ]", model=model)
    assert (status, data["judged"]) == (0, 3)
