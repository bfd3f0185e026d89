"""Vulnerabilities, losses, capacity and the anomaly. Why the conditions suffice: proofs/rules/utility.md."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import mul
from typing import Any

from exactqif.checker.channels import Channel
from exactqif.checker.descriptions import brief, build
from exactqif.checker.errors import require
from exactqif.checker.joints import joint_by_multisets, joint_by_rows, joint_by_series, read_prior
from exactqif.checker.lifting import bare_power, require_same_secrets
from exactqif.checker.matrices import Number, matrix_of, require_value
from exactqif.checker.polynomials import Ring
from exactqif.checker.privacy import adjacency_text, epsilon_ratio, read_ratio
from exactqif.checker.reader import Reader
from exactqif.checker.shapes import fields, flag, items, label_list, one_of, position
from exactqif.checker.spaces import head_count, labels_of

# The expected gain or loss on one column of the joint, for a given guess, or with None for the best one.
Score = Callable[[Sequence["Ring"], "str | None"], Number]


def numeric(label: str) -> Number:
    is_number = re.fullmatch(r"-?[0-9]{1,100}(\.[0-9]{1,100}|/[1-9][0-9]{0,99})?", label)
    require(bool(is_number), "U3", "this loss needs numbers, but a label is {}", label)
    return Number(*Fraction(label).as_integer_ratio())


def distance_score(name: str, truths: list[str]) -> Score:
    scaled = matrix_of([[numeric(label) for label in truths]])
    values, unit = scaled.rows[0], scaled.bottom
    ascending = sorted(range(len(values)), key=values.__getitem__)

    def score(column: Sequence[Ring], guess: str | None) -> Number:
        mass = sum(column)
        if guess is not None:
            point = numeric(guess) * Number(unit)
        elif name == "squared":
            point = Number(sum(map(mul, column, values)), mass)  # the mean
        else:
            below = zip(ascending, accumulate(column[x] for x in ascending))
            point = Number(next(values[x] for x, partial in below if not partial * 2 < mass))  # a median
        errors = [value * point.bottom - point.top for value in values]
        if name == "absolute":
            return Number(sum(p * max(e, e * -1) for p, e in zip(column, errors)), point.bottom * unit)
        if guess is None:  # the same sum as below, with a smaller denominator
            return Number(sum(p * e * value for p, e, value in zip(column, errors, values)), mass * unit * unit)
        return Number(sum(p * e * e for p, e in zip(column, errors)), (point.bottom * unit) ** 2)

    return score


def table_score(measure: Any, is_gain: bool, truths: list[str], reader: Reader) -> Score:
    actions, columns, rows = fields(measure, "actions values rows")
    table = reader.matrix(rows, len(label_list(actions)), len(label_list(columns)))
    table = table.with_columns(position(truth, columns, "a column's label") for truth in truths)

    def score(column: Sequence[Ring], guess: str | None) -> Number:
        allowed = table.rows if guess is None else [table.rows[position(guess, actions, "an action")]]
        return Number((max if is_gain else min)(sum(map(mul, column, row)) for row in allowed), table.bottom)

    return score


def named_score(name: str, truths: list[str]) -> Score:
    def score(column: Sequence[Ring], guess: str | None) -> Number:
        if name == "guessing":
            require(guess is None, "U8", "guessing entropy has no reported guess")
            return Number(sum(tries * p for tries, p in enumerate(sorted(column, reverse=True), start=1)))
        right = max(column) if guess is None else sum(p for p, truth in zip(column, truths) if truth == guess)
        return Number(right if name == "bayes" else sum(column) - right)

    return distance_score(name, truths) if name in ("absolute", "squared") else score


def analyst_values(channel: Channel, analyst: Any, evidence: Any, reader: Reader) -> tuple[Number, Number]:
    """The prior value, which is always that of the best guess, and the posterior value."""
    keys = "prior each_person sense measure target guess case"
    row, each_person, sense, measure, target, guess, case = fields(analyst, keys)
    is_gain = one_of(sense, ("gain", "loss"), "the sense") == "gain"
    of_query = one_of(target, ("secret", "query"), "the target") == "query"
    is_best = one_of(guess, ("best", "reported"), "the guess") == "best"
    is_worst = one_of(case, ("average", "worst") if is_gain else ("average",), "the case") == "worst"
    if type(measure) is not dict:
        one_of(measure, ("bayes",) if is_gain else ("absolute", "squared", "zero-one", "guessing"), "the measure")
    prior = read_prior(channel, row, flag(each_person), reader)
    rule = one_of(fields(evidence, "rule")[0], ("rows", "series", "multisets", "person"), "the rule")
    whole_secret = measure == "bayes" and is_best and not of_query and not is_worst
    fits = {"rows": True, "series": of_query, "multisets": whole_secret, "person": whole_secret}
    require(fits[rule] and (each_person or rule == "rows"), "U4", f"the rule {rule} does not apply to this analyst")
    if rule == "person":
        one = analyst_values(bare_power(channel), {**analyst, "each_person": False}, {"rule": "rows"}, reader)
        return one[0] ** head_count(channel.inputs), one[1] ** head_count(channel.inputs)
    if rule == "rows":
        truths, joint = joint_by_rows(channel, prior, each_person, of_query)
    else:
        truths, joint = (joint_by_series if rule == "series" else joint_by_multisets)(channel, prior)
    score = table_score(measure, is_gain, truths, reader) if type(measure) is dict else named_score(measure, truths)
    seen = [(y, column) for y, column in zip(labels_of(channel.outputs), joint.columns()) if max(column) > 0]
    scores = [score(column, None if is_best else y) for y, column in seen]
    before = score([sum(each) for each in joint.rows], None) * Number(1, joint.bottom)
    if is_worst:
        return before, max(value * Number(1, sum(column)) for value, (_, column) in zip(scores, seen))
    return before, sum(scores, Number(0)) * Number(1, joint.bottom)


def analyst_text(analyst: Any) -> str:
    prior = brief(", ".join(analyst["prior"])) + (" for each person" if analyst["each_person"] else "")
    return (
        f"{analyst['case']} {brief(analyst['measure'])} {analyst['sense']} about the {analyst['target']}, "
        f"with the {analyst['guess']} guess and the prior {prior}"
    )


def check_utility(claim: Any, evidence: Any, reader: Reader) -> str:
    _, description, analyst, before, after = fields(claim, "kind channel analyst prior_value posterior_value")
    channel = build(description, reader)
    values = analyst_values(channel, analyst, evidence, reader)
    require_value(values[0], reader.number(before), "U5", "the prior value")
    require_value(values[1], reader.number(after), "U5", "the posterior value")
    return f"for {channel.text}, the {analyst_text(analyst)} is {brief(before)} before and {brief(after)} after"


def check_capacity(claim: Any, evidence: Any, reader: Reader) -> str:
    _, description, capacity = fields(claim, "kind channel capacity")
    channel = build(description, reader)
    one_of(fields(evidence, "rule")[0], ("rows",), "the rule")
    derived = Number(sum(map(max, channel.matrix.columns())), channel.matrix.bottom)
    require_value(derived, reader.number(capacity), "U6", "the sum of the columns' maxima")
    return f"{channel.text} has the multiplicative Bayes capacity {brief(capacity)}"


def check_anomaly(claim: Any, evidence: Any, reader: Reader) -> str:
    keys = "kind a b adjacency analyst ratios values holds"
    _, first, second, adjacency, analyst, stated_ratios, stated_values, holds = fields(claim, keys)
    a, b = build(first, reader), build(second, reader)
    require_same_secrets(a, b)
    ratios, values = [], []
    parts = (items(each, 2) for each in (stated_ratios, stated_values, *fields(evidence, "epsilons utilities")))
    for channel, ratio, value, for_epsilon, for_utility in zip((a, b), *parts):
        ratios.append(epsilon_ratio(channel, adjacency, for_epsilon))
        values.append(analyst_values(channel, analyst, for_utility, reader)[1])
        require_value(ratios[-1], read_ratio(ratio, reader), "A1", "e^ε")
        require_value(values[-1], reader.number(value), "A2", "the posterior value")
    more_useful = values[1] < values[0] if analyst["sense"] == "gain" else values[0] < values[1]
    require(flag(holds) == (ratios[0] < ratios[1] and more_useful), "A3", "these values give the other verdict")
    return (
        f"A = {a.text} is {'' if holds else 'not '}both more private and more useful than B = {b.text}: e^epsilon is "
        f"{' against '.join(map(brief, stated_ratios))} under {adjacency_text(a.inputs, adjacency)}, and the "
        f"{analyst_text(analyst)} is {' against '.join(map(brief, stated_values))}"
    )
