"""A bot's opinion of a position, in the form that a person needs."""

import copy
from collections import defaultdict
from dataclasses import dataclass

from ..bots import Bot
from ..bots.search.bot import groups_of
from ..formats.notation import ACTION_TEXTS
from ..game import Game
from ..view import View

LEAST_SHARE = 0.005

Choice = tuple[list[str], float]
"""Actions that amount to the same move, and their joint probability."""


@dataclass(frozen=True)
class Hint:
    best: list[str]  # one action, or a whole burial
    choices: list[Choice]  # for the next action, likeliest first


def _choices(bot: Bot, view: View) -> list[Choice]:
    shares, weakest, groups = bot.policy(view), groups_of(view), defaultdict(list)
    for action in shares:
        groups[weakest[action]].append(action)
    choices = [
        ([ACTION_TEXTS[action] for action in group], sum(shares[action] for action in group))
        for group in groups.values()
    ]
    return sorted(choices, key=lambda choice: -choice[1])


def hint_for(bot: Bot, game: Game) -> Hint:
    """What the bot would do for the seat on turn, from that seat's view."""
    seat, game = game.turn, copy.copy(game)
    choices = _choices(bot, game.view(seat))
    best = choices[0][0][:1]
    while game.phase == "bury":
        game.play(best[-1])
        if game.phase != "bury" or game.turn != seat:
            break
        best.append(_choices(bot, game.view(seat))[0][0][0])
    return Hint(best, [choice for choice in choices if choice[1] >= LEAST_SHARE])
