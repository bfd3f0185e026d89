"""Reads JSON strictly: no repeated, missing or unknown key, no float, and no value of another type."""

import json
import re
from collections.abc import Collection
from typing import Any

from exactqif.checker.errors import Rejected, require, require_within


def shown(value: Any) -> str:
    """Safe on any terminal."""
    text = json.dumps(value, default=repr)
    return text if len(text) <= 200 else text[:200] + "..."


def parsed_json(content: bytes) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "F1", f"a key is repeated among {shown([key for key, _ in pairs])}")
        return dict(pairs)

    require_within("bytes", len(content))
    try:
        text = content.decode("utf-8-sig")
        depth = deepest = 0
        for bracket in re.findall(r'"(?:[^"\\]++|\\.)*+"?|([][{}])', text, re.DOTALL):
            depth += (bracket in ("[", "{")) - (bracket in ("]", "}"))
            deepest = max(deepest, depth)
        require_within("nesting", deepest // 3)
        return json.loads(text, object_pairs_hook=unique)
    except ValueError as error:
        raise Rejected("F1", f"this is not JSON in UTF-8, or it is cut short: {error}") from None


def fields(value: Any, required: str, optional: str = "") -> list[Any]:
    """The values of exactly these keys, which are separated by spaces. An optional key that is absent gives None."""
    require(type(value) is dict, "F2", f"expected an object with the keys {required}, found {shown(value)}")
    missing = [key for key in required.split() if key not in value]
    require(not missing, "F2", f"the keys {shown(missing)} are missing beside {shown(list(value))}")
    unknown = [key for key in value if key not in required.split() + optional.split()]
    require(not unknown, "F2", f"the keys {shown(unknown)} are unknown here")
    return [value.get(key) for key in required.split() + optional.split()]


def one_of(value: Any, choices: Collection[str], what: str) -> str:
    known = type(value) is str and value in choices
    require(known, "F2", f"{what} is {shown(value)}, but here it must be one of: {', '.join(choices)}")
    return str(value)


def tag(value: Any, key: str, choices: Collection[str]) -> str:
    return one_of(value.get(key) if type(value) is dict else None, choices, f'the "{key}"')


def items(value: Any, length: int | None = None) -> list[Any]:
    """A list of this length; with None, of any length but 0."""
    fits = type(value) is list and (len(value) > 0 if length is None else len(value) == length)
    require(fits, "F2", "" if fits else f"expected a list of {length or 'some'} items, found {shown(value)}")
    return list(value)


def any_items(value: Any) -> list[Any]:
    return [] if value == [] else items(value)


def whole(value: Any, least: int) -> int:
    require(type(value) is int and value >= least, "F2", f"expected a whole number ≥ {least}, found {shown(value)}")
    return int(value)


def flag(value: Any) -> bool:
    require(type(value) is bool, "F2", f"expected true or false, found {shown(value)}")
    return bool(value)


def label_list(value: Any) -> list[str]:
    labels = items(value)
    require(all(type(label) is str for label in labels), "F2", f"labels are strings, unlike {shown(labels)}")
    require(len(set(labels)) == len(labels), "C1", f"a label is repeated in {shown(labels)}")
    return labels


def position(value: Any, among: list[Any], what: str) -> int:
    """By the text of the value, so that `true` is not 1."""
    texts = [json.dumps(each) for each in among]
    require(json.dumps(value) in texts, "F3", f"{shown(value)} is not {what}")
    return texts.index(json.dumps(value))
