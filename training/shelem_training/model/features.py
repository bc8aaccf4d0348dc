"""The policy's first, weightless layer: one row of features a suit, and one for the table."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from shelem_env.formats.layout import state_layout
from shelem_env.rules import Rules

from ..feature_sets import LATEST, RULE_FLAGS
from .sizes import pick
from .suits import HAND, PLAYED, STATUSES, Rows, SuitRows

ROLES = 4
"""Takes the trick so far; the cheapest card that does; my lowest; my highest."""
OWNERS = 4
"""Where an unseen card can be: set aside, or with one of the next three seats."""
FARTHEST = {"shelem": 1500, "hokm": 12}
"""A team that needs more than this to win is treated as needing this."""


class Inputs(NamedTuple):
    """What a network reads."""

    suits: Tensor  # [batch, 4, features]
    table: Tensor  # [batch, features]
    pools: Tensor  # [batch, 2, 4]: marks the trump suit, and the suit led or on offer
    roles: Tensor  # [batch, 4, ROLES, place]
    jumps: Tensor  # [batch, bid levels]: steps above the least legal bid
    slots: Tensor
    order: Tensor


class Ramps(nn.Module):
    """Encode each of a few numbers as ramps that rise from 0 to 1 between successive knots."""

    source: Tensor
    start: Tensor
    slope: Tensor

    def __init__(self, knots: Iterable[Iterable[int]]) -> None:
        super().__init__()
        ramps = [(i, a, 1 / (b - a)) for i, each in enumerate(knots) for a, b in pairwise(each)]
        for name, values in zip(
            ("source", "start", "slope"), zip(*ramps, strict=True), strict=True
        ):
            self.register_buffer(name, torch.tensor(values), persistent=False)

    def forward(self, numbers: Tensor) -> Tensor:
        return ((pick(numbers, self.source) - self.start) * self.slope).clamp(0, 1)


class Features(nn.Module):
    """Observations to `Inputs`. No feature names a suit, so all suits are treated alike."""

    channels: Tensor
    offers: Tensor

    def __init__(self, rules: Rules, feature_set: int = LATEST) -> None:
        super().__init__()
        self.rows, self.feature_set = SuitRows(rules), feature_set
        self.sizes = sizes = self.rows.sizes
        self.layout, self.farthest = state_layout(rules), FARTHEST[rules.game]
        code = torch.arange(5 * STATUSES)
        status, worth = code % STATUSES, code // STATUSES / 2
        channels = [status == s for s in range(1, 2 + sizes.players)]
        channels += [status == STATUSES - 1] if sizes.has_draw else []
        channels += [worth, worth * (status == 1)] if sizes.is_shelem else []
        self.register_buffer("channels", torch.stack(channels, 1).float(), persistent=False)
        offers = sizes.min_bid + 5.0 * torch.arange(sizes.bid_levels)
        self.register_buffer("offers", offers, persistent=False)
        self.lengths = Ramps([range(8), range(8)])
        knots: list[Iterable[int]] = [range(sizes.hand_size + 1), range(sizes.players)]
        if sizes.is_shelem:
            needs = [*range(-30, 181, 15), 220, 270, 330, 335, 400, 600, 1000, 1500]
            knots += [[0, 1, 4, 12]] * 2 + [needs] * 2
            knots += [[-900, -330, -165, -80, -30, 0, 30, 80, 165, 330, 900]]
            knots += [[-60, -20, *range(0, 31, 5), 40, 50, 70, 100, 150]] * 2
            knots += [[0, 5, 10, 20, 40], [0, 20, 50, 100], [0, 10, 20, 40, 60]]
        else:
            knots += [range(sizes.hand_size // 2 + 2)] * sizes.teams
            knots += [[1, 2, 3, 4, 5, 7, 12]] * sizes.teams
        self.numbers = Ramps(knots)

    def forward(self, observation: Tensor) -> tuple[Inputs, Rows]:
        sizes, layout = self.sizes, self.layout
        rows: Rows = self.rows(observation)
        trump, led = observation[:, layout["trump"]][:, :4], observation[:, layout["led"]]
        if sizes.has_draw:
            led = led + rows.planes[:, :, self.rows.plane("offered")].sum(2)
        pools = torch.stack([trump, led], 1)
        mine, played = rows.planes[:, :, HAND], rows.planes[:, :, PLAYED : PLAYED + sizes.players]
        roles = self._roles(rows, observation[:, layout["taker"]], trump)
        leads = rows.planes[:, :, self.rows.plane("leads"), None]
        suits = [
            nn.functional.embedding(rows.codes[:, :, :-1], self.channels).flatten(2),
            rows.planes.flatten(2),
            pools.transpose(1, 2),
            observation[:, layout["voids"]].unflatten(1, (-1, 4)).transpose(1, 2),
            (played * leads).sum(3) / 2,
            self.lengths(torch.stack([mine.sum(2), rows.unseen.sum(2)], 2)),
            roles[:, :, 1].sum(2, keepdim=True),
        ]
        jumps = observation[:, :0]
        if sizes.is_shelem:
            bid = observation[:, layout["bid"]] * sizes.top_bid
            jumps = ((self.offers - (bid + 5).clamp(min=sizes.min_bid)) / 5).round()
        table = self._table(observation)
        return Inputs(_joined(suits), table, pools, roles, jumps, rows.slots, rows.order), rows

    def _roles(self, rows: Rows, taker: Tensor, trump: Tensor) -> Tensor:
        mine = rows.planes[:, :, HAND]
        played = rows.planes[:, :, PLAYED : PLAYED + self.sizes.players]
        best = rows.planes[:, :, self.rows.plane("table")] * (played * taker[:, None, :, None]).sum(
            2
        )
        over = best.cumsum(2)
        ruffs = trump[:, :, None] * (taker.sum(1)[:, None, None] - over[:, :, -1:])
        takes, rank = mine * (over + ruffs), mine.cumsum(2)
        cheapest = takes * (takes.cumsum(2) == 1)
        return torch.stack(
            [takes, cheapest, mine * (rank == 1), mine * (rank == rank[:, :, -1:])], 2
        )

    def _table(self, observation: Tensor) -> Tensor:
        sizes, layout = self.sizes, self.layout

        def block(name: str) -> Tensor:
            return observation[:, layout[name]]

        def total(name: str) -> Tensor:
            return block(name).sum(1, keepdim=True)

        squashed, scale = block("needed"), sizes.score_scale
        needed = (squashed * scale / (1 - squashed.abs()).clamp(min=0.01)).clamp(max=self.farthest)
        numbers = [total("hand"), total("table"), block("tricks") * sizes.hand_size]
        numbers += self._points(observation, needed) if sizes.is_shelem else [needed]
        names = ("bids", "passed", "draws", "phase", "dealer", "hakem", "taker", "points", "bid")
        parts = [block(name) for name in names if name in layout]
        parts += [block("rules")[:, 1 : RULE_FLAGS[1]], self.numbers(torch.cat(numbers, 1))]
        parts += [] if sizes.is_shelem else [block("trump")[:, 4:].sum(1, keepdim=True)]
        later_flags = block("rules")[:, RULE_FLAGS[1] : RULE_FLAGS[self.feature_set]]
        return _joined([_joined(parts), later_flags])

    def _points(self, observation: Tensor, needed: Tensor) -> list[Tensor]:
        """Shelem's counts: what each team lacks for the match, and each side for the contract."""
        layout, top = self.layout, self.sizes.top_bid
        worth = torch.cat([self.rows.worth[:13].repeat(4), self.rows.worth[13:]])

        def worth_of(name: str) -> Tensor:
            return (observation[:, layout[name]] * worth).sum(1, keepdim=True)

        hakem = observation[:, layout["hakem"]]
        declares, buried = hakem[:, :2] + hakem[:, 2:], worth_of("buried")
        points = observation[:, layout["points"]] * top + declares * (5 + buried)
        bid = observation[:, layout["bid"]] * top
        is_won = declares.sum(1, keepdim=True)
        lacking = is_won * (declares * bid + (1 - declares) * (top + 5 - bid) - points)
        lead = needed[:, 1:] - needed[:, :1]
        return [needed - points, lead, lacking, worth_of("table"), worth_of("hand"), buried]

    def hidden_cards(self, state: Tensor, rows: Rows) -> tuple[Tensor, Tensor]:
        """From `state()`: the critic's extra suit features, and each slot's owner or -1."""
        sizes, layout = self.sizes, self.layout
        hidden = self.rows.to_rows(
            state[:, layout["hands"].start : layout["seat"].start], rows.order
        )
        hands = hidden[:, :, : sizes.players]
        seats = torch.arange(sizes.players, device=state.device)[:, None]
        owner = self.rows.to_slots(rows.unseen * (1 + (hands * seats).sum(2)), rows.slots)
        owners = owner[:, :, :-1].long() - 1
        by_slot = owners[:, :, None] == torch.arange(OWNERS, device=state.device)[:, None]
        lengths = hands.sum(3, keepdim=True) > torch.arange(5, device=state.device)
        parts = [by_slot.flatten(2).float(), lengths.flatten(2).float()]
        if sizes.has_draw:
            depth = (hidden[:, :, -1] * 42).round()
            is_mine = (depth > 0) & ((depth - 1) % 4 <= 1)
            parts += [hidden[:, :, -1], (depth - 1 == 1).float(), is_mine.float()]
        return _joined(parts), owners


def _joined(parts: list[Tensor]) -> Tensor:
    """Join along the last axis, padded to a multiple of 8, which matrix units need for speed."""
    if short := -sum(part.shape[-1] for part in parts) % 8:
        parts = [*parts, parts[0].new_zeros(*parts[0].shape[:-1], short)]
    return torch.cat(parts, -1)
