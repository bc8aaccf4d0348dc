"""The engine agrees with the naive referee, move by move, under every combination of options."""

import random
from itertools import pairwise, product

import pytest

from referee import Referee, full_deck
from shelem_env import Game, HokmRules, IllegalActionError, ShelemRules, action_text
from support import random_move

HANDS = 4


def every_combination(kind):
    choices = kind.choices()
    return [
        kind(**dict(zip(choices, values, strict=True))) for values in product(*choices.values())
    ]


def lopsided(deck, rng):
    """One of two players is dealt and draws the highest cards. Nothing less gives them a kot."""
    cards = sorted(deck, key=lambda card: "23456789TJQKA".index(card[0]))
    dealt, draws = rng.randrange(2), rng.randrange(2)
    is_high = [
        place // 5 == dealt if place < 10 else place // 2 % 2 == draws for place in range(52)
    ]
    return [cards.pop(-1 if high else 0) for high in is_high]


def random_deal(rules, rng):
    """Half the deals are barely shuffled, which gives voids, kots and sweeps."""
    deck = full_deck(rules)
    for _ in range(rng.choice([0, 2, 6, 200, 200, 200])):
        a, b = rng.sample(range(len(deck)), 2)
        deck[a], deck[b] = deck[b], deck[a]
    if rules.players == 2 and rng.random() < 0.2:
        deck = lopsided(deck, rng)
    size = 12 if rules.game == "shelem" else {4: 13, 3: 17, 2: 5}[rules.players]
    cuts = [size * seat for seat in range(rules.players + 1)] + [len(deck)]
    return [" ".join(deck[a:b]) for a, b in pairwise(cuts) if a < b]


def compare(rules, seed):
    """Play one short match on both, and give the scores of its hands."""
    rng = random.Random(seed)
    deals, dealer = [random_deal(rules, rng) for _ in range(HANDS)], rng.randrange(rules.players)
    scores = [rng.randrange(rules.target) for _ in range(rules.teams)]
    game = Game(rules, dealer=dealer, deals=deals, scores=scores, max_hands=HANDS)
    referee = Referee(rules, dealer, deals, scores)
    while turn := referee.turn:
        assert (game.turn, game.phase, game.hakem) == (turn.seat, turn.phase, turn.hakem)
        assert game.dealer == referee.dealer
        assert sorted(map(action_text, game.legal_actions())) == sorted(turn.legal)
        seat = rng.randrange(rules.players)
        if (rules.players, turn.phase) != (2, "trump"):
            assert sorted(map(action_text, game.view(seat).hand)) == sorted(turn.hands[seat])
        if action_text(other := rng.randrange(85)) not in turn.legal:
            with pytest.raises(IllegalActionError):
                game.play(other)
        action = random_move(game, rng)
        game.play(action)
        referee.play(action_text(action))
        assert game.hand_scores == referee.hand_scores
    assert game.is_over
    assert (game.scores, game.winner) == (tuple(referee.scores), referee.winner)
    return game.hand_scores


def scores_seen(all_rules, matches):
    cases = enumerate(product(all_rules, range(matches)))
    return {score for seed, (rules, _) in cases for hand in compare(rules, seed) for score in hand}


def test_shelem_agrees_with_the_referee():
    seen = scores_seen(every_combination(ShelemRules), 1)
    assert {330, -330, 400, -400, 200, -200, -100, 100, 165, -165} <= seen


@pytest.mark.parametrize("matches", [12, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("players", [4, 3, 2])
def test_hokm_agrees_with_the_referee(players, matches):
    all_rules = [rules for rules in every_combination(HokmRules) if rules.players == players]
    assert scores_seen(all_rules, matches) == {0, 1, 2, 3}
