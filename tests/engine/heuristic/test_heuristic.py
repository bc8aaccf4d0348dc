"""The heuristic: players' advice, sane bids, and its pinned play."""

import hashlib
import json
import random

import pytest

from shelem_env import Game, action_text, evaluate, load_bot
from shelem_env.evaluation.tournament import tournament
from support import VARIANTS, positions

BOT = load_bot("heuristic")
DECK = [action_text(card) for card in range(52)]
STRONG = "AS KS QS JS 8S 6S 3S AH KH AD 4D 2C"
WEAK = "2C 4C 7C 3D 6D 8D 2H 4H 9H 3S 6S 7S"
GOLDEN = {
    "shelem": "04b2a868f4ce",
    "shelem-house": "1e8df95edac7",
    "shelem-jokers": "3bd7e45daf02",
    "shelem-jokers-house": "ff91ff8ce6b5",
    "hokm": "3f022a59d0c0",
    "hokm-no-trump": "6b8d1308db77",
    "hokm-3p": "966d1f90f552",
    "hokm-3p-no-trump": "f4c293845f94",
    "hokm-2p": "c8aebb025b42",
    "hokm-2p-no-trump": "4394cfd1fba8",
}


def table(name, hands, actions="", **keywords):
    """Seat 0 moves first. `hands` are the first cards of some seats; the rest are filled in."""
    rest = [card for card in DECK if card not in " ".join(hands.values())]
    random.Random(0).shuffle(rest)
    deal = []
    for seat, size in enumerate([13] * 4 if name == "hokm" else [12] * 4 + [4]):
        cards = hands.get(seat, "").split()
        deal.append(cards + [rest.pop() for _ in range(size - len(cards))])
    game = Game(name, dealer=3, deals=[deal], seed=0, **keywords)
    for action in actions.split():
        game.play(action)
    return game


def move(game):
    return action_text(BOT.act(game.view(game.turn)))


@pytest.mark.parametrize("name", VARIANTS)
def test_its_play_is_fixed_within_v0(name):
    rules, moves = VARIANTS[name], []
    for seed in range(3):
        moves += [BOT.act(game.view(game.turn)) for game in positions(rules, seed, hands=2)]
        game = Game(rules, seed=seed, max_hands=12)
        while not game.is_over:
            moves.append(BOT.act(game.view(game.turn)))
            game.play(moves[-1])
    assert hashlib.sha256(json.dumps(moves).encode()).hexdigest()[:12] == GOLDEN[name]


@pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)
def test_it_beats_random_play_clearly(rules):
    least = 200 if rules.game == "shelem" else 0.4
    assert evaluate(rules, "heuristic", "random", deals=300).ci95[0] > least


@pytest.mark.parametrize("name", [name for name in VARIANTS if VARIANTS[name].players == 4])
def test_it_makes_most_contracts_and_hardly_a_blunder(name):
    habits = tournament(VARIANTS[name], ["heuristic"] * 2, matches=40)["statistics"][0]
    assert habits["contracts_won"] > 0.23 * habits["hands"]
    assert habits["contracts_made"] > 0.6 * habits["contracts_won"]
    assert sum(habits["blunders_per_1000_hands"].values()) < 5


@pytest.mark.parametrize(
    ("cards", "call"),
    [
        ("2C 4C 7C AH KS", "trump:C"),
        ("2C 4C AH KH 9S", "trump:H"),
        ("AC AD KH KS QS", "trump:saras"),
        ("2C 2D 3H 3S 4S", "trump:naras"),
        ("AC AD 2H 2S 3D", "trump:tak-naras"),
    ],
)
def test_it_calls_what_suits_its_five_cards(cards, call):
    assert move(table("hokm", {0: cards}, no_trump_calls=True)) == call


@pytest.mark.parametrize(
    ("hands", "auction", "scores", "call"),
    [
        ({0: STRONG}, "", None, "bid:100"),
        ({0: WEAK}, "", None, "pass"),
        ({1: STRONG}, "bid:120", None, "bid:125"),
        ({1: STRONG}, "bid:150", None, "pass"),
        ({0: STRONG}, "bid:100 pass bid:105 pass", None, "pass"),
        ({1: WEAK}, "bid:110", None, "pass"),
        ({1: WEAK}, "bid:110", (1100, 300), "bid:115"),
        ({1: STRONG}, "bid:110", (300, 1160), "pass"),
    ],
)
def test_it_bids_on_its_cards_and_the_score(hands, auction, scores, call):
    assert move(table("shelem", hands, auction, scores=scores)) == call


def test_it_buries_a_short_suit_and_its_loose_points():
    hands = {0: "AS KS QS 8S 6S 3S AH KH QH 4H TC 5C", 4: "AD TD 7D JS"}
    game, buried = table("shelem", hands, "bid:100 pass pass pass"), set()
    while game.phase == "bury":
        buried.add(move(game))
        game.play(move(game))
    assert (buried, move(game)) == ({"TC", "5C", "TD", "7D"}, "trump:S")


def test_where_the_lead_names_trump_it_leads_its_long_suit():
    hands = {0: "KS QS 8S 6S 5S 3S AH AD AC 4H 4D 4C", 4: "2H 2D 2C 3C"}
    game = table("shelem", hands, "bid:100 pass pass pass 2H 2D 2C 3C", trump_by="lead")
    assert move(game) == "3S"


def test_as_hakem_it_draws_trumps():
    assert move(table("hokm", {0: STRONG + " 3C"}, "trump:S")) in ("AS", "KS", "QS", "JS")


@pytest.mark.parametrize(("partners", "card"), [("QH", "3H"), ("6H", "JH")])
def test_last_in_hand_it_leaves_the_trick_to_partner_or_wins_it_cheaply(partners, card):
    hands = {0: "2H", 1: partners, 2: "9H", 3: "AH JH 3H 2C 3C 4C 5C 6C 2D 3D 4D 5D 6D"}
    assert move(table("hokm", hands, f"trump:S 2H {partners} 9H")) == card


@pytest.mark.parametrize(("lead", "second", "suits"), [("AH", "2H", "CD"), ("2H", "AH", "S")])
def test_it_trumps_an_opponents_ace_but_not_partners(lead, second, suits):
    hands = {0: lead, 1: second, 2: "2S 3S 4S 2C 3C 4C 5C 6C 2D 3D 4D 5D 6D"}
    assert move(table("hokm", hands, f"trump:S {lead} {second}"))[1] in suits


@pytest.mark.parametrize(("second", "third", "card"), [("AH", "2H", "TH"), ("2H", "AH", "4H")])
def test_it_drops_a_ten_on_partners_trick_only(second, third, card):
    hands = {0: "3H", 1: second, 2: third, 3: "TH 4H 2C 3C 4C 6C 7C 2D 3D 4D 6D 7D"}
    opening = f"bid:100 pass pass pass 8C 9C 8D 9D trump:S 3H {second} {third}"
    assert move(table("shelem", hands | {4: "8C 9C 8D 9D"}, opening)) == card
