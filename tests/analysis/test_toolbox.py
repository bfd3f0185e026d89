from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactqif import (
    BadInput,
    Channel,
    compare,
    count_query,
    distance,
    eps,
    equal,
    geometric,
    identity,
    krr,
    left_inverse_test,
    ln,
    optimal,
    parse,
    power,
    refined_by,
    sum_query,
)
from tests.certified import certified
from tests.definitions import distributions, expected_loss, largest_ratio, related_pairs, table, times, vulnerability

ORDERS = ("average", "max", "privacy")
PAIRS = st.tuples(st.integers(2, 4), st.integers(2, 4)).flatmap(lambda shape: related_pairs(*shape))
ONLY_PRIVACY = table("4/5 1/5; 1/5 4/5; 1/20 19/20"), table("2/3 1/3; 1/3 2/3; 1/6 5/6")
NOT_AVERAGE = table("3/4 0 1/4 0; 3/4 1/4 0 0; 0 1/4 1/4 1/2"), table("1/2 0 1/2; 1/2 1/2 0; 0 1/2 1/2")


def verdicts(a, b):
    return [certified(refined_by(a, b, order=order)).holds for order in ORDERS]


def test_the_orders_differ():
    assert verdicts(*ONLY_PRIVACY) == [False, False, True]
    assert verdicts(*NOT_AVERAGE) == [False, True, True]
    assert verdicts(*(parse(f"over_truncated_geometric(3, {e}, size=2)") for e in (1, "1/2"))) == [False, False, True]


@given(PAIRS)
def test_average_implies_max_implies_privacy(pair):
    found = verdicts(*pair)
    assert found == sorted(found)
    ratios = [[largest_ratio(rows, [(x, z), (z, x)]) for x, z in combinations(range(len(rows)), 2)] for rows in pair]
    assert found[2] == all(mine >= theirs for mine, theirs in zip(*ratios))


def test_compare_names_each_relation():
    result = compare(*NOT_AVERAGE, identity(3), table("0 1 0; 1 0 0; 0 0 1"))
    assert [result.relation("A", "B", order) for order in ORDERS] == ["incomparable", "more", "equivalent"]
    assert (result.relation("A", "C"), result.relation("C", "D")) == ("less", "equivalent")
    assert "C is strictly more informative than A" in str(result)


def test_the_distance_on_which_a_plain_simplex_cycles():
    a, b = table(".1 .4 .1 .4; .2 .2 .3 .3; .5 .1 .1 .3"), table(".2 .22 .58; .2 .4 .4; .35 .4 .25")
    assert certified(distance(a, b, [0.62, 0.03, 0.35])).distance == Fraction(18643, 2220000)


@given(PAIRS)
def test_the_distance_is_zero_exactly_when_refinement_holds(pair):
    result, prior = certified(distance(*pair)), [Fraction(1, len(pair[0]))] * len(pair[0])
    assert (result.distance == 0) == refined_by(*pair).holds
    gain = result.gain.to_fractions()
    assert vulnerability(prior, pair[1], gain) - vulnerability(prior, pair[0], gain) == result.distance


def test_the_distance_ignores_impossible_secrets_and_takes_irrational_entries():
    assert certified(distance(table("1 0; 1 0; 0 1"), identity(3), ["1/2", 0, "1/2"])).distance == 0
    assert certified(distance(krr(2, 1), krr(2, ln(3)))).distance > 0


@given(
    st.integers(2, 5).flatmap(distributions), st.sampled_from(["absolute", "squared", "zero-one"]), st.integers(2, 4)
)
def test_the_remapped_geometric_mechanism_is_optimal_for_a_count(prior, loss, ratio):
    size, candidate = len(prior), geometric(len(prior), ln(ratio))
    result = certified(optimal(candidate, ln(ratio), prior, loss=loss, adjacency="line"))
    cost = {"absolute": abs, "squared": lambda error: error**2, "zero-one": bool}[loss]
    losses = [[cost(guess - x) for x in range(size)] for guess in range(size)]
    assert result and result.least_loss == expected_loss(prior, candidate.to_fractions(), losses)


def test_randomised_response_is_optimal_only_in_the_local_model():
    assert certified(optimal(3, ln(2), loss="zero-one")).mechanism.to_fractions() == krr(3, ln(2)).to_fractions()
    assert certified(optimal(krr(3, 1), 1, loss="zero-one"))
    assert not certified(optimal(krr(4, ln(2)), ln(2), loss="absolute", adjacency="line"))
    with pytest.raises(BadInput, match="not private enough"):
        optimal(geometric(3, ln(2)), ln(2), loss="absolute")


def test_equality_holds_for_all_eps_or_fails_at_one():
    assert certified(equal(krr(2, eps), geometric(2, eps)))
    assert not certified(equal(krr(3, eps), geometric(3, eps)))
    assert certified(equal(krr(["a", "b"], ln(3)), Channel(table("3 1; 1 3", 4), ["b", "a"], ["b", "a"])))


@pytest.mark.parametrize(
    ("mechanism", "query", "outcome"),
    [
        (krr, count_query(0), "holds"),
        (geometric, count_query(1), "holds"),
        (krr, sum_query(), "commutation"),
        (geometric, count_query(0), "commutation"),
    ],
)
def test_the_left_inverse_test_on_the_talks_cases(mechanism, query, outcome):
    a, b = (power(mechanism(3, ln(ratio)), 2) for ratio in (3, 2))
    result = certified(left_inverse_test(a, b, query))
    assert result.outcome == outcome
    if result:
        assert times((a @ query).to_fractions(), result.witness.to_fractions()) == (b @ query).to_fractions()


def test_the_left_inverse_test_needs_its_side_condition():
    result = certified(left_inverse_test(identity(2), table("0 1; 1 0"), table("1 0; 1/2 1/2")))
    assert (result.outcome, result.witness.to_fractions()) == ("negative", table("1/2 1/2; 3/2 -1/2"))


def test_the_left_inverse_test_names_its_other_failures():
    a, b = krr(2, ln(3)), krr(2, ln(2))
    assert certified(left_inverse_test(b, a, identity(2))).outcome == "not-refined"
    assert certified(left_inverse_test(a, b, table("1/2 1/2; 1/2 1/2"))).outcome == "left-inverse"
    with pytest.raises(BadInput, match="does not satisfy"):
        left_inverse_test(a, b, identity(2), witness=identity(2))
