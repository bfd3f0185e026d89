"""The max-case and privacy orders, on two matrices with the same rows. Why they suffice: proofs/rules/orders.md."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from exactqif.checker.errors import require
from exactqif.checker.matrices import Matrix, Number, require_equal
from exactqif.checker.reader import Reader
from exactqif.checker.shapes import fields, items, position


def check_hull(a: Matrix, b: Matrix, evidence: Any, reader: Reader) -> None:
    """Every column of B is a non-negative combination of the columns of A."""
    _, rows = fields(evidence, "rule weights")
    weights = reader.nonnegative(rows, (a.shape[1], b.shape[1]), "O1", "the weights")
    require_equal(a @ weights, b, "O2", "A times the weights, which should be B")


def check_outside(a: Matrix, b: Matrix, evidence: Any, reader: Reader) -> None:
    """A hyperplane has every column of A on one side, and a column of B strictly on the other."""
    _, row = fields(evidence, "rule combination")
    u = reader.matrix([row], 1, len(a.rows))
    require(not any(entry > 0 for entry in (u @ a).rows[0]), "O3", "u·A has a positive entry")
    require(any(entry > 0 for entry in (u @ b).rows[0]), "O4", "u·B has no positive entry")


def largest_ratio(matrix: Matrix, groups: Iterable[Sequence[int]]) -> Number:
    """The largest C[x,y]/C[x',y] for x and x' in one group. It is infinity if its bottom is 0."""
    largest = Number(1)
    for group in groups:
        for column in matrix.picked(group).columns():
            largest = max(largest, Number(max(column), min(column)))
    return largest


def check_every_pair(a: Matrix, b: Matrix, evidence: Any, reader: Reader) -> None:
    fields(evidence, "rule")
    pairs = combinations(range(len(a.rows)), 2)
    worse = [pair for pair in pairs if largest_ratio(a, [pair]) < largest_ratio(b, [pair])]
    require(not worse, "O5", f"B has the larger ratio on the rows {worse[:1]}, counted from 0")


def check_one_pair(a: Matrix, b: Matrix, evidence: Any, reader: Reader) -> None:
    _, rows = fields(evidence, "rule rows")
    pair = [position(row, range(len(a.rows)), "the index of a row") for row in items(rows, 2)]
    mine, theirs = largest_ratio(a, [pair]), largest_ratio(b, [pair])
    require(mine < theirs, "O6", f"on this pair the ratio of A, {mine}, is not below that of B, {theirs}")
