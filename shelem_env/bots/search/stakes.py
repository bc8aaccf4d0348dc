"""What a hand's result is worth to a team that wants to win the match."""

import numpy as np
import scipy  # its parts load on first use, so other bots do not wait for them
from numpy.typing import NDArray

from ...engine.rules.match import margins
from ...engine.rules.state import Doubles
from ...rules import Rules

SPREAD = {"shelem": 8.0, "hokm": 0.6}
"""By game: a lead of this times the root of the points that two teams still need is odds of e."""
POINTS_SHARE = 0.1
"""The weight of plain points, so that a match that is as good as decided is still played well."""


def _scale(rules: Rules, totals: NDArray[np.int64]) -> Doubles:
    needed = np.maximum(rules.target - totals, 1).mean(axis=-1, keepdims=True)
    return np.asarray(SPREAD[rules.game] * np.sqrt(2 * needed))


def _chances(rules: Rules, totals: NDArray[np.int64]) -> Doubles:
    """Each team's chance of winning, taking the lead as a random walk. Exact at the end."""
    is_ahead = totals == totals.max(axis=-1, keepdims=True)
    is_won = (totals.max(axis=-1) >= rules.target) & (is_ahead.sum(axis=-1) == 1)
    chances: Doubles = scipy.special.softmax(totals / _scale(rules, totals), axis=-1)
    return np.where(is_won[..., None], is_ahead, chances)


def worths(rules: Rules, scores: tuple[int, ...], results: NDArray[np.int64], team: int) -> Doubles:
    """The change in the team's chance of winning, in units of a point between level teams."""
    before, teams = np.array(scores), rules.teams
    change = (_chances(rules, before + results) - _chances(rules, before))[..., team]
    in_points = change * _scale(rules, before) * teams**2 / (teams - 1)
    return np.asarray((1 - POINTS_SHARE) * in_points + POINTS_SHARE * margins(results)[..., team])
