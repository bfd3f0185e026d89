"""The real roots of polynomials with rational coefficients, in order and isolated from each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from flint import ctx, fmpq, fmpq_poly

from exactqif.model.rationals import complex_roots, simplest_between
from exactqif.model.real import exact_point


@dataclass(frozen=True)
class Root:
    """The real root of an irreducible polynomial that has `index` real roots below it. It lies in [low, high]."""

    coefficients: tuple[int, ...]  # lowest degree first
    index: int
    low: fmpq
    high: fmpq


def roots_from(start: fmpq, polynomials: Iterable[fmpq_poly]) -> list[Root]:
    """`start` itself, then every root above it."""
    own: tuple[int, ...] = (-int(start.p), int(start.q))
    factors = {own: None}
    for polynomial in polynomials:
        if polynomial.degree() > 0:
            factors.update((tuple(map(int, factor.coeffs())), None) for factor, _ in polynomial.numer().factor()[1])
    precision = 96
    while True:
        roots = sorted((root for each in factors for root in _real_roots(each, precision)), key=lambda root: root.low)
        if all(earlier.high < later.low for earlier, later in pairwise(roots)):
            return [root for root in roots if root.high >= start]
        precision *= 2


def _real_roots(coefficients: tuple[int, ...], precision: int) -> list[Root]:
    if len(coefficients) == 2:
        value = fmpq(-coefficients[0], coefficients[1])
        return [Root(coefficients, 0, value, value)]
    with ctx.workprec(precision):
        balls = [root.real for root in complex_roots(fmpq_poly(list(coefficients))) if root.imag.is_zero()]
        spans = sorted((exact_point(ball.mid()), exact_point(ball.rad())) for ball in balls)
    return [Root(coefficients, index, middle - radius, middle + radius) for index, (middle, radius) in enumerate(spans)]


def points_between(roots: list[Root]) -> list[fmpq]:
    """The simplest rational after each root and before the next."""
    ends: list[fmpq | None] = [root.low for root in roots[1:]]
    return [simplest_between(root.high, end) for root, end in zip(roots, [*ends, None])]
