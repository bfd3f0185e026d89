"""Exact linear programming. Floating point may suggest where to start; exact arithmetic decides."""

from exactqif.lp.guide import GUIDE_FAILURES, Guide, float_guide
from exactqif.lp.program import Answer, Basis, Constraint, Infeasible, Number, Optimal, Program, Unbounded
from exactqif.lp.solver import solve

__all__ = [
    "GUIDE_FAILURES",
    "Answer",
    "Basis",
    "Constraint",
    "Guide",
    "Infeasible",
    "Number",
    "Optimal",
    "Program",
    "Unbounded",
    "float_guide",
    "solve",
]
