"""Moves that must never happen, at any level."""

import json
from itertools import islice

import numpy as np
import pytest

from shelem_env import Game, View, action_id, load_bot
from shelem_env.bots.levels import LEVELS
from shelem_env.bots.model import shipped_model
from shelem_env.engine.heuristic.blunders import find_silly
from shelem_env.engine.heuristic.sense import BURIED, CONCEDED, DECLINED, HOPELESS, KINDS
from shelem_env.formats.arrays import rows_of
from shelem_env.view import known_by
from support import VARIANTS, mover_views, position, positions


def counts(known, actions):
    chances, found = np.zeros((2, KINDS), np.int64)
    find_silly(known, np.asarray(actions, np.int64), chances, found)
    return chances, found


@pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)
def test_no_output_of_the_file_gives_away_the_hand_or_buries_a_trump(rules):
    if rules.game == "hokm" and rules.players == 3:  # only a seventh trick running is sure to win
        games = (game for seed in range(1500) for game in islice(positions(rules, seed), 21, 22))
        known = known_by([game.view(game.turn) for game in games])
    else:
        known = known_by(mover_views(rules, range(12 if rules.game == "shelem" else 60)))
    kinds = [BURIED] if rules.game == "shelem" else [DECLINED, CONCEDED]
    model = shipped_model(rules)
    action, novice, shares = model.graph.run(rows_of(known), "action", "novice", "probabilities")
    least_likely = np.where(shares > 1e-30, shares, 2).argmin(1)
    for moves in (action, novice.argmax(1), least_likely, model.ask(known, "action")[0]):
        chances, found = counts(known, moves)
        assert chances[kinds].sum() > 0
        assert not found[kinds].any()


def seventh_trick(sweeper):
    """The first seeded position in which the last seat can take the trick that decides it."""
    for seed in range(2000):
        game, bot = Game("hokm", seed=seed, max_hands=1), load_bot("heuristic")
        while not game.is_over:
            view = game.view(game.turn)
            chances, _ = counts(known_by([view]), [0])
            if chances[DECLINED if sweeper == "ours" else CONCEDED]:
                return game
            game.play(bot.act(view))
    raise AssertionError


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("sweeper", ["ours", "theirs"])
def test_every_level_takes_the_trick_that_decides_the_hand(level, sweeper):
    game = seventh_trick(sweeper)
    view, team = game.view(game.turn), game.turn % 2
    for action, share in load_bot(f"neural,level={level}").policy(view).items():
        if share > 1e-30:
            after = Game.from_json(game.to_json())
            after.play(action)
            assert after.scores[team] if sweeper == "ours" else not after.scores[1 - team]


@pytest.mark.parametrize("level", LEVELS)
def test_no_level_buries_a_trump_while_it_has_a_worthless_side_card(level):
    view = View.from_json(
        json.dumps(
            {
                "format": 1,
                "game": "shelem",
                "seat": 0,
                "dealer": 3,
                "cards": "2S 3S 4S 6S 7S KS AS AH KH 9H AD KD",
                "widow": "8D AC 9C QC",
                "actions": ["bid:100", "pass", "pass", "pass"],
            }
        )
    )
    policy = load_bot(f"neural,level={level}").policy(view)
    assert sum(policy[action_id(f"{rank}S")] for rank in "23467KA") < 1e-30


@pytest.mark.parametrize("level", LEVELS)
def test_the_top_trump_takes_the_seventh_trick_from_an_early_seat(level):
    view = position("seventh-trick-put-off")
    policy = load_bot(f"neural,level={level}").policy(view)
    assert policy[action_id("AH")] == pytest.approx(1)


POOR = "2S 3S KS 4H 5H KH 6D 7D QD 8C 9C JC"


@pytest.mark.parametrize(
    ("change", "is_silly"),
    [
        ({}, True),
        ({"cards": POOR.replace("KH", "4S")}, True),
        ({"actions": ["pass", "pass"]}, True),
        ({"cards": POOR.replace("KS", "AS")}, False),
        ({"cards": POOR.replace("KS", "BJ")}, False),
        ({"cards": POOR.replace("KH", "4S").replace("QD", "5S")}, False),
        ({"actions": ["bid:120", "bid:125"]}, False),
        ({"rules": {}}, False),
        ({"scores": [0, 1100]}, False),
        (
            {
                "rules": {"jokers": True, "all_pass": "dealer_bids"},
                "dealer": 2,
                "actions": ["pass"] * 3,
            },
            False,
        ),
    ],
)
def test_a_bid_is_hopeless_only_with_jokers_a_poor_hand_and_nothing_to_force_it(change, is_silly):
    fields = {"format": 1, "game": "shelem", "rules": {"jokers": True}, "seat": 2, "dealer": 3}
    fields |= {"cards": POOR, "actions": ["pass", "bid:125"]}
    view = View.from_json(json.dumps(fields | change))
    for action in view.legal_actions():
        found = counts(known_by([view]), [action])[1]
        assert found[HOPELESS] == (is_silly and action != action_id("pass"))


@pytest.mark.parametrize(("jokers", "level"), [(True, "hard"), (True, "medium"), (False, "medium")])
def test_a_poor_hand_passes_once_partner_has(jokers, level):
    bot, rng = load_bot(f"neural,level={level}", seed=0), np.random.default_rng(0)
    fields = {"format": 1, "game": "shelem", "rules": {"jokers": jokers}, "seat": 2, "dealer": 3}
    views = []
    for bid in [*range(125, 150, 5)] * 20:
        cards = [rank + suit for suit in "CDHS" for rank in rng.permutation([*"23456789TJQK"])[:3]]
        hand = {"cards": " ".join(cards), "actions": ["pass", f"bid:{bid}"]}
        views.append(View.from_json(json.dumps(fields | hand)))
    assert set(bot.act_batch(views)) == {action_id("pass")}
