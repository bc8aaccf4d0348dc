"""The whole exported graph: a view's row in, probabilities and a move out."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from shelem_env.engine.rules.constants import HIDDEN
from shelem_env.formats.notation import CARD_ACTIONS
from shelem_env.rules import Rules

from ..model.features import OWNERS
from ..model.network import RULED_OUT, Policy
from ..model.sizes import pick
from ..model.suits import HAND, Rows, SuitRows
from .decoder import Decoder

ILLEGAL = -1e9
"""Not minus infinity, which some runtimes turn into NaN."""


class Graph(nn.Module):
    """Wraps any module from observations to logits. Ours adds `value` and `holders`."""

    card_actions: Tensor
    action_cards: Tensor

    def __init__(self, module: nn.Module, rules: Rules, *, all_heads: bool = True) -> None:
        super().__init__()
        self.module, self.decoder, self.rows = module, Decoder(rules), SuitRows(rules)
        self.sizes = sizes = self.rows.sizes
        self.register_buffer("card_actions", torch.tensor(CARD_ACTIONS[: sizes.cards]))
        action_cards = self.decoder.card_of[-HIDDEN : sizes.actions - HIDDEN].clone()
        self.register_buffer("action_cards", action_cards)
        self.outputs = ["probabilities", "action"]
        self.outputs += ["value", "holders"] if all_heads and isinstance(module, Policy) else []

    def forward(self, view: Tensor) -> tuple[Tensor, ...]:
        observation, mask = self.decoder(view)
        if "value" not in self.outputs or not isinstance(self.module, Policy):
            return self.choose(self.module(observation), mask, self.rows(observation))
        inputs, rows = self.module.features(observation)
        logits, value, holders = self.module.heads(inputs, rows.followers)
        choice = self.choose(logits, mask, rows)
        return *choice, value * self.sizes.unit, self._holders(holders, observation, rows)

    def choose(self, logits: Tensor, mask: Tensor, rows: Rows) -> tuple[Tensor, Tensor]:
        """Share each group's probability among its cards, and pick the best group's weakest."""
        logits = logits.float().clamp(ILLEGAL / 10, -ILLEGAL / 10)
        shares = torch.where(mask > 0, logits, ILLEGAL).softmax(1)
        mine = rows.planes[:, :, HAND]
        weakest = mine - rows.followers
        group = weakest.cumsum(2).long()
        cards = self.rows.to_rows(pick(shares, self.card_actions), rows.order)[:, :, 0]

        def over_group(values: Tensor) -> Tensor:
            return (
                torch.zeros_like(pad(values, (0, 1))).scatter_add(2, group, values).gather(2, group)
            )

        def by_action(values: Tensor) -> Tensor:
            values = pad(self.rows.to_cards(values, rows.order), (0, 1))
            values = pick(values, self.action_cards)
            return torch.where(self.action_cards < self.sizes.cards, values, shares) * mask

        summed = over_group(cards)
        action = (by_action(summed * weakest) + mask).argmax(1)
        return by_action(summed / over_group(mine).clamp(min=1)), action.int()

    def _holders(self, logits: Tensor, observation: Tensor, rows: Rows) -> Tensor:
        """[batch, card, OWNERS], zero for a card that the seat has seen or a seat that is void."""
        voids = observation[:, self.rows.layout["voids"]].unflatten(1, (-1, 4)).transpose(1, 2)
        no_aside = torch.zeros_like(voids[:, :, :1])
        if not self.sizes.has_draw and not self.sizes.is_shelem:
            no_aside = no_aside + 1
        elif self.sizes.is_shelem:
            no_aside = no_aside + observation[:, self.rows.layout["hakem"]][:, :1, None]
        barred = pad(
            torch.cat([no_aside, voids[:, :, 1:]], 2), (0, OWNERS - voids.shape[2]), value=1
        )
        # Owners stay off the last axis until the end: onnxruntime is slow on rows of four.
        by_slot = (logits + RULED_OUT * barred[..., None]).transpose(1, 2).flatten(2)
        places = self.sizes.places
        starts = places * torch.arange(4, device=logits.device)[:, None]
        slots = self.rows.to_cards(starts + rows.slots.clamp(max=places - 1), rows.order)
        by_card = by_slot.gather(2, slots[:, None].expand(-1, OWNERS, -1))
        odds = (by_card - by_card.amax(1, keepdim=True)).exp()
        unseen = self.rows.to_cards(rows.unseen, rows.order)[:, None]
        return (odds * (unseen / odds.sum(1, keepdim=True))).transpose(1, 2)
