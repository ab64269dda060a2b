"""The proof of a greatest or least value: the derivative's equation, its roots, and a table of the candidates."""

import math as floats
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NoReturn

import sympy

from exactchain.analysis.extrema import Candidate, Extended, Extremum, Working, as_answer, parts, working_of
from exactchain.arithmetic.algebraic import Real
from exactchain.arithmetic.digits import decimal_latex
from exactchain.arithmetic.fields import answer_text
from exactchain.arithmetic.functions import RationalFunction
from exactchain.arithmetic.printable import sympy_rational
from exactchain.arithmetic.univariate import Coefficients, evaluate, square_free
from exactchain.errors import CertificateError, ModelError
from exactchain.proof.document import (
    Block,
    Boxed,
    Document,
    Equation,
    Equations,
    Line,
    Math,
    Paragraph,
    Span,
    Table,
    Words,
    count,
    join,
    listing,
    math,
)
from exactchain.proof.lean.theorems import not_covered
from exactchain.proof.notation import Notation, subscripted
from exactchain.proof.options import Options
from exactchain.proof.result import Proof
from exactchain.proof.writeups import paragraphs
from exactchain.proof.writeups.roots import terminating

_DIGITS = 10
_SOLVED_DEGREE = 8  # of a point whose exact value is found at once


def extremum_proof(extremum: Extremum, options: Options) -> Proof:
    """Return the proof that a formula's best value is what was found. It takes the formula as given."""
    if options != Options(title=options.title, rules=options.rules, detail=options.detail):
        raise ModelError("the proof of an extremum has no states or code. It takes title= and rules=")
    return Proof(
        extremum.value, lambda: _Writer(working_of(extremum)).document(options), _no_certificate, _no_lean
    )


def _no_lean() -> NoReturn:
    raise not_covered("the extremum of a formula")


def _no_certificate() -> NoReturn:
    raise ModelError(
        "an extremum has no certificate, since it is about a symbol. The write-up is its whole proof"
    )


