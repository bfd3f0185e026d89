"""Integer bounds on 2^precision times a power of e or of a root. Every rounding is outward."""

from functools import lru_cache

Bounds = tuple[int, int]


def bounded_product(a: Bounds, b: Bounds, precision: int) -> Bounds:
    return a[0] * b[0] >> precision, -(-a[1] * b[1] >> precision)


@lru_cache(maxsize=10_000)
def bounded_power(base: Bounds, exponent: int, precision: int) -> Bounds:
    result = 1 << precision, 1 << precision
    for bit in f"{exponent:b}":
        result = bounded_product(result, result, precision)
        if bit == "1":
            result = bounded_product(result, base, precision)
    return result


@lru_cache(maxsize=1000)
def bounded_root(base: int | None, index: int, precision: int) -> Bounds:
    """The index-th root of a whole number base ≥ 1, or of e if the base is None."""
    if base is None:
        # Taylor's series. Each term is rounded down by less than 1, and the tail after a term below 1 is below 2.
        term, low, count = 1 << precision, 0, 0
        while term:
            low, count = low + term, count + 1
            term //= count * index
        return low, low + count + 2
    # The root is at most 1 + (base - 1)/index, and below 2^(bits/index).
    low, target = 1 << precision, base << precision
    high = min(low + (target - low) // index + 1, low << base.bit_length() // index + 1)
    while high - low > 1:
        middle = (low + high) // 2
        below, above = bounded_power((middle, middle), index, precision)
        if below <= target <= above:
            break
        low, high = (middle, high) if above < target else (low, middle)
    return low, high
