"""The benchmark's problems by name: the random families, and mechanisms at ε = ln 3 against ε = ln 2.

geometric-K     the truncated geometric mechanism on K values
count-N         the count of N people's binary randomised responses, a row for each true count
power-N         N people's randomised responses on three values
sum-N           the sum of those responses, a row for each dataset
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import prod

from tests.workloads import Matrix, build


def krr(values: int, ratio: int) -> Matrix:
    return [[Fraction(ratio if x == y else 1, ratio + values - 1) for y in range(values)] for x in range(values)]


def geometric(values: int, ratio: int) -> Matrix:
    decay = Fraction(1, ratio)
    weights = [1, *[1 - decay] * (values - 2), 1]
    return [[decay ** abs(x - y) * weights[y] / (1 + decay) for y in range(values)] for x in range(values)]


def distribution_of_sum(responses: Matrix) -> list[Fraction]:
    total = [Fraction(1)]
    for response in responses:
        following = [Fraction(0)] * (len(total) + len(response) - 1)
        for (i, first), (j, second) in product(enumerate(total), enumerate(response)):
            following[i + j] += first * second
        total = following
    return total


def binary_count(people: int, ratio: int) -> Matrix:
    no, yes = krr(2, ratio)
    return [distribution_of_sum([yes] * count + [no] * (people - count)) for count in range(people + 1)]


def ternary_power(people: int, ratio: int) -> Matrix:
    return [
        [prod(chances, start=Fraction(1)) for chances in product(*rows)]
        for rows in product(krr(3, ratio), repeat=people)
    ]


def ternary_sum(people: int, ratio: int) -> Matrix:
    return [distribution_of_sum(list(rows)) for rows in product(krr(3, ratio), repeat=people)]


MECHANISMS: dict[str, Callable[[int, int], Matrix]] = {
    "geometric": geometric,
    "count": binary_count,
    "power": ternary_power,
    "sum": ternary_sum,
}


def problem(name: str) -> tuple[Matrix, Matrix, bool]:
    """A, B, and whether A is refined by B. A random family takes its seed after a colon: `far-40-80:2`."""
    name, _, seed = name.partition(":")
    kind, _, size = name.partition("-")
    if kind not in MECHANISMS:
        return build(name, int(seed or 1))
    return MECHANISMS[kind](int(size), 3), MECHANISMS[kind](int(size), 2), kind != "sum" or int(size) == 1
