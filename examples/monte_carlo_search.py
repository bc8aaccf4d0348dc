"""A search bot of your own: each legal move is played out by the heuristic on sampled deals.

    python examples/monte_carlo_search.py [--game hokm] [--worlds 96] [--deals 200]

The deals are drawn from the seat's view, so the bot sees no hidden card.
"""

import argparse

import numpy as np

from shelem_env import VectorEnv, evaluate, load_bot

MOST_MOVES = 22  # that a seat can have to choose from


class MonteCarlo:
    def __init__(self, rules, worlds=96, seed=0):
        self.tables = VectorEnv(rules, MOST_MOVES * worlds, seed=seed, observation=None)
        self.worlds, self.rng = worlds, np.random.default_rng(seed)
        self.usual = load_bot("heuristic")

    def act(self, view):
        moves, tables, worlds = view.legal_actions(), self.tables, self.worlds
        if len(moves) == 1:
            return moves[0]
        # Every move meets the same deals, so that luck cancels in the comparison.
        used = np.arange(len(moves) * worlds)
        tables.sample(view, range(worlds), seed=self.rng.integers(2**32))
        tables.copy_tables(used % worlds, used)
        playing = np.arange(tables.num_envs) < len(used)
        actions, rewards = np.resize(np.repeat(moves, worlds), tables.num_envs), 0
        while playing.any():
            batch = tables.step(actions, where=playing)
            rewards += batch.rewards[used, view.seat]
            playing &= ~batch.done
            actions = tables.bot_actions(self.usual, where=playing)
        # The best of several noisy means is often just lucky, so a gain must clear its noise.
        rewards, usual = rewards.reshape(len(moves), worlds), self.usual.act(view)
        gains = rewards - rewards[moves.index(usual)]
        sure = gains.mean(axis=1) - 1.5 * gains.std(axis=1) / worlds**0.5
        return moves[sure.argmax()] if sure.max() > 0 else usual


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default="hokm")
    parser.add_argument("--worlds", type=int, default=96)
    parser.add_argument("--deals", type=int, default=200)
    arguments = parser.parse_args()
    bot = MonteCarlo(arguments.game, arguments.worlds)
    print(evaluate(arguments.game, bot, "heuristic", deals=arguments.deals))
