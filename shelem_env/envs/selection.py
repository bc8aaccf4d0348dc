"""Checking which of many tables a caller means."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..engine.rules.state import Integers
from ..errors import quote, whole_number

Selection = ArrayLike | Iterable[int]


def marked(where: Any, tables: int, name: str = "where") -> Integers:
    """The indices that a mask marks."""
    mask = np.array(where)
    if mask.dtype != np.bool_ or mask.shape != (tables,):
        raise ValueError(f"{name} must be {tables} bools, one a table, not {quote(where)}.")
    return np.flatnonzero(mask).astype(np.int64, copy=False)


def selected(given: Any, tables: int, name: str = "indices", *, once: bool = False) -> Integers:
    """The indices, in a new array, for None (all tables), an index, several, or a mask."""
    if given is None:
        return np.arange(tables, dtype=np.int64)
    if np.iterable(given) and not hasattr(given, "__array__"):
        given = list(given)
    indices = np.array(given, ndmin=1)
    if indices.dtype == np.bool_:
        return marked(indices, tables, f"{name}, as a mask,")
    if indices.ndim > 1:
        raise ValueError(f"{name} must be a flat list, not of the shape {indices.shape}.")
    doubtful = (
        indices[(indices < 0) | (indices >= tables)] if indices.dtype.kind in "iu" else indices
    )
    for index in doubtful.tolist():
        whole_number("a table's index", index, 0, tables - 1)
    indices = indices.astype(np.int64, copy=False)
    if once and len(indices) and (counts := np.bincount(indices)).max() > 1:
        raise ValueError(f"{name} names table {counts.argmax()} more than once.")
    return indices
