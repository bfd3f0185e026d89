"""Queries, and the rows of a query after a power. Why they are right: proofs/rules/pipelines.md."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import gcd
from typing import Any, TypeAlias

from exactqif.checker.channels import Channel, Power, Table, passed_on
from exactqif.checker.errors import require, require_room, require_within
from exactqif.checker.matrices import Matrix, name_of
from exactqif.checker.polynomials import Ring, bit_size, divided
from exactqif.checker.spaces import Space, fixed, head_count, members, multisets

Series: TypeAlias = dict[int, "Ring"]  # a polynomial in t: a coefficient for each degree


def series_of(terms: Iterable[tuple[int, Ring]]) -> Series:
    series: Series = {}
    for degree, coefficient in terms:
        series[degree] = series.get(degree, 0) + coefficient
    return series


def times(left: Series, right: Series) -> list[tuple[int, Ring]]:
    require_within("cells", len(left) * len(right))
    return [(i + j, a * b) for i, a in left.items() for j, b in right.items()]


def product_coefficients(factors: Iterable[tuple[Series, int]], degrees: Sequence[int]) -> list[Ring]:
    """The coefficients of F = Π p^count, from D·t·F' = N·F. The degrees ascend, and include all that F has."""
    shift, found, d, n = 0, Series({0: 1}), Series({0: 1}), Series()
    for series, count in factors:
        if count:
            lowest = min(degree for degree in series if series[degree])
            p = {degree - lowest: series[degree] for degree in series if series[degree]}
            shift, found[0] = shift + lowest * count, found[0] * p[0] ** count
            d, n = series_of(times(d, p)), series_of(times(n, p) + times(d, {i: count * i * p[i] for i in p}))
    for k in (degree - shift for degree in degrees if degree > shift):
        total = sum((n[i] - d[i] * (k - i)) * found[k - i] for i in d if i and k - i in found)
        found[k] = divided(total, d[0] * k)
    return [found.get(degree - shift, 0) for degree in degrees]


def possible_totals(weights: set[int], people: int) -> Sequence[int]:
    """Every sum of one weight for each person, ascending."""
    low, step = min(weights), gcd(*(weight - min(weights) for weight in weights)) or 1
    span = (max(weights) - low) // step
    if span * people > people ** min(len(weights) - 1, 10):
        return sorted({sum(map(int.__mul__, weights, counts)) for counts in multisets(len(weights), people)})
    require_within("cells", span * people)
    if span < len(weights):
        return range(low * people, max(weights) * people + 1, step)
    require_within("bits", span * people * people * len(weights))
    reached = 1  # bit i is set if the i-th step above the least total can be reached
    for _ in range(people):
        earlier, reached = reached, 0
        for weight in weights:
            reached |= earlier << (weight - low) // step
    return [low * people + step * i for i, bit in enumerate(reversed(f"{reached:b}")) if bit == "1"]


def merged(matrix: Matrix, targets: Sequence[Any], columns: Sequence[Any]) -> Matrix:
    """Each column is added into the column that its target names."""
    require_within("cells", len(matrix.rows) * len(columns))
    sums = [series_of(zip(targets, row, strict=True)) for row in matrix.rows]
    return Matrix([[row.get(column, 0) for column in columns] for row in sums], matrix.bottom)


class Query(Channel):
    """A channel followed by a function of the dataset that it reports."""

    source: Channel

    def result(self, member: Sequence[str]) -> str:
        raise NotImplementedError

    def true_value(self, member: Sequence[str]) -> str:
        """The query's result on a secret dataset, after the known people."""
        raise NotImplementedError

    @cached_property
    def matrix(self) -> Matrix:
        return merged(self.source.matrix, [self.result(m) for m in members(self.source.outputs)], self.outputs[0][0])

    def known_values(self) -> list[tuple[str, int]]:
        source = self.source
        all_seen = isinstance(source, Power) or '"known":' not in json.dumps(source.description)
        require(all_seen, "U2", "the query has a true value only if the known people come directly before it")
        return [(source.values[x], count) for x, count in source.known or []] if isinstance(source, Power) else []


class Lookup(Query):
    def __init__(self, text: str, source: Channel, results: dict[tuple[str, ...], str], outputs: list[str]) -> None:
        self.text, self.source, self.results = text, source, results
        self.inputs, self.outputs = source.inputs, [(outputs, 1)]

    def result(self, member: Sequence[str]) -> str:
        return self.results[tuple(member)]

    def true_value(self, member: Sequence[str]) -> str:
        dataset = (*(value for value, count in self.known_values() for _ in range(count)), *member)
        require(dataset in self.results, "U2", "the query is not defined on a secret dataset")
        return self.results[dataset]


