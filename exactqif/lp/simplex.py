"""The exact revised simplex: dual pivots until the vertex is feasible, then primal pivots until it is optimal."""

import random

from flint import fmpq

from exactqif import notices
from exactqif.errors import NoVerdict
from exactqif.lp.form import ONE, ZERO, Form, Vector, add_multiple
from exactqif.lp.inverse import BasisInverse
from exactqif.lp.program import Answer, Basis, Infeasible, Number, Optimal, Unbounded

# After this many pivots in a row without progress, Bland's rule takes over until there is some. Progress never
# returns to an earlier basis, and Bland's rule never does, so the simplex ends.
PATIENCE = 30
PIVOTS_BETWEEN_NOTICES = 50


class Simplex:
    def __init__(self, form: Form, start: Basis, max_pivots: int | None) -> None:
        self.form = form
        self.max_pivots = max_pivots
        self.pivots = 0
        self.stalled = 0
        self.inverse = BasisInverse(form, start.basic)
        self.values = [ZERO] * len(form.columns)
        resting: Vector = {}
        for j, column in enumerate(form.columns):
            if j not in self.inverse.basic and (value := self._resting_value(j, j in start.at_upper)):
                self.values[j] = value
                add_multiple(resting, -value, column)
        for j, value in self.inverse.express(resting).items():
            self.values[j] = value

    def run(self) -> Answer:
        return self._reach_feasibility() or self._reach_optimality()

    def _reach_feasibility(self) -> Infeasible | None:
        violations = {j: excess for j in self.inverse.basic if (excess := self._violation(j))}
        reduced = self._costs_that_make_the_start_optimal() if violations else {}
        while violations:
            leaving = self._choose(violations)
            multipliers = self.inverse.multipliers({leaving: ONE if violations[leaving] > 0 else -ONE})
            # Raising column j by 1 takes row[j] off the size of the violation.
            row = self.form.combine_rows(multipliers)
            ratios = [
                (reduced.get(j, ZERO) / rate, j) for j, rate in row.items() if j != leaving and self._can_move(j, rate)
            ]
            if not ratios:
                return Infeasible(self._per_row(multipliers))
            ratio, entering = min(ratios)
            self._count_pivot(progress=bool(ratio))
            if ratio:
                add_multiple(reduced, -ratio, row)
            expressed = self.inverse.express(self.form.columns[entering])
            self._move(entering, violations[leaving] / expressed[leaving], expressed)
            self.inverse.exchange(entering, leaving, expressed)
            for j in (entering, *expressed):
                violations.pop(j, None)
                if excess := self._violation(j):
                    violations[j] = excess
        return None

    def _reach_optimality(self) -> Optimal | Unbounded:
        self.stalled = 0
        reduced = self._reduced_costs()
        while improving := {j: cost for j, cost in reduced.items() if self._can_move(j, -cost)}:
            entering = self._choose(improving)
            sign = -ONE if reduced[entering] > 0 else ONE
            expressed = self.inverse.express(self.form.columns[entering])
            direction = {j: -sign * weight for j, weight in expressed.items()} | {entering: sign}
            stops = [
                ((bound - self.values[j]) / rate, j)
                for j, rate in direction.items()
                if (bound := self._bound_ahead(j, rate)) is not None
            ]
            if not stops:
                variables = range(self.form.variables)
                return Unbounded([self.values[j] for j in variables], [direction.get(j, ZERO) for j in variables])
            distance, leaving = min(stops)
            self._count_pivot(progress=bool(distance))
            self._move(entering, sign * distance, expressed)
            if leaving != entering:
                row = self.form.combine_rows(self.inverse.multipliers({leaving: ONE}))
                add_multiple(reduced, -reduced[entering] / row[entering], row)
                self.inverse.exchange(entering, leaving, expressed)
        return self._optimum(reduced)

    def _optimum(self, reduced: Vector) -> Optimal:
        form, basic = self.form, self.inverse.basic
        at_upper = (j for j, bound in enumerate(form.upper) if bound is not None and self.values[j] == bound)
        return Optimal(
            value=sum((cost * self.values[j] for j, cost in form.costs.items()), ZERO),
            primal=self.values[: form.variables],
            dual=[reduced.get(j, ZERO) for j in range(form.variables, len(form.columns))],
            basis=Basis(frozenset(basic), frozenset(at_upper) - basic),
        )

    def _reduced_costs(self) -> Vector:
        reduced = dict(self.form.costs)
        add_multiple(reduced, -ONE, self.form.combine_rows(self.inverse.multipliers(self.form.costs)))
        return reduced

    def _costs_that_make_the_start_optimal(self) -> Vector:
        """Any costs serve to find a feasible vertex. True ones are kept where they fit, so a good start stays good.

        The others become small and unequal, because dual pivots stall on ties.
        """
        true = self._reduced_costs()
        draw = random.Random(0)
        reduced: Vector = {}
        for j in range(len(self.form.columns)):
            if j in self.inverse.basic:
                continue
            rises, falls = self._can_move(j, ONE), self._can_move(j, -ONE)
            if j in true and not self._can_move(j, -true[j]):
                reduced[j] = true[j]
            elif rises != falls:
                reduced[j] = fmpq(draw.randrange(2**10, 2**11) * (1 if rises else -1), 2**40)
        return reduced

    def _choose(self, candidates: Vector) -> int:
        if self.stalled >= PATIENCE:
            return min(candidates)
        return max(candidates, key=lambda j: candidates[j] if candidates[j] > 0 else -candidates[j])

    def _count_pivot(self, progress: bool) -> None:
        if self.max_pivots is not None and self.pivots >= self.max_pivots:
            raise NoVerdict(f"the simplex reached its limit of {self.max_pivots:,} pivots")
        self.pivots += 1
        self.stalled = 0 if progress else self.stalled + 1
        if self.pivots % PIVOTS_BETWEEN_NOTICES == 0:
            notices.progress(f"exact simplex, pivot {self.pivots:,}")

    def _move(self, entering: int, change: Number, expressed: Vector) -> None:
        if change:
            self.values[entering] = self.values[entering] + change
            for j, weight in expressed.items():
                self.values[j] = self.values[j] - change * weight

    def _resting_value(self, j: int, prefer_upper: bool) -> Number:
        lower, upper = self.form.lower[j], self.form.upper[j]
        if upper is not None and (prefer_upper or lower is None):
            return upper
        return ZERO if lower is None else lower

    def _violation(self, j: int) -> Number:
        """How far column j is above its upper bound or, if negative, below its lower one."""
        value, lower, upper = self.values[j], self.form.lower[j], self.form.upper[j]
        if lower is not None and value < lower:
            return value - lower
        if upper is not None and value > upper:
            return value - upper
        return ZERO

    def _bound_ahead(self, j: int, direction: Number) -> Number | None:
        return self.form.upper[j] if direction > 0 else self.form.lower[j]

    def _can_move(self, j: int, direction: Number) -> bool:
        bound = self._bound_ahead(j, direction)
        return bound is None or bool(self.values[j] != bound)

    def _per_row(self, multipliers: Vector) -> list[Number]:
        return [multipliers.get(i, ZERO) for i in range(len(self.form.rows))]
