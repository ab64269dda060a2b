"""`exactchain audit`, and the files of values that it reads."""

import gzip
import json
import os
from fractions import Fraction

import pytest

from tests.support.needs import need_module

MODEL = """
from exactchain import Chain
from exactchain.testing import hard_case

sixes = hard_case("long_runs", 20).chain
rows = {"a": {"b": "1/2", "lose": "1/2"}, "b": {"a": "1/2", "win": "1/2"}}
walk = Chain(rows, start="a", stop=["lose", "win"])
numbered = Chain.from_matrix([[1, 0, 0], ["1/3", "1/2", "1/6"], [0, 0, 1]])
weather = Chain.from_matrix([["9/10", "1/10"], ["1/2", "1/2"]], states=["sun", "rain"])

def cost(state):
    return 10
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "model.py").write_text(MODEL)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("shut-the-box --target win --value 0.0204", 0),
        ("shut-the-box --value 2.04%", 0),
        ("shut-the-box --value 0,0204", 0),
        ("shut-the-box --value 0.0203", 1),
        ("shut-the-box --value 0.020393495598722", 0),
        ("shut-the-box --value 0.020393495598799", 0),
        ("shut-the-box --value 0.020393495598799 --tolerance 1e-13", 1),
        ("shut-the-box --value 0.0204 --tolerance 1e-6", 1),
        ("shut-the-box --value 0.0204 --tolerance 0 --absolute 1e-5", 0),
        ("shut-the-box --value 0.0203 --ulps 1", 0),
        ("shut-the-box --value 0.020393496 --dtype float32 --ulps 0.5", 0),
        ("shut-the-box --value 0.0", 1),
        ("shut-the-box --target loss --value 1.0", 1),
        ("shut-the-box --value nan --tolerance 1e300", 1),
        ("model.py:walk --steps --value 2.0", 0),
        ("model.py:walk --steps --target win --value inf", 0),
        ("model.py:walk --steps --target win --value 1e16", 1),
        ("model.py:walk --reward model.py:cost --value 20", 0),
        ("model.py:walk --start b --value 0.6667", 0),
        ("pig --set goal=10 --value 0.709424", 0),
        ("shut-the-box-optimal --min-probability --value 0.0714", 1),
    ],
)
def test_exit_status(command, line, status):
    found, out, err = command("audit", *line.split())
    assert (found, out.splitlines()[-1][:4], err) == (status, "FAIL" if status else "PASS", "")


def test_it_says_where_the_error_came_from(command):
    line = ["audit", "model.py:sixes", "--target", 20, "--value", "4.88e15"]
    assert "4995744623889036.8" in command(*line, "--steps")[1]
    assert "rounded system" not in command(*line, "--steps", "--no-cause")[1]
    assert "add --steps" in command(*line)[1]
    data = json.loads(command(*line, "--steps", "--json")[1])
    assert (data["passed"], data["exact"]) == (False, "4387390128075570")
    assert Fraction(data["input_error"]) + Fraction(data["solver_error"]) == 488 * 10**13 - 4387390128075570


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("model.py:sixes --value 1", "--target"),
        ("model.py:numbered --target 0 --value 1", "--start"),
        ("model.py:walk --value third", "not a number"),
        ("model.py:walk --value 1 --tolerance small", "the tolerance"),
        ("model.py:walk --value 1 --min-steps", "is for games"),
        ("model.py:walk --value 1 --steps --reward x", "one question"),
        ("model.py:walk --value 1 --stationary", "--values FILE"),
        ("model.py:walk --values absent.csv", "absent.csv: cannot be read"),
        ("pig --set goal=3 --steps --value 1", "--min-steps or --max-steps"),
    ],
)
def test_mistakes(command, line, message):
    status, _, err = command("audit", *line.split())
    assert status == 2
    assert message in err


def audit_file(command, tmp_path, content, *line):
    (tmp_path / "values").write_bytes(content if isinstance(content, bytes) else content.encode())
    return command("audit", *(line or ["model.py:walk"]), "--values", "values", "--json")


PAIRS = "state,value\nwin,1\nb,0.6667\nlose,0\na,0.3330\n"


@pytest.mark.parametrize(
    "content",
    [
        "0.3330\n0.6667\n0\n1\n",
        "# a comment\nprobability\n\n3.330e-01\r\n6.667e-01\r\n0\r\n1",
        "x\n0,3330\n0,6667\n0\n1\n",
        "0.3330, 0.6667, 0, 1",
        "[0.3330 0.6667\n 0.     1.    ]\n",
        "array([0.3330, 0.6667, 0., 1.])",
        '{"win": 1, "b": 0.6667, "lose": 0, "a": 0.3330}',
        PAIRS,
        PAIRS.encode("utf-16"),
        "Value,note,State\n1,,win\n0.6667,,b\n0,surely,lose\n0.3330,,a\n",
        gzip.compress(PAIRS.encode("utf-8-sig")),
        "Chances of winning;;\n;;\nState;Value;\nwin;1;\nb;66,67 %;\nlose;0;\na;0,3330;\n",
        "win\tb\tlose\ta\n1\t0.6667\t0\t0.3330\n",
        ",0\n0,0.3330\n1,0.6667\n2,0.0\n3,1.0\n",
        "value\n0.3330\n0.6667\n0.0\n1.0\n",
        '"","x"\n"1",0.3330\n"2",0.6667\n"3",0\n"4",1\n',
    ],
    ids=lambda _: "",
)
def test_every_layout_of_values_gives_the_same_audit(command, tmp_path, content):
    status, out, err = audit_file(command, tmp_path, content)
    data = json.loads(out or "{}")
    assert (status, err, data["failed"], data["relative_error"], data["ulps"]) == (
        1,
        "",
        ["a"],
        "1/1000",
        "10/3",
    )


def test_a_large_chain_is_explained_only_on_request(command):
    line = ["audit", "gamblers-ruin", "--set", "goal=1000", "--target", 1000, "--value", "0.006"]
    assert "Add --cause" in command(*line)[1]
    assert "input_error" not in json.loads(command(*line, "--json")[1])
    assert json.loads(command(*line, "--json", "--cause")[1])["solver_error"] == "1/1000"


def test_states_that_are_numbers_are_matched_by_name(command, tmp_path):
    for content in ("2 0\n1 0.6667\n0 1\n", "2,1,0\n0,0.6667,1\n", "2,0\n1,0.6667\n0,1\n"):
        assert audit_file(command, tmp_path, content, "model.py:numbered", "--target", 0)[0] == 0


def test_the_stationary_distribution(command, tmp_path):
    for content, status in ("sun,rain\n0.8333,0.1667", 0), ("0.1667\n0.8333", 1):
        assert audit_file(command, tmp_path, content, "model.py:weather", "--stationary")[0] == status


def test_an_array_keeps_its_format_and_is_never_unpickled(command, tmp_path):
    np = need_module("numpy")
    np.save("single.npy", np.array([1, 2, 0, 3], dtype="float32") / 3)
    np.save("objects.npy", np.array([Fraction(1, 3)] * 4))
    assert "no float32 is nearer" in command("audit", "model.py:walk", "--values", "single.npy")[1]
    assert "plain numbers" in command("audit", "model.py:walk", "--values", "objects.npy")[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no numbers"),
        ("0.3\n0.6\n", "2 values, and the model has 4 states"),
        ("0.3\noops\n0\n1\n", "line 2: 'oops' is not a number"),
        ("a,0.3\nb,\nlose,0\nwin,1\n", "line 2"),
        ("a,0.3\nb,0.6\nlose,0\n", "no value for 'win'"),
        (PAIRS + "a,0.3\n", "line 6: state 'a' has a value already"),
        (PAIRS.replace("lose", "loose"), "line 4: there is no state 'loose'"),
        (PAIRS.replace("0.3330", "03-Jan"), "is a date"),
        ("name,chance\na,#DIV/0!\nb,0.6\nlose,0\nwin,1\n", "line 2: '#DIV/0!' is not a number"),
        ("a,1,x\nb,1,y\n", "line 1 has 3 cells"),
        ("a,1,2\nb,1,2\n", "line 1 has 3 cells"),
        ("[0.3 0.6 ... 1]", "'...' is not a number"),
        ('{"a": 0.3', "JSON"),
    ],
)
def test_damaged_values_are_refused_by_line(command, tmp_path, content, message):
    status, _, err = audit_file(command, tmp_path, content)
    assert status == 2
    assert message in err


def test_bare_values_are_refused_when_their_order_is_in_doubt(command, tmp_path):
    line = ["gamblers-ruin", "--set", "stake=1", "--set", "goal=2", "--target", 2]
    assert "Put its state in front" in audit_file(command, tmp_path, "0\n0.5\n1\n", *line)[2]


def test_the_values_may_come_through_a_pipe(command):
    reading, writing = os.pipe()
    os.write(writing, b"0.5\n0.5\n")
    os.close(writing)
    status, out, _ = command("audit", "[1/2 1/2; 1/2 1/2]", "--stationary", "--values", f"/dev/fd/{reading}")
    os.close(reading)
    assert (status, "All 2 values are exactly right" in out) == (0, True)