class _Writer:
    def __init__(self, working: Working) -> None:
        self._working, self._field = working, working.function.field
        self._notation = Notation(self._field)
        self._p = self._notation.number(self._field.value(self._field.symbols[0]))
        self._f, self._g, self._r, self._t = (
            self._notation.letters(some)[0] for some in ("fF", "gG", "rs", "tz")
        )
        self._best, self._above = ("greatest", "above") if working.sign > 0 else ("least", "below")
        points = dict.fromkeys([*(c.point for c in working.candidates), *working.ends])
        unnamed = [point for point in points if isinstance(point, Real) and _radicals(point) is None]
        self._names: dict[Extended, Math] = {
            point: subscripted(self._r, k) for k, point in enumerate(unnamed, start=1)
        }

    def document(self, options: Options) -> Document:
        working = self._working
        blocks: list[Block] = [Paragraph([Words(options.rules)], "Rules")] if options.rules else []
        blocks += [
            Paragraph([f"Find the {self._best} value, for ", self._interval(), ", of"], "Problem"),
            self._equation(self._f, working.function),
        ]
        for end in dict.fromkeys(working.ends):
            if isinstance(end, Real) and end in self._names:
                blocks.append(Paragraph(["The end ", self._names[end], " is ", *self._root_of(end), "."]))
        if not working.slope:
            blocks.append(
                Paragraph(["This is a constant, so every point is as good as any other."], "Solution")
            )
        elif working.best[0].limit in (floats.inf, -floats.inf):
            blocks += self._unbounded()
        else:
            blocks += [*self._candidates(), *self._comparison()]
        blocks.append(self._answer())
        title = paragraphs.title(options, [f"{self._best} value of a rational function"])
        return Document(title, blocks + self._notation.appendix())

    def _unbounded(self) -> list[Block]:
        first, f = self._working.best[0], f"${self._f}$"
        line: list[Span]
        if isinstance(first.point, float):
            line = ["The numerator has the higher degree, and the leading terms show that, as "]
        else:
            line = ["At ", *self._described(first.point), " the denominator is 0 and the numerator is not. "]
            line += ["Their signs beside that point show that, from a side within the interval, as "]
        line += [
            self._p,
            " tends to ",
            self._number(first.point),
            f", {f} tends to ",
            self._number(first.value),
        ]
        return [
            Paragraph(
                [*line, f". So {f} is unbounded {self._above}, and has no {self._best} value."], "Solution"
            )
        ]

    def _candidates(self) -> list[Block]:
        working, f = self._working, f"${self._f}$"
        poles = [c for c in working.candidates if c.limit is not None and isinstance(c.point, Real)]
        line: list[Span] = []
        if poles:
            where = [span for c in poles for span in [" and at ", *self._described(c.point)]][1:]
            line += ["In the interval the denominator is 0 only at ", *where, f". There {f} tends to "]
            line += [
                self._number(poles[0].value),
                f" from within the interval, and elsewhere {f} is smooth. ",
            ]
        elif len(parts(working.function)[1]) > 1:
            line += [f"The denominator has no zero in the interval, so {f} is smooth there. "]
        far = ", unless it is only approached at an infinite end" * any(
            isinstance(e, float) for e in working.ends
        )
        opening = "So the" if line else "The"
        line += [f"{opening} {self._best} value is taken at an end or where the derivative is 0{far}."]
        blocks: list[Block] = [Paragraph(line, "Where to look"), self._equation(f"{self._f}'", working.slope)]
        g = square_free(parts(working.slope)[0]) if len(parts(working.slope)[0]) > 1 else ()
        if not g:
            return [*blocks, Paragraph(["This is never 0."])]
        roots = [
            c.point
            for c in working.candidates
            if c.point in working.stationary and c.point not in working.ends
        ]
        line = [*self._counted(g, len(roots)), " "]
        if plain := [self._number(root) for root in roots if root not in self._names]:
            line += [f"Substitution shows that ${self._g}$ is 0 at ", *listing(plain), ". "]
        for root in roots:
            line += self._located(g, root) if isinstance(root, Real) and root in self._names else []
        return [
            *blocks,
            Paragraph([f"This is 0 just at the roots of the following polynomial, of degree {len(g) - 1}."]),
            self._equation(self._g, self._polynomial(g)),
            Paragraph(line, "Its roots"),
        ]

    def _counted(self, g: Coefficients, roots: int) -> Line:
        """Say why there are no more roots: by Descartes' rule, where that is enough."""
        low, high = (end.rational if isinstance(end, Real) else None for end in self._working.ends)
        amount, t = count(roots, "root"), sympy.Symbol(self._t)
        if roots == len(g) - 1:
            return [f"A polynomial of that degree has at most {amount}."]
        if low is not None and high is not None and low < high:
            top = sympy_rational(low) + sympy_rational(high) * t
            mapped = sympy.Poly(g[::-1], t).transform(sympy.Poly(top, t), sympy.Poly(1 + t))
            if sum(a != b for a, b in pairwise(map(sympy.sign, mapped.coeffs()))) == roots:
                moved = Math(sympy.latex(top / (1 + t)), str(top / (1 + t)), 4)
                return [
                    *(
                        "Putting ",
                        self._p,
                        " $=$ ",
                        moved,
                        f" maps ${self._t} > 0$ onto the inside of the interval. ",
                    ),
                    f"Once its denominator is cleared, ${self._g}$ becomes a polynomial in ${self._t}$ whose ",
                    f"coefficients have {count(roots, 'change')} of sign. ",
                    f"So by Descartes' rule of signs ${self._g}$ has ",
                    f"{'at most ' * bool(roots)}{amount} strictly between the ends.",
                ]
        return [f"Exact isolation of the real roots of ${self._g}$ finds {amount} strictly between the ends."]

    def _located(self, g: Coefficients, root: Real) -> Line:
        others = [
            x for x in (*self._working.stationary, *self._working.ends) if isinstance(x, Real) and x != root
        ]
        digits = _DIGITS // 2
        while any(low <= x <= high for low, high in [root.isolating_interval(digits)] for x in others):
            digits *= 2
        ends = root.isolating_interval(digits)
        first, second = ("positive" if evaluate(g, end)[0] > 0 else "negative" for end in ends)
        if first == second:
            raise CertificateError("a root's interval shows no change of sign. This is a bug in exactchain")
        return [
            *(
                f"Since ${self._g}$ is {first} at ",
                terminating(ends[0]),
                f" and {second} at ",
                terminating(ends[1]),
            ),
            *(", it has a root ", self._names[root], " between them. "),
        ]

    def _comparison(self) -> list[Block]:
        working, f = self._working, f"${self._f}$"
        finite = [
            c for c in working.candidates if not isinstance(c.limit, float) or isinstance(c.point, float)
        ]
        digits = _DIGITS  # enough to tell the best from each of the others
        rivals = [c for c in finite if c not in working.best and not isinstance(c.limit, float)]
        rivals = [c for c in rivals if c.limit is None or c.value != working.best[0].value]
        while any(Fraction(c.decimal(digits)) == Fraction(working.best[0].decimal(digits)) for c in rivals):
            digits *= 2
        rows = [[[self._number(c.point)], self._value(c, digits)] for c in finite]
        places = listing([self._number(c.point) for c in working.best])
        line: list[Span] = [f"The {self._best} of these is at ", *places, "."]
        if len(working.best) > 1:
            value = working.best[0].value
            line += [" The values there are exactly equal"]
            is_long = isinstance(value, Real) and _radicals(value) is None
            line += (
                [": each is ", *self._root_of(value), "."] if isinstance(value, Real) and is_long else ["."]
            )
        if working.best[0].limit is not None:
            line += [
                f" It is only a limit, so {f} comes as near to it as one likes and has no {self._best} value."
            ]
        return [
            Paragraph(
                [f"These are the values of {f} at the candidates. Decimals are correctly rounded."],
                "Comparison",
            ),
            Table("ll", [[self._p], [self._of(self._f, self._p)]], rows),
            Paragraph(line),
        ]

    def _value(self, candidate: Candidate, digits: int) -> Line:
        line: list[Span] = [] if candidate.limit is None else ["tends to "]
        if isinstance(candidate.limit, float):
            return [*line, self._number(candidate.limit)]
        exact = None if candidate.point in self._names else self._short(candidate.value)
        rounded = _rounded(candidate, digits)
        if exact is not None and rounded.plain == f"= {exact.plain}":
            return [*line, exact]
        return [*line, rounded if exact is None else join([exact, rounded])]

    def _answer(self) -> Boxed:
        first, sign = self._working.best[0], self._working.sign
        word = ("sup", "inf")[sign < 0] if first.limit is not None else ("max", "min")[sign < 0]
        left = Math(rf"\{word} {self._f} =", f"{word} {self._f} =", 4)
        exact = self._short(first.value) or (
            self._of(self._f, self._number(first.point)) if first.limit is None else self._number(first.value)
        )
        rounded = None if isinstance(first.limit, float) else _rounded(first, _DIGITS)
        return Boxed(
            join([left, exact]), None if rounded and rounded.plain == f"= {exact.plain}" else rounded
        )

    def _interval(self) -> Math:
        low, high = self._working.ends
        below, above = (math("<" if isinstance(end, float) else r"\le") for end in (low, high))
        return join([self._number(low), below, self._p, above, self._number(high)])

    def _described(self, point: Extended) -> Line:
        if isinstance(point, Real) and point in self._names and point not in self._working.ends:
            return [self._names[point], ", which is ", *self._root_of(point), ","]
        return [self._number(point)]

    def _root_of(self, root: Real) -> Line:
        low, high = root.isolating_interval()
        polynomial = self._notation.number(self._polynomial(root.polynomial))
        return ["the only root of ", polynomial, " between ", terminating(low), " and ", terminating(high)]

    def _polynomial(self, coefficients: Coefficients) -> RationalFunction:
        return self._field.ratio(
            self._field.ring.build({(k,): c for k, c in enumerate(coefficients) if c}), 1
        )

    def _equation(self, letter: str, function: RationalFunction) -> Equations:
        return Equations([Equation(self._of(letter, self._p), [self._notation.number(function)])])

    @staticmethod
    def _of(letter: str, argument: Math) -> Math:
        return Math(f"{letter}({argument.tex})", f"{letter}({argument.plain})", argument.width + 2)

    def _short(self, number: Extended) -> Math | None:
        if isinstance(number, float):
            return self._notation.number(number)
        if number.rational is None:
            return _radicals(number)
        is_short = max(abs(number.rational.numerator), number.rational.denominator) < 10**30
        return self._notation.number(self._field.value(number.rational)) if is_short else None

    def _number(self, number: Extended) -> Math:
        if isinstance(number, Real) and number.rational is not None:
            return self._notation.number(self._field.value(number.rational))
        return self._short(number) or self._names[number]


def _radicals(number: Real) -> Math | None:
    """Return a number that needs no name: a fraction, or short radicals."""
    answer = as_answer(number)
    if isinstance(answer, sympy.CRootOf):
        return None
    plain = answer_text(answer)
    return Math(sympy.latex(answer), plain, 0.4 * len(plain))


def _rounded(candidate: Candidate, digits: int) -> Math:
    if isinstance(candidate.point, Real) and candidate.point.degree <= _SOLVED_DEGREE:
        candidate = replace(candidate, limit=candidate.value)  # which shows whether it is a short decimal
    text, (low, high) = candidate.decimal(digits), candidate.enclosure(64)
    tex, plain = ("=", "=") if low == high == Fraction(text) else (r"\approx", "~")
    return Math(f"{tex} {decimal_latex(text)}", f"{plain} {text}", 0.5 * len(text) + 2)
