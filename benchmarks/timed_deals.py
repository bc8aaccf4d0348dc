"""What the search benchmarks share: playing numbered deals on several cores against the clock."""

import multiprocessing
import sys
import time
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait

import numpy as np
from scipy import stats

from shelem_env import Game


def new_game(game, seed, number):
    """Deal `number` of a run, as a match of one hand."""
    state = np.random.SeedSequence([seed, number]).generate_state(1, np.uint64)
    return Game(game, seed=int(state[0]) >> 11, max_hands=1)


def margin(game, team):
    return game.hand_scores[0][team] - game.hand_scores[0][1 - team]


def play_deals(play, deals, workers, minutes):
    """Yield `play(number)` for deals 0, 1, … as they finish.

    After `minutes` no deal starts, but those begun are finished: dropping them would favour the
    quick ones.
    """
    deadline, started, running = time.monotonic() + 60 * minutes, 0, set()
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        while True:
            while len(running) < workers and started < deals and time.monotonic() < deadline:
                running.add(pool.submit(play, started))
                started += 1
                if started % 50 == 0:
                    print(f"{started} deals begun", file=sys.stderr)
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)


def mean_and_half(values):
    """The mean, and half the width of its 95% interval."""
    if len(values) < 2:
        return float(np.mean(values)), float("inf")
    return float(np.mean(values)), float(stats.sem(values) * stats.t.ppf(0.975, len(values) - 1))


def figure(values, game):
    places = 1 if game == "shelem" else 3
    return "{:+.{places}f} ± {:.{places}f}".format(*mean_and_half(values), places=places)
