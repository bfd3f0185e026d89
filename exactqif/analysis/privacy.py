"""The ε of a channel, and its δ at a given ε."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from exactqif.analysis.refining.orders import peak_ratio
from exactqif.analysis.result import Block, Result, value_text
from exactqif.errors import BadInput
from exactqif.limits import require_size
from exactqif.model.adjacency import Adjacency, adjacency_on
from exactqif.model.algebra import Whole, cleared, over
from exactqif.model.axis import Free, fixed
from exactqif.model.channel import Channel, as_channel, fits
from exactqif.model.epsilon import Epsilon, epsilon_digits, finite_ratio, ratio_text, stated_ratio
from exactqif.model.products import Power
from exactqif.model.public import PublicNumber, published
from exactqif.model.rationals import nearby_rational
from exactqif.model.real import ZERO, Number, Real, digits, raised
from exactqif.model.surveys import (
    MOST_CELLS_WRITTEN_OUT,
    cleared_table,
    dataset_name,
    datasets_of,
    one_person,
    open_survey,
    typical_values,
)
from exactqif.model.tally import Tally
from exactqif.notices import progress


@dataclass(frozen=True)
class Neighbourhood:
    """Rows that stand for all the secrets, in groups of adjacent ones."""

    rule: str
    rows: list[list[Whole]]
    denominator: Whole
    groups: list[list[int]]
    secrets: Sequence[Any]  # as the evidence names them
    power: Power | None = None

    def names(self, pair: Sequence[int]) -> tuple[str, str]:
        first, second = (
            self.secrets[x] if self.power is None else dataset_name(self.power, self.secrets[x]) for x in pair
        )
        return first, second


def _neighbourhood(channel: Channel, adjacency: Adjacency) -> Neighbourhood:
    survey = open_survey(channel)
    if survey is None or adjacency.name == "pairs" or fits(channel, MOST_CELLS_WRITTEN_OUT):
        return Neighbourhood("rows", *cleared_table(channel), adjacency.groups(), channel.inputs)
    power, values = survey[1], typical_values([channel])
    size, people = power.person.secret_axis.size, fixed(power.people)
    datasets = datasets_of(values, size, people)
    groups = [list(range(len(datasets)))]
    if adjacency.name == "hamming":
        row = {counts: index for index, counts in enumerate(datasets)}
        others = datasets_of(values, size, people - 1)
        groups = [[row[tuple(c + (x == own) for x, c in enumerate(rest))] for own in values] for rest in others]
    return Neighbourhood("multisets", *cleared_table(channel, datasets), groups, datasets, power)


def with_values(channel: object, question: str) -> Channel:
    """The channel, which must not depend on eps."""
    result = as_channel(channel)
    if result.free_numbers:
        raise BadInput(f"{question} needs a value of ε, but eps is free here; write one, such as ln(2) or 1")
    return result


class Privacy(Epsilon, Result):
    """A channel's ε, which compares like any other, with the adjacency, two secrets and an output that attain it."""

    def __init__(
        self,
        ratio: "Number | None",
        channel: Channel,
        relation: Adjacency,
        evidence: dict[str, Any],
        secrets: tuple[str, str],
    ) -> None:
        super().__init__(ratio)
        self.channel, self.adjacency, self.secrets, self.output = channel, relation.name, secrets, evidence["output"]
        self._relation, self._found = relation, evidence

    def __reduce__(self) -> tuple[Any, ...]:
        return Privacy, (self._ratio, self.channel, self._relation, self._found, self.secrets)

    def __repr__(self) -> str:
        return self.report()

    def _claim(self) -> dict[str, Any]:
        claim = {"kind": "epsilon", "channel": self.channel, "adjacency": self._relation.stated()}
        people = {"n": {"from": 1, "onward": True}} if self.channel.has_free_people else {}
        return claim | {"ratio": ratio_text(self)} | people

    def _evidence(self) -> dict[str, Any]:
        return self._found

    def _summary(self) -> dict[str, Any]:
        return {
            "ratio": ratio_text(self),
            "epsilon": str(self),
            "decimal": epsilon_digits(self),
            "adjacency": self.adjacency,
            "secrets": self.secrets,
            "output": self.output,
            "lifted": self._found["rule"] == "person",
            "range": {"n": "for every n >= 1"} if self.channel.has_free_people else {},
        }

    def _blocks(self) -> Iterator[Block]:
        about = "" if str(self) == epsilon_digits(self) else f" (about {epsilon_digits(self)})"
        people = ", for every n >= 1" if self.channel.has_free_people else ""
        yield f"epsilon = {self}{about} under the adjacency {self.adjacency}{people}."
        first, second = self.secrets
        if self._found["rule"] != "person":
            yield f"It is attained by the secret {first} against {second}, at the output {self.output}."
        else:
            who = "one person" if self.adjacency == "hamming" else "everyone"
            yield f"It is attained when {who} has {first} rather than {second}, and everyone contributes {self.output}."


def epsilon(channel: object, adjacency: object = None) -> Privacy:
    """The least ε for which the channel is ε-private. The adjacency is "all", "line", "hamming" or a list of pairs.

    >>> from exactqif import geometric, ln
    >>> epsilon(geometric(3, ln(2))) == ln(4), epsilon(geometric(3, ln(2)), "line") == ln(2)
    (True, True)
    """
    subject = with_values(channel, "epsilon")
    relation = adjacency_on(subject.secret_axis, adjacency)
    if relation.name != "pairs" and not fits(subject, MOST_CELLS_WRITTEN_OUT):  # noqa: SIM102
        if (lifted := _from_one_person(subject, relation)) is not None:
            return lifted
    near = _neighbourhood(subject, relation)
    peak = peak_ratio(near.rows, near.groups)
    evidence = {
        "rule": near.rule,
        "secrets": [near.secrets[x] for x in peak.rows],
        "output": subject.outputs[peak.column],
    }
    return Privacy(
        over(peak.top, peak.bottom) if peak.bottom else None, subject, relation, evidence, near.names(peak.rows)
    )


