"""The joint distribution of what an analyst wants to know and what they see. Proofs: proofs/rules/utility.md."""

from functools import reduce
from math import prod
from typing import Any

from exactqif.checker.channels import Channel, chain, passed_on
from exactqif.checker.errors import require, require_room
from exactqif.checker.matrices import Matrix
from exactqif.checker.polynomials import bit_size
from exactqif.checker.queries import (
    Query,
    merged,
    open_survey,
    possible_totals,
    product_coefficients,
    rows_at,
    series_of,
)
from exactqif.checker.reader import Reader
from exactqif.checker.spaces import fixed, labels_of, matching, members, multisets

Joint = tuple[list[str], Matrix]  # a label and a row for each true value, and a column for each output


def read_prior(channel: Channel, row: Any, each_person: bool, reader: Reader) -> Matrix:
    values = channel.inputs[0][0] if each_person else labels_of(channel.inputs)
    require(not each_person or all(v == values for v, _ in channel.inputs), "U7", "the people's values differ")
    return reader.stochastic([row], (1, len(values)), "U1", "the prior")


def joint_by_rows(channel: Channel, prior: Matrix, each_person: bool, of_query: bool) -> Joint:
    if each_person:
        prior = reduce(Matrix.kron, [prior] * len(members(channel.inputs)[0]))
    if not of_query:
        return labels_of(channel.inputs), channel.matrix.weighted(prior)
    queries = [(index, stage) for index, stage in enumerate(channel.stages) if isinstance(stage, Query)]
    require(bool(queries), "U2", "the channel has no query")
    index, query = queries[0]
    if index:
        before = chain(channel.stages[:index])
        prior = (prior @ before.matrix).with_columns(matching(query.inputs, before.outputs))
    truths = [query.true_value(member) for member in members(query.inputs)]
    labels = list(dict.fromkeys(truths))
    joint = chain(channel.stages[index:]).matrix.weighted(prior)
    return labels, merged(joint.transposed(), truths, labels).transposed()


def joint_by_series(channel: Channel, prior: Matrix) -> Joint:
    """The coefficients of (Σ prior[x]·C[x,y]·z^weight(x)·t^weight(y))^n, with z a high power of t."""
    survey = open_survey(channel)
    person, people = survey.source.person.matrix, fixed(survey.source.people)
    weights = [survey.true_weights([(value, people)]) // people for value in survey.source.values]
    truths, seen = possible_totals(set(weights), people), survey.totals(survey.source.outputs)
    require_room(len(truths) * len(seen), people * (bit_size(person.bottom) + bit_size(prior.bottom)))
    z = seen[-1] - seen[0] + 1
    terms = zip(weights, prior.rows[0], survey.person_series())
    one = series_of((weight * z + i, chance * c) for weight, chance, series in terms for i, c in series.items())
    flat = product_coefficients([(one, people)], [truth * z + total for truth in truths for total in seen])
    rows = [flat[start : start + len(seen)] for start in range(0, len(flat), len(seen))]
    joint = Matrix(rows, (person.bottom * prior.bottom) ** people)
    return [survey.label(truth) for truth in truths], passed_on(joint, channel.stages)


def joint_by_multisets(channel: Channel, prior: Matrix) -> Joint:
    """One dataset stands for all its reorderings. Only a guess at the whole secret may use this."""
    people = open_survey(channel).people
    datasets = list(multisets(prior.shape[1], people))
    rows = rows_at(channel, datasets)
    require_room(len(datasets) * rows.shape[1], people * bit_size(prior.bottom))
    chances = [prod(chance**count for chance, count in zip(prior.rows[0], counts)) for counts in datasets]
    return [str(counts) for counts in datasets], rows.weighted(Matrix([chances], prior.bottom**people))
