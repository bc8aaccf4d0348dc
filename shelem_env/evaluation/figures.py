"""Results as text."""

from collections.abc import Sequence
from unicodedata import category


def figure(value: float, game: str, is_matches: bool) -> str:
    """A result, to the places that matter in its unit."""
    if is_matches:
        return f"{value:.1%}"
    return f"{value:+z.1f}" if game == "shelem" else f"{value:+z.3f}"


def span(interval: Sequence[float], game: str, is_matches: bool) -> str:
    return " to ".join(figure(end, game, is_matches) for end in interval)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    scale, unit = (1e6, "µs") if 1000 * seconds < 1 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.1f} {unit}"


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def printable(name: str) -> str:
    """A user's text, without characters that a terminal would obey or that XML forbids."""
    return "".join(
        "\ufffd" if category(letter) in ("Cc", "Cs", "Cn") else letter for letter in name
    )
