"""Who suggests a starting basis, and when it is worth asking."""

from collections.abc import Callable
from typing import TypeAlias

from flint import fmpq

from exactqif.lp.program import Basis, Program

Guide: TypeAlias = Callable[[Program], Basis | None]

# What a numerical library may raise. Interrupts and our own NoVerdict (a time-out) are not among them.
GUIDE_FAILURES = (ArithmeticError, ValueError, LookupError, TypeError, RuntimeError, ImportError, MemoryError)

# Up to these sizes (variables × constraints), exact pivots take less time than loading HiGHS does.
SMALL_RATIONAL = 2500
SMALL_IRRATIONAL = 200


def float_guide(program: Program) -> Basis | None:
    """The basis at which HiGHS stops, unless the program is small."""
    size = program.variables * len(program.constraints)
    if size <= SMALL_IRRATIONAL or (size <= SMALL_RATIONAL and _is_rational(program)):
        return None
    from exactqif.lp.highs import highs_basis

    return highs_basis(program)


def _is_rational(program: Program) -> bool:
    return all(isinstance(value, int | fmpq) for row in program.constraints for value in row.coefficients.values())
