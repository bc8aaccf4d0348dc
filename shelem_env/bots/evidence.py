"""Weighing noisy play-outs against a network that is usually right.

Each move's gain over the network's own is taken as normal. The policy gives the prior, and paired
play-outs update it. A move is tested further only while that is likely to pay for its cost.
"""

import numpy as np
from scipy.special import ndtr

from ..engine.sampling import Reals, Wholes
from ..view import View

UNIT = {"hokm": 1.0, "shelem": 100.0}
"""By game: the size of a hand's result. The figures below are in these units."""
LOSS_PER_NAT, DOUBT, DOUBT_PER_NAT = 0.02, 0.03, 0.005
NOISE = 0.7
PRICE = 0.5


class Evidence:
    """What is known of a view's candidate moves, of which the first is the network's."""

    def __init__(self, view: View, shares: Reals) -> None:
        self._unit = UNIT[view.rules.game]
        gaps = np.log(shares[0] / np.maximum(shares, 1e-6))
        self._prior_means = -LOSS_PER_NAT * gaps
        self._prior_variances = (DOUBT + DOUBT_PER_NAT * gaps) ** 2
        self._counts, self._sums, self._squares = np.zeros((3, len(shares)))
        self._open: Wholes = np.arange(len(shares))

    def add(self, moves: Wholes, worths: Reals) -> None:
        """Take in results of shape [moves, worlds], where `moves[0]` is the network's."""
        gains = (worths - worths[0]) / self._unit
        self._counts[moves] += gains.shape[1]
        self._sums[moves] += gains.sum(axis=1)
        self._squares[moves] += (gains**2).sum(axis=1)

    def _posterior(self) -> tuple[Reals, Reals, Reals]:
        """Each move's expected gain, the variance of that, and the variance of one play-out."""
        scatter = self._squares - self._sums**2 / np.maximum(self._counts, 1)
        noise = (scatter + NOISE**2) / (self._counts + 1)
        variances = 1 / (1 / self._prior_variances + self._counts / noise)
        means = variances * (self._prior_means / self._prior_variances + self._sums / noise)
        return means, variances, noise

    def worth_testing(self, left: int, budget: int) -> Wholes:
        """The network's move, then those that `left` more of the budget's worlds might promote."""
        if not left or len(self._open) == 1:
            return self._open[:1]
        means, variances, noise = self._posterior()
        second, first = np.sort(means)[-2:]
        behind = np.where(means == first, first - second, first - means)
        reach = variances / np.sqrt(variances + noise / left)
        z = behind / reach
        payoff = reach * (np.exp(-z * z / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z))
        is_open = payoff > PRICE * left / budget**2
        is_open[[0, self.best()]] = True, is_open[1:].any()
        is_open[0] = True
        self._open = self._open[is_open[self._open]]
        return self._open

    def best(self) -> int:
        return int(np.argmax(self._posterior()[0]))
