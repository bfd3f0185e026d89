"""The plain rules for A ⊑ B, on two matrices with the same rows. Why they suffice: proofs/rules/refinement.md."""

from typing import Any

from exactqif.checker.errors import require
from exactqif.checker.matrices import Matrix, require_equal, require_value, vulnerability
from exactqif.checker.reader import Reader
from exactqif.checker.shapes import fields


def check_witness(a: Matrix, b: Matrix, evidence: Any, reader: Reader) -> None:
    """A ⊑ B, because A·W = B for a channel W."""
    _, rows = fields(evidence, "rule witness")
    witness = reader.stochastic(rows, (a.shape[1], b.shape[1]), "R1", "the witness", poles=True)
    require_equal(a @ witness, b, "R2", "A·W, which should be B")


def check_separation(a: Matrix, b: Matrix, evidence: Any, reader: Reader) -> None:
    """Not A ⊑ B, because some analyst gains strictly more from B."""
    _, prior_row, gain_rows, stated_a, stated_b = fields(evidence, "rule prior gain vulnerability_a vulnerability_b")
    prior = reader.stochastic([prior_row], (1, len(a.rows)), "R3", "the prior")
    gain = reader.matrix(gain_rows, None, len(a.rows))
    from_a, from_b = vulnerability(gain, prior, a), vulnerability(gain, prior, b)
    require_value(from_a, reader.number(stated_a), "R4", "the vulnerability of A")
    require_value(from_b, reader.number(stated_b), "R4", "the vulnerability of B")
    require(from_a < from_b, "R5", f"the vulnerability of A, {from_a}, is not below that of B, {from_b}")
