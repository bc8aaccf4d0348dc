"""The errors that users meet, and helpers for wording them."""

import difflib
import operator
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

LONGEST_BITS = 128
_short = reprlib.Repr()
_short.maxstring = _short.maxother = 60
_short.maxlevel = 2


class IllegalActionError(ValueError):
    """A well-formed action that the rules forbid in this position."""


class MissingExtraError(ImportError):
    """A feature needs an optional part of the install."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the {extra!r} extra. "
            f'In a checkout of shelem-env, run: pip install ".[{extra}]"'
        )
        self.feature, self.extra = feature, extra

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.feature, self.extra)


def quote(value: object) -> str:
    """A user's value, cut short enough for a message."""
    if isinstance(value, int) and value.bit_length() > LONGEST_BITS:
        return "a huge number"
    return _short.repr(value)


def unknown(kind: str, given: object, choices: Iterable[str]) -> ValueError:
    """The error for a name that is not among the choices."""
    names = list(choices)
    close = difflib.get_close_matches(str(given)[:60].lower(), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return ValueError(f"unknown {kind} {quote(given)}.{hint} Choose from: {', '.join(names)}.")


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """Check an integer of any type, bools aside, against inclusive bounds."""
    if type(value) is int and low <= value <= high:
        return value
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or type(value) in (bool, np.bool_) or not low <= number <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high}, not {quote(value)}.")
    return number


def truth_value(name: str, value: object) -> bool:
    """Check a flag, since text such as "false" would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {quote(value)}.")
    return bool(value)
