"""Each guard of the checker is disabled in turn, and some certificate must notice."""

import json
import sys
from collections import defaultdict

from tests.checker.bad_certificates import FALSE_CLAIMS, SENSELESS, WRONG_EVIDENCE, counted, equality
from tests.checker.builders import (
    ABSENT,
    VALID,
    capacity,
    cascade,
    changed,
    histogram,
    identity,
    kron,
    krr,
    matrix,
    places,
    power,
    total,
    utility,
    with_value,
)
from tests.checker.instrumented import instrumented

# Larger than the frozen ones, each in one respect. It does not matter whether they are accepted.
LARGER = [
    capacity(krr(40, 2)),
    capacity(power(identity(1), 3000)),
    capacity(kron(krr(6, 2), krr(6, 2))),
    capacity({"kind": "parallel", "first": krr(9, 2), "second": krr(9, 2)}),
    capacity(matrix("1"), "1" * 700),
    capacity(matrix("1"), "exp(2000)"),
    capacity(matrix("1"), " + ".join(f"{base}^(1/2)" for base in (2, 3, 5, 7))),
    capacity(counted(krr(2, 3), 300, known=[["0", 299]])),
    capacity(total(power(identity(3), 300, known=[["0", 299]]), 0, 1, 3)),
    capacity(histogram(power(matrix([["1/20"] * 20]), 1))),
    capacity(
        total(
            kron(*[matrix([["1/9"] * 9], outputs=range(9 * i, 9 * i + 9)) for i in (0, 1)]), *(i**3 for i in range(18))
        )
    ),
    equality(*[matrix([["(exp(40) - 1)/(exp(40) - 1)"], ["(exp(1) - 1)/(exp(1) - 1)"]])] * 2),
    equality(*[matrix([["({0})/({0})".format(" + ".join(f"exp({i})" for i in range(1, 41)))]])] * 2),
    changed("optimal-fails", {"evidence.multipliers": [[[0, 1], 0, f"1/{10**500 + i}"] for i in (1, 3, 7)]}),
    capacity(total(power(matrix([["1/30"] * 30] * 2), 2, known=[["0", 1]]), *range(30))),
    capacity(total(power(matrix([["1/12"] * 12]), 4), *range(11), 10_000)),
    capacity(total(power(matrix("1 0 0"), 300), 0, 1, 3)),
    capacity(cascade(total(kron(*[power(krr(2, 2), 30)] * 2), 0, 1), krr(2, 2))),
    changed("epsilon-person-all", {"claim.channel.people": 500}),
    changed("utility-series", {"claim.channel": total(power(krr(3, 2), 9), 0, 1, 2)}),
    utility(counted(identity(2), 30), "1/1000003 1000002/1000003", "bayes", "0", "0", "multisets", each_person=True),
]


def wrongly_typed():
    """Each different field of the frozen certificates, with a value of the wrong sort."""
    seen = set()
    for document in VALID.values():
        for path, value in places(document):
            field = (document["claim"]["kind"], str(document["evidence"].get("rule")), *path)
            if field not in seen and path and all(isinstance(step, str) or step < 3 for step in path):
                seen.add(field)
                wrong = {str: ["junk", 7], int: [True, 0.5, -1], bool: [int(value is True)], dict: [[]], list: [{}]}
                for each in wrong.get(type(value), []) + [ABSENT] * isinstance(path[-1], str):
                    yield with_value(document, path, each)
                if isinstance(value, dict):
                    yield with_value(document, (*path, "more"), 1)


def counted_outcome(checker, document):
    """The outcome, and the number of calls that it took."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        return checker.outcome(document), calls
    finally:
        sys.setprofile(None)


def is_size_guard(name):
    return name.split(": ")[1].startswith(("require_within", "require_room", "members"))


def test_no_guard_of_a_condition_survives():
    checker, stopped = instrumented(), defaultdict(list)
    repeated_key = json.dumps(VALID["distance"]).replace("{", '{"version": 2, ', 1).encode()
    for document in [*(each for _, each in FALSE_CLAIMS + WRONG_EVIDENCE + SENSELESS), repeated_key, *wrongly_typed()]:
        outcome = checker.outcome(document)
        for guard in checker.rejecting:
            stopped[guard].append((document, outcome))

    def is_missed(guard):
        with checker.without(guard=guard):
            return any(checker.outcome(document) != outcome for document, outcome in stopped[guard])

    guards = {guard: name for guard, name in enumerate(checker.guards) if not is_size_guard(name)}
    assert len(guards) > 100
    assert [name for guard, name in guards.items() if not is_missed(guard)] == []


def test_no_guard_of_a_size_survives(monkeypatch):
    """A limit is set just below what one guard sees. Without it the refusal must go, or take twice the work."""
    checker = instrumented()
    survivors = {guard: name for guard, name in enumerate(checker.guards) if is_size_guard(name)}
    assert len(survivors) > 20
    for document in [*LARGER, *VALID.values()]:
        checker.outcome(document)
        peaks, highest = [], defaultdict(int)
        for name, amount in checker.amounts:
            if amount > highest[name]:
                peaks += [(name, highest[name]), (name, amount - 1)]
                highest[name] = amount
        for name, limit in dict.fromkeys(peaks):
            with monkeypatch.context() as patch:
                patch.setenv(f"EXACTQIF_MAX_{name.upper()}", str(limit))
                assert checker.outcome(document) == "Oversized"
                for guard in checker.rejecting & set(survivors):
                    _, work = counted_outcome(checker, document)
                    with checker.without(guard=guard):
                        outcome, more_work = counted_outcome(checker, document)
                    if outcome != "Oversized" or more_work >= 2 * work:
                        del survivors[guard]
    # This one spares reading the file; test_standalone.py holds it to that.
    assert list(survivors.values()) == ["outcome: require_within('bytes', path.stat().st_size)"]
