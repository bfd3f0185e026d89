"""Channels as a claim describes them. They are written out only when a rule asks for their matrix."""

import json
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any

from exactqif.checker.errors import require
from exactqif.checker.matrices import Matrix
from exactqif.checker.reader import FREE_POWER, Reader
from exactqif.checker.shapes import any_items, items, position, whole
from exactqif.checker.spaces import Space, fixed, labels_of, matching, members


class Channel:
    text: str  # as a statement shows it
    inputs: Space
    description: Any = None
    reader: Reader

    @cached_property
    def outputs(self) -> Space:
        raise NotImplementedError

    @cached_property
    def matrix(self) -> Matrix:
        raise NotImplementedError

    @cached_property
    def stages(self) -> Sequence["Channel"]:
        return [self]

    def matrix_for(self, space: Space) -> Matrix:
        """The rows in the order of the space's labels."""
        return self.matrix.picked(matching(space, self.inputs))

    def is_same(self, other: "Channel") -> bool:
        """Whether both have one description, in which eps, if it occurs, means the same."""
        text = json.dumps(self.description, sort_keys=True)
        same_eps = self.reader is other.reader or not FREE_POWER.search(text)
        return self.description is not None and text == json.dumps(other.description, sort_keys=True) and same_eps


class Table(Channel):
    def __init__(self, text: str, inputs: Space, outputs: Space, matrix: Matrix) -> None:
        self.text, self.inputs, self.outputs, self.matrix = text, inputs, outputs, matrix


class Cascade(Channel):
    def __init__(self, parts: Sequence[Channel]) -> None:
        self.stages = [stage for part in parts for stage in part.stages]
        # Brackets show where a query starts, since that decides what its true value is.
        later_texts = (f"({part.text})" if hasattr(part, "source") else part.text for part in self.stages[1:])
        self.text, self.inputs = " @ ".join([self.stages[0].text, *later_texts]), parts[0].inputs
        for earlier, later in pairwise(self.stages):
            if earlier.outputs != later.inputs:
                matching(earlier.outputs, later.inputs)

    @cached_property
    def outputs(self) -> Space:
        return self.stages[-1].outputs

    @cached_property
    def matrix(self) -> Matrix:
        return passed_on(self.stages[0].matrix, self.stages)


def passed_on(rows: Matrix, stages: Sequence[Channel]) -> Matrix:
    """Rows over the outputs of the first stage, carried through the later stages."""
    for earlier, later in pairwise(stages):
        rows = rows @ later.matrix_for(earlier.outputs)
    return rows


def chain(stages: Sequence[Channel]) -> Channel:
    return stages[0] if len(stages) == 1 else Cascade(stages)


class Kron(Channel):
    def __init__(self, factors: list[Channel]) -> None:
        self.factors, self.text = factors, f"kron({', '.join(factor.text for factor in factors)})"
        self.inputs = [run for factor in factors for run in factor.inputs]
        self.outputs = [run for factor in factors for run in factor.outputs]

    @cached_property
    def matrix(self) -> Matrix:
        return reduce(Matrix.kron, (factor.matrix for factor in self.factors))


class Power(Channel):
    """`known` is None, or runs of [value, count] for everyone but the last person, whose value is then the secret."""

    def __init__(self, person: Channel, people: int | None, known: Any = None) -> None:
        self.person, self.people, self.values = person, people, labels_of(person.inputs)
        self.text = f"power({person.text}, {people or 'n'})"
        self.inputs, self.outputs = [(self.values, people)], [(labels_of(person.outputs), people)]
        self.known: list[tuple[int, int]] | None = None
        if known is not None:
            runs = [items(run, 2) for run in any_items(known)]
            self.known = [(position(value, self.values, "a person's value"), whole(count, 1)) for value, count in runs]
            everyone = sum(count for _, count in self.known) + 1
            require(everyone == people, "C5", f"the known people and one more are {everyone}, not {people or 'n'}")
            self.text, self.inputs = f"known({json.dumps(known)}) @ {self.text}", person.inputs

    @cached_property
    def matrix(self) -> Matrix:
        members(self.outputs)  # refuses a power that is too large to write out
        known = [self.person.matrix.picked([value]) for value, count in self.known or [] for _ in range(count)]
        return reduce(Matrix.kron, known + [self.person.matrix] * (fixed(self.people) - len(known)))
