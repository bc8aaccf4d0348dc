"""Looking ahead over sampled deals."""

from .bot import SearchBot, search_bot

__all__ = ["SearchBot", "search_bot"]
