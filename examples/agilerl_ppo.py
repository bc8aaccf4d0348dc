"""AgileRL's PPO on Gymnasium's vector environment, playing both seats of a team.

    python examples/agilerl_ppo.py [--steps 300000] [--out runs/agilerl.onnx]

AgileRL finds the mask in `info["action_mask"]` by itself.
"""

import argparse

import gymnasium
import numpy as np
import torch
from agilerl.algorithms import PPO
from agilerl.rollouts import collect_rollouts
from torch import nn

from shelem_env import HokmRules, evaluate
from shelem_training import export_policy

ENVS, STEPS_A_ROUND = 64, 4096


class LateEnds(gymnasium.vector.VectorWrapper):
    """Report each episode's end one step late, on the idle step in which Gymnasium resets.

    AgileRL 2.58's GAE stops one step before a reported end, so that a hand's reward would reach
    its last move alone.
    """

    def reset(self, **keywords):
        self.ends = np.zeros((2, self.num_envs), bool)
        return super().reset(**keywords)

    def step(self, actions):
        observations, rewards, *ends, infos = super().step(actions)
        late, self.ends = self.ends, ends
        return observations, rewards, *late, infos


def train(rules, steps, seed=0):
    torch.manual_seed(seed)
    np.random.seed(seed)
    keywords = {"partner": "self", "opponents": "random", "on_illegal": "raise"}
    envs = LateEnds(gymnasium.make_vec("shelem_env/Hokm-v0", ENVS, **keywords, **rules.options()))
    agent = PPO(
        envs.single_observation_space,
        envs.single_action_space,
        num_envs=ENVS,
        learn_step=STEPS_A_ROUND,
        batch_size=512,
        update_epochs=2,
        lr=1e-3,
        gamma=1.0,
        gae_lambda=0.9,
        share_encoders=False,
    )
    observations, info = envs.reset(seed=seed)
    ends, scores = np.zeros(ENVS), np.zeros(ENVS)
    for _ in range(0, steps, STEPS_A_ROUND):
        _, observations, ends, scores, info = collect_rollouts(
            agent, envs, last_obs=observations, last_done=ends, last_scores=scores, last_info=info
        )
        agent.learn()
    return nn.Sequential(agent.actor.encoder.model, agent.actor.head_net.wrapped.model)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--out", default="runs/agilerl.onnx")
    arguments, rules = parser.parse_args(), HokmRules()
    model = export_policy(train(rules, arguments.steps), rules, arguments.out)
    print(f"{model} against random:", evaluate(rules, model, "random", deals=2000))
