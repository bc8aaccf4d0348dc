"""Telling a misplaced field of ours from an app's own, so that none is silently passed over."""

from collections.abc import Collection
from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from ..errors import quote
from ..rules import Rules, make_rules

LONGEST_NAME = 40
ONE_LETTER_OFF = 0.88
"""The likeness of "rules" or "scores" to itself with a letter more or less."""
_OTHER_NAMES = {"totals": "scores", "houserules": "rules", "ruleset": "rules", "options": "rules"}
_SPACING = str.maketrans("", "", " _-")


def _key(name: str) -> str:
    return name[:LONGEST_NAME].lower().translate(_SPACING)


def with_our_names(document: dict[str, Any], fields: Collection[str]) -> dict[str, Any]:
    """The document, with a field in another case or spacing under our name too, if that is free."""
    if not (strays := [name for name in document if name not in fields]):
        return document
    ours = {_key(field): field for field in fields if document.get(field) is None}
    return document | {ours[key]: document[name] for name in strays if (key := _key(name)) in ours}


@lru_cache(maxsize=256)
def _meant(key: str) -> str | None:
    """Of the fields whose absence would go unnoticed, the one that a name may stand for."""
    for field in ("rules", "scores"):
        if sorted(key) == sorted(field) or SequenceMatcher(a=key, b=field).ratio() > ONE_LETTER_OFF:
            return field
    return (_OTHER_NAMES | {"deal": "deals", "maxhand": "max_hands"}).get(key)


def read_rules(document: dict[str, Any], kind: str, fields: Collection[str]) -> Rules:
    """A view's or a record's rules. It refuses a stray field that was meant to change the play."""
    rules = make_rules(document["game"], document.get("rules"))
    for name in [name for name in document if name not in fields and document[name] is not None]:
        key, value = _key(name), document[name]
        options = {_key(option): option for option in ("target", *rules.choices())}
        field = _meant(key)
        if field == "rules" and isinstance(value, dict):
            is_ours = any(_key(option) in options for option in value)
        else:
            is_ours = field in ("scores", "max_hands") or isinstance(value, list)
        if field and field in fields and is_ours and document.get(field) is None:
            raise ValueError(
                f'{kind} has {quote(name)} but no "{field}". Rename it; or if it is your own, '
                f'give "{field}" as well.'
            )
        if key in options and _changes(rules, options[key], value):
            raise ValueError(
                f'{kind} has {quote(name)} outside "rules", where it would not count. '
                f'Write "rules": {{"{options[key]}": ...}}.'
            )
    return rules


def _changes(rules: Rules, option: str, value: object) -> bool:
    """Whether a value, maybe written as text or as 0 or 1, is another of an option's."""
    present = getattr(rules, option)
    with suppress(ValueError):
        if isinstance(present, bool):
            value = {"true": True, "1": True, "false": False, "0": False}.get(str(value).lower())
        elif isinstance(present, int) and isinstance(value, str):
            value = int(value)
        return bool(getattr(make_rules(rules, {option: value}), option) != present)
    return False
