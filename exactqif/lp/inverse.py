"""Solving with a basis matrix, as it changes one column at a time."""

from collections.abc import Iterable

from exactqif.lp.elimination import Elimination
from exactqif.lp.form import Form, Vector, add_multiple

# Every solve pays for every stored exchange, so past this many times the size of the factors, they are redone.
STORED_PER_FACTORED = 4


class BasisInverse:
    """The inverse of a basis, as LU factors followed by the exchanges made since.

    Any set of columns will do for `wanted`: dependent ones are dropped, and slacks fill the gaps. Only the rows
    whose slack is not basic are factored, so thousands of loose inequalities cost little.
    """

    def __init__(self, form: Form, wanted: Iterable[int]) -> None:
        self._form = form
        self._factor(set(wanted))

    def _factor(self, wanted: set[int]) -> None:
        form = self._form
        self._kernel = Elimination(
            {
                i: {j: value for j, value in row.items() if j in wanted}
                for i, row in enumerate(form.rows)
                if form.variables + i not in wanted
            }
        )
        tight = {step.row for step in self._kernel.steps}
        self._exchanges: list[tuple[int, int, Vector]] = []
        size = sum(1 + len(step.rest) + len(step.multipliers) for step in self._kernel.steps)
        self._allowance = STORED_PER_FACTORED * (size + len(form.rows))
        self.basic = {step.column for step in self._kernel.steps}
        self.basic.update(form.variables + i for i in range(len(form.rows)) if i not in tight)

    def express(self, column: Vector) -> Vector:
        """The combination of basic columns that equals `column`."""
        form = self._form
        weights = self._kernel.solve(column)
        excess = {i: -value for i, value in column.items()}
        for j, weight in weights.items():
            add_multiple(excess, weight, form.columns[j])
        weights.update((form.variables + i, value) for i, value in excess.items())
        for entering, leaving, expressed in self._exchanges:
            if leaving in weights:
                weight = weights[leaving] / expressed[leaving]
                add_multiple(weights, -weight, expressed)
                weights[entering] = weight
        return weights

    def multipliers(self, costs: Vector) -> Vector:
        """The combination of rows that equals `costs` on every basic column."""
        form = self._form
        costs = {j: cost for j, cost in costs.items() if j in self.basic}
        for entering, leaving, expressed in reversed(self._exchanges):
            total = costs.pop(entering, 0)
            for j, cost in costs.items():
                if j in expressed:
                    total = total - cost * expressed[j]
            if total:
                costs[leaving] = total / expressed[leaving]
        loose = {j - form.variables: -cost for j, cost in costs.items() if j >= form.variables}
        for i, multiplier in loose.items():
            add_multiple(costs, -multiplier, form.rows[i])
        return loose | self._kernel.solve_transposed(costs)

    def exchange(self, entering: int, leaving: int, expressed: Vector) -> None:
        """Swap two columns; `expressed` is the entering one in terms of the old basis."""
        self.basic.remove(leaving)
        self.basic.add(entering)
        self._exchanges.append((entering, leaving, expressed))
        self._allowance -= len(expressed)
        if self._allowance < 0:
            self._factor(self.basic)
