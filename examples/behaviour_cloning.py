"""Behaviour cloning: collect a bot's play, fit a network to it, and rate the copy with no export.

python examples/behaviour_cloning.py [--teacher heuristic] [--hands 10000] [--epochs 3]
"""

import argparse

import torch
from torch import nn

from shelem_env import PolicyBot, collect, evaluate


def clone(game, teacher, hands, epochs):
    torch.manual_seed(0)
    data = collect(game, teacher, hands=hands)
    observations, masks, actions = map(
        torch.from_numpy, (data.observation, data.action_mask, data.action)
    )
    choices = (masks.sum(dim=1) > 1).nonzero()[:, 0]  # a forced move teaches nothing
    network = nn.Sequential(
        nn.Linear(observations.shape[1], 256), nn.ReLU(), nn.Linear(256, masks.shape[1])
    )
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)
    for _ in range(epochs):
        for rows in choices[torch.randperm(len(choices))].split(512):
            logits = network(observations[rows]).masked_fill(masks[rows] == 0, -1e9)
            optimizer.zero_grad()
            nn.functional.cross_entropy(logits, actions[rows]).backward()
            optimizer.step()

    @torch.no_grad()
    def logits_for(observation, action_mask):
        return network(torch.from_numpy(observation)).numpy()

    return PolicyBot(logits_for)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default="hokm")
    parser.add_argument("--teacher", default="heuristic")
    parser.add_argument("--hands", type=int, default=10_000)
    parser.add_argument("--epochs", type=int, default=3)
    arguments = parser.parse_args()
    bot = clone(**vars(arguments))
    for rival in ("random", arguments.teacher):
        print(f"against {rival}:", evaluate(arguments.game, bot, rival, deals=2000))
