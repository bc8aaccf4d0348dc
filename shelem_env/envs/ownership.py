"""Keeping an environment's memory its own: apart from its copies, and of the size that it chose."""

import copy
from typing import Any, Self


class OwnCopies:
    """A shallow copy would share the tables, so `copy.copy` makes a deep one."""

    def __copy__(self) -> Self:
        return copy.deepcopy(self)


class _Fixed:
    """It has no `__get__`, so reading the attribute costs no call."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, instance: object, value: object) -> None:
        if self.name in vars(instance):
            raise AttributeError(f"{self.name} cannot be changed: make a new environment.")
        vars(instance)[self.name] = value


def fixed() -> Any:
    """An attribute that is set once, because the sizes of buffers follow from it."""
    return _Fixed()
