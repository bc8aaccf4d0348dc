"""Each reason is checked against the whole table, with cards as text and none of its own code."""

import json
import random
from collections import defaultdict
from itertools import permutations
from statistics import median

import pytest

from shelem_env import Game, action_id, action_text, load_bot
from shelem_env.analysis.advice import advice_document
from shelem_env.analysis.reasons import reason_for
from shelem_env.analysis.wording import JUDGEMENTS, WORDS
from shelem_env.playing.hints import hint_for
from support import VARIANTS, position, random_move

AUCTION = {code for code, words in WORDS.items() if "{expected}" in words}
ORDERS = {"naras": "AKQJT98765432", "tak-naras": "KQJT98765432A"}


def worth(cards):
    return sum({"A": 10, "T": 10, "5": 5, "B": 15, "R": 20}.get(card[0], 0) for card in cards)


def power(card, trump):
    return (ORDERS.get(trump, "23456789TJQKA") + "BR").index(card[0])


class Table:
    def __init__(self, game):
        view, rules = game.view(game.turn), game.rules
        self.view, self.trump, self.is_shelem = view, view.trump, rules.game == "shelem"
        self.hands = [set(map(action_text, game.view(s).hand)) for s in range(rules.players)]
        self.hand, self.legal = self.hands[view.seat], list(map(action_text, view.legal_actions()))
        self.partner = (view.seat + 2) % 4 if rules.has_partners else None
        self.trick = [(seat, action_text(card)) for seat, card in view.trick]
        steps = range(1, rules.players - len(self.trick))
        self.later = [(view.seat + step) % rules.players for step in steps]
        known = json.loads(view.to_json())
        deck = {rank + suit for rank in "23456789TJQKA" for suit in "CDHS"}
        deck |= {"BJ", "RJ"} if rules.options().get("jokers") else set()
        deck -= {"2C"} if rules.players == 3 else set()
        drawn = known.get("drawn", "").split()
        self.offered = drawn[-1] if view.phase == "draw" else None
        self.unseen = deck - self.hand - set(known["actions"]) - set(drawn)
        self.taker, self.best = self.trick[0] if self.trick else (None, None)
        for seat, card in self.trick:
            if self.trump and self.beats(card, self.best):
                self.taker, self.best = seat, card

    def suit(self, card):
        return self.trump if card[1] == "J" else card[1]

    def of(self, suit, cards=None):
        return {card for card in (self.hand if cards is None else cards) if self.suit(card) == suit}

    def beats(self, card, best):
        if self.suit(card) == self.suit(best):
            return power(card, self.trump) > power(best, self.trump)
        return self.suit(card) == self.trump

    def above(self, card):
        return sum(self.beats(other, card) for other in self.of(self.suit(card), self.unseen))

    def stands(self, card):
        opponents = [self.hands[seat] for seat in self.later if seat != self.partner]
        return not any(self.beats(other, card) for hand in opponents for other in hand)

    def wins(self, card):
        return (not self.trick or self.beats(card, self.best)) and self.stands(card)

    def is_ours(self, card):
        """Whether the side takes the trick after this card, whatever the opponents then play."""
        if self.trick and not self.beats(card, self.best):
            return self.taker == self.partner and self.stands(self.best)
        return self.stands(card)

    def is_stronger(self, card, other):
        if self.trump in (self.suit(card), self.suit(other)) and self.trump:
            return self.beats(card, other)
        return power(card, self.trump) > power(other, self.trump)

    def ends_hand(self):
        """Whether one more trick wins a hand of Hokm."""
        tricks = list(self.view.tricks)
        own = tricks.pop(self.view.seat % len(tricks)) + 1
        if len(tricks) == 1 or not any(tricks):
            return own == 7 and not self.is_shelem
        return own > max(tricks) + 17 - own - sum(tricks)

    def claims(self, move, rival, suit=None, other=None, card=None, count=None, points=None):
        """By code: a function that says whether its words are true, and not so of the rival."""
        own, trump, best = self.offered or move[0], self.trump, self.best
        call, rival_call = (each.removeprefix("trump:") for each in (move[0], rival))
        length = {each: len(self.of(each)) for each in "CDHS"}
        is_card = self.view.phase == "play"
        winners = [c for c in self.legal if is_card and best and self.beats(c, best)]
        opponents = [self.hands[seat] for seat in self.later if seat != self.partner]
        is_partners = bool(best) and self.taker == self.partner
        gives = self.is_shelem and is_card and worth([own]) - worth([rival])

        def high(cards, order, least):
            return sum(power(each, order) >= least for each in cards)

        def keeps():
            return card == rival and self.is_stronger(rival, own)

        def shortens():
            return self.suit(own) == suit != self.suit(rival) and self.of(trump, self.hand - {own})

        return {
            "judgement": lambda: True,
            "delays_win": lambda: self.ends_hand() and card in self.legal and self.is_ours(card),
            "undertrumps": lambda: self.suit(own) == trump and own not in winners,
            "overtakes": lambda: is_partners and own in winners and winners != self.legal,
            "gives_points": lambda: not is_partners and own not in winners and points >= gives > 0,
            "longest_suit": lambda: (
                suit == call[-1] and count == length[suit] > sorted(length.values())[-2]
            ),
            "longer_suit": lambda: (
                (suit, other) == (call[-1], rival[-1]) and length[suit] > length[other]
            ),
            "stronger_suit": lambda: (
                (suit, other) == (call[-1], rival[-1])
                and high(self.of(suit), suit, 9) > high(self.of(other), other, 9)
            ),
            "top_cards": lambda: (
                count
                == high(self.hand, call, 10)
                > length.get(rival_call, high(self.hand, rival_call, 10))
            ),
            "bury_void": lambda: own in self.of(suit) <= set(move),
            "bury_points": lambda: (
                points == worth([*move, *map(action_text, self.view.buried)])
                and worth([own]) > worth([rival])
            ),
            "bury_short": lambda: (
                len(self.of(rival[1], self.hand - set(move))) == max(length.values())
            ),
            "keep_trump": lambda: call == "keep" and self.suit(own) == trump,
            "keep_high": lambda: call == "keep" and own[1] == suit and count == self.above(own) < 4,
            "discard_low": lambda: own[1] == suit != trump and count == self.above(own) > 3,
            "wins_hand": lambda: self.ends_hand() and self.is_ours(own),
            "sure_winner": lambda: self.wins(own),
            "master": lambda: self.suit(own) == suit and not self.above(own),
            "ruff": lambda: (
                suit == self.suit(self.trick[0][1])
                and not (self.of(suit) or is_partners or rival in winners)
                and own in winners
            ),
            "beats_table": lambda: own in winners and rival not in winners,
            "guards_trick": lambda: (
                is_partners
                and own in winners
                and opponents
                and sum(self.beats(each, own) for each in self.unseen)
                < sum(self.beats(each, best) for each in self.unseen)
            ),
            "banks_points": lambda: self.wins(own) and points == worth([own]) and gives > 0,
            "cheaper_winner": lambda: self.wins(own) and keeps(),
            "high_enough": lambda: own in winners and keeps(),
            "top_trump": lambda: self.suit(own) == trump and self.wins(own) and not self.above(own),
            "draws_trumps": lambda: (
                self.suit(own) == trump != self.suit(rival)
                and count == len(self.of(trump, self.unseen)) > 0
            ),
            "partner_void": lambda: (
                self.suit(own) == suit != self.suit(rival)
                and not self.of(suit, self.hands[self.partner])
                and self.of(trump, self.unseen)
            ),
            "avoids_ruff": lambda: (
                (card, suit) == (rival, self.suit(rival))
                and not all(self.of(suit, hand) for hand in opponents)
                and self.of(trump, self.unseen)
            ),
            "long_lead": lambda: length[own[1]] > max(3, length[self.suit(rival)]),
            "forces_out": lambda: (
                self.beats(own, rival) and 0 < self.above(own) < self.above(rival)
            ),
            "feeds_partner": lambda: (
                is_partners and self.is_ours(own) and points == worth([own]) and gives > 0
            ),
            "backs_partner": lambda: (
                is_partners and not self.above(best) and points == worth([own]) and gives > 0
            ),
            "gives_less": lambda: not (winners or is_partners) and card == rival and gives < 0,
            "risks_less": lambda: card == rival and gives < 0,
            "gives_to_keep": lambda: keeps() and not self.above(rival) and points >= gives > 0,
            "makes_void": lambda: shortens() and self.of(suit) == {own},
            "shortens": lambda: shortens() and 1 < length[suit] < length[self.suit(rival)],
            "partner_sure": lambda: is_partners and self.is_ours(own) and keeps(),
            "partner_ahead": lambda: is_partners and own not in winners and keeps(),
            "partner_to_come": lambda: self.partner in self.later and keeps(),
            "cannot_win": lambda: not (winners or is_partners) and keeps(),
            "keeps_card": keeps,
        }


