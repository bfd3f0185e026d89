"""Two optima, each pinned between a solution and a dual solution. Why they suffice: proofs/rules/optima.md."""

from typing import Any

from exactqif.checker.descriptions import brief, build
from exactqif.checker.errors import require
from exactqif.checker.matrices import Number, require_value, vulnerability
from exactqif.checker.orders import largest_ratio
from exactqif.checker.privacy import adjacency_text, adjacent_groups
from exactqif.checker.reader import Reader
from exactqif.checker.shapes import any_items, fields, flag, items, position
from exactqif.checker.spaces import how_matched, labels_of


def check_distance(claim: Any, evidence: Any, reader: Reader) -> str:
    _, first, second, prior_row, stated = fields(claim, "kind a b prior distance")
    gain_rows, witness_rows = fields(evidence, "gain witness")
    channel_a, channel_b = build(first, reader), build(second, reader)
    a, b, distance = channel_a.matrix, channel_b.matrix_for(channel_a.inputs), reader.number(stated)
    prior = reader.stochastic([prior_row], (1, len(a.rows)), "U1", "the prior")
    gain = reader.matrix(gain_rows, None, len(a.rows))
    require(not any(entry > gain.bottom for row in gain.rows for entry in row), "G1", "a gain is above 1")
    require(any(all(entry == 0 for entry in row) for row in gain.rows), "G2", "no action has the gain 0 throughout")
    advantage = vulnerability(gain, prior, b) - vulnerability(gain, prior, a)
    require_value(advantage, distance, "G3", "what B is worth over A for this gain")
    witness = reader.nonnegative(witness_rows, (a.shape[1], b.shape[1]), "G4", "the witness")
    require(not any(sum(row) > witness.bottom for row in witness.rows), "G5", "a row of the witness sums to over 1")
    covered, wanted = a.weighted(prior) @ witness, b.weighted(prior)
    pairs = (pair for mine, theirs in zip(covered.rows, wanted.rows) for pair in zip(mine, theirs))
    gaps = [goal * covered.bottom - part * wanted.bottom for part, goal in pairs]
    require(not any(gap < 0 for gap in gaps), "G6", "A·W exceeds B on a secret of positive prior")
    require_value(Number(sum(gaps), covered.bottom * wanted.bottom), distance, "G7", "the mass that W leaves uncovered")
    ends = f"from A = {channel_a.text} to B = {channel_b.text}{how_matched(channel_a.inputs, channel_b.inputs)}"
    return f"at the prior {brief(', '.join(prior_row))}, the distance {ends} is {brief(stated)}"


def check_optimal(claim: Any, evidence: Any, reader: Reader) -> str:
    keys = "kind channel prior loss adjacency ratio least_loss holds"
    _, description, prior_row, loss_rows, adjacency, ratio_text, stated, holds = fields(claim, keys)
    mechanism_rows, multipliers = fields(evidence, "mechanism multipliers")
    channel, ratio, least = build(description, reader), reader.number(ratio_text), reader.number(stated)
    secrets, groups = labels_of(channel.inputs), adjacent_groups(channel.inputs, adjacency)
    prior = reader.stochastic([prior_row], (1, len(secrets)), "U1", "the prior")
    loss = reader.matrix(loss_rows, None, len(secrets))
    best = reader.stochastic(mechanism_rows, (len(secrets), len(loss.rows)), "M1", "the mechanism")
    require(not ratio < largest_ratio(best, groups), "M2", "the mechanism is not ε-private")
    require_value(vulnerability(loss, prior, best, min), least, "M3", "the loss of the mechanism")
    weighted = loss.transposed().weighted(prior)
    costs = [[Number(entry, weighted.bottom) for entry in row] for row in weighted.rows]
    for pair, action, text in (items(each, 3) for each in any_items(multipliers)):
        x, other = (position(row, range(len(secrets)), "the index of a row") for row in items(pair, 2))
        w, multiplier = position(action, range(len(loss.rows)), "the index of an action"), reader.number(text)
        require(any(x in group and other in group for group in groups), "M4", "the rows {} are not adjacent", pair)
        require(not multiplier < Number(0), "M5", "a multiplier is negative")
        costs[x][w] += multiplier
        costs[other][w] -= multiplier * ratio
    require_value(sum(map(min, costs), Number(0)), least, "M6", "the lower bound from the multipliers")
    require(not ratio < largest_ratio(channel.matrix, groups), "M7", "the channel of the claim is not ε-private")
    attains = vulnerability(loss, prior, channel.matrix, min) == least
    require(flag(holds) == attains, "M8", "the channel's loss gives the other verdict")
    return (
        f"at the prior {brief(', '.join(prior_row))} and the loss {brief(loss_rows)}, the least loss of a channel "
        f"that is log({ratio_text})-private under {adjacency_text(channel.inputs, adjacency)} is {brief(stated)}; "
        f"{channel.text} is that private, and with the best guess it {'attains' if holds else 'does not attain'} it"
    )
