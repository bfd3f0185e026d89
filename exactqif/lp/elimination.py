"""Sparse Gaussian elimination over any exact field."""

from typing import NamedTuple

from exactqif.lp.form import Vector, add_multiple
from exactqif.lp.program import Number


class Step(NamedTuple):
    row: int
    column: int
    pivot: Number
    rest: Vector  # the pivot row without its pivot
    multipliers: Vector  # how much of the pivot row was taken from each later row


class Elimination:
    """The LU factors of a largest non-singular submatrix of `rows`, which it consumes."""

    def __init__(self, rows: dict[int, Vector]) -> None:
        rows = {i: row for i, row in rows.items() if row}
        holders: dict[int, set[int]] = {}
        for i, row in rows.items():
            for j in row:
                holders.setdefault(j, set()).add(i)
        self.steps: list[Step] = []
        while rows:
            self.steps.append(_eliminate(rows, holders, *_sparsest_pivot(rows, holders)))

    def solve(self, right: Vector) -> Vector:
        """x with M·x = right, on the pivot rows."""
        right = dict(right)
        for step in self.steps:
            if step.row in right:
                add_multiple(right, -right[step.row], step.multipliers)
        solution: Vector = {}
        for step in reversed(self.steps):
            if total := _less_product(right.get(step.row, 0), step.rest, solution):
                solution[step.column] = total / step.pivot
        return solution

    def solve_transposed(self, right: Vector) -> Vector:
        """y with y·M = right, on the pivot columns."""
        right = dict(right)
        solution: Vector = {}
        for step in self.steps:
            if step.column in right:
                solution[step.row] = right[step.column] / step.pivot
                add_multiple(right, -solution[step.row], step.rest)
        for step in reversed(self.steps):
            if total := _less_product(solution.pop(step.row, 0), step.multipliers, solution):
                solution[step.row] = total
        return solution


def _less_product(total: Number, left: Vector, right: Vector) -> Number:
    for key, value in left.items():
        if key in right:
            total = total - value * right[key]
    return total


def _sparsest_pivot(rows: dict[int, Vector], holders: dict[int, set[int]]) -> tuple[int, int]:
    """Markowitz's rule, on the shortest row and the shortest column. Exact pivots need no test of size."""
    _, row = min(zip(map(len, rows.values()), rows))
    _, column = min(zip(map(len, holders.values()), holders))
    candidates = [(row, j) for j in rows[row]] + [(i, column) for i in holders[column]]
    return min(candidates, key=lambda place: ((len(rows[place[0]]) - 1) * (len(holders[place[1]]) - 1), place))


def _eliminate(rows: dict[int, Vector], holders: dict[int, set[int]], row: int, column: int) -> Step:
    rest = rows.pop(row)
    pivot = rest.pop(column)
    multipliers: Vector = {}
    for i in holders.pop(column) - {row}:
        other = rows[i]
        multipliers[i] = other.pop(column) / pivot
        add_multiple(other, -multipliers[i], rest)
        for j in rest:
            if j in other:
                holders[j].add(i)
            else:
                holders[j].discard(i)
        if not other:
            del rows[i]
    for j in rest:
        holders[j].discard(row)
        if not holders[j]:
            del holders[j]
    return Step(row, column, pivot, rest, multipliers)