def reason(view, move, rival, model=None):
    return reason_for(view, [action_id(action) for action in move], action_id(rival), model)


@pytest.fixture(scope="module")
def comparisons():
    """For positions after the auction under every variant: the reasons of some pairs of moves."""
    found, rng = [], random.Random(0)
    for rules in VARIANTS.values():
        game = Game(rules, seed=rng.getrandbits(32), max_hands=3)
        while not game.is_over:
            if game.phase != "bid" and len(game.legal_actions()) > 1:
                table = Table(game)
                moves = rng.sample(table.legal, min(len(table.legal), 5))
                rest = moves[3:] if game.phase == "bury" and table.is_shelem else []
                pairs = permutations([move for move in moves if move not in rest], 2)
                given = {(a, b): reason(table.view, [a, *rest], b) for a, b in pairs}
                found.append((table, rest, given))
            game.play(random_move(game, rng))
    return found


def test_every_reason_is_true_of_the_whole_table_and_every_one_is_given(comparisons):
    codes = {"forced", "all_alike", *AUCTION}
    for table, rest, given in comparisons:
        for (move, rival), each in given.items():
            if table.view.phase == "play" and not table.view.trump:  # the first card names it
                suits = {card[1] for card in (move, rival)} - {"J"}
                table.trump = None if len(suits) > 1 else max(suits, default="C")
            claim = table.claims([move, *rest], rival, **each.facts)[each.code]
            assert claim(), (each, move, rival, table.view)
            codes.add(each.code)
    assert codes == WORDS.keys()


