"""Stock MaskablePPO on `CardVecEnv`, playing both seats of a team.

    python examples/sb3_ppo.py [--steps 600000] [--out runs/sb3.onnx]

`shelem train hokm-sb3` adds a better network, self-play, checkpoints and logs.
"""

import argparse

from sb3_contrib import MaskablePPO

from shelem_env import HokmRules, evaluate
from shelem_training.sb3 import CardVecEnv, export_model


def train(rules, steps, seed=0):
    envs = CardVecEnv(rules, 128, partner="self", opponents="random", on_illegal="raise")
    settings = {"n_steps": 32, "batch_size": 512, "n_epochs": 2, "learning_rate": 1e-3}
    model = MaskablePPO("MlpPolicy", envs, gamma=1.0, gae_lambda=0.9, seed=seed, **settings)
    return model.learn(steps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=600_000)
    parser.add_argument("--out", default="runs/sb3.onnx")
    arguments, rules = parser.parse_args(), HokmRules()
    model = export_model(train(rules, arguments.steps), rules, arguments.out)
    print(f"{model} against random:", evaluate(rules, model, "random", deals=2000))