def _from_one_person(channel: Channel, relation: Adjacency) -> Privacy | None:
    """No query raises one person's ratio, and an output that only unanimous reports give attains it."""
    if (found := one_person(channel)) is None or found[0].known is not None:
        return None
    power, person = found
    rows, everyone = cleared_table(person)[0], [list(range(len(person.inputs)))]
    peak, columns = peak_ratio(rows, everyone), list(range(len(person.outputs)))
    if isinstance(channel, Tally) and channel.results.kind != "histogram":
        possible = sorted((y for y in columns if any(row[y] for row in rows)), key=lambda y: int(person.outputs[y]))
        columns = [possible[0], possible[-1]]
    for y in columns:
        column = [row[y] for row in rows]
        top, bottom = max(column), min(column)
        if top and top * peak.bottom == peak.top * bottom:
            ratio = over(top, bottom) if bottom else None
            if relation.name == "all":
                people = ZERO + fixed(power.people)
                ratio = None if ratio is None else raised(ratio, people)
            secrets = person.inputs[column.index(top)], person.inputs[column.index(bottom)]
            evidence = {"rule": "person", "secrets": secrets, "output": person.outputs[y]}
            return Privacy(ratio, channel, relation, evidence, secrets)
    return None


@dataclass(frozen=True, repr=False, eq=False)
class Delta(Result):
    """The least δ for which the channel is (ε, δ)-private, with two secrets and an event that attain it."""

    channel: Channel
    epsilon: Epsilon
    secrets: tuple[str, str]
    event: tuple[str, ...]
    _value: Number
    _relation: Adjacency
    _found: dict[str, Any]

    @property
    def delta(self) -> PublicNumber:
        return published(self._value)

    @property
    def adjacency(self) -> str:
        return self._relation.name

    def _claim(self) -> dict[str, Any]:
        claim = {"kind": "delta", "channel": self.channel, "adjacency": self._relation.stated()}
        return claim | {"ratio": finite_ratio(self.epsilon), "delta": self._value}

    def _evidence(self) -> dict[str, Any]:
        return self._found

    def _summary(self) -> dict[str, Any]:
        return {
            "delta": self._value,
            "decimal": digits(self._value),
            "epsilon": str(self.epsilon),
            "adjacency": self.adjacency,
            "secrets": self.secrets,
            "event": self.event,
            "lifted": self._found["rule"] == "person",
        }

    def _blocks(self) -> Iterator[Block]:
        yield f"delta = {value_text(self._value)} at epsilon = {self.epsilon}, under the adjacency {self.adjacency}."
        if self.event:
            event = "; ".join(self.event[:8]) + (f"; ... ({len(self.event):,} in all)" if self.event[8:] else "")
            who = "one person's value" if self._found["rule"] == "person" else "the secret"
            yield f"It is attained by {who} {self.secrets[0]} against {self.secrets[1]}, on the outputs {{{event}}}."


def _ratio_test(ratio: Number) -> Callable[[Whole, Whole], bool]:
    """Whether p > ratio·q. Rational bounds on the ratio settle all but the closest calls."""
    centre = nearby_rational(ratio, 64)
    margin = centre / 2**60 if isinstance(ratio, Real) else ZERO
    (low, high), scale = cleared([centre - margin, centre + margin])
    return lambda p, q: bool((scaled := p * scale) > q * low and (scaled > q * high or p > q * ratio))


def delta(channel: object, epsilon: object, adjacency: object = None) -> Delta:
    """The largest, over adjacent secrets x and x', of Σ_y max(0, C[x,y] − e^ε·C[x',y]).

    >>> from exactqif import geometric, ln
    >>> delta(geometric(3, ln(2)), ln(2)).delta
    Fraction(1, 3)
    """
    whole, ratio = with_values(channel, "delta"), stated_ratio(epsilon)
    relation = adjacency_on(whole.secret_axis, adjacency)
    subject, lifts = whole, False
    if isinstance(whole, Power) and whole.known is None and not isinstance(whole.people, Free):  # noqa: SIM102
        if relation.name == "hamming" and not fits(whole, MOST_CELLS_WRITTEN_OUT):
            subject, lifts = whole.person, True
    near = _neighbourhood(subject, adjacency_on(subject.secret_axis, "all") if lifts else relation)
    pairs = sum(len(group) * (len(group) - 1) for group in near.groups)
    require_size("cells", pairs * len(near.rows[0]) // 100, "the comparison of every adjacent pair")
    exceeds = _ratio_test(ratio)

    def event_of(pair: tuple[int, ...]) -> list[int]:
        return [y for y, (p, q) in enumerate(zip(near.rows[pair[0]], near.rows[pair[1]])) if exceeds(p, q)]

    def excess(pair: tuple[int, ...]) -> Whole:
        outputs = event_of(pair)
        mine, theirs = (sum(near.rows[x][y] for y in outputs) for x in pair)
        return mine - ratio * theirs

    progress("comparing every adjacent pair")
    pair = max((each for group in near.groups for each in permutations(group, 2)), key=excess, default=(0, 0))
    event = tuple(subject.outputs[y] for y in event_of(pair))
    evidence = {"rule": "person" if lifts else near.rule, "secrets": [near.secrets[x] for x in pair], "event": event}
    value = over(excess(pair), near.denominator)
    return Delta(whole, Epsilon(ratio), near.names(pair), event, value, relation, evidence)
