"""Reinforcement-learning environments and bots for the Persian card games Shelem and Hokm."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

if TYPE_CHECKING:
    from . import hokm_v0, shelem_v0
    from .bots import PolicyBot, load_bot
    from .envs.vector import VectorEnv
    from .errors import IllegalActionError
    from .evaluation import evaluate
    from .evaluation.collection import collect
    from .evaluation.tournament import tournament
    from .formats.layout import observation_layout, state_layout
    from .formats.notation import action_id, action_text
    from .game import Game
    from .rules import HokmRules, ShelemRules
    from .view import View

__all__ = [
    "Game",
    "HokmRules",
    "IllegalActionError",
    "PolicyBot",
    "ShelemRules",
    "VectorEnv",
    "View",
    "action_id",
    "action_text",
    "collect",
    "evaluate",
    "hokm_v0",
    "load_bot",
    "observation_layout",
    "shelem_v0",
    "state_layout",
    "tournament",
]

# Names load on first use, so that `shelem --help` does not wait for Numba.
_HOMES = (
    *("errors", "formats.notation", "rules", "formats.layout", "game", "bots", "envs.vector"),
    *("evaluation.duplicate", "evaluation.collection", "evaluation.tournament"),
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name.endswith("_v0"):
        return import_module(f".{name}", __name__)
    homes = (import_module(f".{home}", __name__) for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def _register(game: str) -> None:
    gymnasium.register(
        f"shelem_env/{game.title()}-v0",
        "shelem_env.single_agent:SingleAgentEnv",
        kwargs={"game": game},
    )
    if hasattr(pettingzoo, "register"):  # from 1.27 on
        for kind, factory in (("aec", "env"), ("parallel", "parallel_env")):
            pettingzoo.register(kind, f"shelem_env/{game}-v0", f"shelem_env.{game}_v0:{factory}")


_register("shelem")
_register("hokm")
