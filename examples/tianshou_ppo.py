"""Tianshou's PPO on the Gymnasium environment, playing both seats of a team.

    python examples/tianshou_ppo.py [--steps 150000] [--out runs/tianshou.onnx]

Tianshou's multi-agent PPO credits only the last seat to move, so this takes the one-learner
route. Its stock actor ignores masks, so this one applies them.
"""

import argparse

import gymnasium
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import MLP
from torch import nn

from shelem_env import HokmRules, evaluate
from shelem_training import export_policy

ENVS, STEPS_A_ROUND = 64, 4096


class WithMask(gymnasium.ObservationWrapper):
    """Tianshou's form for masked observations."""

    def __init__(self, env):
        super().__init__(env)
        mask = gymnasium.spaces.MultiBinary(int(env.action_space.n))
        self.observation_space = gymnasium.spaces.Dict(obs=env.observation_space, mask=mask)

    def observation(self, observation):
        return {"obs": observation, "mask": self.unwrapped.action_masks()}


class Actor(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.logits = MLP(input_dim=inputs, output_dim=actions, hidden_sizes=[64, 64]).model

    def forward(self, obs, state=None, info=None):
        logits = self.logits(torch.as_tensor(obs.obs))
        return logits.masked_fill(torch.as_tensor(obs.mask) == 0, -1e9), state


class Critic(MLP):
    def forward(self, obs):
        return super().forward(obs.obs)


def train(rules, steps, seed=0):
    def make():
        keywords = {"partner": "self", "opponents": "random", "on_illegal": "raise"}
        return WithMask(gymnasium.make("shelem_env/Hokm-v0", **keywords, **rules.options()))

    torch.manual_seed(seed)
    envs, sample = DummyVectorEnv([make] * ENVS), make()
    envs.seed(seed)
    (inputs,) = sample.observation_space["obs"].shape
    actor = Actor(inputs, rules.num_actions)
    ppo = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=sample.action_space),
        critic=Critic(input_dim=inputs, output_dim=1, hidden_sizes=[64, 64]),
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=1.0,
        gae_lambda=0.9,
        max_batchsize=STEPS_A_ROUND,
    )
    ppo.run_training(
        OnPolicyTrainerParams(
            training_collector=Collector(ppo, envs, VectorReplayBuffer(STEPS_A_ROUND, ENVS)),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=STEPS_A_ROUND,
            update_step_num_repetitions=2,
            batch_size=512,
            show_progress=False,
        )
    )
    return actor.logits


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=150_000)
    parser.add_argument("--out", default="runs/tianshou.onnx")
    arguments, rules = parser.parse_args(), HokmRules()
    model = export_policy(train(rules, arguments.steps), rules, arguments.out)
    print(f"{model} against random:", evaluate(rules, model, "random", deals=2000))
