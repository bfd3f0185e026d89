"""The sign of a polynomial for all r ≥ s ≥ 1. Why the conditions suffice: proofs/numbers.md."""

from dataclasses import dataclass

from exactqif.checker.errors import require, require_within
from exactqif.checker.polynomials import Polynomial, Ring, exact_quotient

R, S = 0, 1


@dataclass(frozen=True)
class Lemma:
    """A polynomial that is known not to be negative, or to be positive, on the whole range."""

    polynomial: Polynomial
    positive: bool


@dataclass(frozen=True)
class Cut:
    """The quadrant is cut where a variable is top/bottom > 0. A piece that is None is not cut again."""

    variable: int
    top: int
    bottom: int
    below: "Cut | None"
    above: "Cut | None"


def variable_like(model: Polynomial, place: int) -> Polynomial:
    return Polynomial([(tuple(int(i == place) for i in range(2 + len(model.constants))), 1)], model.constants)


def substituted(polynomial: Polynomial, place: int, top: Ring, bottom: Ring) -> Polynomial:
    """One variable becomes top/bottom, and the result is multiplied by a power of the bottom."""
    highest = max((degrees[place] for degrees in polynomial.terms), default=0)
    require_within("cells", highest**3)
    result, scale = polynomial.lift(0), polynomial.lift(1)
    for degree in range(highest, -1, -1):
        terms = [((*d[:place], 0, *d[place + 1 :]), c) for d, c in polynomial.terms.items() if d[place] == degree]
        result, scale = result * top + Polynomial(terms, polynomial.constants) * scale, scale * bottom
    return result


def on_quadrant(polynomial: Polynomial) -> Polynomial:
    """Put r = s + v and s = 1 + u, or r = 1 + v if there is no s. Then v and u take the places of r and s."""
    v, u = variable_like(polynomial, R), variable_like(polynomial, S)
    has_s = any(degrees[S] for degrees in polynomial.terms)
    return substituted(substituted(polynomial, R, v + (u if has_s else 1), 1), S, u + 1, 1)


def least_sign(polynomial: Polynomial, cut: Cut | None) -> int:
    """1 if the polynomial is shown positive for all u, v ≥ 0; 0 if shown not negative; otherwise -1."""
    if cut is not None:
        x = variable_like(polynomial, cut.variable)
        below = substituted(polynomial, cut.variable, x * cut.top, (x + 1) * cut.bottom)
        above = substituted(polynomial, cut.variable, x * cut.bottom + cut.top, cut.bottom)
        return min(least_sign(below, cut.below), least_sign(above, cut.above))
    coefficients: dict[tuple[int, ...], list[tuple[tuple[int, ...], int]]] = {(0, 0): []}
    for degrees, coefficient in polynomial.terms.items():
        coefficients.setdefault(degrees[:2], []).append(((0, 0, *degrees[2:]), coefficient))
    signs = [Polynomial(terms, polynomial.constants).sign() for terms in coefficients.values()]
    return -1 if -1 in signs else signs[0]


def proved_lemma(polynomial: Polynomial, cut: Cut | None) -> Lemma:
    sign = least_sign(on_quadrant(polynomial), cut)
    require(sign >= 0, "N3", "a lemma's polynomial has a negative coefficient on one of its pieces")
    return Lemma(polynomial, sign > 0)


def sign_on_range(value: Ring, lemmas: list[Lemma]) -> int:
    """As `least_sign`, for all r ≥ s ≥ 1, after the factors that lemmas cover are divided out."""
    if isinstance(value, int) or not value.is_free:
        return (value > 0) - (value < 0)
    rest, most = value, 1
    for lemma in lemmas:
        while lemma.polynomial.is_free and (quotient := exact_quotient(rest, lemma.polynomial)) is not None:
            rest, most = rest.lift(quotient), min(most, int(lemma.positive))
    return min(most, least_sign(on_quadrant(rest), None))
