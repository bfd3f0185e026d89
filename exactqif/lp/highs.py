"""HiGHS as a guide, with iterative refinement.

HiGHS stops within a tolerance. So it is shown the program from the exact vertex at which it stopped, with what is
still wrong there magnified to size 1, and it goes on from the same basis.
"""

import math
from itertools import accumulate

import highspy

from exactqif import notices
from exactqif.lp.form import ONE, Form, Vector, magnitude
from exactqif.lp.program import Basis, Number
from exactqif.lp.vertex import Vertex

OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "solver": "simplex",
    "presolve": "off",  # when presolve finds a program infeasible, it leaves no basis
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
    "small_matrix_value": 1e-12,
}
MAX_ROUNDS = 20
ITERATIONS_PER_COLUMN = 20
FAR = 10**9  # a magnified bound past this is dropped, and a magnified cost is capped at it

Status = highspy.HighsBasisStatus


def follow_highs(vertex: Vertex) -> Vertex:
    primal_zoom = dual_zoom = ONE
    for attempt in range(MAX_ROUNDS):
        reduced = vertex.reduced_costs()
        violations, improving = vertex.violations(), vertex.improving(reduced)
        if not violations and not improving:
            break
        notices.progress(f"floating-point simplex, round {attempt + 1}")
        # A side with no error keeps its zoom, or the next round would undo what the last one settled.
        primal_zoom, dual_zoom = _zoom(violations, primal_zoom), _zoom(improving, dual_zoom)
        basis = _run(vertex, _model(vertex, primal_zoom, {j: cost * dual_zoom for j, cost in reduced.items()}))
        if basis is None:
            break
        previous, vertex = vertex, Vertex(vertex.form, basis)
        if vertex.basis() == previous.basis():
            break
    return vertex


def _zoom(errors: Vector, otherwise: Number) -> Number:
    return ONE / max(map(magnitude, errors.values())) if errors else otherwise


def _run(vertex: Vertex, model: highspy.HighsLp) -> Basis | None:
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    # A count, unlike a time limit, gives the same basis on every run.
    for name, value in (OPTIONS | {"simplex_iteration_limit": ITERATIONS_PER_COLUMN * model.num_col_}).items():
        highs.setOptionValue(name, value)
    if highs.passModel(model) == highspy.HighsStatus.kError:
        return None
    highs.setBasis(_to_highs(vertex))
    highs.run()
    found = highs.getBasis()
    return _from_highs(vertex.form, found) if found.valid else None


def _model(vertex: Vertex, zoom: Number, costs: Vector) -> highspy.HighsLp:
    """The unknowns are zoom·(column − its value at the vertex). Slacks are columns, so that they can have costs."""
    form = vertex.form

    def distance(bound: Number | None, value: Number, unbounded: float) -> float:
        if bound is None:
            return unbounded
        gap = (bound - value) * zoom
        return float(gap) if -FAR < gap < FAR else unbounded

    model = highspy.HighsLp()
    model.num_col_, model.num_row_ = len(form.columns), len(form.rows)
    model.col_cost_ = [float(max(-FAR, min(costs[j], FAR))) if j in costs else 0.0 for j in range(len(form.columns))]
    model.col_lower_ = [distance(bound, value, -math.inf) for bound, value in zip(form.lower, vertex.values)]
    model.col_upper_ = [distance(bound, value, math.inf) for bound, value in zip(form.upper, vertex.values)]
    model.row_lower_ = model.row_upper_ = [0.0] * len(form.rows)
    model.a_matrix_.start_ = [0, *accumulate(map(len, form.columns))]
    model.a_matrix_.index_ = [i for column in form.columns for i in column]
    model.a_matrix_.value_ = [float(value) for column in form.columns for value in column.values()]
    return model


def _to_highs(vertex: Vertex) -> highspy.HighsBasis:
    def status(j: int) -> Status:
        if j in vertex.inverse.basic:
            return Status.kBasic
        if not vertex.can_move(j, -ONE):
            return Status.kLower
        return Status.kZero if vertex.can_move(j, ONE) else Status.kUpper

    basis = highspy.HighsBasis()
    basis.col_status = [status(j) for j in range(len(vertex.values))]
    basis.row_status = [Status.kLower] * len(vertex.form.rows)
    basis.valid, basis.alien = True, False
    return basis


def _from_highs(form: Form, found: highspy.HighsBasis) -> Basis:
    columns = found.col_status
    basic = {j for j, status in enumerate(columns) if status == Status.kBasic}
    basic.update(form.variables + i for i, status in enumerate(found.row_status) if status == Status.kBasic)
    return Basis(frozenset(basic), frozenset(j for j, status in enumerate(columns) if status == Status.kUpper))
