"""Keeping an environment's memory its own: apart from its copies, and of the size that it chose."""

import copy
from typing import Any, Self


class OwnCopies:
    """A shallow copy would share the tables, so `copy.copy` makes a deep one."""

    def __copy__(self) -> Self:
        return copy.deepcopy(self)


class _Fixed:
    """It avoids `vars`, after which Python reads all of an object's attributes more slowly."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.place = name, f"_{name}"

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        return getattr(instance, self.place, None) or vars(instance)[self.name]  # an older pickle

    def __set__(self, instance: object, value: object) -> None:
        if hasattr(instance, self.place):
            raise AttributeError(f"{self.name} cannot be changed: make a new environment.")
        setattr(instance, self.place, value)


def fixed() -> Any:
    """An attribute that is set once, because the sizes of buffers follow from it."""
    return _Fixed()
