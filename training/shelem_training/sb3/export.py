"""Exporting a Stable-Baselines3 policy from memory. A saved zip holds pickles, so none is read."""

from os import PathLike
from pathlib import Path

from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from torch import Tensor, nn

from shelem_env.errors import quote
from shelem_env.rules import Rules

from ..export.writer import export_policy

ActorCritic = MaskableActorCriticPolicy | ActorCriticPolicy


class Logits(nn.Module):
    """The layers of a policy that lead from observations to logits."""

    def __init__(self, policy: ActorCritic) -> None:
        super().__init__()
        self.features, self.head = policy.pi_features_extractor, policy.action_net
        self.hidden = policy.mlp_extractor

    def forward(self, observation: Tensor) -> Tensor:
        logits: Tensor = self.head(self.hidden.forward_actor(self.features(observation)))
        return logits


def export_model(
    model: BaseAlgorithm | BasePolicy, rules: Rules | str, path: str | PathLike[str]
) -> Path:
    """Write a MaskablePPO, PPO or A2C model, or its `policy`, as `export_policy` does."""
    policy = model.policy if isinstance(model, BaseAlgorithm) else model
    if not isinstance(policy, ActorCritic):
        raise TypeError(
            f"export_model takes a MaskablePPO, PPO or A2C model in memory, not {quote(model)}. "
            "It opens no saved zip, which holds pickles: load one that you trust yourself."
        )
    normalizer = model.get_vec_normalize_env() if isinstance(model, BaseAlgorithm) else None
    if normalizer is not None and normalizer.norm_obs:
        raise ValueError(
            "this model saw observations through VecNormalize, which an exported bot lacks. "
            "Ours already lie between -1 and 1: train with norm_obs=False."
        )
    return export_policy(Logits(policy), rules, path)
