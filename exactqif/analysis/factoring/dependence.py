"""Linear dependence among secrets. If A·W = B, every relation among the rows of A holds among those of B."""

from dataclasses import dataclass

from flint import fmpq_mat, fmpz, fmpz_mat, nmod_mat

from exactqif.analysis.factoring.matrices import ONE, ZERO, scatter, submatrix, take_rows, whole_multiple

PRIME = 2**61 - 1
FIRST_SECRETS = 16


@dataclass(frozen=True)
class RowBasis:
    """The first rows of A that span it, and as many columns on which they are independent."""

    rows: list[int]
    columns: list[int]


def row_basis(a: fmpq_mat, modulus: int | None) -> RowBasis:
    """The rows are surely independent. Found modulo a prime, they may on rare occasions be too few."""
    whole = _whole_rows(a)
    rows = _pivots(fmpz_mat(whole).transpose(), modulus)
    if len(rows) == a.ncols():
        return RowBasis(rows, list(range(a.ncols())))
    return RowBasis(rows, _pivots(fmpz_mat([whole[x] for x in rows]), modulus))


def broken_relation(a: fmpq_mat, b: fmpq_mat, basis: RowBasis, modulus: int | None) -> fmpq_mat | None:
    """The gain {0, ±u}, for the first u with u·A = 0 and u·B ≠ 0. The first tends to involve few secrets."""
    if len(basis.rows) == a.nrows():
        return None
    joined = fmpz_mat([whole_multiple(left + right) for left, right in zip(a.tolist(), b.tolist())])
    culprit = min(set(_pivots(joined.transpose(), modulus)) - set(basis.rows), default=None)
    if culprit is None:
        return None
    square = submatrix(a, basis.rows, basis.columns).transpose()
    weights = square.solve(submatrix(a, [culprit], basis.columns).transpose()).entries()
    secrets, relation = [*basis.rows, culprit], fmpq_mat([[*weights, -ONE]])
    if relation * take_rows(a, secrets) or not relation * take_rows(b, secrets):
        return None
    return fmpq_mat([[ZERO] * a.nrows(), scatter(relation.entries(), secrets, a.nrows())])


def _whole_rows(matrix: fmpq_mat) -> list[list[fmpz]]:
    return [whole_multiple(row) for row in matrix.tolist()]


def _pivots(matrix: fmpz_mat, modulus: int | None) -> list[int]:
    """The columns that are independent of those before them."""
    echelon: fmpz_mat | nmod_mat
    if modulus is None:
        echelon, _, rank = matrix.rref()
    else:
        echelon, rank = nmod_mat(matrix, modulus).rref()
    pivots, column = [], 0
    for row in range(rank):
        while not echelon[row, column]:
            column += 1
        pivots.append(column)
    return pivots
