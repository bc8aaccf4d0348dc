"""Self-play with RLlib's PPO and its masking module, one policy for all seats.

    python examples/rllib_ppo.py --iterations 100 [--runners 1] [--out runs/rllib.onnx]

This starts Ray, or joins the cluster at RAY_ADDRESS. `train` is untested: test_rllib_ppo.py
checks all the rest without Ray.
"""

import argparse

import numpy as np
from gymnasium import spaces
from pettingzoo.utils import BaseWrapper
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from torch import nn

from shelem_env import evaluate, hokm_v0, shelem_v0
from shelem_training import export_policy


class ForMasking(BaseWrapper):
    """RLlib's masking module wants the key "observations", and a mask of floats."""

    def __init__(self, env):
        super().__init__(env)
        agent = env.possible_agents[0]
        self.space = spaces.Dict(
            observations=env.observation_space(agent)["observation"],
            action_mask=spaces.Box(0, 1, (env.action_space(agent).n,), np.float32),
        )

    def observation_space(self, agent):
        return self.space

    def observe(self, agent):
        seen = self.env.observe(agent)
        mask = seen["action_mask"].astype(np.float32)
        return {"observations": seen["observation"], "action_mask": mask}


class CardEnv(PettingZooEnv):
    """`config` holds "game" and any keywords of the PettingZoo environment."""

    def __init__(self, config):
        keywords = {"on_illegal": "substitute", **config}  # RLlib's pre-check ignores the mask
        game = {"hokm": hokm_v0, "shelem": shelem_v0}[keywords.pop("game")]
        super().__init__(ForMasking(game.env(**keywords)))


def module_spec(env):
    return RLModuleSpec(
        ActionMaskingTorchRLModule,
        observation_space=env.observation_spaces["player_0"],
        action_space=env.action_spaces["player_0"],
        model_config={"fcnet_hiddens": [128, 128], "vf_share_layers": False},
    )


def logits_of(module):
    """The part of the module that `export_policy` takes."""
    return nn.Sequential(module.encoder.actor_encoder.net, module.pi.net)


def train(game, iterations, runners):
    algorithm = (
        PPOConfig()
        .environment(CardEnv, env_config={"game": game})
        .env_runners(num_env_runners=runners, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=module_spec(CardEnv({"game": game})))
        .training(gamma=1.0, lambda_=0.9, lr=1e-3, num_epochs=2, minibatch_size=512)
        .build_algo()
    )
    for _ in range(iterations):
        algorithm.train()
    logits = logits_of(algorithm.get_module("shared"))
    algorithm.stop()
    return logits


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--iterations", type=int, required=True)
    parser.add_argument("--runners", type=int, default=1)
    parser.add_argument("--out", default="runs/rllib.onnx")
    arguments = parser.parse_args()
    policy = train("hokm", arguments.iterations, arguments.runners)
    model = export_policy(policy, "hokm", arguments.out)
    print(f"{model} against random:", evaluate("hokm", model, "random", deals=2000))
