"""Bots: each gets a seat's view and nothing else."""

from .base import Bot, BotError, BotSpec
from .loading import load_bot
from .policy import PolicyBot

__all__ = ["Bot", "BotError", "BotSpec", "PolicyBot", "load_bot"]
