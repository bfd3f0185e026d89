"""The values of ε and δ. Why the conditions suffice: proofs/rules/privacy.md."""

from collections.abc import Sequence
from itertools import pairwise, permutations
from typing import Any

from exactqif.checker.channels import Channel
from exactqif.checker.descriptions import brief, build
from exactqif.checker.errors import require
from exactqif.checker.lifting import bare_power, one_person
from exactqif.checker.matrices import Matrix, Number, require_value
from exactqif.checker.orders import largest_ratio
from exactqif.checker.queries import Survey, open_survey, rows_at, typical_datasets
from exactqif.checker.reader import Reader
from exactqif.checker.shapes import any_items, fields, items, label_list, one_of, position, tag
from exactqif.checker.spaces import Space, head_count, labels_of, members

Groups = list[list[int]]  # any two secrets in one group are adjacent


def adjacent_groups(space: Space, adjacency: Any) -> Groups:
    secrets = labels_of(space)
    if type(adjacency) is list:
        return [[position(secret, secrets, "a secret") for secret in items(pair, 2)] for pair in items(adjacency)]
    if one_of(adjacency, ("all", "line", "hamming", "hamming-labels"), "the adjacency") == "all":
        return [list(range(len(secrets)))]
    if adjacency == "line":
        return [list(pair) for pair in pairwise(range(len(secrets)))]
    datasets = members(space) if adjacency == "hamming" else [tuple(s.split(",") if "," in s else s) for s in secrets]
    require(len(set(datasets)) == len(datasets), "C1", "two labels spell the same dataset")
    groups: dict[tuple[Sequence[str], Sequence[str]], list[int]] = {}
    for x, dataset in enumerate(datasets):
        for person in range(len(dataset)):
            groups.setdefault((dataset[:person], dataset[person + 1 :]), []).append(x)
    return list(groups.values())


def adjacency_text(space: Space, adjacency: Any) -> str:
    """Labels such as "01" may look like datasets where the claim has one person."""
    is_alone = adjacency == "hamming" and [people for _, people in space] == [1]
    return f"the adjacency {brief(adjacency)}" + " (there is one person, so all secrets are adjacent)" * is_alone


def is_hamming(adjacency: Any) -> bool:
    return one_of(adjacency, ("all", "hamming"), "the adjacency", "E6") == "hamming"


def neighbourhood(channel: Channel, adjacency: Any, rule: str, pair: Any) -> tuple[Matrix, Groups, list[int]]:
    """Rows that stand for all the secrets, their groups, and the places of a pair, which must be adjacent or equal."""
    if rule == "rows":
        names: list[Any] = labels_of(channel.inputs)
        matrix, groups = channel.matrix, adjacent_groups(channel.inputs, adjacency)
    else:
        people = open_survey(channel).people
        names, used = typical_datasets([channel], people)
        matrix, groups = rows_at(channel, names), [list(range(len(names)))]
        if is_hamming(adjacency):
            places = {tuple(counts): place for place, counts in enumerate(names)}
            others, _ = typical_datasets([channel], people - 1)
            groups = [[places[(*rest[:x], rest[x] + 1, *rest[x + 1 :])] for x in used] for rest in others]
    x, other = (position(secret, names, "a secret") for secret in items(pair, 2))
    require(x == other or any(x in group and other in group for group in groups), "E1", "the secrets are not adjacent")
    return matrix, groups, [x, other]


def epsilon_ratio(channel: Channel, adjacency: Any, evidence: Any) -> Number:
    """e^ε, after checking that the evidence attains it."""
    rule = tag(evidence, "rule", ("rows", "multisets", "person"))
    _, pair, output = fields(evidence, "rule secrets output")
    if rule == "person":
        power, person = one_person(channel)
        require(power.known is None, "P1", "nobody may be known")
        ratio = epsilon_ratio(person, "all", {**evidence, "rule": "rows"})
        if isinstance(channel, Survey) and channel.given is not None:
            columns = zip(labels_of(person.outputs), person.matrix.columns())
            weights = [int(weight) for weight, column in columns if max(column) > 0]
            require(int(output) in (min(weights), max(weights)), "E4", "the output is not the least or greatest weight")
        return ratio if is_hamming(adjacency) else ratio ** head_count(power.inputs)
    matrix, groups, (x, other) = neighbourhood(channel, adjacency, rule, pair)
    y = position(output, labels_of(channel.outputs), "an output")
    attained, largest = Number(matrix.rows[x][y], matrix.rows[other][y]), largest_ratio(matrix, groups)
    require(attained.top > 0, "E2", "the entry that should attain ε is 0")
    require_value(largest, attained, "E3", "the largest ratio")
    return largest


def read_ratio(text: Any, reader: Reader) -> Number:
    return Number(1, 0) if text == "inf" else reader.number(text)


def check_epsilon(claim: Any, evidence: Any, reader: Reader) -> str:
    _, description, adjacency, ratio, _ = fields(claim, "kind channel adjacency ratio", "n")
    channel = build(description, reader)
    require_value(epsilon_ratio(channel, adjacency, evidence), read_ratio(ratio, reader), "E5", "e^ε")
    return f"{channel.text} has epsilon = log({brief(ratio)}) under {adjacency_text(channel.inputs, adjacency)}"


def check_delta(claim: Any, evidence: Any, reader: Reader) -> str:
    _, description, adjacency, ratio_text, delta = fields(claim, "kind channel adjacency ratio delta")
    channel, ratio = build(description, reader), reader.number(ratio_text)
    require(not ratio < Number(1), "D1", "ε is negative")
    subject, relation, rule = channel, adjacency, tag(evidence, "rule", ("rows", "multisets", "person"))
    _, pair, event = fields(evidence, "rule secrets event")
    if rule == "person":
        require(is_hamming(adjacency), "D4", "one person's δ is everyone's only under the adjacency hamming")
        subject, relation, rule = bare_power(channel), "all", "rows"
    matrix, groups, (x, other) = neighbourhood(subject, relation, rule, pair)

    def excess(first: int, second: int) -> list[Any]:
        return [p * ratio.bottom - q * ratio.top for p, q in zip(matrix.rows[first], matrix.rows[second])]

    pairs = (each for group in groups for each in permutations(group, 2))
    largest = max((sum(part for part in excess(*each) if part > 0) for each in pairs), default=0)
    require_value(Number(largest, matrix.bottom * ratio.bottom), reader.number(delta), "D2", "δ")
    parts = dict(zip(labels_of(subject.outputs), excess(x, other)))
    outputs = label_list(event) if any_items(event) else []
    require(set(outputs) <= set(parts), "F3", "the event holds something that is no output")
    require(sum(parts[y] for y in outputs) == largest, "D3", "the pair and the event do not attain δ")
    statement = f"{channel.text} has delta = {brief(delta)} at epsilon = log({ratio_text})"
    return f"{statement} under {adjacency_text(channel.inputs, adjacency)}"
