"""The order in which the methods are tried, and the verification of whatever they find."""

from flint import fmpq_mat

from exactqif import limits, lp, notices
from exactqif.analysis.factoring.dependence import PRIME, broken_relation, row_basis
from exactqif.analysis.factoring.evidence import Separation, Witness, is_witness
from exactqif.analysis.factoring.linear_program import decide_by_simplex
from exactqif.analysis.factoring.matrices import scatter, take_rows
from exactqif.analysis.factoring.merging import Merged
from exactqif.analysis.factoring.readable import readable_separation
from exactqif.analysis.factoring.square import decide_square
from exactqif.analysis.factoring.two_secrets import decide_two_secrets, separate_some_pair
from exactqif.errors import BadInput, InternalFault


def factor(a: fmpq_mat, b: fmpq_mat, *, guide: lp.Guide | None = lp.float_guide) -> Witness | Separation:
    """A channel W with a·W = b, or an analyst who gains more from b than from a."""
    if a.nrows() != b.nrows():
        raise BadInput(f"the channels have {a.nrows()} and {b.nrows()} secrets; they must have the same ones")
    for modulus in (PRIME, None):
        found = _search(a, b, modulus, guide)
        notices.progress("verifying the answer")
        if isinstance(found, Witness):
            if is_witness(a, b, found.matrix):
                return found
        else:
            separation = readable_separation(a, b, found)
            if separation.vulnerability_a < separation.vulnerability_b:
                return separation
    raise InternalFault("the evidence for or against refinement failed its verification")


def _search(a: fmpq_mat, b: fmpq_mat, modulus: int | None, guide: lp.Guide | None) -> Witness | fmpq_mat:
    basis = row_basis(a, modulus)
    gain = broken_relation(a, b, basis, modulus)
    if gain is not None:
        return gain
    source, target = Merged(take_rows(a, basis.rows)), Merged(take_rows(b, basis.rows))
    found = _decide(source.matrix, target.matrix, guide)
    if isinstance(found, Witness):
        return Witness(source.restore_rows(target.restore_columns(found.matrix)))
    return fmpq_mat([scatter(action, basis.rows, a.nrows()) for action in found.tolist()])


def _decide(a: fmpq_mat, b: fmpq_mat, guide: lp.Guide | None) -> Witness | fmpq_mat:
    if a.nrows() == a.ncols():
        return decide_square(a, b)
    if a.nrows() == 2:
        return decide_two_secrets(a, b)
    if a.nrows() < 10 and (gain := separate_some_pair(a, b)) is not None:
        return gain
    limits.require_work("unknowns", a.ncols() * b.ncols(), "the linear program for refinement")
    return decide_by_simplex(a, b, guide)
