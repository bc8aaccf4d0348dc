"""Shelem for PettingZoo. docs/environments.md describes the keywords."""

from typing import Any

from .envs.aec import CardEnv
from .envs.parallel import ParallelCardEnv

__all__ = ["env", "parallel_env", "raw_env"]


def env(**keywords: Any) -> CardEnv:
    """The AEC environment. It takes the episode keywords, `render_mode` and rule options."""
    return CardEnv("shelem", **keywords)


raw_env = env  # `env` needs no wrappers


def parallel_env(**keywords: Any) -> ParallelCardEnv:
    """The parallel environment, in which only the action of the agent on turn counts."""
    return ParallelCardEnv("shelem", **keywords)
