"""Iterative refinement: solve in doubles, correct exactly, and magnify whatever error is left.

The `anchor` is an exact non-negative flow that nearly solves the problem. Around it, the problem magnified 2^zoom
times has the same form as the original, so the one interior-point method sees a margin of 1e-30 as well as one of 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from flint import fmpq_mat

from exactqif import notices
from exactqif.analysis.factoring.evidence import Witness
from exactqif.analysis.factoring.floating.arrays import TWO, Floats, exponent, scale_rows, to_exact, to_floats
from exactqif.analysis.factoring.floating.interior import Refutation, Solution, follow_path
from exactqif.analysis.factoring.floating.scaling import FloatProblem, Scaled
from exactqif.analysis.factoring.floating.support import Support
from exactqif.analysis.factoring.matrices import ONE, ZERO, Rows, row_sums

MAX_ROUNDS = 12
# The error is magnified to 2^-HEADROOM: large enough to see, yet so small that the anchor's entries are as if free.
HEADROOM = 14


@dataclass(frozen=True)
class View:
    """The problem around `anchor`, magnified. In it the anchor is at `origin`, which is capped at 1."""

    anchor: Rows
    zoom: int
    origin: Floats
    problem: FloatProblem


def propose(a: fmpq_mat, b: fmpq_mat) -> Iterator[Witness | fmpq_mat]:
    """Likely witnesses and separating gains, for an `a` with independent rows and no zero column in `a` or `b`."""
    scaled = Scaled(a, b)
    view = View([[ZERO] * a.ncols()] * b.ncols(), 0, np.zeros_like(scaled.problem.units), scaled.problem)
    for _ in range(MAX_ROUNDS):
        notices.progress(f"interior-point search, magnified 2^{view.zoom} times")
        for found in follow_path(view.problem):
            if isinstance(found, Refutation):
                yield from map(scaled.original_gain, _gains(scaled, view, found))
            else:
                flow = _corrected(scaled, view, found)
        errors = scaled.target - fmpq_mat(flow) * scaled.source
        shortfall = fmpq_mat([[ONE - total for total in row_sums(fmpq_mat(flow).transpose())]])
        if not errors and not shortfall:
            yield Witness(fmpq_mat(flow).transpose())
            return
        view = _magnified(scaled, flow, scale_rows(errors, scaled.target_scales), shortfall)


def _gains(scaled: Scaled, view: View, found: Refutation) -> Iterator[fmpq_mat]:
    gain = scale_rows(to_exact(found.gain), scaled.target_scales)
    yield gain
    if view.zoom:
        # Where the anchor splits an output of A among actions, rounding a tie costs more than the whole margin.
        yield Support(scaled, view.origin == 1, view.origin).tie(gain, to_exact(found.prices[None]).entries())


def _corrected(scaled: Scaled, view: View, found: Solution) -> Rows:
    """The next anchor."""
    support = found.support | (view.origin == 1)
    moves = scaled.exact_flow(found.x - view.origin, view.zoom)
    flow = [
        [entry + move if used else ZERO for entry, move, used in zip(*rows)]
        for rows in zip(view.anchor, moves, support.tolist())
    ]
    return [[max(entry, ZERO) for entry in row] for row in Support(scaled, support, found.x).repair(flow)]


def _magnified(scaled: Scaled, anchor: Rows, errors: fmpq_mat, shortfall: fmpq_mat) -> View:
    largest = max(exponent(error) for error in errors.entries() + shortfall.entries() if error)
    zoom = max(0, -largest - HEADROOM)
    origin, problem = scaled.capped_flow(anchor, zoom), scaled.problem
    targets = (origin * problem.shares) @ problem.posteriors + to_floats(errors * TWO**zoom)
    totals = (origin * problem.units).sum(axis=0) + to_floats(shortfall * TWO**zoom)[0]
    return View(anchor, zoom, origin, replace(problem, targets=targets, totals=totals))
