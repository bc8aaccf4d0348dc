"""The critic, and the pair of networks that a run trains."""

import torch
from torch import Tensor, nn

from shelem_env._for_training.kernels import SEATING_FEATURES, Inputs, hidden_width
from shelem_env._for_training.rules import Floats
from shelem_env.rules import rule_set

from ..config import Config
from ..hooks import MakeNetwork
from .body import Body, new_head
from .features import Features
from .policy import policy_for


def arrays_of(module: nn.Module) -> dict[str, Floats]:
    """A module's weights by name, as the kernels take them."""
    return {name: x.float().numpy() for name, x in module.state_dict().items()}


class Critic(nn.Module):
    """Sees every card, and who is playing each seat. Used only in training."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        rules = config.widest_rules
        features = Features(rules, config.features)
        suit_inputs = features.suit_width + hidden_width(rule_set(rules)[0])
        table_inputs = features.table_width + SEATING_FEATURES
        self.body = Body(suit_inputs, table_inputs, config.critic, suits_out=False)
        self.teams, self.is_zero_sum = rules.teams, config.reward is None
        self.first = Features(rules, 1).table_width  # later sets' inputs go last
        self.head = new_head(config.critic.trunk, 2 * self.teams)

    def forward(self, inputs: Inputs, hidden_cards: Tensor, seating: Tensor) -> Tensor:
        """[batch, 2, team]: each team's objective and margin, counted from the mover's team."""
        suits = torch.cat([inputs.suits, hidden_cards], 2)
        table = torch.cat(
            [inputs.table[:, : self.first], seating, inputs.table[:, self.first :]], 1
        )
        return self.values(self.head(self.body(suits, table, inputs.pools)[1]))

    def values(self, outputs: Tensor) -> Tensor:
        values: Tensor = outputs[:, : 2 * self.teams].float().unflatten(1, (2, self.teams))
        return values - values.mean(2, keepdim=True) if self.is_zero_sum else values


class Networks(nn.Module):
    def __init__(self, config: Config, network: MakeNetwork | None = None) -> None:
        super().__init__()
        self.policy, self.critic = policy_for(config, network), Critic(config)
