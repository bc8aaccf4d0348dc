"""The policy and the critic: four suit rows through shared weights, around one trunk."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, pad

from shelem_env.engine.rules.constants import MAX_PLAYERS
from shelem_env.formats.layout import observation_size, state_size
from shelem_env.formats.notation import ACTION_TEXTS, CARD_NUMBERS
from shelem_env.rules import Rules

from ..config import Config, Shape
from ..feature_sets import LATEST
from .features import OWNERS, ROLES, Features, Inputs
from .sizes import pick

JUMP_PENALTY = 0.7
"""Taken off a bid's logit for each step above the least, so that unvisited auctions stay sane."""
RULED_OUT, MASKED = -1e4, -1e9
SEATING_FEATURES = 2 * MAX_PLAYERS


def norm(x: Tensor) -> Tensor:
    return layer_norm(x, x.shape[-1:])


def _is_compiled() -> bool:
    return torch.compiler.is_compiling() and not torch.compiler.is_exporting()


def relu(x: Tensor) -> Tensor:
    """Compiled, the usual one keeps a mask of truth values, which processors are slow to store."""
    return (x + x.abs()) / 2 if _is_compiled() and x.is_cpu else x.relu()


def _head(inputs: int, outputs: int) -> nn.Linear:
    head = nn.Linear(inputs, outputs + -outputs % 8)
    nn.init.normal_(head.weight, std=0.01 / inputs**0.5)
    nn.init.zeros_(head.bias)
    return head


class Block(nn.Module):
    """The trunk reads all suits, the trump suit and the suit led; then each suit reads it back."""

    def __init__(self, shape: Shape, *, answers: bool) -> None:
        super().__init__()
        self.gather = nn.Linear(shape.trunk + 3 * shape.suit, shape.trunk)
        self.trunk_out = nn.Linear(shape.trunk, shape.trunk)
        self.answers = answers
        if answers:
            self.suit_in = nn.Linear(shape.suit, shape.suit_hidden, bias=False)
            self.message = nn.Linear(shape.trunk, shape.suit_hidden)
            self.suit_out = nn.Linear(shape.suit_hidden, shape.suit, bias=False)

    def forward(self, suits: Tensor, trunk: Tensor, pools: Tensor) -> tuple[Tensor, Tensor]:
        rows = norm(suits)
        # The product and sum fuse when compiled; a tiny matmul does not.
        pooled = (pools[..., None] * rows[:, None]).sum(2) if _is_compiled() else pools @ rows
        read = torch.cat([norm(trunk), pooled.flatten(1)], 1)
        trunk = trunk + self.trunk_out(relu(self.gather(read)))
        if self.answers:
            hidden = self.suit_in(rows) + self.message(norm(trunk))[:, None]
            suits = suits + self.suit_out(relu(hidden))
        return suits, trunk


class Body(nn.Module):
    def __init__(self, suit_inputs: int, table_inputs: int, shape: Shape, *, suits_out: bool):
        super().__init__()
        self.widths = [shape.suit, shape.trunk]
        self.suit_in = nn.Linear(suit_inputs, shape.suit, bias=False)
        self.table_in = nn.Linear(table_inputs, shape.suit + shape.trunk)
        self.suit_out = nn.Linear(shape.suit, shape.suit, bias=False)
        self.blocks = nn.ModuleList(
            Block(shape, answers=suits_out or i < shape.blocks - 1) for i in range(shape.blocks)
        )

    def forward(self, suits: Tensor, table: Tensor, pools: Tensor) -> tuple[Tensor, Tensor]:
        context, trunk = self.table_in(table).split(self.widths, 1)
        suits = self.suit_out(relu(self.suit_in(suits) + context[:, None]))
        pools = pad(pools, (0, 0, 1, 0), value=0.5).to(suits.dtype)
        for block in self.blocks:
            suits, trunk = block(suits, trunk, pools)
        return suits, norm(trunk)


class Heads(NamedTuple):
    logits: Tensor  # [batch, actions]
    value: Tensor  # [batch]: the hand's expected margin, in units of reward
    holders: Tensor  # [batch, 4, OWNERS, slot], as logits


