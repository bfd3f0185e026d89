"""The definitions, on lists of Fractions with every row written out. Nothing here comes from the package."""

from fractions import Fraction
from itertools import product
from math import inf, prod

from hypothesis import strategies as st


def table(text, denominator=1):
    """ "1 2; 3 4" as rows of Fractions."""
    return [[Fraction(cell) / denominator for cell in row.split()] for row in text.split(";")]


def times(left, right):
    return [[sum(a * b for a, b in zip(row, column)) for column in zip(*right)] for row in left]


def datasets(values, people):
    return list(product(range(values), repeat=people))


def power_rows(rows, people):
    return [
        [prod(rows[x][y] for x, y in zip(secret, report)) for report in datasets(len(rows[0]), people)]
        for secret in datasets(len(rows), people)
    ]


def queried(rows, people, function):
    """The results in order, and the rows of the power followed by the function."""
    results = [function(report) for report in datasets(len(rows[0]), people)]
    columns = sorted(set(results))
    return columns, times(power_rows(rows, people), [[int(result == each) for each in columns] for result in results])


def hamming_pairs(values, people):
    secrets = list(enumerate(datasets(values, people)))
    return [(i, j) for i, x in secrets for j, z in secrets if sum(a != b for a, b in zip(x, z)) == 1]


def all_pairs(count):
    return list(product(range(count), repeat=2))


def largest_ratio(rows, pairs):
    return max((p / q if q else inf for x, z in pairs for p, q in zip(rows[x], rows[z]) if p), default=1)


def largest_excess(rows, pairs, ratio):
    return max(sum(max(0, p - ratio * q) for p, q in zip(rows[x], rows[z])) for x, z in pairs)


def vulnerability(prior, rows, gain):
    return sum(max(sum(map(prod, zip(prior, column, action))) for action in gain) for column in zip(*rows))


def expected_loss(prior, rows, loss):
    return -vulnerability(prior, rows, [[-entry for entry in action] for action in loss])


def is_channel(rows):
    return all(sum(row) == 1 and min(row) >= 0 for row in rows)


def distributions(size):
    weights = st.lists(st.integers(0, 4), min_size=size, max_size=size).filter(any)
    return weights.map(lambda row: [Fraction(weight, sum(row)) for weight in row])


def channels(secrets, outputs):
    return st.lists(distributions(outputs), min_size=secrets, max_size=secrets)


@st.composite
def related_pairs(draw, secrets, outputs):
    """Half of them refine, since random pairs seldom do."""
    a = draw(channels(secrets, outputs))
    return a, draw(channels(secrets, outputs) | channels(outputs, outputs).map(lambda witness: times(a, witness)))
