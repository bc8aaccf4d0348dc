"""Self-play PPO with action masks and a central critic, in plain PyTorch on `VectorEnv`.

    python examples/single_file_ppo.py [--steps 1000000] [--out runs/single_file.onnx]

One policy plays every seat from what that seat knows. The critic sees all the cards and predicts
every seat's return, so advantages run along a table's decisions in order, whoever makes them.
"""

import argparse

import torch
from torch import nn
from torch.distributions import Categorical

from shelem_env import HokmRules, VectorEnv, evaluate
from shelem_training import export_policy

TABLES, HORIZON, MINIBATCH = 512, 32, 1024
LEARNING_RATE, CLIP, LAMBDA, ENTROPY = 2e-3, 0.2, 0.9, 0.01


def mlp(inputs, outputs, width=128):
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(),
        nn.Linear(width, outputs),
    )  # fmt: skip


def distribution(policy, observation, mask):
    return Categorical(logits=policy(observation).masked_fill(~mask, -1e9), validate_args=False)


def values_by_seat(critic, state, seat):
    """The critic counts seats from the mover, as the state does; rewards are by absolute seat."""
    values = critic(state)
    players = values.shape[1]
    return values.gather(1, (torch.arange(players) - seat[:, None]) % players)


@torch.no_grad()
def collect(tables, batch, policy, critic):
    """Play HORIZON decisions at each table. `torch.tensor` copies: a batch's arrays are reused."""
    steps = []
    for _ in range(HORIZON):
        observation, mask = torch.tensor(batch.observation), torch.tensor(batch.action_mask).bool()
        state, seat = torch.from_numpy(tables.state()), torch.tensor(batch.seat)
        moves = distribution(policy, observation, mask)
        action = moves.sample()
        batch = tables.step(action.numpy())  # raises if any action is illegal
        step = {"observation": observation, "mask": mask, "state": state, "seat": seat}
        step |= {"action": action, "log_prob": moves.log_prob(action)}
        step |= {"reward": torch.tensor(batch.rewards), "goes_on": ~torch.tensor(batch.done)}
        steps.append(step)

    following = values_by_seat(critic, torch.from_numpy(tables.state()), torch.tensor(batch.seat))
    advantages = 0
    for step in reversed(steps):
        values, goes_on = values_by_seat(critic, step["state"], step["seat"]), step["goes_on"]
        advantages = step["reward"] + goes_on[:, None] * (following + LAMBDA * advantages) - values
        step["returns"], following = values + advantages, values
        step["advantage"] = advantages.gather(1, step["seat"][:, None])[:, 0]
    return batch, {name: torch.cat([step[name] for step in steps]) for name in steps[0]}


def loss_of(data, policy, critic):
    moves = distribution(policy, data["observation"], data["mask"])
    ratio = (moves.log_prob(data["action"]) - data["log_prob"]).exp()
    advantage = (data["advantage"] - data["advantage"].mean()) / (data["advantage"].std() + 1e-8)
    gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
    error = values_by_seat(critic, data["state"], data["seat"]) - data["returns"]
    return error.square().mean() - gain.mean() - ENTROPY * moves.entropy().mean()


def train(rules, steps, seed=0):
    torch.manual_seed(seed)
    tables = VectorEnv(rules, TABLES, seed=seed)
    batch = tables.reset()
    policy = mlp(batch.observation.shape[1], rules.num_actions)
    critic = mlp(tables.state().shape[1], rules.players)
    optimizer = torch.optim.Adam([*policy.parameters(), *critic.parameters()])
    for done in range(0, steps, TABLES * HORIZON):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / steps)
        batch, data = collect(tables, batch, policy, critic)
        for rows in torch.randperm(TABLES * HORIZON).split(MINIBATCH):
            optimizer.zero_grad()
            loss_of({name: data[name][rows] for name in data}, policy, critic).backward()
            optimizer.step()
    return policy


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--out", default="runs/single_file.onnx")
    arguments, rules = parser.parse_args(), HokmRules()
    model = export_policy(train(rules, arguments.steps), rules, arguments.out)
    print(f"{model} against random:", evaluate(rules, model, "random", deals=2000))