class Policy(nn.Module):
    """A module from observations to logits. Of equivalent cards, only the weakest has a chance."""

    sources: Tensor

    def __init__(self, rules: Rules, shape: Shape, feature_set: int = LATEST) -> None:
        super().__init__()
        self.features = Features(rules, feature_set)
        self.sizes = sizes = self.features.sizes
        sample, _ = self.features(torch.zeros(1, observation_size(rules)))
        self.body = Body(sample.suits.shape[2], sample.table.shape[1], shape, suits_out=True)
        self.suit_outputs = [sizes.places + 1, sizes.places, ROLES, 1, OWNERS * sizes.places]
        self.suit_head = _head(shape.suit, sum(self.suit_outputs))
        calls = ["pass", "keep", "discard", "trump:saras", "trump:naras", "trump:tak-naras"]
        self.trunk_outputs = [1, 1, len(calls), sizes.bid_levels]
        self.trunk_head = _head(shape.trunk, sum(self.trunk_outputs))
        names = [f"trump:{suit}" for suit in "CDHS"] + calls
        names += [f"bid:{sizes.min_bid + 5 * level}" for level in range(sizes.bid_levels)]
        columns = {text: sizes.cards + i for i, text in enumerate(names)}
        sources = [
            columns.get(text, CARD_NUMBERS.get(action, 0) % sizes.cards)
            for action, text in enumerate(ACTION_TEXTS[: sizes.actions])
        ]
        self.register_buffer("sources", torch.tensor(sources), persistent=False)

    def heads(self, inputs: Inputs, followers: Tensor | None = None) -> Heads:
        """The heads, from features computed earlier. Logits are not masked for legality."""
        suits, trunk = self.body(inputs.suits, inputs.table, inputs.pools)
        by_slot, by_place, by_role, trumps, holders = _split(
            self.suit_head(norm(suits)), self.suit_outputs
        )
        value, least, calls, bids = _split(self.trunk_head(trunk), self.trunk_outputs)
        cards = (
            by_place + by_slot.gather(2, inputs.slots) + (by_role[..., None] * inputs.roles).sum(2)
        )
        if followers is not None:
            cards = cards + RULED_OUT * followers
        parts = [self.features.rows.to_cards(cards, inputs.order), trumps[:, :, 0], calls]
        if self.sizes.is_shelem:
            parts.append(
                bids + least * (inputs.jumps == 0) - JUMP_PENALTY * inputs.jumps.clamp(min=0)
            )
        logits = pick(torch.cat(parts, 1), self.sources)
        return Heads(logits, value[:, 0], holders.unflatten(2, (OWNERS, -1)))

    def forward(self, observation: Tensor) -> Tensor:
        inputs, rows = self.features(observation)
        return self.heads(inputs, rows.followers).logits


def _split(outputs: Tensor, widths: list[int]) -> list[Tensor]:
    return list(outputs[..., : sum(widths)].float().split(widths, -1))


class Critic(nn.Module):
    """Sees every card, and who is playing each seat. Used only in training."""

    def __init__(self, rules: Rules, shape: Shape, feature_set: int = LATEST) -> None:
        super().__init__()
        features, state = Features(rules, feature_set), torch.zeros(1, state_size(rules))
        sample, rows = features(state)
        suit_inputs = sample.suits.shape[2] + features.hidden_cards(state, rows)[0].shape[2]
        table_inputs = sample.table.shape[1] + SEATING_FEATURES
        self.body = Body(suit_inputs, table_inputs, shape, suits_out=False)
        self.teams = rules.teams
        self.first = Features(rules, 1)(state)[0].table.shape[1]  # later sets' inputs go last
        self.head = _head(shape.trunk, 2 * self.teams)

    def forward(self, inputs: Inputs, hidden_cards: Tensor, seating: Tensor) -> Tensor:
        """[batch, 2, team]: each team's objective and margin, counted from the mover's team."""
        suits = torch.cat([inputs.suits, hidden_cards], 2)
        table = torch.cat(
            [inputs.table[:, : self.first], seating, inputs.table[:, self.first :]], 1
        )
        outputs = self.head(self.body(suits, table, inputs.pools)[1])
        values: Tensor = outputs[:, : 2 * self.teams].float().unflatten(1, (2, self.teams))
        return values - values.mean(2, keepdim=True)


class Networks(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.policy = Policy(config.widest_rules, config.policy, config.features)
        self.critic = Critic(config.widest_rules, config.critic, config.features)


def log_policy(logits: Tensor, mask: Tensor) -> Tensor:
    return torch.where(mask, logits.clamp(min=MASKED / 10), MASKED).log_softmax(1)
