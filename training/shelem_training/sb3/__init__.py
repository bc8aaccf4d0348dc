"""Stable-Baselines3: a fast `VecEnv`, export to ONNX, and `shelem train`'s second trainer."""

from importlib.util import find_spec

from shelem_env.errors import MissingExtraError

if not all(map(find_spec, ("stable_baselines3", "sb3_contrib"))):
    raise MissingExtraError("Stable-Baselines3 support", "sb3")

from .export import export_model
from .vec_env import CardVecEnv

__all__ = ["CardVecEnv", "export_model"]
