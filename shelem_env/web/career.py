"""One person's matches: those to go back to, and how they have fared against each bot."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from .seating import Seating

LISTED_FINISHED = 12
"""Every unfinished match is listed, ahead of these."""


def _rival(seating: Seating, seat: int) -> str | None:
    """The bot that held every opposing seat, if one did."""
    teams = len(seating.scores)
    others = [other for i, other in enumerate(seating.seats) if i % teams != seat % teams]
    bots = {None if other.is_held_in(seating.hand) else other.bot for other in others}
    return bots.pop() if len(bots) == 1 else None


def career_of(person: str, seatings: Iterable[Seating]) -> dict[str, Any]:
    matches: list[dict[str, Any]] = []
    wins: dict[tuple[str, str], list[bool]] = defaultdict(list)
    own = [(each, seat) for each in seatings if (seat := each.seat_of(person)) is not None]
    own = [(each, seat) for each, seat in own if not each.is_over or each.is_dealt_in(person)]
    for seating, seat in sorted(own, key=lambda pair: pair[0].updated):
        team = seat % len(seating.scores)
        listed = seating.model_dump(include={"code", "game", "updated", "is_over", "winner"})
        matches.append(listed | {"id": seating.id, "team": team, "scores": seating.scores})
        if seating.winner is not None and (rival := _rival(seating, seat)):
            wins[seating.game, rival].append(seating.winner == team)
    rivals = [
        {
            "game": game,
            "bot": bot,
            "played": len(results),
            "won": sum(results),
            "best_streak": max(sum(run) for _, run in groupby(results)),
        }
        for (game, bot), results in sorted(wins.items())
    ]
    unfinished = [match for match in reversed(matches) if not match["is_over"]]
    finished = [match for match in reversed(matches) if match["is_over"]]
    return {"matches": unfinished + finished[:LISTED_FINISHED], "rivals": rivals}
