"""Train a network of your own: a flat MLP from observations to logits.

python examples/custom_network.py [MINUTES]
"""

import sys

from torch import nn

from shelem_env import observation_layout
from shelem_training import train


def mlp(rules):
    inputs = max(block.stop for block in observation_layout(rules).values())
    return nn.Sequential(
        *(nn.Linear(inputs, 256), nn.ReLU()),
        *(nn.Linear(256, 128), nn.ReLU()),
        nn.Linear(128, rules.num_actions),
    )


def main(minutes=3.0, out="runs/mlp", **settings):
    settings = {"learning_rate": 0.002, "decisions": 10**9, "minutes": minutes} | settings
    return train("hokm-quick", out, network=mlp, resume=True, **settings)


if __name__ == "__main__":
    run = main(*map(float, sys.argv[1:]))
    print(run.policy, run.result)
