"""A property in PRISM's notation, as a question. `checking` does the work, and needs the extra `prism`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeAlias

from exactchain.arithmetic.exact import Answer
from exactchain.errors import ModelError
from exactchain.formats.prism import require_libraries
from exactchain.model.answers import ByState
from exactchain.model.naming import mention
from exactchain.model.protocol import MARKOV_NOUNS, Model
from exactchain.questions.base import Question, Result

if TYPE_CHECKING:
    from exactchain.questions.checking.evaluation import Check

Verdict: TypeAlias = Answer | bool | tuple[Answer, Answer]
_EXPLAINED = 1000  # states, up to which an audit looks for the cause unasked


@dataclass(frozen=True)
class Property(Question):
    """`text` is a formula, or the name of one in the model's properties file. None is that file's only property."""

    heading, about = "property", (*MARKOV_NOUNS, "game")

    text: str | None
    constants: Mapping[str, object] = field(default_factory=dict)

    def words(self) -> str:
        return self.text or self.heading

    def solve(self, model: Model) -> Result[Verdict, None]:
        return Result(self, model, self._check(model).from_start(), None)

    def solve_everywhere(self, model: Model) -> Result[ByState, None]:
        values = self._check(model).everywhere()
        return Result(
            self, model, ByState(model.space, range(len(values)), values.__getitem__, "value"), None
        )

    def restated(self, model: Model) -> Result[object, object]:
        """Return the result of the ordinary question that asks the same, and that has a proof."""
        check = self._check(model)
        from exactchain.questions.checking.restating import restated

        return restated(check)

    def audited(self, model: Model, cause: bool | None) -> Result[object, object]:
        """Return the result for an audit: with its equations, if it has any and the `cause` may be wanted."""
        result = self.solve(model)
        if isinstance(result.value, bool | tuple):
            raise ModelError(
                f"{mention(self.words())} is not one number, so it cannot be audited. Ask with =?"
            )
        if cause or (cause is None and len(model.space) <= _EXPLAINED):
            with suppress(ModelError):
                return replace(result, equations=self.restated(model).equations)
        return result

    def span(self, model: Model) -> tuple[Answer, Answer]:
        """Return the least and the greatest value in an initial state, unless the property is a range itself."""
        return self._check(model).span()

    def _check(self, model: Model) -> "Check":
        if not isinstance(self.text, str | None):
            raise ModelError(f"a property is text, such as 'P=? [ F \"done\" ]', not {mention(self.text)}")
        require_libraries()
        from exactchain.questions.checking.evaluation import Check

        return Check(model, self.text, self.constants)


def titles(model: Model) -> dict[str, str]:
    """Return the text of each property that was loaded with a model, by its name or else by that text."""
    program = getattr(model.space, "program", None)
    return {one.title: one.text for one in program.properties} if program else {}
