"""The form that the simplex works on: A·x − s = 0, with every bound on an x or an s."""

from typing import TypeAlias

from flint import fmpq, fmpz

from exactqif.errors import BadInput
from exactqif.lp.program import Number, Program

# A sparse vector. It never holds a zero, so its keys are its support.
Vector: TypeAlias = dict[int, Number]

ZERO = fmpq(0)
ONE = fmpq(1)


def magnitude(number: Number) -> Number:
    return -number if number < 0 else number


def add_multiple(target: Vector, factor: Number, source: Vector) -> None:
    """target += factor·source, for a factor that is not zero."""
    for key, value in source.items():
        if key not in target:
            target[key] = factor * value
        elif total := target[key] + factor * value:
            target[key] = total
        else:
            del target[key]


class Form:
    """Columns 0 … variables − 1 are the program's own; column `variables + i` is the slack s[i]."""

    def __init__(self, program: Program) -> None:
        _require_well_formed(program)
        self.variables = program.variables
        self.rows = [
            {j: _exact(value) for j, value in constraint.coefficients.items() if value} | {self.variables + i: -ONE}
            for i, constraint in enumerate(program.constraints)
        ]
        self.columns: list[Vector] = [{} for _ in range(self.variables + len(self.rows))]
        for i, row in enumerate(self.rows):
            for j, value in row.items():
                self.columns[j][i] = value
        self.costs = {j: _exact(value) for j, value in program.objective.items() if value}
        intervals = [*map(program.interval, range(self.variables)), *(row.interval for row in program.constraints)]
        self.lower = [_exact(lower) for lower, _ in intervals]
        self.upper = [_exact(upper) for _, upper in intervals]

    def combine_rows(self, multipliers: Vector) -> Vector:
        total: Vector = {}
        for i, multiplier in multipliers.items():
            add_multiple(total, multiplier, self.rows[i])
        return total


def _exact(number: Number) -> Number:
    if isinstance(number, float):
        raise BadInput(f"a linear program holds the float {number}; give an exact number")
    return fmpq(number) if isinstance(number, int | fmpz) else number


def _require_well_formed(program: Program) -> None:
    for indexed in (program.objective, program.bounds, *(row.coefficients for row in program.constraints)):
        if indexed and not 0 <= min(indexed) <= max(indexed) < program.variables:
            raise BadInput(f"a linear program names a variable outside 0 … {program.variables - 1}")
    for row in program.constraints:
        if row.sense not in ("<=", "==", ">="):
            raise BadInput(f"a constraint has the sense {row.sense!r}; use '<=', '==' or '>='")
    for variable, (lower, upper) in program.bounds.items():
        if lower is not None and upper is not None and lower > upper:
            raise BadInput(f"variable {variable} has the lower bound {lower}, above its upper bound {upper}")
