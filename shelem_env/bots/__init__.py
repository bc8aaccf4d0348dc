"""Bots: each gets a seat's view and nothing else."""

from .base import Bot, BotError, BotSpec
from .loading import load_bot

__all__ = ["Bot", "BotError", "BotSpec", "load_bot"]
