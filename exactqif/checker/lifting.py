"""Comparisons of pipelines, reduced to comparisons of small matrices. Proofs: proofs/rules/pipelines.md."""

from collections.abc import Callable
from typing import Any

from exactqif.checker.channels import Channel, Kron, Power, chain
from exactqif.checker.errors import require
from exactqif.checker.matrices import Matrix
from exactqif.checker.orders import check_every_pair, check_hull, check_one_pair, check_outside
from exactqif.checker.queries import Survey, open_survey, rows_at, typical_datasets
from exactqif.checker.reader import Reader
from exactqif.checker.refinement import check_separation, check_witness
from exactqif.checker.shapes import fields, items, position, tag, whole

Verdict = tuple[str, bool]  # the order, and whether A is refined by B in it


def check_comparison(a: Channel, b: Channel, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    rule = tag(evidence, "rule", [*PLAIN_RULES[verdict], *LIFTING_RULES[verdict]])
    if rule in PLAIN_RULES[verdict]:
        PLAIN_RULES[verdict][rule](a.matrix, b.matrix_for(a.inputs), evidence, reader)
    else:
        LIFTING_RULES[verdict][rule](a, b, verdict, evidence, reader)


def require_same_secrets(a: Channel, b: Channel) -> None:
    require(a.inputs == b.inputs, "P2", "this rule needs the same secrets, in the same order, on both sides")


def check_on_rows(a: Matrix, b: Matrix, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    PLAIN_RULES[verdict][tag(evidence, "rule", PLAIN_RULES[verdict])](a, b, evidence, reader)


def by_multisets(a: Channel, b: Channel, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    """Every row of both channels is the row of a typical dataset."""
    require_same_secrets(a, b)
    datasets, _ = typical_datasets([a, b], open_survey(a).people)
    check_on_rows(rows_at(a, datasets), rows_at(b, datasets), verdict, fields(evidence, "rule then")[1], reader)


def read_datasets(listed: Any, survey: Survey, people: int) -> list[list[int]]:
    datasets = [[whole(count, 0) for count in items(each, len(survey.source.values))] for each in items(listed)]
    require(all(sum(counts) == people for counts in datasets), "P3", f"a dataset does not have {people} people")
    return datasets


def by_datasets(a: Channel, b: Channel, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    """What fails on some secrets fails on all."""
    require_same_secrets(a, b)
    _, listed, then = fields(evidence, "rule datasets then")
    datasets = read_datasets(listed, open_survey(a), open_survey(a).people)
    check_on_rows(rows_at(a, datasets), rows_at(b, datasets), verdict, then, reader)


def by_growth(a: Channel, b: Channel, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    """A combination u of rows, for a few people, that further people cannot spoil."""
    require_same_secrets(a, b)
    _, people, listed, row = fields(evidence, "rule people datasets combination")
    require(len(a.stages) == len(b.stages) == 1, "P4", "nothing may follow the queries")
    surveys = open_survey(a), open_survey(b)
    least = surveys[0].source.people or reader.least_people or 0
    require(whole(people, 1) <= least, "P5", f"the evidence is for {people} people and more, but the claim for {least}")
    datasets = read_datasets(listed, surveys[0], people)
    u = reader.matrix([row], 1, len(datasets))
    small_a, small_b = (Survey("", Power(each.source.person, people), each.given) for each in surveys)
    require(not any(entry > 0 for entry in (u @ small_a.rows_at(datasets)).rows[0]), "P6", "u·A has a positive entry")
    entries = dict(zip(small_b.outputs[0][0], (u @ small_b.rows_at(datasets)).rows[0]))
    nonzero = [entry for entry in entries.values() if entry < 0 or entry > 0]
    unanimous = [entries[small_b.result([y] * people)] for y in small_b.alphabet if small_b.given is None]
    require(any(entry > 0 for entry in nonzero[:1] + nonzero[-1:] + unanimous), "P7", "no end of u·B is positive")


def one_person(channel: Channel) -> tuple[Power, Channel]:
    """The power, and what one person contributes to the result."""
    if isinstance(channel, Survey):
        return channel.source, channel.report()
    require(isinstance(channel, Power), "P1", "this needs power(...), with at most a named query after it")
    return channel, channel.person  # type: ignore[return-value,attr-defined]


def bare_power(channel: Channel) -> Channel:
    """One person's channel."""
    power, person = one_person(channel)
    require(channel is power and power.known is None, "P1", "this needs a power with no query and nobody known")
    return person


def by_person(a: Channel, b: Channel, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    """One person's verdict is everyone's."""
    (power_a, person_a), (power_b, person_b) = one_person(a), one_person(b)
    require_same_secrets(person_a, person_b)
    same_people = (power_a.people, power_a.known) == (power_b.people, power_b.known)
    require(same_people, "P11", "the two sides differ in their people, or in who is known")
    if verdict[1]:
        keeps_histogram = isinstance(a, Survey) and (a.given is None or person_a.matrix.shape[1] <= 2)
        allowed = a is power_a or (keeps_histogram and b is not power_b)
    else:
        allowed = a is power_a and b is power_b
    require(allowed, "P8", "one person's verdict does not carry over to these queries")
    check_comparison(person_a, person_b, verdict, fields(evidence, "rule then")[1], reader)


def by_factors(a: Channel, b: Channel, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    """A Kronecker product is refined if every factor is, and is not if one factor is not."""
    mine, theirs = (each.factors if isinstance(each, Kron) else [each] for each in (a, b))
    require([each.inputs for each in mine] == [each.inputs for each in theirs], "P2", "the factors' secrets differ")
    if verdict[1]:
        steps = list(enumerate(items(fields(evidence, "rule each")[1], len(mine))))
    else:
        _, index, then = fields(evidence, "rule factor then")
        steps = [(position(index, range(len(mine)), "the index of a factor"), then)]
    for index, then in steps:
        check_comparison(mine[index], theirs[index], verdict, then, reader)


def by_preprocessor(a: Channel, b: Channel, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    """If C ⊑ C', then P·C ⊑ P·C'."""
    shared = min(len(a.stages), len(b.stages)) > 1 and a.stages[0].is_same(b.stages[0])
    require(shared, "P9", "the two sides do not start with the same pre-processor")
    rest_a, rest_b = chain(a.stages[1:]), chain(b.stages[1:])
    require_same_secrets(rest_a, rest_b)
    check_comparison(rest_a, rest_b, verdict, fields(evidence, "rule then")[1], reader)


def by_postprocessor(a: Channel, b: Channel, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    """B is A, followed by further channels or by none."""
    fields(evidence, "rule")
    starts_with_a = len(a.stages) <= len(b.stages) and all(map(Channel.is_same, a.stages, b.stages))
    require(starts_with_a, "P10", "B does not start with A")


def by_average(a: Channel, b: Channel, verdict: Verdict, evidence: Any, reader: Reader) -> None:
    """Refinement in the average order implies it in the other two."""
    check_comparison(a, b, ("average", True), fields(evidence, "rule then")[1], reader)


PLAIN_RULES: dict[Verdict, dict[str, Callable[[Matrix, Matrix, Any, Reader], None]]] = {
    ("average", True): {"witness": check_witness},
    ("average", False): {"separation": check_separation},
    ("max", True): {"hull": check_hull},
    ("max", False): {"outside": check_outside},
    ("privacy", True): {"every-pair": check_every_pair},
    ("privacy", False): {"one-pair": check_one_pair},
}
LIFTING_RULES: dict[Verdict, dict[str, Callable[[Channel, Channel, Verdict, Any, Reader], None]]] = {
    ("average", True): {"multisets": by_multisets, "person": by_person, "factors": by_factors}
    | {"preprocessor": by_preprocessor, "postprocessor": by_postprocessor},
    ("average", False): {"datasets": by_datasets, "growth": by_growth, "person": by_person, "factors": by_factors},
    ("max", True): {"multisets": by_multisets, "average": by_average},
    ("max", False): {"datasets": by_datasets, "max-growth": by_growth},
    ("privacy", True): {"multisets": by_multisets, "average": by_average},
    ("privacy", False): {"datasets": by_datasets},
}
