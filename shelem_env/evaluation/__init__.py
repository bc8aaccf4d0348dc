"""Judging bots and games."""

from .duplicate import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
