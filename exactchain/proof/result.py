"""`Proof`: an answer with its write-up and its certificate."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from exactchain.arithmetic.exact import Answer
from exactchain.errors import ModelError
from exactchain.files import PathLike, by_extension, extension, write_atomically
from exactchain.proof.certificates import Data, as_json
from exactchain.proof.document import Digest, Document, Name
from exactchain.proof.latex import latex
from exactchain.proof.lean.theorems import not_covered
from exactchain.proof.markdown import markdown
from exactchain.proof.pdf import compile_pdf
from exactchain.proof.plain import plain
from exactchain.proof.verification import checked
from exactchain.text.escaping import printable_text

_WRITTEN: dict[str, Callable[[Document], str | bytes]] = {
    ".tex": lambda document: latex(document, fragment=False),
    ".pdf": lambda document: compile_pdf(latex(document, fragment=False)),
    ".md": markdown,
    ".txt": lambda document: plain(document) + "\n",
}
FORMS = {**_WRITTEN, ".json": None, ".lean": None}


class Certificate:
    """A certificate that is built and checked when it is first wanted, and only then."""

    def __init__(self, build: Callable[[], Data]) -> None:
        self._build = build

    @cached_property
    def _outcome(self) -> bytes | ModelError:
        try:
            data = self._build()
            checked(data)
        except ModelError as refusal:
            return refusal
        return as_json(data).encode()

    def exists(self) -> bool:
        """Return whether there is one. There is none with symbols, or past the checker's limits."""
        return isinstance(self._outcome, bytes)

    def file(self) -> bytes:
        """Return its JSON, or raise the ModelError that says why there is none."""
        if isinstance(self._outcome, ModelError):
            raise self._outcome.with_traceback(None)
        return self._outcome

    def __call__(self) -> Data:
        """Return a copy of its data."""
        data: Data = json.loads(self.file())
        return data


def _not_in_lean() -> NoReturn:
    raise not_covered("this answer")


class Proof:
    """An answer and the reasons for it. `prove` makes one; it prints as text, and renders in a notebook.

    >>> from exactchain import Chain, prove
    >>> proof = prove(Chain({"aim": {"hit": "1/6", "aim": "5/6"}}, start="aim", stop=["hit"])).expected_steps()
    >>> print(proof.value, "x = 1 + 5x/6" in proof.text(), proof.certificate()["values"])
    6 True ['6', '0']
    """

    def __init__(
        self,
        value: Answer,
        write: Callable[[], Document],
        certify: Callable[[], Data],
        formalise: Callable[[], str] = _not_in_lean,
    ) -> None:
        self._value, self._write, self._formalise = value, write, formalise
        self._certificate = certify if isinstance(certify, Certificate) else Certificate(certify)
        self._saved_as: str | None = None  # the name that the certificate was last given

    @cached_property
    def _document(self) -> Document:
        return self._write()

    def _cited(self, stem: str = "certificate") -> Document:
        """Return the write-up, which names the certificate and its hash if it rests on that."""
        if not self._document.needs_certificate:
            return self._document
        if not self._certificate.exists():
            lack = (
                " Here a certificate would be past the checker's limits, so this rests on the solver alone."
            )
            return self._document.citing([lack])
        name = Name(printable_text(self._saved_as or f"{stem}.json"))
        digest = Digest(hashlib.sha256(self._certificate.file()).hexdigest())
        return self._document.citing(
            [" The certificate has the SHA-256 ", digest, " and is called ", name, "."]
        )

    @property
    def value(self) -> Answer:
        """What was proved: the same answer that the chain or the game's strategy gives."""
        return self._value

    def latex(self, *, fragment: bool = False) -> str:
        """Return a document for pdflatex, or a fragment to `\\input`, whose first line lists its packages."""
        return latex(self._cited(), fragment=fragment)

    def markdown(self) -> str:
        """Return the write-up as Markdown, with MathJax and a Mermaid diagram, for GitHub or Jupyter."""
        return markdown(self._cited())

    def text(self) -> str:
        """Return the write-up as plain text, without the diagram."""
        return plain(self._cited())

    def lean(self) -> str:
        """Return a Lean 4 file that states the model and the answer, and proves it with no library.

        It covers `probability`, `expected_steps`, `expected_reward` for rewards of one sign, `stationary`,
        `max_probability` and `min_probability`. Anything else, or too large a model, raises ModelError.
        """
        return self._formalise()

    def certificate(self) -> dict[str, Any]:
        """Return the data that `verify` checks, ready for `json.dump`. It has already passed that check.

        A proof with symbols has none, and raises ModelError.
        """
        return self._certificate()

    def save(self, path: PathLike, *, fragment: bool = False) -> None:
        """Write the proof as .tex, .pdf, .md, .txt or .lean, or its certificate as .json.

        `fragment` is for .tex, as in `latex`. A PDF needs pdflatex, which is run with shell escape off.
        A write-up that rests on the certificate calls it by the name under which it was last saved, or else
        by the write-up's own name with .json.
        """
        form = by_extension(path, FORMS)
        if fragment and extension(path) != ".tex":
            raise ModelError(f"a fragment is LaTeX, so it is saved as .tex and not as {extension(path)}")
        if extension(path) == ".lean":
            write_atomically(path, self.lean())
        elif form is None:
            write_atomically(path, self._certificate.file())
            self._saved_as = Path(path).name
        else:
            document = self._cited(Path(path).stem)
            write_atomically(path, latex(document, fragment=True) if fragment else form(document))

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()


def needs_certificate(proof: Proof) -> bool:
    """Return whether a write-up leaves a part of the checking to its certificate."""
    return proof._document.needs_certificate
