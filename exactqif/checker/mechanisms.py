"""The named mechanisms, rebuilt from their definitions. The ratio is a/b ≥ 1. See proofs/rules/channels.md."""

import json
from itertools import combinations, product
from math import comb, prod
from typing import Any

from exactqif.checker.channels import Channel, Table
from exactqif.checker.errors import require, require_room
from exactqif.checker.matrices import Matrix, normalised
from exactqif.checker.polynomials import Ring, bit_size
from exactqif.checker.reader import Reader
from exactqif.checker.shapes import fields, label_list, whole

MECHANISM_KEYS = {
    "krr": "ratio",
    "geometric": "ratio",
    "over_truncated_geometric": "ratio size",
    "subset_selection": "ratio size",
    "optimized_unary": "ratio",
    "symmetric_unary": "half_ratio",
    "exponential": "half_ratio",
    "identity": "",
}


def mechanism(description: Any, reader: Reader) -> Channel:
    kind, values, *parameters = fields(description, f"kind values {MECHANISM_KEYS[description['kind']]}")
    values, ratio = label_list(values), reader.number(parameters[0] if parameters else "1")
    k, a, b = len(values), ratio.top, ratio.bottom
    size = whole(parameters[1], 1) if len(parameters) == 2 else k
    require(reader.sign(a - b) >= 0, "C3", f"the ratio of {kind} is not shown to be at least 1")
    require(size <= k and (size > 1 or "geometric" not in kind), "C7", f"{kind} on {k} values has no size {size}")
    subsets = comb(k, min(size, abs(k - size), 99))
    width = 2 ** min(k, 99) if "unary" in kind else subsets if kind == "subset_selection" else k
    require_room(k * width, bit_size(a) * (1 if kind in ("krr", "identity") else k))
    outputs = values[:size]
    if kind in ("identity", "krr"):
        matrix = normalised([a if x == y else b * (kind == "krr") for y in range(k)] for x in range(k))
    elif kind == "subset_selection":
        outputs = ["".join("01"[x in subset] for x in range(k)) for subset in combinations(range(k), size)]
        matrix = normalised([a if bits[x] == "1" else b for bits in outputs] for x in range(k))
    elif "unary" in kind:
        outputs = ["".join(bits) for bits in product("01", repeat=k)]
        cold: dict[str, Ring] = {"0": a, "1": b}
        hot: dict[str, Ring] = {"0": b, "1": a} if kind == "symmetric_unary" else {"0": 1, "1": 1}
        matrix = normalised(
            [prod((hot if i == x else cold)[bit] for i, bit in enumerate(bits)) for bits in outputs] for x in range(k)
        )
    else:
        decay = [a ** (k - distance) * b**distance for distance in range(k + 1)]  # a^k·(b/a)^distance
        exponential = ([decay[abs(x - y)] for y in range(k)] for x in range(k))
        matrix = normalised(exponential) if kind == "exponential" else clamped_geometric(decay, a, b, size)
    shown_values = k if values == [str(x) for x in range(k)] else json.dumps(values)
    arguments = [f"{key}={text}" for key, text in zip(MECHANISM_KEYS[kind].split(), parameters)]
    return Table(f"{kind}({', '.join([str(shown_values), *arguments])})", [(values, 1)], [(outputs, 1)], matrix)


def clamped_geometric(decay: list[Ring], a: Ring, b: Ring, size: int) -> Matrix:
    """Two-sided geometric noise, clamped to 0 … size-1. It is d steps or more upward with chance (b/a)^d·a/(a+b)."""
    one = decay[0] * (a + b)
    rows = []
    for x in range(len(decay) - 1):
        at_least = [one, *(decay[y - x] * a if y >= x else one - decay[x - y + 1] * a for y in range(1, size)), 0]
        rows.append([at_least[y] - at_least[y + 1] for y in range(size)])
    return Matrix(rows, one)
