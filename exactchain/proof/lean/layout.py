"""The text of a Lean file: what a reader must check, and then the proof.

A user's text appears only in line comments, with its line breaks escaped, so none of it is read as code.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from exactchain.arithmetic.digits import integer_text
from exactchain.drawing.names import given_name
from exactchain.model.written import written
from exactchain.proof.lean.theorems import Line, Theorem
from exactchain.proof.notation import Names
from exactchain.proof.options import Options
from exactchain.proof.plain import plain_line
from exactchain.proof.writeups.derivation import Derivation
from exactchain.text.escaping import printable_text

_COLUMNS = 100
_PIECE = 400  # pairs in one definition of the model. The kernel keeps all its work until a piece is done.
_BRANCH = 255  # states in one definition of the witness
_SETTINGS = """\
-- These allow for long lists, and change no meaning.
set_option maxRecDepth 1000000
set_option maxHeartbeats 0"""


def source(theorem: Theorem, options: Options) -> str:
    """Return a file that `lean` accepts by itself."""
    argument, pieces = theorem.argument, _pieces(theorem.entries)
    parts = [(name.startswith("lemmas"), _parts()[name]) for name in argument.parts]
    blocks = [
        *_opening(theorem, options),
        _heading("1. The definitions"),
        *(text for is_lemmas, text in parts if not is_lemmas),
        _heading("2. The model"),
        *_model(theorem, pieces, options),
        _heading("3. The claim"),
        _comment(f"In words: {theorem.meaning}. The file ends with this as a theorem, called `answer`."),
        f"def Claim : Prop :=\n{_filled(theorem.statement, 2)}",
        _heading("4. The proof. Lean checks it, so you may skip to the last lines"),
        *(text for is_lemmas, text in parts if is_lemmas),
        *_witness(theorem),
        *_conclusion(theorem, pieces),
    ]
    return "\n\n".join(blocks) + "\n"


@cache
def _parts() -> dict[str, str]:
    text = files(__package__).joinpath("Lemmas.lean").read_text(encoding="utf-8")
    _, *found = re.split(r"^-- PART (.*)\n", text, flags=re.MULTILINE)
    return {name: part.strip() for name, part in zip(found[::2], found[1::2])}


def _opening(theorem: Theorem, options: Options) -> Iterator[str]:
    model = theorem.model
    rules = model.origin.rules if options.rules is None else options.rules
    for text in [options.title or "", *re.split(r"\n\s*\n", rules)]:
        if text.strip():
            yield _comment(" ".join(text.split()))
    if setting := Derivation(model, Names(model.space, options)).setting():
        yield _comment(
            f"The model below is the {model.noun} {plain_line(setting)}. This file takes it as given, and does "
            "not prove how it was derived."
        )
    yield _comment(
        "Written by exactchain. To check it, run `lean` on this file, with Lean 4.33 and no library. You need "
        "read only sections 1 to 3. The last lines prove the claim, and print the axioms that it rests on."
    )


def _pieces(entries: Sequence[Sequence[Line]]) -> list[range]:
    """Return the states in runs of about equal work."""
    firsts, load = [0], 0
    for i, lines in enumerate(entries):
        own = 2 + sum(line.code.count("(") for line in lines)
        if load and load + own > _PIECE:
            firsts.append(i)
            load = 0
        load += own
    return list(map(range, firsts, [*firsts[1:], len(entries)]))


def _model(theorem: Theorem, pieces: list[range], options: Options) -> Iterator[str]:
    noun, names = theorem.model.noun, _names(theorem, options)
    kind = f"List (Nat × {theorem.argument.entry})"
    yield _SETTINGS
    for k, piece in enumerate(pieces, 1):
        body = "\n".join(line for i in piece for line in _entry(i, names[i], theorem.entries[i]))
        yield f"noncomputable def {noun if len(pieces) == 1 else f'part{k}'} : {kind} := [\n{body}\n]"
    if len(pieces) > 1:
        joined = " ++ ".join(f"part{k + 1}" for k in range(len(pieces)))
        yield f"noncomputable def {noun} : {kind} :=\n{_filled(joined, 2)}"
    if theorem.start is not None:
        yield f"-- How the first state is drawn.\ndef start : Draw :=\n{_filled(theorem.start, 2)}"


def _names(theorem: Theorem, options: Options) -> list[str]:
    """Return the states' names in full, with quotes and types where two would look alike."""
    states = theorem.model.space.states
    uses = Counter(plain := list(map(written, states)))
    return [
        given_name(options.names, state, "names")
        or (written(state, strictly=True) if uses[text] > 1 else text)
        for state, text in zip(states, plain)
    ]


def _entry(i: int, name: str, lines: Sequence[Line]) -> Iterator[str]:
    yield f"  -- {printable_text(name)}"
    for k, (code, remark) in enumerate(lines):
        text = _filled(f"({i}, " * (k == 0) + code + ")," * (k == len(lines) - 1), 4 if k else 2, hanging=2)
        yield f"{text}  -- {printable_text(remark)}" if remark else text


def _witness(theorem: Theorem) -> Iterator[str]:
    scale, stretch, table = theorem.witness
    branches: list[str] = []

    def tree(states: Sequence[int], is_root: bool) -> str:
        if not states:
            return ".nil"
        middle, is_large = len(states) // 2, len(states) > _BRANCH
        numbers = " ".join(map(integer_text, (states[middle], *table[states[middle]])))
        text = f"(.node {numbers} {tree(states[:middle], is_large)} {tree(states[middle + 1 :], is_large)})"
        if not is_root:
            return text
        branches.append(f"noncomputable def table{len(branches) + 1} : Table :=\n{_filled(text, 2)}")
        return f"table{len(branches)}"

    fields = len(theorem.entries), scale, stretch
    whole = f"⟨{', '.join(map(integer_text, fields))}, {tree(sorted(table), True)}⟩"
    yield from branches
    yield f"noncomputable def witness : Witness :=\n{_filled(whole, 2)}"


def _conclusion(theorem: Theorem, pieces: list[range]) -> Iterator[str]:
    argument, noun = theorem.argument, theorem.model.noun
    test = f"(witness.{argument.test})"
    yield "\n".join(
        f"theorem checked{k} : Checked {test} {piece.start} {piece.stop} "
        f"{noun if len(pieces) == 1 else f'part{k}'} := by decide +kernel"
        for k, piece in enumerate(pieces, 1)
    )
    joined = "checked1" + "".join(f" |>.append checked{k}" for k in range(2, len(pieces) + 1))
    yield f"theorem checked : Checked {test} 0 witness.size {noun} :=\n{_filled(joined, 2)}"
    yield (
        f"theorem answer :\n{_filled(theorem.statement, 4)} :=\n"
        f"  witness.{argument.lemma} checked (by decide +kernel)"
    )
    yield "example : Claim := answer  -- so the theorem is the claim of section 3"
    yield "#print axioms answer"


def _heading(text: str) -> str:
    return f"/-! ## {text} -/"


def _comment(text: str) -> str:
    return "\n".join(f"-- {line}" for line in textwrap.wrap(printable_text(text), _COLUMNS - 3))


def _filled(code: str, indent: int, hanging: int = 0) -> str:
    """Return code in lines, which break neither a number, nor a fraction, nor a pair of numbers."""
    tied = re.sub(r"(?<=\()(\d+,) ", "\\1\0", code).replace(" / ", "\0/\0")
    lines = textwrap.wrap(
        tied,
        _COLUMNS,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + hanging),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines).replace("\0", " ")
