"""From a view's row to its observation and mask, in tensor operations that export to ONNX.

The tests hold this equal to the engine's kernels. It covers seats on turn only, and relies on
that: the seat itself took the last trick if nothing is led.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from shelem_env.engine.encoding import row
from shelem_env.engine.encoding.observation import TURNS_EACH
from shelem_env.engine.rules import constants
from shelem_env.engine.rules.actions import DISCARD, KEEP, PASS
from shelem_env.engine.rules.cards import BLACK_JOKER, CARD_POINTS, RANK_POWER, SARAS
from shelem_env.engine.rules.constants import BID, BURY, DRAW, HIDDEN, PLAY, TRUMP
from shelem_env.engine.rules.hand import TRUMP_BY_LEAD
from shelem_env.engine.rules.hokm import ALL_DISCARDS, DRAWS
from shelem_env.engine.rules.options import PLACES, RULE_BLOCK
from shelem_env.engine.rules.shelem import DEALER_BIDS
from shelem_env.formats.layout import observation_layout
from shelem_env.formats.notation import ACTION_TEXTS, CARD_NUMBERS, TRUMP_NAMES
from shelem_env.rules import Rules

from ..model.sizes import Sizes, look_up, pick

Blocks = dict[str, Tensor]


def one_hot(index: Tensor, width: int) -> Tensor:
    """[batch, 1] to [batch, width]; all zeros for an index outside the range."""
    return (index == torch.arange(width, device=index.device)).float()


def place(values: Tensor, index: Tensor, width: int) -> Tensor:
    """Put values into zeros of [batch, width]. An index equal to `width` drops its value."""
    zeros = values.new_zeros(values.shape[0], width + 1)
    return zeros.scatter(1, index, values)[:, :width]


def flags(index: Tensor, width: int) -> Tensor:
    return place(torch.ones_like(index, dtype=torch.float32), index, width)


def total(values: Tensor) -> Tensor:
    return values.sum(1, keepdim=True)


class History(NamedTuple):
    """The actions so far. Each tensor is [batch, actions]."""

    ids: Tensor  # action ids, less HIDDEN so that they index a table
    by: Tensor  # counted from the viewer


class Decoder(nn.Module):
    """int32[batch, row] to (observation, legal mask as floats), for one deck and player count."""

    card_of: Tensor
    is_card: Tensor
    trump_of: Tensor
    bid_of: Tensor
    suit_of: Tensor
    power_of: Tensor
    worth: Tensor
    flag_slots: Tensor
    flag_values: Tensor

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.sizes = sizes = Sizes.of(rules)
        self.blocks = list(observation_layout(rules))
        self.face_down = ALL_DISCARDS if sizes.has_draw else sizes.widow_size
        texts = dict(enumerate(ACTION_TEXTS))

        def by_action(name: str, value: Callable[[int, str], float]) -> None:
            values = [value(a, texts.get(a, "")) for a in range(HIDDEN, len(ACTION_TEXTS))]
            self.register_buffer(name, torch.tensor(values))

        by_action("card_of", lambda a, _: min(CARD_NUMBERS.get(a, sizes.cards), sizes.cards))
        by_action("is_card", lambda a, _: float(a == HIDDEN or a in CARD_NUMBERS))
        by_action("trump_of", lambda _, t: TRUMP_NAMES.index(t[6:]) if "trump" in t else -1.0)
        by_action("bid_of", lambda _, t: float(t[4:]) if t.startswith("bid") else 0.0)
        cards, trumps = range(sizes.cards), range(-1, len(TRUMP_NAMES))
        suits = [
            [card // 13 if card < BLACK_JOKER else trump for card in cards] for trump in trumps
        ]
        powers = [[RANK_POWER[t, c % 13] if c < BLACK_JOKER else c for c in cards] for t in trumps]
        self.register_buffer("suit_of", torch.tensor(suits).float())
        self.register_buffer("power_of", torch.tensor(powers).float())
        self.register_buffer("worth", torch.tensor(CARD_POINTS[: sizes.cards]).float())
        flagged = torch.tensor([(row.RULES, -1)] * RULE_BLOCK)  # a spare flag is never set
        for at in PLACES.values():
            for index, flag in enumerate(at.flags, 1):
                flagged[flag] = torch.tensor([row.RULES + at.slot, index])
        self.register_buffer("flag_slots", flagged[1:, 0].clone())
        self.register_buffer("flag_values", flagged[1:, 1].float())

    def _relative(self, seat: Tensor, viewer: Tensor) -> Tensor:
        steps = seat - viewer
        return steps + (steps < 0) * self.sizes.players

    def _cards(self, actions: Tensor) -> Tensor:
        return look_up(self.card_of, actions.long() - HIDDEN)

    def forward(self, view: Tensor) -> tuple[Tensor, Tensor]:
        sizes, facts = self.sizes, view.float()
        seat = facts[:, row.SEAT, None]
        history = History(
            view[:, row.ACTIONS : row.BY].long() - HIDDEN, self._relative(facts[:, row.BY :], seat)
        )
        options = {name: facts[:, row.RULES + at.slot, None] for name, at in PLACES.items()}
        dealer = self._relative(facts[:, row.DEALER, None], seat)
        out = {"dealer": one_hot(dealer, sizes.players), "turn": one_hot(seat * 0, sizes.players)}
        laid, trump, following = self._tricks(history, out)
        out["widow"] = flags(self._cards(view[:, row.WIDOW : row.DRAWN]), sizes.cards)
        dealt = flags(self._cards(view[:, row.CARDS : row.WIDOW]), sizes.cards)
        out["hand"] = dealt + out["widow"] - out["played"][:, : sizes.cards] - out["buried"]

        calls = torch.zeros_like(seat).expand(-1, sizes.actions)
        if sizes.is_shelem:
            is_won, calls = self._auction(history, options["all_pass"], out)
            must_name = (trump < 0) & (
                (options["trump_by"] != TRUMP_BY_LEAD) | (laid > self.face_down)
            )
            phase = torch.where(laid < self.face_down, BURY, torch.where(must_name, TRUMP, PLAY))
            phase = torch.where(is_won, phase, BID)
        else:
            out["hakem"] = torch.roll(out["dealer"], 1, 1)
            phase = torch.where(trump < 0, TRUMP, torch.where(laid < self.face_down, BURY, PLAY))
            if sizes.has_draw:
                phase = self._draw(view, history, phase, out)
        out["phase"] = one_hot(phase, len(constants.PHASE_NAMES))
        self._match(facts, seat, out)
        observation = torch.cat([out[name] for name in self.blocks], 1)
        return observation, self._mask(out, following, calls, options["no_trump_calls"])

    def _tricks(self, history: History, out: Blocks) -> tuple[Tensor, Tensor, Tensor]:
        """Fill the blocks of card play. Gives cards laid so far, trump, and the suit to follow."""
        sizes, players = self.sizes, self.sizes.players
        cards, counts = (
            look_up(self.card_of, history.ids),
            look_up(self.is_card, history.ids).cumsum(1),
        )
        when, who = place(counts, cards, sizes.cards), place(history.by, cards, sizes.cards)
        laid, order = counts[:, -1:], when - (self.face_down + 1)
        played = (order >= 0).float()
        trick = ((order + 0.5) / players).floor() * played
        done = (((laid - self.face_down).clamp(min=0) + 0.5) / players).floor()
        leads, table = played * (order == trick * players), played * (trick == done)
        out["played"] = torch.cat([played * (who == steps) for steps in range(players)], 1)
        out["buried"] = (when > 0).float() - played
        out["trick_number"] = (trick + played) * (1 / sizes.hand_size)
        out["leads"], out["table"] = leads, table

        trump = look_up(self.trump_of, history.ids).amax(1, keepdim=True)
        first_suit = total((order == 0) * (self.suit_of[0] + 1)) - 1
        trump = torch.where(trump < 0, first_suit, trump)
        by_trump = trump[:, 0].long() + 1
        suit, tricks = look_up(self.suit_of, by_trump), sizes.hand_size + 1
        lead_index, trick_index = torch.where(leads > 0, trick, tricks).long(), trick.long()
        suits_led = place(suit + 1, lead_index, tricks) - 1
        led, led_then = suits_led.gather(1, done.long()), suits_led.gather(1, trick_index)
        failed = (played * (suit - led_then)) != 0
        void_index = torch.where(failed, 4 * who + led_then, 4 * players).long()
        out["voids"] = flags(void_index, 4 * players)
        out["trump"], out["led"] = one_hot(trump, 4 if sizes.is_shelem else 7), one_hot(led, 4)
        following = (suit == led).float()
        strength = table * (
            1 + look_up(self.power_of, by_trump) + 100 * following + 200 * (suit == trump)
        )
        best, best_card = strength.max(1, keepdim=True)
        out["taker"] = one_hot(who.gather(1, best_card), players) * (best > 0)

        takers = place(who, lead_index, tricks)[:, 1:]
        teams = takers - sizes.teams * (takers >= sizes.teams)
        is_done = torch.arange(sizes.hand_size, device=done.device) < done
        won = [((teams == team) & is_done).float() for team in range(sizes.teams)]
        out["tricks"] = torch.cat([total(each) for each in won], 1) * (1 / sizes.hand_size)
        if sizes.is_shelem:
            worth = played * self.worth
            points = [5 * total(w) + total(w.gather(1, trick_index) * worth) for w in won]
            out["points"] = torch.cat(points, 1) / sizes.top_bid
        return laid, trump, following

    def _auction(self, history: History, all_pass: Tensor, out: Blocks) -> tuple[Tensor, Tensor]:
        """Fill the auction's blocks. Gives whether it is won, and the calls open if it is not."""
        sizes, players = self.sizes, self.sizes.players
        bids, width = look_up(self.bid_of, history.ids), players * sizes.bid_levels
        index = history.by * sizes.bid_levels + (bids - sizes.min_bid) / 5
        out["bids"] = flags(torch.where(bids > 0, index, width).round().long(), width)
        passers = torch.where(history.ids == PASS - HIDDEN, history.by, players)
        out["passed"] = flags(passers.long(), players)
        bid, last = bids.max(1, keepdim=True)
        is_last = total(out["passed"]) == players - 1
        is_won = (bid == sizes.top_bid) | ((bid > 0) & is_last)
        out["bid"] = bid / sizes.top_bid
        out["hakem"] = one_hot(history.by.gather(1, last), players) * is_won
        offers = self.bid_of[-HIDDEN : sizes.actions - HIDDEN]
        calls = (offers > bid.clamp(min=sizes.min_bid - 5)).float()
        return is_won, calls + self._actions(PASS) * ~((all_pass == DEALER_BIDS) & is_last)

    def _draw(self, view: Tensor, history: History, phase: Tensor, out: Blocks) -> Tensor:
        """Fill the blocks of the two-player draw, and give the phase."""
        cards = self.sizes.cards
        is_draw, discards = history.ids >= KEEP - HIDDEN, history.ids == DISCARD - HIDDEN
        number = is_draw.float().cumsum(1)
        index = (2 * history.by + discards.float()) * TURNS_EACH + ((number - 1) / 2).floor()
        width = 4 * TURNS_EACH
        out["draws"] = flags(torch.where(is_draw, index, width).long(), width)
        kept, thrown = out["draws"][:, :TURNS_EACH], out["draws"][:, TURNS_EACH : 2 * TURNS_EACH]
        drawn = self._cards(view[:, row.DRAWN : row.ACTIONS])

        def plane(first: Tensor, second: Tensor) -> Tensor:
            return place(torch.stack([first, second], 2).flatten(1), drawn, cards)

        out["hand"] = out["hand"] + plane(kept, thrown)
        out["buried"] = out["buried"] + plane(thrown, kept)
        out["offered"] = plane(1 - kept - thrown, kept * 0)
        steps = torch.arange(1, constants.MAX_DRAWN + 1, device=view.device) / constants.MAX_DRAWN
        out["draw_number"] = place(steps.expand(view.shape[0], -1), drawn, cards)
        return torch.where((phase == PLAY) & (number[:, -1:] < DRAWS), DRAW, phase)

    def _match(self, facts: Tensor, seat: Tensor, out: Blocks) -> None:
        def squash(value: Tensor) -> Tensor:
            return value / (self.sizes.score_scale + value.abs())

        teams = (
            seat.long() + torch.arange(self.sizes.teams, device=seat.device)
        ) % self.sizes.teams
        scores = facts[:, row.SCORES : row.RULES].gather(1, teams)
        target = facts[:, row.RULES, None]
        out["scores"], out["needed"] = squash(scores), squash(target - scores)
        is_set = pick(facts, self.flag_slots) == self.flag_values
        out["rules"] = torch.cat([squash(target), is_set.float()], 1)

    def _actions(self, first: int, last: int | None = None) -> Tensor:
        ids = torch.arange(self.sizes.actions, device=self.worth.device)
        return ((ids >= first) & (ids <= (last or first))).float()

    def _mask(self, out: Blocks, following: Tensor, bids: Tensor, no_trump: Tensor) -> Tensor:
        hand, phase, actions = (
            out["hand"],
            out["phase"],
            slice(-HIDDEN, self.sizes.actions - HIDDEN),
        )
        followers = hand * following * total(out["table"]).clamp(max=1)
        cards = torch.where(total(followers) > 0, followers, hand)
        cards = pick(nn.functional.pad(cards, (0, 1)), self.card_of[actions])
        trumps = self.trump_of[actions]
        return (
            cards * (phase[:, BURY, None] + phase[:, PLAY, None])
            + bids * phase[:, BID, None]
            + ((trumps >= 0) & (trumps < SARAS + 3 * no_trump)) * phase[:, TRUMP, None]
            + self._actions(KEEP, DISCARD) * phase[:, DRAW, None]
        )
