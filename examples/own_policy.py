"""A torch policy of your own: taught to copy the heuristic, exported, and measured against ours.

    python examples/own_policy.py [--steps 300000] [--out runs/own_policy.onnx]

Any module from observations to logits will do. The export adds the legal mask.
"""

import argparse

import torch
from torch import nn

from shelem_env import HokmRules, VectorEnv, evaluate, load_bot
from shelem_training import export_policy

TABLES = 256


def train(rules, steps, seed=0):
    torch.manual_seed(seed)
    tables, teacher = VectorEnv(rules, TABLES, seed=seed), load_bot("heuristic")
    batch = tables.reset()
    inputs = batch.observation.shape[1]
    policy = nn.Sequential(nn.Linear(inputs, 256), nn.ReLU(), nn.Linear(256, rules.num_actions))
    optimizer = torch.optim.Adam(policy.parameters(), lr=3e-3)
    for _ in range(0, steps, TABLES):
        moves = teacher.act_batch(tables.views())
        is_illegal = torch.tensor(batch.action_mask) == 0
        logits = policy(torch.tensor(batch.observation)).masked_fill(is_illegal, -1e9)
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits, torch.tensor(moves)).backward()
        optimizer.step()
        batch = tables.step(moves)
    return policy


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--out", default="runs/own_policy.onnx")
    arguments, rules = parser.parse_args(), HokmRules()
    model = export_policy(train(rules, arguments.steps), rules, arguments.out)
    for rival in ("random", "heuristic", "neural"):
        print(f"{model} against {rival}:", evaluate(rules, model, rival, deals=1000))
