"""A basis with the exact value of every column. It need not be feasible."""

from exactqif.lp.form import ONE, ZERO, Form, Vector, add_multiple
from exactqif.lp.inverse import BasisInverse
from exactqif.lp.program import Basis, Number


class Vertex:
    def __init__(self, form: Form, start: Basis) -> None:
        self.form = form
        self.inverse = BasisInverse(form, start.basic)
        self.values = [ZERO] * len(form.columns)
        resting: Vector = {}
        for j, column in enumerate(form.columns):
            if j not in self.inverse.basic and (value := self._resting_value(j, j in start.at_upper)):
                self.values[j] = value
                add_multiple(resting, -value, column)
        for j, value in self.inverse.express(resting).items():
            self.values[j] = value

    def _resting_value(self, j: int, prefer_upper: bool) -> Number:
        lower, upper = self.form.lower[j], self.form.upper[j]
        if upper is not None and (prefer_upper or lower is None):
            return upper
        return ZERO if lower is None else lower

    def basis(self) -> Basis:
        basic = frozenset(self.inverse.basic)
        at_upper = (j for j in range(len(self.values)) if j not in basic and not self.can_move(j, ONE))
        return Basis(basic, frozenset(at_upper))

    def violation(self, j: int) -> Number:
        """How far column j is above its upper bound or, if negative, below its lower one."""
        value, lower, upper = self.values[j], self.form.lower[j], self.form.upper[j]
        if lower is not None and value < lower:
            return value - lower
        if upper is not None and value > upper:
            return value - upper
        return ZERO

    def violations(self) -> Vector:
        return {j: excess for j in self.inverse.basic if (excess := self.violation(j))}

    def reduced_costs(self) -> Vector:
        reduced = dict(self.form.costs)
        add_multiple(reduced, -ONE, self.form.combine_rows(self.inverse.multipliers(self.form.costs)))
        return reduced

    def improving(self, reduced: Vector) -> Vector:
        """The reduced costs of the columns that can lower the objective."""
        return {j: cost for j, cost in reduced.items() if self.can_move(j, -cost)}

    def bound_ahead(self, j: int, direction: Number) -> Number | None:
        return self.form.upper[j] if direction > 0 else self.form.lower[j]

    def can_move(self, j: int, direction: Number) -> bool:
        bound = self.bound_ahead(j, direction)
        return bound is None or bool(self.values[j] != bound)

    def move(self, entering: int, change: Number, expressed: Vector) -> None:
        """Change one column that is not basic, and let the basic ones follow."""
        if change:
            self.values[entering] = self.values[entering] + change
            for j, weight in expressed.items():
                self.values[j] = self.values[j] - change * weight
