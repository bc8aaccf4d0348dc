"""What one seat knows. `View` and `Game` each make the other, so they share a module."""

from .game import View

__all__ = ["View"]
