"""Learner steps a second: `CardVecEnv` beside `DummyVecEnv` over the Gymnasium environment.

    python benchmarks/sb3_speed.py [--envs 64 256 1024] [--rounds 3] [--clock wall|cpu]

Needs the `sb3` extra. Both have heuristic partners and opponents, and are stepped as MaskablePPO
does it: fetch the masks, then step. They take turns in short rounds; each figure is a median.
"""

import argparse
import statistics
import time
from functools import partial

import gymnasium
import numpy as np
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv

from shelem_training.sb3 import CardVecEnv


def rate(envs, seconds, clock):
    rng, steps, start = np.random.default_rng(0), 0, clock()
    while (spent := clock() - start) < seconds:
        masks = get_action_masks(envs)
        envs.step((masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=1))
        steps += envs.num_envs
    return steps / spent


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--envs", type=int, nargs="+", default=[64, 256, 1024])
    parser.add_argument("--seconds", type=float, default=0.5)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    arguments = parser.parse_args()
    clock = time.perf_counter if arguments.clock == "wall" else time.process_time
    timer = partial(rate, seconds=arguments.seconds, clock=clock)
    print("| Game | Tables | CardVecEnv | DummyVecEnv | Ratio |\n|---|--:|--:|--:|--:|")
    for game in ("Hokm", "Shelem"):
        for count in arguments.envs:
            make = partial(gymnasium.make, f"shelem_env/{game}-v0")
            pair = CardVecEnv(game, count), DummyVecEnv([make] * count)
            for envs in pair:
                envs.seed(0)
                envs.reset()
                timer(envs)  # to compile, and to spread the tables over the hand
            rates = [[timer(envs) for envs in pair] for _ in range(arguments.rounds)]
            ours, dummy = map(statistics.median, zip(*rates, strict=True))
            ratio = statistics.median(a / b for a, b in rates)
            print(f"| {game} | {count} | {ours:,.0f} | {dummy:,.0f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
