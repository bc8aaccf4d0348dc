"""Check that a bot has learnt in every seat: it plays each in turn, among random players.

    python examples/every_seat.py BOT [--game hokm] [--hands 10000]

A team's result can hide a seat that was never credited, because its partner makes up for it.
The exit status is 1 unless every seat's 95% interval is above zero. An illegal move raises.
"""

import argparse
import sys

import numpy as np

from shelem_env import VectorEnv, load_bot


def rewards_in_seat(rules, bot, seat, hands, seed=2024):
    """The first hand of each table: taking the earliest to finish would favour short hands."""
    tables, rng = VectorEnv(rules, hands, seed=seed), np.random.default_rng(seed)
    batch, rewards, is_open = tables.reset(), np.zeros(hands), np.ones(hands, bool)
    while is_open.any():
        actions = (rng.uniform(1, 2, batch.action_mask.shape) * batch.action_mask).argmax(axis=1)
        ours = np.flatnonzero(is_open & (batch.seat == seat))
        actions[ours] = bot.act_batch(tables.views(ours))
        batch = tables.step(actions)
        rewards += is_open * batch.rewards[:, seat]
        is_open &= ~batch.done
    return rewards


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bot", help="a bot's name or an .onnx file")
    parser.add_argument("--game", default="hokm")
    parser.add_argument("--hands", type=int, default=10_000)
    arguments = parser.parse_args()
    bot, has_learnt = load_bot(arguments.bot, seed=0), True
    for seat in range(4):
        rewards = rewards_in_seat(arguments.game, bot, seat, arguments.hands)
        error = 1.96 * rewards.std(ddof=1) / len(rewards) ** 0.5
        print(f"seat {seat}: {rewards.mean():+.3f} ± {error:.3f} a hand")
        has_learnt &= rewards.mean() > error
    sys.exit(0 if has_learnt else "The bot does not beat random players in every seat.")


if __name__ == "__main__":
    main()
