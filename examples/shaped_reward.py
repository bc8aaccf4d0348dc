"""Shape the reward: carry the shipped Hokm network on with a love of kots, and count them.

python examples/shaped_reward.py [DECISIONS]
"""

import sys

import numpy as np

from shelem_env import collect
from shelem_training import train


def kots_alone(hands):
    """Three points for taking seven tricks to none, and a tenth of the usual reward."""
    is_kot = (hands.tricks == 7) & (hands.tricks[:, ::-1] == 0)
    return 3 * is_kot + 0.1 * hands.reward


def kots(bot, hands):
    """The share of hands in which the bot's team scores a kot on the heuristic, and its margin."""
    rows = collect("hokm", [bot, "heuristic"] * 2, hands=hands, seed=1)
    ours = rows["seat"] == 0
    first = np.unique(rows["hand"][ours], return_index=True)[1]
    share = np.mean(rows["reward"][ours][first] >= 2)
    return f"{share:.2%} ± {1.96 * np.sqrt(share * (1 - share) / hands):.2%}"


def main(decisions=3_000_000, out="runs/kots", hands=40_000, **settings):
    settings = {"init": "neural", "teacher_until": 0, "learning_rate": 0.001} | settings
    run = train("hokm-quick", out, reward=kots_alone, decisions=decisions, **settings)
    print(f"kots: {kots('neural', hands)} of hands before, {kots(run.policy, hands)} after")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
