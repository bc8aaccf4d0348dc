"""Weighing noisy play-outs against a network that is usually right.

Each move's gain over the network's own is taken as normal. The policy gives the prior, and paired
play-outs update it. A move is tested further only while that is likely to pay for its cost.
"""

import numpy as np
import scipy

from ...engine.rules.state import Doubles, Integers
from ...view import View

UNIT = {"hokm": 1.0, "shelem": 100.0}
"""By game: the size of a hand's result. The figures below are in these units."""
LOSS_PER_NAT = 0.012
"""What a move is expected to lose for each factor of e by which the policy likes it less."""
DOUBT, DOUBT_BEFORE_PLAY, DOUBT_AT_THE_END = 0.04, 0.07, 0.08
"""How far off that may be: at the first trick, before it, and at the last."""
DOUBT_PER_NAT, MOST_DOUBT = 0.1, 1.7
"""Unlikely moves differ more: the doubt grows by this share for each e, up to this multiple."""
BIAS = 0.02
"""The error that more play-outs do not remove: beliefs and `value` are not exact."""
NOISE, NOISE_WEIGHT = 0.35, 4
"""The guess at one play-out's noise, and how many play-outs that guess counts as."""
PRICE = 0.003
"""The gain that is worth a whole budget."""
HURDLE = 0.005
"""The cost of any departure: it misleads a partner, who expects the network's move."""
LEAST_UPSIDE = 0.025
"""A move is dropped if, even played only where it does better, it would gain less than this."""
ENDING = 4
"""With this many cards in hand or fewer, play-outs are so short that every move gets some."""
SURE = 12
"""In an ending, a move that does better in every one of so many deals overrules any prior."""


class Evidence:
    """What is known of a view's candidate moves, of which the first is the network's."""

    def __init__(self, view: View, shares: Doubles) -> None:
        self._unit, held = UNIT[view.rules.game], len(view.hand)
        over = sum(view.tricks) / (sum(view.tricks) + held)
        in_play = np.interp(over, (0, 1), (DOUBT, DOUBT_AT_THE_END))
        doubt = in_play if view.phase == "play" else DOUBT_BEFORE_PLAY
        nats = -np.log(np.clip(shares / shares[0], 1e-12, 1))
        self._prior_variance = (doubt * np.minimum(1 + DOUBT_PER_NAT * nats, MOST_DOUBT)) ** 2
        self._hurdles = HURDLE * (np.arange(len(shares)) > 0)
        self._prior_means = -LOSS_PER_NAT * nats - self._hurdles
        self._is_ending = view.phase == "play" and held <= ENDING
        self._counts, self._sums, self._squares = np.zeros((3, len(shares)))
        self._deals, self._wins = np.zeros((2, len(shares)), np.int64)
        self._open: Integers = np.arange(len(shares))

    def add(self, moves: Integers, worths: Doubles, weights: Doubles) -> None:
        """Take in the `Returns` of `moves`, of which the first is the network's."""
        gains = (worths - worths[0]) / self._unit
        self._counts[moves] += weights.sum()
        self._sums[moves] += gains @ weights
        self._squares[moves] += gains**2 @ weights
        self._count_wins(moves, worths)

    def _count_wins(self, moves: Integers, worths: Doubles) -> None:
        self._deals[moves] += worths.shape[1]
        self._wins[moves] += (worths > worths[0]).sum(axis=1)

    def screen(self, moves: Integers, worths: Doubles) -> None:
        """Keep only those of `moves` that sometimes beat the first, the network's."""
        self._count_wins(moves, worths)
        upsides = np.maximum(worths - worths[0], 0).mean(axis=1) / self._unit
        self._open = moves[(upsides >= LEAST_UPSIDE) | (moves == 0)]

    def _seen(self) -> Doubles:
        return np.asarray(self._sums / np.maximum(self._counts, 1e-9))

    def _credit(self, counts: Doubles) -> Doubles:
        """The share of each move's estimate that so many play-outs would take from the prior."""
        scatter = self._squares - self._sums * self._seen()
        noise = (scatter + NOISE_WEIGHT * NOISE**2) / (self._counts + NOISE_WEIGHT)
        signal = counts * self._prior_variance
        return np.asarray(signal / (signal + counts * BIAS**2 + noise))

    def _gains(self) -> Doubles:
        surprise = self._seen() - self._hurdles - self._prior_means
        is_sure = self._is_ending & (self._wins == self._deals) & (self._deals >= SURE)
        credit = np.where(is_sure & (self._counts > 0), 1, self._credit(self._counts))
        return np.asarray(self._prior_means + credit * surprise)

    def best(self) -> int:
        return int(np.argmax(self._gains()))

    def worth_testing(self, left: int, budget: int) -> Integers:
        """The network's move, then those that are worth trying in `left` more worlds."""
        if not left:
            return self._open[:1]
        if self._is_ending and left == budget:
            return self._open
        gains, best = self._gains(), self.best()
        behind = np.where(
            gains == gains[best], gains[best] - np.sort(gains)[-2], gains[best] - gains
        )
        # `reach` is how far the rest of the budget would typically move each estimate.
        reach = np.sqrt(
            self._prior_variance * (self._credit(self._counts + left) - self._credit(self._counts))
        )
        gap = behind / reach
        payoff = reach * np.exp(-(gap**2) / 2) / np.sqrt(2 * np.pi) - behind * scipy.special.ndtr(
            -gap
        )
        is_open = payoff > PRICE * left / budget
        is_open[best] |= is_open[1:].any()
        is_open[0] = True
        self._open = np.extract(is_open[self._open], self._open)
        return self._open
