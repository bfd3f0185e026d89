"""Reads the range of eps and n, and hands the claim to the rule for its kind. See proofs/rules/format.md."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from exactqif.checker.descriptions import build
from exactqif.checker.errors import Undecided, require
from exactqif.checker.identities import check_equality, check_left_inverse
from exactqif.checker.lifting import check_comparison
from exactqif.checker.matrices import Number
from exactqif.checker.optima import check_distance, check_optimal
from exactqif.checker.polynomials import variable
from exactqif.checker.privacy import check_delta, check_epsilon
from exactqif.checker.reader import Reader, constants_in
from exactqif.checker.shapes import fields, flag, items, one_of, parsed_json, tag, whole
from exactqif.checker.spaces import how_matched
from exactqif.checker.utility import check_anomaly, check_capacity, check_utility

ANALYST = "analyst who makes the best guess about the secret"


def check_refinement(claim: Any, evidence: Any, reader: Reader) -> str:
    _, order, first, second, holds, _, _ = fields(claim, "kind order a b holds", "eps n")
    a, b = build(first, reader), build(second, reader)
    check_comparison(a, b, (one_of(order, ("average", "max", "privacy"), "the order"), flag(holds)), evidence, reader)
    meaning = f"A is at least as useful as B to every {ANALYST}" if holds else "some analyst finds B more useful than A"
    statement = f"A = {a.text} is {'' if holds else 'not '}refined by B = {b.text} in the {order} order"
    statement += how_matched(a.inputs, b.inputs)
    return f"{statement}: {meaning}" if order == "average" else statement


def check_monotonicity(claim: Any, evidence: Any, reader: Reader) -> str:
    _, family, holds, scope, _ = fields(claim, "kind family holds eps", "n")
    require(flag(holds) == (fields(scope, "root", "at")[1] is None), "S2", "a yes is for all eps, a no for two values")
    a, b = (build(family, replace(reader, symbols={"eps": reader.symbols[name]})) for name in ("eps", "eps2"))
    check_comparison(a, b, ("average", holds), evidence, reader)
    meaning = f"a larger epsilon never harms any {ANALYST}" if holds else "the family is not monotone"
    return f"F(eps) = {a.text} is {'' if holds else 'not '}refined by F(eps2): {meaning}"


CLAIM_RULES: dict[str, Callable[[Any, Any, Reader], str]] = {
    "refinement": check_refinement,
    "monotonicity": check_monotonicity,
    "epsilon": check_epsilon,
    "delta": check_delta,
    "utility": check_utility,
    "capacity": check_capacity,
    "anomaly": check_anomaly,
    "distance": check_distance,
    "optimal": check_optimal,
    "equality": check_equality,
    "left-inverse": check_left_inverse,
}


def with_eps(reader: Reader, scope: Any, names: list[str]) -> tuple[Reader, str]:
    root, point = fields(scope, "root", "at")
    if point is None:
        values = [Number(variable(place, reader.constants)) for place in range(len(names))]
        text = f"for all {' >= '.join(names)} >= 0, "
    else:
        values = [reader.number(each) for each in items(point, len(names))]
        descending = not any(map(Number.__lt__, values, [*values[1:], Number(1)]))
        require(descending, "S1", "the values must satisfy eps ≥ eps2 ≥ 0")
        times = "" if root == 1 else f"{root}*"
        text = "at " + " and ".join(f"{name} = {times}log({each})" for name, each in zip(names, point)) + ", "
    return replace(reader, root=whole(root, 1), symbols=dict(zip(names, values))), text


def with_n(reader: Reader, scope: Any) -> tuple[Reader, str]:
    least, onward = fields(scope, "from onward")
    reader = replace(reader, least_people=whole(least, 1), people=None if flag(onward) else least)
    return reader, f"for every n >= {least}, " if onward else f"for n = {least}, "


def check_document(document: Any) -> str:
    """The statement that a parsed certificate establishes. Anything else raises a CheckError."""
    tag(document, "format", ("exactqif-certificate",))
    if whole(document.get("version"), 1) > 1:
        raise Undecided(f"this checker reads version 1, and the certificate is version {document['version']}; upgrade")
    _, _, claim, evidence = fields(document, "format version claim evidence")
    kind, reader, for_eps, for_n = tag(claim, "kind", CLAIM_RULES), Reader(constants_in(document)), "", ""
    if "eps" in claim:
        reader, for_eps = with_eps(reader, claim["eps"], ["eps", "eps2"] if kind == "monotonicity" else ["eps"])
        if type(evidence) is dict and "lemmas" in evidence:
            reader = reader.with_lemmas(evidence["lemmas"])
            evidence = {key: value for key, value in evidence.items() if key != "lemmas"}
    if "n" in claim:
        reader, for_n = with_n(reader, claim["n"])
    return for_eps + for_n + CLAIM_RULES[kind](claim, evidence, reader)


def check_bytes(content: bytes) -> str:
    return check_document(parsed_json(content))
