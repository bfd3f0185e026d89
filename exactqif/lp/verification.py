"""Each answer of the simplex, checked against the program as it was given."""

from collections.abc import Mapping, Sequence

from exactqif.lp.program import Answer, Infeasible, Interval, Number, Optimal, Program


def is_correct(program: Program, answer: Answer) -> bool:
    if isinstance(answer, Optimal):
        floor = _proved_floor(program, program.objective, answer.dual)
        return (
            _is_feasible(program, answer.primal)
            and floor is not None
            and bool(floor == answer.value == _dot(program.objective, answer.primal))
        )
    if isinstance(answer, Infeasible):
        floor = _proved_floor(program, {}, answer.farkas)
        return floor is not None and bool(floor > 0)
    return (
        _is_feasible(program, answer.point)
        and _is_feasible(program, answer.ray, as_direction=True)
        and bool(_dot(program.objective, answer.ray) < 0)
    )


def _dot(coefficients: Mapping[int, Number], point: Sequence[Number]) -> Number:
    return sum(value * point[j] for j, value in coefficients.items())


def _is_feasible(program: Program, point: Sequence[Number], as_direction: bool = False) -> bool:
    def within(value: Number, interval: Interval) -> bool:
        lower, upper = interval
        return (lower is None or value >= (0 if as_direction else lower)) and (
            upper is None or value <= (0 if as_direction else upper)
        )

    return (
        len(point) == program.variables
        and all(within(value, program.interval(j)) for j, value in enumerate(point))
        and all(within(_dot(row.coefficients, point), row.interval) for row in program.constraints)
    )


def _proved_floor(program: Program, objective: Mapping[int, Number], multipliers: Sequence[Number]) -> Number | None:
    """The lower bound on objective·x over feasible x that `multipliers` prove, if they prove one.

    objective·x = multipliers·(A·x) + reduced·x, and each term is least at one end of its interval.
    """
    if len(multipliers) != len(program.constraints):
        return None
    reduced = dict(objective)
    terms: list[tuple[Number, Interval]] = []
    for multiplier, row in zip(multipliers, program.constraints):
        if multiplier:
            terms.append((multiplier, row.interval))
            for j, value in row.coefficients.items():
                reduced[j] = reduced.get(j, 0) - multiplier * value
    terms += [(cost, program.interval(j)) for j, cost in reduced.items() if cost]
    floor: Number = 0
    for weight, (lower, upper) in terms:
        end = lower if weight > 0 else upper
        if end is None:
            return None
        floor = floor + weight * end
    return floor
