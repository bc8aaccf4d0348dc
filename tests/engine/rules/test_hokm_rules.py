"""Hokm's rules, case by case."""

from collections import Counter

import pytest

from shelem_env import Game, action_text

RANKS = "23456789TJQKA"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]
BY_SUIT = [DECK[start : start + 13] for start in range(0, 52, 13)]


def start(deal, actions, **options):
    """Seat 0 is hakem."""
    game = Game("hokm", dealer=options.get("players", 4) - 1, deals=[deal], **options)
    for action in actions.split():
        game.play(action)
    return game


def hand(game, seat):
    return [action_text(card) for card in game.view(seat).hand]


def finish(game):
    """The hand's scores, and the cards that it took."""
    cards = 0
    while not game.hand_scores:
        game.play(game.legal_actions()[0])
        cards += 1
    return game.hand_scores[0], cards


def test_only_the_hakem_sees_cards_before_trump_is_named():
    game = start(BY_SUIT, "")
    assert [hand(game, seat) for seat in range(4)] == [DECK[:5], [], [], []]
    game.play("trump:S")
    assert [hand(game, seat) for seat in range(4)] == BY_SUIT


@pytest.mark.parametrize(
    ("trump", "scores", "next_hakem"), [("C", (2, 0), 0), ("H", (2, 0), 0), ("D", (0, 3), 1)]
)
def test_a_kot_ends_the_hand_at_seven_tricks(trump, scores, next_hakem):
    game = start(BY_SUIT, f"trump:{trump}")
    assert finish(game) == (scores, 28)
    assert (game.hakem, game.dealer) == (next_hakem, (next_hakem - 1) % 4)


@pytest.mark.parametrize(("target", "winner"), [(7, 0), (8, None)])
def test_the_first_team_on_the_target_wins(target, winner):
    game = start(BY_SUIT, "trump:C", scores=(5, 6), target=target)
    finish(game)
    assert (game.scores, game.winner) == ((7, 6), winner)


def test_every_seat_is_first_hakem_equally_often():
    counts = Counter(Game("hokm", seed=seed).hakem for seed in range(4000))
    assert all(900 < counts[seat] < 1100 for seat in range(4))


@pytest.mark.parametrize(
    ("call", "trick", "taker"),
    [
        ("saras", "KC AC 2C 3C", 1),
        ("naras", "KC AC 2C 3C", 2),
        ("naras", "AC KC 2D 2H", 1),
        ("tak-naras", "KC AC 2C 3C", 1),
        ("tak-naras", "KC QC 2C 3C", 2),
    ],
)
def test_no_trump_calls_order_the_ranks(call, trick, taker):
    cards = trick.split()
    rest = [card for card in DECK if card not in cards]
    deal = [[card, *rest[12 * seat : 12 * seat + 12]] for seat, card in enumerate(cards)]
    assert start(deal, f"trump:{call} {trick}", no_trump_calls=True).turn == taker


def three_player_hand(takers):
    """Play tricks that go to these seats. A trick is three cards of a suit, the taker's highest."""
    tricks = [BY_SUIT[suit][-3 * n - 3 :][:3] for suit in range(4) for n in range(4)]
    tricks.append(["2D", "2H", "2S"])
    deal = [[], [], []]
    for trick, taker in zip(tricks, [*takers, *[0] * 17], strict=False):
        for seat in range(3):
            deal[seat].append(trick[(seat - taker - 1) % 3])
    game = start(deal, "trump:saras", players=3, no_trump_calls=True, max_hands=2)
    for number in range(len(takers)):
        assert not game.hand_scores
        for _ in range(3):
            game.play(deal[game.turn][number])
    return game


@pytest.mark.parametrize(
    ("takers", "scores", "hakem"),
    [
        ("0000000", (2, 0, 0), 0),
        ("2222222", (0, 0, 3), 1),
        ("111122220000000", (1, 0, 0), 0),  # 7-4-4
        ("002211111111", (0, 1, 0), 1),  # 8-2-2
        ("11112220000000", None, 0),  # 7-4-3
        ("111200000000", None, 0),  # 8-3-1
        ("22200000001111111", (0, 0, 1), 1),  # 7-7-3: the last trick goes to its leader
    ],
)
def test_three_players_stop_when_no_rival_can_draw_level(takers, scores, hakem):
    game = three_player_hand([int(seat) for seat in takers])
    assert (game.hand_scores, game.hakem) == ([scores] if scores else [], hakem)


def test_two_players_discard_and_then_draw_the_whole_stock():
    game = start([DECK[:5], DECK[5:10], DECK[10:]], "trump:S 2C 3C 4C 7C 8C", players=2)
    assert (game.phase, game.turn) == ("draw", 0)
    game.play("keep")
    game.play("discard")
    assert (hand(game, 0), hand(game, 1)) == (["5C", "6C", "QC"], ["9C", "TC", "JC", "2D"])
    for _ in range(19):
        game.play("keep")
    assert (game.phase, game.turn, len(hand(game, 0)), len(hand(game, 1))) == ("play", 0, 13, 13)
