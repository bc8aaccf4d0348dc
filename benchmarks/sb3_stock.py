"""What MaskablePPO learns with every setting at its default, on the Gymnasium environment.

    python benchmarks/sb3_stock.py [--steps 400000] [--envs 8] [--seed 0] [--out FILE.onnx]

Needs the `sb3` extra. The learner plays both seats of a Hokm team against random opponents.
"""

import argparse
import time
from functools import partial

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from shelem_env import evaluate
from shelem_training.sb3 import export_model


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--envs", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="runs/sb3_stock.onnx")
    arguments = parser.parse_args()
    keywords = {"partner": "self", "opponents": "random", "on_illegal": "raise"}
    envs = DummyVecEnv([partial(gymnasium.make, "shelem_env/Hokm-v0", **keywords)] * arguments.envs)
    model, start = MaskablePPO("MlpPolicy", envs, seed=arguments.seed), time.process_time()
    model.learn(arguments.steps, callback=lambda *_: model.num_timesteps < arguments.steps)
    print(f"{model.num_timesteps:,} steps in {time.process_time() - start:.0f} CPU seconds")
    result = evaluate("hokm", export_model(model, "hokm", arguments.out), "random", deals=5000)
    print(f"against random: {result.mean:+.3f} ± {result.ci95[1] - result.mean:.3f} a hand")


if __name__ == "__main__":
    main()
