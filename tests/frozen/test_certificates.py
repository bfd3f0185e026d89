"""Version 1 certificates that every later release must accept. Add to them; never change one."""

import pytest

import exactqif
from exactqif.checker.claims import CLAIM_RULES
from exactqif.checker.descriptions import BUILDERS
from exactqif.checker.lifting import LIFTING_RULES, PLAIN_RULES
from tests.checker.builders import FROZEN, VALID, places


def values_of(key, documents):
    return {value for document in documents for path, value in places(document) if path[-1:] == (key,)}


@pytest.mark.parametrize("name", VALID)
def test_it_is_still_accepted(name):
    result = exactqif.check(FROZEN / f"{name}.json")
    assert result.accepted, result.reason
    assert result.document["version"] == 1


def test_there_is_one_of_each_kind_of_claim_and_of_channel():
    assert values_of("kind", VALID.values()) == {*CLAIM_RULES, *BUILDERS}


@pytest.mark.parametrize(
    ("kind", "rules"),
    [
        ("refinement", {rule for table in (PLAIN_RULES, LIFTING_RULES) for rules in table.values() for rule in rules}),
        ("epsilon", {"rows", "multisets", "person"}),
        ("delta", {"rows", "multisets", "person"}),
        ("utility", {"rows", "series", "multisets", "person"}),
        ("equality", {"every-entry", "one-entry"}),
    ],
)
def test_there_is_one_of_each_rule(kind, rules):
    assert values_of("rule", (each for each in VALID.values() if each["claim"]["kind"] == kind)) == rules