def test_no_reason_serves_the_opposite_advice(comparisons):
    for table, _, given in comparisons:
        sides = defaultdict(set)
        for (move, rival), each in given.items():
            if each.code not in JUDGEMENTS:
                assert each.text != given[rival, move].text, (each, move, rival, table.view)
                if table.view.phase == "play" and table.trick:
                    assert each.code != given[rival, move].code
                    sides[table.beats(move, table.best)].add(each.code)
        assert sides[True] & sides[False] <= {"wins_hand"}  # partner's trick wins it either way


def test_a_judgement_says_that_it_is_one():
    assert {code for code, words in WORDS.items() if "judgement" in words} == JUDGEMENTS.keys()


def points_as_hakem(view, bid):
    """The median that the heuristic takes, from deals and a count of this test's own."""
    bot, taken = load_bot("heuristic"), []
    for game in view.sample_games(200, seed=1):
        game.play(bid)
        while not game.hand_scores:
            game.play("pass" if game.phase == "bid" else bot.act(game.view(game.turn)))
        taken.append(165 - game.hand_scores[0][1 - view.seat % 2])
    return median(taken)


@pytest.mark.parametrize("name", ["bid-with-no-ace", "pass-with-three-aces"])
def test_the_points_that_a_hand_can_expect_are_those_that_it_takes(name):
    view = position(name)
    least = action_text(view.legal_actions()[1])
    expected = reason(view, [least], "pass").facts["expected"]
    assert expected == pytest.approx(points_as_hakem(view, least), abs=10)  # each is good to 5


