"""Results as text."""

from collections.abc import Sequence


def figure(value: float, game: str, is_matches: bool) -> str:
    """A result, to the places that matter in its unit."""
    if is_matches:
        return f"{value:.1%}"
    return f"{value:+z.1f}" if game == "shelem" else f"{value:+z.3f}"


def span(interval: Sequence[float], game: str, is_matches: bool) -> str:
    return " to ".join(figure(end, game, is_matches) for end in interval)
