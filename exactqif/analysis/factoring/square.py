"""An invertible A, where the only candidate for W is A⁻¹·B."""

from flint import fmpq_mat

from exactqif.analysis.factoring.evidence import Witness
from exactqif.analysis.factoring.matrices import ONE, ZERO, scatter


def solve_square(a: fmpq_mat, b: fmpq_mat) -> fmpq_mat:
    """A⁻¹·B"""
    return a.solve(b, "fflu")


def decide_square(a: fmpq_mat, b: fmpq_mat) -> Witness | fmpq_mat:
    """The witness, or a separating gain.

    If W[y,z] < 0 and u is row y of A⁻¹, the action −u never pays after A, but it does after output z of B.
    """
    candidate = solve_square(a, b)
    entries = candidate.entries()
    least = min(entries)
    if least >= ZERO:
        return Witness(candidate)
    size, y = a.nrows(), entries.index(least) // b.ncols()
    action = a.transpose().solve(fmpq_mat(size, 1, scatter([-ONE], [y], size)))
    return fmpq_mat([[ZERO] * size, action.entries()])