def test_a_call_is_held_against_what_the_hand_can_expect():
    codes, rng = set(), random.Random(0)
    for name, seed in [("shelem", 0), ("shelem", 1), ("shelem-jokers-house", 2)]:
        game = Game(VARIANTS[name], seed=seed)
        while game.phase == "bid":
            view, sides = game.view(game.turn), defaultdict(set)
            legal = list(map(action_text, view.legal_actions()))
            bids = [seat for seat, action in view.history if action_text(action) != "pass"]
            is_theirs = bool(bids) and bids[-1] % 2 != view.seat % 2
            for move, rival in permutations(legal, 2):
                each = reason(view, [move], rival)
                named, is_enough = f"bid:{each.facts['bid']}", "enough" in each.text
                assert is_enough == (each.facts["expected"] >= each.facts["bid"])
                assert named in (
                    legal if move == "pass" else [rival if each.code == "bid_lower" else move]
                )
                if move != "pass" and not is_enough and each.code != "bid_lower":
                    assert ("sacrifice" if is_theirs else "gamble") in each.text
                if each.code == "partners_bid":
                    assert bids[-1] == (view.seat + 2) % 4
                if each.code == "pass_to_defend":
                    assert is_theirs
                    assert each.facts["theirs"] < view.bid
                sides[move == "pass"].add(each.code)
                codes.add(each.code)
            assert not sides[True] & sides[False]
            game.play(rng.choice(legal[:2]))
    assert codes >= AUCTION - {"sacrifice", "sacrifice_for_match", "pass_to_defend"}


def advice_for(name, move, **changes):
    """With the move given, and played out by a model that does not change."""
    bot = load_bot("neural,version=2")
    bot.act = lambda _: action_id(move)
    return advice_document(position(name, **changes), bot, name="", alternatives=14, worlds=32)


@pytest.mark.parametrize(
    ("name", "move", "words"),
    [
        ("seventh-trick-put-off", "3H", "The ace of hearts would win the hand now. Putting that"),
        ("seventh-trick-put-off", "AH", "It makes sure of the trick that wins the hand."),
        ("trump-on-partners-ace", "5D", "partner is already winning. That is the bot's judgement"),
        ("undertrump", "7D", "a trump that cannot take the trick. That is the bot's judgement"),
        ("bid-with-no-ace", "bid:115", "short of 115. This bid is a sacrifice: it saves about"),
        ("pass-with-three-aces", "pass", "enough for 120, but let them play: they can expect only"),
    ],
)
def test_positions_in_which_players_doubted_the_bot(name, move, words):
    assert words in advice_for(name, move)["reason"]


def test_a_ten_on_a_lost_trick_is_a_close_call_even_with_no_alternative_listed():
    bot, view = load_bot("neural,version=2"), position("ten-on-a-lost-trick")
    advice = advice_document(view, bot, name="", alternatives=0, worlds=32)
    assert "It risks 10 points to keep the queen" in advice["reason"]
    assert (len(advice["moves"]), advice["close_call"]) == (1, True)


def test_a_sacrifice_saves_what_the_play_outs_show():
    view, bot = position("bid-with-no-ace"), load_bot("neural,version=2")
    advice = advice_document(view, bot, name="", alternatives=4)
    (passing,) = (move for move in advice["moves"] if move["action"] == "pass")
    assert advice["reason_facts"]["saved"] == round(-passing["gain"])
    assert hint_for(bot, view).reason.text == advice["reason"]


def test_a_sacrifice_may_be_for_the_match_and_not_for_points():
    advice = advice_for("bid-with-no-ace", "bid:140", scores=[1000, 1070])
    assert advice["reason_code"] == "sacrifice_for_match"


@pytest.mark.parametrize("name", ["shelem", "hokm", "hokm-2p"])
def test_most_sound_moves_have_a_reason(name):
    game, bot, codes = Game(VARIANTS[name], seed=0, max_hands=2), load_bot("neural,version=2"), []
    while not game.is_over:
        view = game.view(game.turn)
        hint = hint_for(load_bot("heuristic") if view.phase == "bid" else bot, view)
        game.play(hint.best[0])
        codes.append(hint.reason.code)
        assert (codes[-1] == "forced") == (len(view.legal_actions()) == 1)
    assert sum(code in JUDGEMENTS for code in codes) < len(codes) / 3


def test_a_hint_needs_no_network(monkeypatch):
    def unknown(*_):
        raise ValueError("no network knows these rules")

    monkeypatch.setattr("shelem_env.analysis.trials.shipped_model", unknown)
    assert hint_for(load_bot("heuristic"), position("bid-with-no-ace")).reason.code in AUCTION
