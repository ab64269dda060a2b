"""What a model is built from, as plain data that can be pickled and fingerprinted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from exactchain.arithmetic.parsing import read_count
from exactchain.errors import ModelError
from exactchain.formats.contents import Source, about, read_bytes
from exactchain.formats.prism import require_libraries

if TYPE_CHECKING:
    from exactchain.formats.building import Loaded

MAX_STATES = 4_000_000
NOUNS = {"dtmc": "chain", "ctmc": "continuous chain", "mdp": "game"}


@dataclass(frozen=True)
class Texts:
    """A model and its properties, with the names of their files."""

    model: str
    properties: str = ""
    normalize: bool = False
    max_states: int = field(default=MAX_STATES, compare=False)
    model_file: str = field(default="", compare=False)
    properties_file: str = field(default="", compare=False)

    @property
    def noun(self) -> str:
        """What kind of model it is."""
        require_libraries()
        from exactchain.formats.prism.parsing import parse_model, type_of

        return NOUNS[type_of(parse_model(self.model, self.model_file))]

    @property
    def formulas(self) -> dict[str, str]:
        """The text of each property, by its name or else by that text."""
        require_libraries()
        from exactchain.formats.prism.parsing import parse_properties

        return {one.title: one.text for one in parse_properties(self.properties, self.properties_file)[1]}

    def build(
        self, constants: Mapping[str, object], asked: Sequence[str | None], stop_early: bool
    ) -> "Loaded":
        """Return the model. It may `stop_early`, where all the properties that will be `asked` are settled.

        Among those, None stands for the whole file.
        """
        require_libraries()
        from exactchain.formats.prism.models import build

        return build(self, constants, asked, stop_early)


def texts_of(source: Source) -> Texts:
    """Return the model in a source, with the properties that its options name."""
    options, properties = source.options, ""
    for name in ("states", "snap"):
        if getattr(options, name):
            raise ModelError(f"{options.spelling.option(name)} does not apply to the PRISM language")
    if options.properties is not None:
        with about(str(options.properties)):
            properties = Source(read_bytes(options.properties), options).text
    limit = (
        MAX_STATES if options.max_states is None else read_count(options.max_states, "max_states", least=1)
    )
    files = str(source.path or ""), str(options.properties or "")
    return Texts(source.text, properties, options.normalize, limit, *files)


def read_prism(source: Source) -> "Loaded":
    """Return the model that a file in the PRISM language describes."""
    options = source.options
    return texts_of(source).build(options.constants or {}, options.asked, options.stop_early)
