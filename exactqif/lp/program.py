"""A linear program, and the three answers that it can have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

# An int, an fmpq, or an element of any exact ordered field that mixes with them.
Number: TypeAlias = Any
Interval: TypeAlias = tuple[Number | None, Number | None]


@dataclass(frozen=True)
class Constraint:
    """Σ coefficients[j]·x[j] compared with `bound`."""

    coefficients: Mapping[int, Number]
    sense: Literal["<=", "==", ">="]
    bound: Number

    @property
    def interval(self) -> Interval:
        return (None if self.sense == "<=" else self.bound, None if self.sense == ">=" else self.bound)


@dataclass(frozen=True)
class Program:
    """Minimise objective·x. A variable with no entry in `bounds` is at least 0; None is no bound."""

    variables: int
    constraints: Sequence[Constraint]
    objective: Mapping[int, Number] = field(default_factory=dict)
    bounds: Mapping[int, Interval] = field(default_factory=dict)

    def interval(self, variable: int) -> Interval:
        return self.bounds.get(variable, (0, None))


@dataclass(frozen=True)
class Basis:
    """A vertex. The index `variables + i` stands for the left-hand side of constraint i.

    What is not basic rests on a bound: the upper one if it is in `at_upper` or there is no lower one.
    """

    basic: frozenset[int]
    at_upper: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Optimal:
    """The reduced costs are objective − Aᵀ·dual, so `dual` is ≥ 0 on ">=" rows and ≤ 0 on "<=" rows."""

    value: Number
    primal: list[Number]
    dual: list[Number]
    basis: Basis


@dataclass(frozen=True)
class Infeasible:
    """Multipliers, signed like a dual, with farkas·A·x < farkas·b for every x within the bounds."""

    farkas: list[Number]


@dataclass(frozen=True)
class Unbounded:
    """point + t·ray is feasible for every t ≥ 0, and the objective falls as t grows."""

    point: list[Number]
    ray: list[Number]


Answer: TypeAlias = Optimal | Infeasible | Unbounded
