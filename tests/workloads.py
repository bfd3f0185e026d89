"""Seeded refinement problems whose answers are known by construction.

square-N    B = A·W with A square, so W is the only witness
wide-N-M    A is N × M and W is dense, so B is deep inside the set of A's refinements
face-N-M    W has one or two entries a row, so B is on the boundary of that set
far-N-M     B is 1e-4 outside a vertex of that set
near-N-M    B is 1e-30 outside, which doubles cannot see
"""

from fractions import Fraction
from random import Random

from flint import fmpq, fmpq_mat

Matrix = list[list[Fraction]]

FAMILIES = ("square", "wide", "face", "far", "near")
OVERSHOOT = {"far": Fraction(1, 10**4), "near": Fraction(1, 10**30)}


def build(name: str, seed: int = 1) -> tuple[Matrix, Matrix, bool]:
    """A, B, and whether A is refined by B."""
    family, *sizes = name.split("-")
    if family not in FAMILIES:
        raise ValueError(f"{name} is in none of the families {', '.join(FAMILIES)}")
    secrets, outputs = int(sizes[0]), int(sizes[-1])
    rng = Random(seed)
    a = dense_channel(rng, secrets, outputs)
    if family in OVERSHOOT:
        return a, beyond_a_vertex(rng, a, OVERSHOOT[family]), False
    witness = (sparse_channel if family == "face" else dense_channel)(rng, outputs, secrets)
    return a, cascade(a, witness), True


def to_flint(matrix: Matrix) -> fmpq_mat:
    return fmpq_mat([[fmpq(entry.numerator, entry.denominator) for entry in row] for row in matrix])


def cascade(left: Matrix, right: Matrix) -> Matrix:
    product = to_flint(left) * to_flint(right)
    return [[Fraction(int(entry.p), int(entry.q)) for entry in row] for row in product.tolist()]


def stochastic(weights: list[list[int]]) -> Matrix:
    return [[Fraction(weight, total) for weight in row] for row, total in zip(weights, map(sum, weights))]


def dense_channel(rng: Random, rows: int, columns: int) -> Matrix:
    return stochastic([[rng.randint(1, 20) for _ in range(columns)] for _ in range(rows)])


def sparse_channel(rng: Random, rows: int, columns: int) -> Matrix:
    weights = [[0] * columns for _ in range(rows)]
    for y in range(rows):
        (second,) = rng.sample(range(columns), 1)
        weights[y][y % columns] += rng.randint(1, 9)
        weights[y][second] += rng.randint(1, 9)
    return stochastic(weights)


def beyond_a_vertex(rng: Random, a: Matrix, overshoot: Fraction) -> Matrix:
    """Post-process A as well as a random analyst can, then shift each row so that the analyst gains still more."""
    secrets = len(a)
    while True:
        draws = [[rng.randint(-50, 50) for _ in range(secrets)] for _ in range(secrets)]
        gain = [[draw - Fraction(sum(action), secrets) for draw in action] for action in draws]
        responses = [scores.index(max(scores)) for scores in zip(*cascade(gain, a))]
        actions = sorted(set(responses))
        if len(actions) > secrets // 2:
            break
    b = cascade(a, [[Fraction(action == response) for action in actions] for response in responses])
    for x in range(secrets):
        payoffs = [gain[action][x] for action in actions]
        b[x][payoffs.index(max(payoffs))] += overshoot
        b[x][payoffs.index(min(payoffs))] -= overshoot
    return b
