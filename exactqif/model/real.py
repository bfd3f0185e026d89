"""Exact numbers beyond the rationals: quotients of polynomials in powers of e, roots of primes and e^eps.

By the theorems of Lindemann and Besicovitch such a number is zero only if it is zero symbolically. Every other sign
is settled by rigorous bounds, narrowed until they exclude zero.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import total_ordering
from typing import Any, TypeAlias

from flint import arb, arb_poly, ctx, fmpq, fmpq_mpoly, fmpz

from exactqif.errors import BadInput
from exactqif.limits import require_size
from exactqif.model import radicals
from exactqif.model.generators import FREE_ATOMS, Generator, Generators, rewritten, ring, shared_generators

Number: TypeAlias = "fmpq | Real"
Operand: TypeAlias = "int | fmpz | Fraction | fmpq | Real"
_Pair: TypeAlias = tuple[fmpq_mpoly, fmpq_mpoly]

ZERO, ONE = fmpq(0), fmpq(1)
_LARGEST_RADICAND = 10**45  # a root is split over the primes of its radicand


@total_ordering
class Real:
    """An irrational number, or a function of the free symbol `eps`. Arithmetic and comparisons are exact.

    >>> from exactqif import exp
    >>> share = exp(1) / (exp(1) + 2)
    >>> str(share), share < 0.75
    ('exp(1)/(exp(1) + 2)', True)
    """

    __slots__ = ("_bounds", "bottom", "generators", "top")

    def __init__(self, generators: Generators, top: fmpq_mpoly, bottom: fmpq_mpoly) -> None:
        self.generators, self.top, self.bottom = generators, top, bottom
        self._bounds: arb | None = None

    @property
    def atoms(self) -> set[str]:
        degrees = zip(self.generators, self.top.degrees(), self.bottom.degrees())
        return {generator.atom for generator, top, bottom in degrees if top > 0 or bottom > 0}

    @property
    def is_free(self) -> bool:
        """Whether this is a function of `eps`, and so has no sign or digits."""
        return any(g.atom in FREE_ATOMS for g in self.generators) and not self.atoms.isdisjoint(FREE_ATOMS)

    def to_sympy(self) -> Any:
        return to_sympy(self)

    def _combine(self, other: object, operation: Callable[[_Pair, _Pair], _Pair]) -> Any:
        if isinstance(other, Real):
            generators = self.generators
            if other.generators != generators:
                generators = shared_generators(generators + other.generators)
            return quotient(generators, *operation(self.written_in(generators), other.written_in(generators)))
        if type(other) is float:
            from exactqif.model.rounding import parameter

            other = parameter(other)
        if not isinstance(other, int | fmpz | fmpq):
            if not isinstance(other, Fraction):
                return NotImplemented
            other = fmpq(other.numerator, other.denominator)
        constant = self.top.context().constant
        return quotient(self.generators, *operation((self.top, self.bottom), (constant(other), constant(1))))

    def written_in(self, generators: Generators) -> _Pair:
        return rewritten(self.top, self.generators, generators), rewritten(self.bottom, self.generators, generators)

    def __add__(self, other: Operand) -> Number:
        return self._combine(other, _sum)  # type: ignore[no-any-return]

    def __sub__(self, other: Operand) -> Number:
        return self._combine(other, lambda a, b: _sum(a, (-b[0], b[1])))  # type: ignore[no-any-return]

    def __mul__(self, other: Operand) -> Number:
        return self._combine(other, lambda a, b: (a[0] * b[0], a[1] * b[1]))  # type: ignore[no-any-return]

    def __truediv__(self, other: Operand) -> Number:
        return self._combine(other, lambda a, b: (a[0] * b[1], a[1] * b[0]))  # type: ignore[no-any-return]

    def __rtruediv__(self, other: Operand) -> Number:
        return self._combine(other, lambda a, b: (b[0] * a[1], b[1] * a[0]))  # type: ignore[no-any-return]

    def __rsub__(self, other: Operand) -> Number:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Real":
        return Real(self.generators, -self.top, self.bottom)

    def __abs__(self) -> "Real":
        return -self if self < 0 else self

    def __pow__(self, exponent: int) -> Number:
        top, bottom = (self.top, self.bottom) if exponent >= 0 else (self.bottom, self.top)
        return quotient(self.generators, top ** abs(exponent), bottom ** abs(exponent))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Real) and not self - other

    def __lt__(self, other: Operand) -> bool:
        if isinstance(other, Real) and not (self.is_free or other.is_free):
            mine, theirs = self._rough_bounds(), other._rough_bounds()
            if mine < theirs or mine > theirs:
                return mine < theirs
        difference = self - other
        if not isinstance(difference, Real):
            return difference < 0
        if difference.is_free:
            raise BadInput("this needs a value of ε, but eps is free here; write one, such as ln(2) or 1")
        return difference.generic_sign() < 0

    def __hash__(self) -> int:
        return hash(next(bounds for bounds in self.enclosures() if bounds.rel_accuracy_bits() > 100).str(9))

    def __float__(self) -> float:
        return float(digits(self, 17))

    def __str__(self) -> str:
        return number_text(self)

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.generators, self.top.to_dict(), self.bottom.to_dict())

    def enclosures(self) -> Iterator[arb]:
        """Ever narrower bounds."""
        for precision in _precisions():
            with ctx.workprec(precision):
                bounds = _enclosure(self.top, self.generators) / _enclosure(self.bottom, self.generators)
            yield bounds

    def generic_sign(self) -> int:
        """The sign; for a function of eps, its sign at one generic point."""
        return next(1 if bounds > 0 else -1 for bounds in self.enclosures() if bounds > 0 or bounds < 0)

    def _rough_bounds(self) -> arb:
        if self._bounds is None:
            self._bounds = next(self.enclosures())
        return self._bounds


def _precisions() -> Iterator[int]:
    precision = 128
    while True:
        yield precision
        precision *= 2


def _enclosure(polynomial: fmpq_mpoly, generators: Generators) -> arb:
    values = [generator.enclosure() for generator in generators]
    if len(values) == 1 and len(polynomial) == polynomial.total_degree() + 1:
        return arb(arb_poly(polynomial.coeffs()[::-1])(values[0]))
    bounds = arb(0)
    for degrees, coefficient in polynomial.terms():
        term = arb(coefficient)
        for value, degree in zip(values, degrees):
            if degree:
                term *= value**degree
        bounds += term
    return bounds


def _sum(a: _Pair, b: _Pair) -> _Pair:
    return (a[0] + b[0], a[1]) if a[1] == b[1] else (a[0] * b[1] + b[0] * a[1], a[1] * b[1])


def _unpickled(generators: Generators, *parts: Mapping[tuple[int, ...], fmpq]) -> Real:
    top, bottom = map(ring(len(generators)).from_dict, parts)
    return Real(generators, top, bottom)


def quotient(generators: Generators, top: fmpq_mpoly, bottom: fmpq_mpoly) -> Number:
    """top/bottom in lowest terms. A rational value is always an fmpq, so a Real is never zero."""
    independent = shared_generators(generators, independent=True)
    if generators[0].is_root:
        top, bottom = radicals.reduced(top, generators), radicals.reduced(bottom, generators)
        if not bottom.is_constant() and (inverse := radicals.inverse(bottom, generators)) is not None:
            top, bottom = radicals.reduced(top * inverse, generators), bottom.context().constant(1)
    if bottom.is_zero():
        raise ZeroDivisionError("division by zero")
    if bottom.is_constant() and independent == generators:
        top = top if bottom.is_one() else top / bottom
        return (
            Real(generators, top, ring(len(generators)).constant(1))
            if not top.is_constant()
            else top(*[0] * len(generators))
        )
    plain_top, plain_bottom = rewritten(top, generators, independent), rewritten(bottom, generators, independent)
    if plain_top.is_zero():
        return ZERO
    scale = plain_top.leading_coefficient() / plain_bottom.leading_coefficient()
    if len(plain_top) == len(plain_bottom) and plain_top == plain_bottom * scale:
        return scale
    if not bottom.is_one():
        common = top.gcd(bottom)
        common *= bottom.leading_coefficient() / common.leading_coefficient()
        top, bottom = top / common, bottom / common
    return Real(generators, top, bottom)


def is_free(number: Number) -> bool:
    return isinstance(number, Real) and number.is_free


def total(numbers: Iterable[Number]) -> Number:
    result: Number = ZERO
    for number in numbers:
        result = result + number
    return result


def atom_power(atom: str, exponent: fmpq) -> Number:
    """A prime, "e", or the exponential of "eps" or "eps2", to a rational power."""
    require_size("exponent", int(abs(exponent.floor())), "an exponent")
    if not exponent:
        return ONE
    top, bottom = int(exponent.p), int(exponent.q)
    line = ring(1)
    if atom.isdigit():
        root = quotient((Generator(atom, 1, bottom),), line.gen(0) ** (top % bottom), line.constant(1))
        return root * fmpq(int(atom)) ** (top // bottom)
    return Real((Generator(atom, abs(top), bottom),), line.gen(0), line.constant(1)) ** (1 if top > 0 else -1)


def as_product(number: Number) -> tuple[fmpq, dict[str, fmpq]] | None:
    """(c, exponents) if the number is c times a product of powers of atoms."""
    if not isinstance(number, Real):
        return number, {}
    if len(number.top) > 1 or len(number.bottom) > 1:
        return None
    exponents: dict[str, fmpq] = {}
    for generator, top, bottom in zip(number.generators, number.top.degrees(), number.bottom.degrees()):
        exponent = fmpq(generator.top, generator.bottom) * (top - bottom)
        exponents[generator.atom] = exponents.get(generator.atom, ZERO) + exponent
    coefficient = number.top.leading_coefficient() / number.bottom.leading_coefficient()
    return coefficient, {atom: exponent for atom, exponent in exponents.items() if exponent}


def raised(base: Number, exponent: fmpq) -> Number:
    require_size("exponent", int(abs(exponent.floor())), "an exponent")
    require_size("digits", int(abs(exponent.floor())) * _growth_in_digits(base, exponent), "a power")
    if exponent.q == 1:
        return base ** int(exponent.p)
    product = as_product(base)
    if product is None or product[0] <= 0:
        raise BadInput(f"only a positive product of rationals, roots and exponentials has a root; {base} is none")
    coefficient, exponents = product
    for part, sign in ((coefficient.p, 1), (coefficient.q, -1)):
        if part > _LARGEST_RADICAND:
            raise BadInput("a number under a root, or in a fraction of a logarithm, may have at most 45 digits")
        for prime, multiplicity in part.factor():
            exponents[str(prime)] = exponents.get(str(prime), ZERO) + sign * multiplicity
    result: Number = ONE
    for atom, own in exponents.items():
        result = result * atom_power(atom, own * exponent)
    return result


def _growth_in_digits(base: Number, exponent: fmpq) -> int:
    """Roughly how many digits each further factor adds to a power."""
    if not isinstance(base, Real):
        return (base.height_bits() - 1) * 3 // 10
    terms = base.top.coeffs() + base.bottom.coeffs()
    spread = int(abs(exponent.floor())) ** (len(terms) - 2) if len(terms) < 12 else 10**18
    return (spread if abs(exponent) > 1 else 1) * max(term.height_bits() for term in terms) * 3 // 10


def substituted(number: Number, values: Mapping[str, Number]) -> Number:
    """The number with e^eps and e^eps2 set to the given values."""
    if not isinstance(number, Real) or number.atoms.isdisjoint(values):
        return number
    steps = [(generator.atom, fmpq(generator.top, generator.bottom)) for generator in number.generators]
    point = [raised(values[atom], step) if atom in values else atom_power(atom, step) for atom, step in steps]

    def value(polynomial: fmpq_mpoly) -> Number:
        terms = []
        for degrees, coefficient in polynomial.terms():
            term: Number = coefficient
            for coordinate, degree in zip(point, degrees):
                term = term * coordinate ** int(degree)
            terms.append(term)
        return total(terms)

    return value(number.top) / value(number.bottom)


def whole_parts(number: Real) -> _Pair:
    """Numerator and denominator with coprime integer coefficients, the denominator positive at the generic point."""
    content = ZERO
    for coefficient in number.top.coeffs() + number.bottom.coeffs():
        content = content.gcd(coefficient)
    content *= Real(number.generators, number.bottom, number.bottom.context().constant(1)).generic_sign()
    return number.top / content, number.bottom / content


def polynomial_text(polynomial: fmpq_mpoly, generators: Generators) -> str:
    independent = shared_generators(generators, independent=True)
    text = ""
    for degrees, coefficient in rewritten(polynomial, generators, independent).terms():
        factors = [generator.text(int(degree)) for generator, degree in zip(independent, degrees) if degree]
        if abs(coefficient) != 1 or not factors:
            factors.insert(0, str(abs(coefficient)))
        text += (" - " if coefficient < 0 else " + ") + "*".join(factors)
    return text[3:] if text.startswith(" + ") else "-" + text[3:]


def number_text(number: Number) -> str:
    """The closed form, as expressions and certificates write it."""
    if not isinstance(number, Real):
        return str(number)
    top, bottom = whole_parts(number)
    top_text, bottom_text = polynomial_text(top, number.generators), polynomial_text(bottom, number.generators)
    if bottom.is_one():
        return top_text
    return (
        f"{f'({top_text})' if len(top) > 1 else top_text}/{bottom_text if bottom.is_constant() else f'({bottom_text})'}"
    )


def to_sympy(number: Number) -> Any:
    import sympy

    if not isinstance(number, Real):
        return sympy.Rational(int(number.p), int(number.q))
    values = []
    for generator in number.generators:
        step = sympy.Rational(generator.top, generator.bottom)
        if generator.is_root:
            values.append(sympy.Integer(int(generator.atom)) ** step)
        else:
            values.append(sympy.exp(step * (1 if generator.atom == "e" else sympy.Symbol(generator.atom))))
    top, bottom = (
        sympy.Add(*(to_sympy(c) * sympy.Mul(*(v ** int(d) for v, d in zip(values, ds))) for ds, c in part.terms()))
        for part in whole_parts(number)
    )
    return top / bottom


def digits(number: Number, significant: int = 12) -> str:
    """The correctly rounded decimal, for display."""
    if is_free(number):
        raise BadInput("a function of eps has no digits; write a value for eps")
    if isinstance(number, Real):
        return decimal_text(number.enclosures(), significant)
    return _rounded_text(number, significant)


def decimal_text(enclosures: Iterable[arb], significant: int) -> str:
    """The correctly rounded digits of an irrational number, from ever narrower bounds on it."""
    for bounds in enclosures:
        if bounds.is_finite() and bounds.rel_accuracy_bits() > 3 * significant:
            middle, radius = exact_point(bounds.mid()), exact_point(bounds.rad())
            low, high = (_rounded_text(end, significant) for end in (middle - radius, middle + radius))
            if low == high:
                return low
    raise ValueError("the bounds ended")


def exact_point(point: arb) -> fmpq:
    mantissa, exponent = point.man_exp()
    return fmpq(mantissa) * fmpq(2) ** exponent


def _rounded_text(number: fmpq, significant: int) -> str:
    from decimal import Decimal

    if not number:
        return "0"
    magnitude = (number.p.bit_length() - number.q.bit_length()) * 30103 // 100000 - 2
    while abs(number) >= fmpq(10) ** (magnitude + 1):
        magnitude += 1
    places = significant - 1 - magnitude
    mantissa = (abs(number) * fmpq(10) ** places + fmpq(1, 2)).floor()
    while mantissa % 10 == 0:
        mantissa, places = mantissa // 10, places - 1
    decimal = Decimal(f"{'-' if number < 0 else ''}{mantissa}e{-places}")
    return f"{decimal:f}" if -7 < magnitude < significant else f"{decimal:e}"
