"""Reinforcement-learning environments and bots for the Persian card games Shelem and Hokm."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .bots import load_bot
    from .errors import IllegalActionError
    from .game import Game
    from .layout import observation_layout, state_layout
    from .notation import action_id, action_text
    from .rules import HokmRules, ShelemRules
    from .view import View

__all__ = [
    "Game",
    "HokmRules",
    "IllegalActionError",
    "ShelemRules",
    "View",
    "action_id",
    "action_text",
    "load_bot",
    "observation_layout",
    "state_layout",
]

# Names load on first use, so that `shelem --help` does not wait for Numba.
_HOMES = {
    "Game": "game",
    "HokmRules": "rules",
    "IllegalActionError": "errors",
    "ShelemRules": "rules",
    "View": "view",
    "action_id": "notation",
    "action_text": "notation",
    "load_bot": "bots",
    "observation_layout": "layout",
    "state_layout": "layout",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