class Tally(Query):
    """Adds a weight for each person. A histogram has no `weights` given: its counts are the digits of the total."""

    def __init__(self, text: str, source: Channel, weights: dict[str, int] | None) -> None:
        self.text, self.source, self.given, self.inputs = text, source, weights, source.inputs
        self.alphabet = list(dict.fromkeys(value for values, _ in source.outputs for value in values))
        require(weights is None or set(self.alphabet) <= set(weights), "C8", "a reported value has no weight")

    @cached_property
    def people(self) -> int:
        return head_count(self.source.outputs)

    @cached_property
    def weights(self) -> dict[str, int]:
        require_room(len(self.alphabet), 0 if self.given else len(self.alphabet) * bit_size(self.people))
        return self.given or {value: (self.people + 1) ** i for i, value in enumerate(reversed(self.alphabet))}

    def totals(self, space: Space) -> list[int]:
        reached = {0}
        for values, people in space:
            more = possible_totals({self.weights[value] for value in values}, fixed(people))
            require_within("cells", len(reached) * len(more))
            reached = {total + extra for total in reached for extra in more}
        return sorted(reached)

    def label(self, total: int) -> str:
        if self.given is not None:
            return str(total)
        return ",".join(str(total // self.weights[value] % (self.people + 1)) for value in self.alphabet)

    @cached_property
    def outputs(self) -> Space:
        return [([self.label(total) for total in self.totals(self.source.outputs)], 1)]

    def result(self, member: Sequence[str]) -> str:
        return self.label(sum(self.weights[value] for value in member))

    def true_weights(self, runs: list[tuple[str, int]]) -> int:
        weighed = sum(count for value, count in runs if value in self.weights) == sum(c for _, c in runs) == self.people
        require(weighed, "U2", "the query is not defined on a secret dataset")
        return sum(self.weights[value] * count for value, count in runs)

    def true_value(self, member: Sequence[str]) -> str:
        return self.label(self.true_weights(self.known_values() + [(value, 1) for value in member]))


class Survey(Tally):
    """A tally directly after a power."""

    source: Power

    def report(self) -> Channel:
        """One person's channel, with the outputs of equal weight merged."""
        targets = [(self.given or {}).get(value, value) for value in self.alphabet]
        columns = list(dict.fromkeys(targets))
        labels = [str(column) for column in columns]
        return Table("", self.source.person.inputs, [(labels, 1)], merged(self.source.person.matrix, targets, columns))

    def person_series(self) -> list[Series]:
        return [series_of(zip(map(self.weights.__getitem__, self.alphabet), r)) for r in self.source.person.matrix.rows]

    def rows_at(self, datasets: Sequence[Sequence[int]]) -> Matrix:
        """A dataset is given by how many people have each value."""
        bottom, series = self.source.person.matrix.bottom, self.person_series()
        degrees = self.totals(self.source.outputs)
        require_room(len(datasets) * len(degrees), self.people * bit_size(bottom))
        return Matrix([product_coefficients(zip(series, counts), degrees) for counts in datasets], bottom**self.people)

    @cached_property
    def matrix(self) -> Matrix:
        values, known = self.source.values, self.known_values()
        secrets = members(self.inputs) if self.source.known is None else [(value,) for value in values]
        others = {value: sum(count for each, count in known if each == value) for value in values}
        return self.rows_at([[others[value] + secret.count(value) for value in values] for secret in secrets])


def open_survey(channel: Channel) -> Survey:
    """The first stage, which must be a survey in which nobody is known."""
    first = channel.stages[0]
    require(isinstance(first, Survey) and first.source.known is None, "P1", "this needs power(...) and a named query")
    return first  # type: ignore[return-value]


def rows_at(channel: Channel, datasets: Sequence[Sequence[int]]) -> Matrix:
    return passed_on(open_survey(channel).rows_at(datasets), channel.stages)


def typical_datasets(channels: Sequence[Channel], people: int) -> tuple[list[list[int]], list[int]]:
    """One dataset for each different row, and the values that they use: the first of all that report alike."""
    reports = [open_survey(channel).report().matrix.rows for channel in channels]
    signatures = [[list(map(name_of, row)) for row in rows] for rows in zip(*reports, strict=True)]
    used = [x for x, signature in enumerate(signatures) if signatures.index(signature) == x]
    datasets = [dict(zip(used, counts)) for counts in multisets(len(used), people)]
    return [[counts.get(x, 0) for x in range(len(signatures))] for counts in datasets], used
