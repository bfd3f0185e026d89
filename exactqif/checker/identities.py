"""Equality of channels, and the left-inverse test. Why the conditions suffice: proofs/rules/identities.md."""

from typing import Any

from exactqif.checker.descriptions import brief, build
from exactqif.checker.errors import require
from exactqif.checker.matrices import Matrix, Number, first_difference, require_equal
from exactqif.checker.reader import Reader
from exactqif.checker.shapes import fields, flag, one_of, position
from exactqif.checker.spaces import how_matched, labels_of, matching


def check_equality(claim: Any, evidence: Any, reader: Reader) -> str:
    _, first, second, holds, _ = fields(claim, "kind a b holds", "eps")
    a, b = build(first, reader), build(second, reader)
    mine, theirs = a.matrix, b.matrix_for(a.inputs).with_columns(matching(a.outputs, b.outputs))
    rule, *place = fields(evidence, "rule" if flag(holds) else "rule secret output")
    one_of(rule, ("every-entry" if holds else "one-entry",), "the rule")
    if holds:
        require_equal(mine, theirs, "Q1", "A, which should be B")
    else:
        x = position(place[0], labels_of(a.inputs), "a secret")
        y = position(place[1], labels_of(a.outputs), "an output")
        left, right = Number(mine.rows[x][y], mine.bottom), Number(theirs.rows[x][y], theirs.bottom)
        require(left < right or right < left, "Q2", "the two entries are equal")
    notes = how_matched(a.inputs, b.inputs) + how_matched(a.outputs, b.outputs, "outputs")
    return f"{a.text} {'equals' if holds else 'differs from'} {b.text}{notes}"


def check_left_inverse(claim: Any, evidence: Any, reader: Reader) -> str:
    keys = "kind a b postprocessor witness left_inverse outcome"
    _, first, second, third, witness_rows, inverse_rows, outcome = fields(claim, keys)
    a, b, post = build(first, reader), build(second, reader), build(third, reader)
    p, size = post.matrix_for(a.outputs), a.matrix.shape[1]
    require(labels_of(a.outputs) == labels_of(b.outputs), "L1", "A and B must have the same outputs")
    witness = reader.stochastic(witness_rows, (size, size), "L2", "the witness")
    require_equal(a.matrix @ witness, b.matrix_for(a.inputs), "L3", "A·W, which should be B")
    inverse = reader.matrix(inverse_rows, p.shape[1], size)
    one_of(fields(evidence, "rule")[0], ("products",), "the rule")
    identity = Matrix([[int(x == y) for y in range(p.shape[1])] for x in range(p.shape[1])], 1)
    candidate = inverse @ (witness @ p)
    failures = {
        "left-inverse": bool(first_difference(inverse @ p, identity)),
        "commutation": bool(first_difference(p @ candidate, witness @ p)),
        "negative": any(entry < 0 for row in candidate.rows for entry in row),
        "holds": True,
    }
    derived = next(name for name, failed in failures.items() if failed)
    require(outcome == derived, "L4", f"the outcome of the test is {derived}")
    passes = "passes, so A @ P is refined by B @ P" if derived == "holds" else f"fails at: {derived}"
    channels = f"A = {a.text}, B = {b.text}{how_matched(a.inputs, b.inputs)} and P = {post.text}"
    matrices = f"W = {brief(witness_rows)} and L = {brief(inverse_rows)}"
    return f"for {channels}, with {matrices}, the left-inverse test {passes}"
