"""`Audit`: the errors of one value or of many."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from exactchain.accuracy import verdict
from exactchain.accuracy.comparison import Comparison
from exactchain.accuracy.pairing import Path, key_of
from exactchain.accuracy.precision import FLOAT64, Binary
from exactchain.accuracy.systems import System
from exactchain.arithmetic.exact import Answer
from exactchain.arithmetic.fields import answer_text
from exactchain.arithmetic.parsing import read_number
from exactchain.errors import ModelError, UndefinedError
from exactchain.linalg.equations import Vector
from exactchain.model.naming import mention
from exactchain.text.escaping import html_literal, html_text
from exactchain.text.frames import data_frame
from exactchain.text.tables import text_table

if TYPE_CHECKING:
    from pandas import DataFrame

DEFAULT_TOLERANCE = "1e-9"  # relative, as in math.isclose
# A verdict solves the rounded system unasked only up to here. Its numbers are long: on a Snakes and Ladders
# board of 901 states it took 4.7 s, against 0.03 s for the true system.
_EXPLAINED_STATES = 1000


class Audit:
    """How far some approximate values are from the exact ones. Printing it gives the verdict.

    Every error is exact, or `math.inf` where a NaN or a wrong infinity is involved. With many values, each
    measure is the worst that any of them has. Against Bounds, it is the worst that they allow: see `decided`.
    """

    def __init__(self, found: Mapping[Path, Comparison], system: System | None = None) -> None:
        self._found, self._system = found, system
        self._path = max(found, key=lambda path: (found[path].relative_error, found[path].absolute_error))
        self._worst = found[self._path]

    @property
    def absolute_error(self) -> Answer:
        """|approx - exact|."""
        return max(one.absolute_error for one in self._found.values())

    @property
    def relative_error(self) -> Answer:
        """|approx - exact| / |exact|. Where the exact value is 0, any error makes it `math.inf`."""
        return self._worst.relative_error

    @property
    def ulps(self) -> Answer:
        """The error in gaps between floats of the value's own format, at the exact value.

        For text, it is in units of the last printed place.
        """
        return max(one.ulps for one in self._found.values())

    @property
    def correct_digits(self) -> Answer:
        """The greatest whole d >= 0 with a relative error of at most 10**-d; `math.inf` if there is no error.

        Text that is correctly rounded has as many as it prints, and any other text has fewer.
        """
        return min(one.correct_digits for one in self._found.values())

    @property
    def correctly_rounded(self) -> bool:
        """Whether each value is the exact one, rounded to its format or to its printed places."""
        return all(one.correctly_rounded for one in self._found.values())

    @property
    def decided(self) -> bool:
        """False if the truth is Bounds so wide that closer ones could change the digits or the rounding."""
        return all(one.decided for one in self._found.values())

    @property
    def worst(self) -> Any:
        """The index, (row, column) or key of the value with the largest relative error; () for a lone value."""
        return key_of(self._path)

    @property
    def exact(self) -> Answer:
        """The exact value; with many, the one at `worst`."""
        return self._worst.exact

    @cached_property
    def entries(self) -> Mapping[Any, "Audit"]:
        """The audit of each value, by the same keys as `worst`."""
        return MappingProxyType(
            {key_of(path): Audit({path: one}, self._system) for path, one in self._found.items()}
        )

    @cached_property
    def rounded_system(self) -> Answer:
        """The exact solution, at `worst`, of the equations with their numbers rounded to the value's format.

        It needs an audit against a chain, and is undefined if rounding makes the equations singular.
        """
        if self._system is None:
            raise UndefinedError(
                "this audit has no equations to round. Pass the chain: audit(value, chain, target=...)"
            )
        if isinstance(self.exact, float):
            raise UndefinedError("the exact value is infinite, so no linear system has it as a solution")
        model = self._system.model
        start = Vector({model.space.locate(self._path[0]): 1}, 1) if self._path else model.start_vector()
        return self._system.after_rounding(self._format, start)

    @property
    def input_error(self) -> Answer:
        """`rounded_system` - exact: the part of the error that comes from storing the model in floats."""
        return self.rounded_system - self.exact

    @property
    def solver_error(self) -> Answer:
        """approx - `rounded_system`: the rest of the error, which the solver added."""
        rounded, value = self.rounded_system, self._worst.reading.value
        if value != value:
            raise UndefinedError("the value is NaN, so its error has no size or sign")
        return value if isinstance(value, float) else value - rounded

    def within(self, *, relative: object = None, absolute: object = None, ulps: object = None) -> bool:
        """Return whether every value meets at least one of the tolerances given.

        >>> from exactchain import audit
        >>> audit([0.3333, 1e-20], ["1/3", 0]).within(relative=1e-3, absolute=1e-15)
        True
        """
        return not outside(self, relative, absolute, ulps)

    def to_pandas(self) -> "DataFrame":
        """Return a DataFrame with a row for each value, by the keys of `entries`, and its exact errors."""
        measures = [
            "exact",
            "absolute_error",
            "relative_error",
            "ulps",
            "correct_digits",
            "correctly_rounded",
        ]
        rows = (
            [key_of(path), one.reading.text, *(getattr(one, name) for name in measures)]
            for path, one in self._found.items()
        )
        return data_frame(["key", "approx", *measures], rows).set_index("key")

    def __repr__(self) -> str:
        return f"<Audit: {self._headline()}>"

    def __str__(self) -> str:
        return verdict_on(self, None, "Read .input_error")

    def __reduce__(self) -> tuple[object, ...]:
        return Audit, (self._found, self._system)

    def _repr_html_(self) -> str:
        return html_literal("pre", html_text(str(self)))

    @property
    def _format(self) -> Binary:
        precision = self._worst.reading.precision
        return precision if isinstance(precision, Binary) else FLOAT64

    def _headline(self) -> str:
        said = f"{self._worst.reading.text} {verdict.judgement(self._worst)}"
        if len(self._found) == 1:
            return said
        if not self.absolute_error:
            return f"All {len(self._found):,} values are exactly right"
        good = sum(one.correctly_rounded for one in self._found.values())
        least = "at least " * any(not (one.decided or one.correctly_rounded) for one in self._found.values())
        return (
            f"Correctly rounded: {least}{good:,} of {len(self._found):,} values. "
            f"The worst is at {mention(self.worst)}, where {said}"
        )


def worst_of(audit: Audit) -> Comparison:
    """Return the value with the largest relative error, beside the truth."""
    return audit._worst


def by_convention(audit: Audit) -> list[Path]:
    """Return the paths of the values whose difference PRISM's and Storm's convention would explain."""
    return [path for path, one in audit._found.items() if one.convention]


def explains(audit: Audit, asked: bool | None) -> bool:
    """Return whether to split the error. Unless that is asked for or declined, the chain's size decides."""
    worst = audit._worst
    if audit._system is None or worst.correctly_rounded or worst.convention or isinstance(worst.exact, float):
        return False
    return len(audit._system.model.space) <= _EXPLAINED_STATES if asked is None else asked


