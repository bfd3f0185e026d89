"""Who suggests where the exact simplex starts, and when it is worth asking."""

from collections.abc import Callable
from typing import TypeAlias

from flint import fmpq

from exactqif.lp.vertex import Vertex

Guide: TypeAlias = Callable[[Vertex], Vertex]

# What a numerical library may raise. Interrupts and our own NoVerdict (a time-out) are not among them.
GUIDE_FAILURES = (ArithmeticError, ValueError, LookupError, TypeError, RuntimeError, ImportError, MemoryError)

# Up to these sizes (variables × constraints), exact pivots take less time than loading HiGHS does.
SMALL_RATIONAL = 3000
SMALL_IRRATIONAL = 200


def float_guide(start: Vertex) -> Vertex:
    """The vertex to which HiGHS leads, unless the program is small."""
    rows = start.form.rows
    size = start.form.variables * len(rows)
    if size <= SMALL_IRRATIONAL:
        return start
    if size <= SMALL_RATIONAL and all(isinstance(value, fmpq) for row in rows for value in row.values()):
        return start
    from exactqif.lp.highs import follow_highs

    return follow_highs(start)
