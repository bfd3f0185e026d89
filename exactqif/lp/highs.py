"""A starting basis from HiGHS, in floating point."""

import math

import highspy

from exactqif import notices
from exactqif.lp.program import Basis, Interval, Number, Program

OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "solver": "simplex",
    "presolve": "off",  # when presolve finds a program infeasible, it leaves no basis
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
    "small_matrix_value": 1e-12,
}
ITERATIONS_PER_DIMENSION = 50


def highs_basis(program: Program) -> Basis | None:
    notices.progress("looking for a starting basis in floating point")
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    for name, value in OPTIONS.items():
        highs.setOptionValue(name, value)
    # A count, unlike a time limit, gives the same basis on every run.
    dimensions = program.variables + len(program.constraints)
    highs.setOptionValue("simplex_iteration_limit", ITERATIONS_PER_DIMENSION * dimensions)
    if highs.passModel(_model(program)) == highspy.HighsStatus.kError:
        return None
    highs.run()
    found = highs.getBasis()
    if not found.valid:
        return None
    statuses = [*found.col_status, *found.row_status]
    return Basis(
        frozenset(j for j, status in enumerate(statuses) if status == highspy.HighsBasisStatus.kBasic),
        frozenset(j for j, status in enumerate(statuses) if status == highspy.HighsBasisStatus.kUpper),
    )


def _model(program: Program) -> highspy.HighsLp:
    """The program in doubles, with each row and the objective scaled to a largest entry of 1."""
    starts, indices, values, row_intervals = [0], [], [], []
    for row in program.constraints:
        scaled, scale = _scaled(list(row.coefficients.values()))
        indices += list(row.coefficients)
        values += scaled
        starts.append(len(indices))
        row_intervals.append(_interval(row.interval, scale))
    column_intervals = [_interval(program.interval(j), 1.0) for j in range(program.variables)]
    model = highspy.HighsLp()
    model.num_col_, model.num_row_ = program.variables, len(program.constraints)
    model.col_cost_ = _scaled([program.objective.get(j, 0) for j in range(program.variables)])[0]
    model.col_lower_ = [lower for lower, _ in column_intervals]
    model.col_upper_ = [upper for _, upper in column_intervals]
    model.row_lower_ = [lower for lower, _ in row_intervals]
    model.row_upper_ = [upper for _, upper in row_intervals]
    model.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    model.a_matrix_.start_, model.a_matrix_.index_, model.a_matrix_.value_ = starts, indices, values
    return model


def _scaled(numbers: list[Number]) -> tuple[list[float], float]:
    doubles = [float(number) for number in numbers]
    scale = max(map(abs, doubles), default=0.0) or 1.0
    return [double / scale for double in doubles], scale


def _interval(interval: Interval, scale: float) -> tuple[float, float]:
    lower, upper = interval
    return -math.inf if lower is None else float(lower) / scale, math.inf if upper is None else float(upper) / scale