def verdict_on(audit: Audit, cause: bool | None, how_to_ask: str) -> str:
    """Return an audit in words. `cause` is as in `explains`, and `how_to_ask` says how to make it True."""
    lines, closing = verdict.measures(audit._worst), []
    if audit._worst.convention:
        closing = [audit._worst.convention]
    elif cause is None and explains(audit, True) and not explains(audit, None):
        closing = [f"{how_to_ask} to learn where the error came from; on a chain this large it can be slow."]
    elif explains(audit, cause):
        try:
            parts, sentence = verdict.cause(audit._worst, audit.rounded_system, audit._format)
        except UndefinedError as error:
            parts, sentence = [], f"The harm was done before the solver began: {error}."
        lines, closing = [*lines, *parts], [sentence]
    first, *rest = [(f"  {label}:", text) for label, text in lines]
    return "\n".join([audit._headline() + ".", text_table(first, rest), *closing])


def as_data(audit: Audit, cause: bool | None) -> dict[str, object]:
    """Return an audit's measures for JSON, with exact values as text. `cause` is as in `explains`."""
    data: dict[str, object] = {"correctly_rounded": audit.correctly_rounded}
    if convention := audit._worst.convention:
        data["convention"] = convention
    names = ["exact", "absolute_error", "relative_error", "ulps", "correct_digits"]
    if explains(audit, cause):
        names += ["rounded_system", "input_error", "solver_error"]
    for name in names:
        with suppress(UndefinedError):
            data[name] = answer_text(getattr(audit, name))
    return data


def outside(
    audit: Audit, relative: object = None, absolute: object = None, ulps: object = None
) -> dict[Path, Comparison]:
    """Return the values that meet none of the tolerances."""
    given = {"relative_error": relative, "absolute_error": absolute, "ulps": ulps}
    limits = {name: read_tolerance(limit) for name, limit in given.items() if limit is not None}
    if not limits:
        raise ModelError("no tolerance was given. Pass relative=, absolute= or ulps=")
    return {
        path: one
        for path, one in audit._found.items()
        if all(getattr(one, name) > limit for name, limit in limits.items())
    }


def failures(audit: Audit, limits: Mapping[str, str]) -> tuple[list[Path], str]:
    """Return the paths of the values that fail, and the rule that they were held to."""
    if limits:
        return list(outside(audit, **limits)), " or ".join(f"{name} {text}" for name, text in limits.items())
    failed, rule = [], f"relative {DEFAULT_TOLERANCE}, or correct rounding"
    for path, one in outside(audit, DEFAULT_TOLERANCE).items():
        if one.reading.is_coarse or not one.correctly_rounded:
            failed.append(path)
    return failed, rule + " to more digits than this" * any(audit._found[p].correctly_rounded for p in failed)


def read_tolerance(given: object) -> Fraction:
    """Return a tolerance exactly. A float is taken as it prints, so 1e-3 admits an error of 1/1000."""
    try:
        limit = read_number(str(given) if isinstance(given, float) or hasattr(given, "dtype") else given)
    except ModelError as error:
        raise ModelError(f"the tolerance: {error}") from None
    if not isinstance(limit, Fraction) or limit < 0:
        raise ModelError(f"a tolerance is a number, 0 or more, not {given}")
    return limit
