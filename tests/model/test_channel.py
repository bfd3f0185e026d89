import pickle
from fractions import Fraction

import numpy
import pytest
import sympy

from exactqif import (
    BadInput,
    Channel,
    InputNote,
    count_query,
    deterministic,
    eps,
    exp,
    geometric,
    identity,
    known,
    krr,
    ln,
    n,
    power,
    sum_query,
)
from tests.definitions import table

COIN = table("3 1; 1 3", 4)


@pytest.mark.parametrize(
    "data",
    [
        COIN,
        [["3/4", "0.25"], [0.25, "75e-2"]],
        numpy.array([[0.75, 0.25], [0.25, 0.75]]),
        sympy.Matrix([[3, 1], [1, 3]]) / 4,
    ],
)
def test_a_channel_takes_many_kinds_of_matrix(data):
    channel = Channel(data)
    assert channel.to_fractions() == COIN
    assert channel == krr(2, ln(3))
    assert hash(channel) == hash(krr(2, ln(3)))


@pytest.mark.parametrize(
    "channel",
    [
        Channel(COIN, ["yes", "no"], ["y", "n"]),
        krr(3, 1),
        geometric(3, eps),
        power(krr(3, ln(2)), n) @ sum_query(),
        known(counts={0: 10**6}) @ power(krr(3, ln(2)), 10**6 + 1) @ count_query(0),
        power(krr(2, ln(3)), 2) @ (lambda dataset: max(dataset)),
    ],
)
def test_channels_pickle_and_cannot_be_changed(channel):
    copy = pickle.loads(pickle.dumps(channel))
    assert copy == channel and hash(copy) == hash(channel)
    with pytest.raises(AttributeError):
        channel.inputs = ("a",)


def test_given_labels_matter_to_equality():
    assert Channel(COIN, ["yes", "no"]) != Channel(COIN, ["no", "yes"])
    assert Channel(COIN, ["yes", "no"]) != Channel(COIN)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([["1/2", "499/1000"]], "999/1000"),
        ([["3/2", "-1/2"]], "negative"),
        ([[1, ""]], "empty"),
        ([[float("nan"), 1]], "(?i)nan"),
        ([[1], [0, 1]], "row 2"),
        ([["2 - exp(eps)", "exp(eps) - 1"]], "row 1, column 1.*negative"),
        ([["1/(exp(eps) - 2)^2", "1 - 1/(exp(eps) - 2)^2"]], "undefined"),
    ],
)
def test_what_is_no_channel_is_refused(data, message):
    with pytest.raises(BadInput, match=message):
        Channel(data)


def test_a_family_may_touch_zero_and_come_close_to_it():
    r = exp(eps)
    for dip in ((r - 2) ** 2 / (4 * r**2), ((r - 2) ** 2 + Fraction(1, 10**12)) / (4 * r**2)):
        assert Channel([[dip, 1 - dip]]).outputs == ("0", "1")


def test_a_cascade_aligns_by_label():
    first = Channel(table("1 0; 1/2 1/2"), outputs=["a", "b"])
    second = Channel(table("0 1; 1/3 2/3"), inputs=["b", "a"])
    assert (first @ second).to_fractions() == table("1/3 2/3; 1/6 5/6")
    with pytest.raises(BadInput, match=r"'a', 'b'.*'b', 'c'"):
        first @ Channel(COIN, inputs=["b", "c"])


def test_a_matrix_without_labels_goes_by_position():
    swapped = Channel(table("0 1; 1/3 2/3"), inputs=[1, 0])
    with pytest.warns(InputNote, match="by position"):
        assert (Channel(table("1 0; 0 1")) @ swapped).to_fractions() == table("0 1; 1/3 2/3")
    assert (identity(2) @ swapped).to_fractions() == table("1/3 2/3; 0 1")


def test_datasets_match_however_they_are_spelled():
    first_person = deterministic({"(1, 1)": 1, "(1, 0)": 1, "(0, 1)": 0, "(0, 0)": 0})
    assert (power(identity(2), 2) @ first_person).to_fractions() == table("1 0; 1 0; 0 1; 0 1")


def test_arrays_and_lists_compose_with_channels():
    assert numpy.array([[1, 0]]) @ krr(2, ln(3)) == [[1, 0]] @ krr(2, ln(3)) == Channel(COIN[:1])
