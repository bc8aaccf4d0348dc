"""Looking ahead over sampled deals."""

from .bot import SearchBot

__all__ = ["SearchBot"]
