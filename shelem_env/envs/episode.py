"""The keywords that every environment shares."""

from dataclasses import dataclass

from ..errors import unknown, whole_number
from ..game import MAX_INT

MAX_HANDS = 100


def check_choice(name: str, value: object, *choices: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise unknown(name, value, choices)


@dataclass(frozen=True)
class Episode:
    """What an episode is and what it pays, in the form that the engine takes."""

    is_match: bool
    pays_points: bool
    max_hands: int | None
    substitutes: bool

    @classmethod
    def of(cls, episode: str, reward: str, max_hands: int | None, on_illegal: str) -> "Episode":
        """Check the keywords. `reward` and `max_hands` matter only in a match."""
        check_choice("episode", episode, "hand", "match")
        check_choice("reward", reward, "win", "points")
        check_choice("on_illegal", on_illegal, "raise", "substitute")
        if max_hands is not None:
            max_hands = whole_number("max_hands", max_hands, 1, MAX_INT)
        is_match = episode == "match"
        return cls(
            is_match=is_match,
            pays_points=not is_match or reward == "points",
            max_hands=max_hands if is_match else 1,
            substitutes=on_illegal == "substitute",
        )
