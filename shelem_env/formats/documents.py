"""Reading the JSON documents that users hand us, within stated limits."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import quote
from .fields import with_our_names

MAX_RECORD_BYTES = 8 * 2**20
MAX_VIEW_BYTES = 64 * 2**10
MAX_NESTING = 32
_CONTAINERS = (dict, list)


def _too_large(kind: str, limit: int) -> ValueError:
    size = f"{limit >> 20} MB" if limit >= 2**20 else f"{limit >> 10} KB"
    return ValueError(f"{kind} is larger than the limit of {size}.")


def read_limited(path: str | PathLike[str], limit: int) -> bytes:
    """A file's bytes, refused without reading on if there are more than `limit`."""
    with Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise _too_large(str(path), limit)
    return data


def check_nesting(value: object, kind: str) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)  # type: ignore[attr-defined]
            if isinstance(child, _CONTAINERS)
        ]
        if not level:
            return
    raise too_deep(kind)


def too_deep(kind: str) -> ValueError:
    return ValueError(f"{kind} is nested deeper than the limit of {MAX_NESTING} levels.")


def check_format(found: object, kind: str, latest: int) -> None:
    """Refuse a format number that this release cannot read."""
    if type(found) is not int or found < 1:
        raise ValueError(f'{kind} needs a "format" number such as {latest}, not {quote(found)}.')
    if found > latest:
        raise ValueError(
            f"{kind} has format {quote(found)}, but this release reads up to format {latest}. "
            "Upgrade shelem-env."
        )


def _number(text: str) -> int | float:
    """Languages with one kind of number write 3 as 3.0."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    for name, value in pairs if len(fields) < len(pairs) else ():
        if value is not fields[name] and value != fields[name]:
            raise KeyError(name)
    return fields


def parse_document(
    text: str | bytes,
    kind: str,
    *,
    limit: int,
    latest: int,
    required: tuple[str, ...],
    fields: tuple[str, ...] = (),
) -> dict[str, Any]:
    """A JSON object of a known format that has the required fields. `kind` is as "the view".

    `fields` are read in any case and spacing.
    """
    if not isinstance(text, str | bytes | bytearray):
        raise TypeError(f"{kind} must be JSON text, not {quote(text)}.")
    data = text[: limit + 1].encode(errors="replace") if isinstance(text, str) else text
    if len(data) > limit:
        raise _too_large(kind, limit)
    try:
        document = json.loads(data, parse_float=_number, object_pairs_hook=_object)
    except KeyError as error:
        raise ValueError(f"{kind} gives {quote(error.args[0])} two values. Keep one.") from None
    except RecursionError:
        raise too_deep(kind) from None
    except ValueError as error:
        raise ValueError(f"{kind} is not valid JSON, or is cut short: {error}.") from None
    if not isinstance(document, dict):
        raise ValueError(f"{kind} must be a JSON object, not {quote(document)}.")
    check_nesting(document, kind)
    document = with_our_names(document, fields)
    check_format(document.get("format"), kind, latest)
    for name in required:
        if document.get(name) is None:
            raise ValueError(f'{kind} has no "{name}" field.')
    return document


def as_list(value: object, name: str) -> list[Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple):
        raise ValueError(f"{name} must be a list, not {quote(value)}.")
    return list(value)
