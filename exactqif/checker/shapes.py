"""Reads JSON strictly. The conditions are in proofs/rules/format.md."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from exactqif.checker.errors import Rejected, require, require_within

LARGEST = 10**1000  # so that every count and total can be printed


def parsed_json(content: bytes) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "F1", "a key is repeated among {}", [key for key, _ in pairs])
        return dict(pairs)

    require_within("bytes", len(content))
    try:
        text, depth, deepest = content.decode("utf-8-sig"), 0, 0
        for bracket in filter(None, re.findall(r'"(?:[^"\\]++|\\.)*+"?|([][{}])', text, re.DOTALL)):
            depth += 1 if bracket in "[{" else -1
            deepest = max(deepest, depth)
        require_within("nesting", deepest // 3)
        return json.loads(text, object_pairs_hook=unique)
    except ValueError as error:
        raise Rejected("F1", f"this is not JSON in UTF-8, or it is cut short: {error}") from None


def fields(value: Any, required: str, optional: str = "") -> list[Any]:
    """The values of exactly these keys, which are separated by spaces. An optional key that is absent gives None."""
    require(type(value) is dict, "F2", f"expected an object with the keys {required}, found {{}}", value)
    missing = [key for key in required.split() if key not in value]
    require(not missing, "F2", "the keys {} are missing beside {}", missing, list(value))
    allowed = required.split() + [key for key in optional.split() if value.get(key) is not None]
    unknown = [key for key in value if key not in allowed]
    require(not unknown, "F2", "the keys {} are unknown here, or null", unknown)
    return [value.get(key) for key in required.split() + optional.split()]


def one_of(value: Any, choices: Collection[str], what: str, condition: str = "F2") -> str:
    is_known = type(value) is str and value in choices
    require(is_known, condition, f"{what} is {{}}, but here it must be one of {{}}", value, list(choices))
    return str(value)


def tag(value: Any, key: str, choices: Collection[str]) -> str:
    return one_of(value.get(key) if type(value) is dict else None, choices, f'the "{key}"')


def items(value: Any, length: int | None = None) -> list[Any]:
    """A list of this length; with None, of any length but 0."""
    fits = type(value) is list and (len(value) > 0 if length is None else len(value) == length)
    require(fits, "F2", f"expected a list of {length or 'some'} items, found {{}}", value)
    return list(value)


def any_items(value: Any) -> list[Any]:
    return [] if value == [] else items(value)


def whole(value: Any, least: int) -> int:
    fits = type(value) is int and least <= value <= LARGEST
    require(fits, "F2", "expected a whole number from {} to 10^1000, found {}", least, value)
    return int(value)


def flag(value: Any) -> bool:
    require(type(value) is bool, "F2", "expected true or false, found {}", value)
    return bool(value)


def label_list(value: Any) -> list[str]:
    labels = items(value)
    require(all(type(label) is str for label in labels), "F2", "labels are strings, unlike {}", labels)
    require(len(set(labels)) == len(labels), "C1", "a label is repeated in {}", labels)
    return labels


def position(value: Any, among: Sequence[Any], what: str) -> int:
    """Python takes `true` and `1.0` for 1, so the texts are compared too."""
    is_there = value in among and repr(among[among.index(value)]) == repr(value)
    require(is_there, "F3", f"{{}} is not {what}", value)
    return among.index(value)
