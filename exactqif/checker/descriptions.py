"""Builds a channel from its description in a claim. See proofs/rules/channels.md."""

import hashlib
import json
from typing import Any

from exactqif.checker.channels import Cascade, Channel, Kron, Power, Table
from exactqif.checker.errors import require, require_room
from exactqif.checker.matrices import Matrix, Number
from exactqif.checker.mechanisms import MECHANISM_KEYS, mechanism
from exactqif.checker.polynomials import bit_size
from exactqif.checker.queries import Lookup, Query, Survey, Tally, merged
from exactqif.checker.reader import Reader
from exactqif.checker.shapes import LARGEST, fields, items, label_list, tag, whole
from exactqif.checker.spaces import labels_of, members


def brief(value: Any) -> str:
    """The JSON of a part of a claim; if it is long, its start and a digest."""
    text = json.dumps(value) if not isinstance(value, str) else value
    return text if len(text) <= 400 else f"{text[:60]}... (sha256 {hashlib.sha256(text.encode()).hexdigest()})"


def explicit(description: Any, reader: Reader) -> Channel:
    _, inputs, outputs, rows = fields(description, "kind inputs outputs rows")
    inputs, outputs = label_list(inputs), label_list(outputs)
    matrix = reader.stochastic(rows, (len(inputs), len(outputs)), "C2", "a channel of the claim")
    entries = "[" + "; ".join(", ".join(row) for row in rows) + "]"
    return Table(f"{brief(entries)} from {brief(inputs)} to {brief(outputs)}", [(inputs, 1)], [(outputs, 1)], matrix)


def power(description: Any, reader: Reader) -> Channel:
    _, person, people, known = fields(description, "kind person people", "known")
    is_n = people == "n" and reader.least_people is not None
    return Power(build(person, reader), reader.people if is_n else whole(people, 1), known)


def query_text(source: Channel, query: str) -> str:
    return f"({source.text}) @ {query}" if isinstance(source, Cascade | Query) else f"{source.text} @ {query}"


def tally(description: Any, reader: Reader) -> Channel:
    kind = description["kind"]
    _, inner, *argument = fields(description, "kind source " + {"count": "values", "sum": "weights"}.get(kind, ""))
    source, weights = build(inner, reader), None
    if kind == "count":
        counted = label_list(argument[0])
        weights = {value: int(value in counted) for values, _ in source.outputs + source.inputs for value in values}
    elif kind == "sum":
        pairs = [items(pair, 2) for pair in items(argument[0])]
        weights = dict(zip(label_list([value for value, _ in pairs]), (whole(w, -LARGEST) for _, w in pairs)))
    text = query_text(source, f"{kind}_query({', '.join(map(brief, argument))})")
    return (Survey if isinstance(source, Power) else Tally)(text, source, weights)


def lookup(description: Any, reader: Reader) -> Channel:
    _, inner, outputs, results = fields(description, "kind source outputs results")
    source, outputs = build(inner, reader), label_list(outputs)
    datasets = members(source.outputs)
    known = set(outputs)
    strangers = [each for each in items(results, len(datasets)) if type(each) is not str or each not in known]
    require(not strangers, "F3", "the results {} are no outputs of the query", strangers)
    text = query_text(source, f"query({brief(results)}, outputs={brief(outputs)})")
    return Lookup(text, source, dict(zip(datasets, results)), outputs)


def combination(description: Any, reader: Reader) -> Channel:
    is_parallel = description["kind"] == "parallel"
    kind, *parts = fields(description, "kind first second" if is_parallel else "kind first second p")
    first, second = build(parts[0], reader), build(parts[1], reader)
    a, b = first.matrix, second.matrix_for(first.inputs)
    mine, theirs = labels_of(first.outputs), labels_of(second.outputs)
    text, pairs = f"{kind}({', '.join([first.text, second.text, *map(str, parts[2:])])})", list(zip(a.rows, b.rows))
    if is_parallel:
        require_room(len(pairs) * len(mine) * len(theirs), bit_size(a.bottom) + bit_size(b.bottom))
        both = Matrix([[x * y for x in upper for y in lower] for upper, lower in pairs], a.bottom * b.bottom)
        return Table(text, first.inputs, [(mine, 1), (theirs, 1)], both)
    p = reader.number(parts[2])
    require(not (p < Number(0) or Number(1) < p), "C9", f"the probability of a choice is {p}")
    left, right = p.top * b.bottom, (p.bottom - p.top) * a.bottom
    rows = [[x * left for x in upper] + [y * right for y in lower] for upper, lower in pairs]
    targets = mine + theirs if kind == "hidden_choice" else [f"1:{y}" for y in mine] + [f"2:{y}" for y in theirs]
    outputs = list(dict.fromkeys(targets))
    chosen = merged(Matrix(rows, a.bottom * b.bottom * p.bottom), targets, outputs)
    return Table(text, first.inputs, [(outputs, 1)], chosen)


def composite(description: Any, reader: Reader) -> Channel:
    kind, parts = fields(description, "kind stages" if description["kind"] == "cascade" else "kind factors")
    return (Cascade if kind == "cascade" else Kron)([build(part, reader) for part in items(parts)])


BUILDERS = {
    "matrix": explicit,
    "power": power,
    "cascade": composite,
    "kron": composite,
    "table": lookup,
    **dict.fromkeys(MECHANISM_KEYS, mechanism),
    **dict.fromkeys(("count", "sum", "histogram"), tally),
    **dict.fromkeys(("parallel", "visible_choice", "hidden_choice"), combination),
}


def build(description: Any, reader: Reader) -> Channel:
    channel = BUILDERS[tag(description, "kind", BUILDERS)](description, reader)
    channel.description, channel.reader = description, reader
    return channel
