"""A result that is both an object and a dict."""

from typing import Any

from ..errors import unknown


class Result(dict[str, Any]):
    """Read `result.name` or `result["name"]`. As a dict, it suits `json.dump` and `np.savez`."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(str(unknown("field", name, self)))
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]
