"""Sampled deals fit the view, vary wherever they may, and come with the right chances."""

import itertools
import json
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from shelem_env import Game, View, action_id
from support import VARIANTS, positions

each_variant = pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)


def first_hand(game):
    return json.loads(game.to_json())["hands"][0]


def view_where(rules, wanted):
    views = (game.view(game.turn) for seed in range(200) for game in positions(rules, seed))
    return next(filter(wanted, views))


@each_variant
def test_samples_replay_to_the_same_view_for_every_seat_and_phase(rules):
    for seed in range(2):
        for step, game in enumerate(positions(rules, seed)):
            for seat in range(rules.players) if step < 12 else [(step + seed) % rules.players]:
                view = game.view(seat)
                assert [sample.view(seat) for sample in view.sample_games(2, step)] == [view] * 2
        assert game.is_over
        assert game.view(0).sample_games(1)[0].view(0) == game.view(0)


@each_variant
def test_every_part_of_the_deal_that_the_seat_has_not_seen_varies(rules):
    checked = set()
    for game in positions(rules, 1):
        for seat in range(rules.players):
            if (game.phase, seat) in checked:
                continue
            checked.add((game.phase, seat))
            hands = [first_hand(sample) for sample in game.view(seat).sample_games(8, seed=0)]
            is_dealt = rules.game == "shelem" or game.phase != "trump"
            for part, texts in enumerate(zip(*(hand["deal"] for hand in hands), strict=True)):
                is_own_widow = rules.game == "shelem" and part == 4 and seat == game.hakem
                is_seen = is_own_widow or (part == seat and is_dealt)
                is_seen |= rules.players == 2 and part == seat == game.hakem
                assert (len({frozenset(text.split()) for text in texts}) == 1) == is_seen
            hides_a_burial = "??" in game.view(seat).to_json()
            assert (len({tuple(hand["actions"]) for hand in hands}) > 1) == hides_a_burial
    assert {phase for phase, _ in checked} >= {"play", "bid" if rules.game == "shelem" else "trump"}


def fitting_placings(view):
    """Every way to give out the unseen cards of Hokm, with no use of the engine's voids."""
    facts = json.loads(view.to_json())
    plays = list(zip(facts["by"], map(action_id, facts["actions"]), strict=True))[1:]
    voids = {
        (seat, plays[i - i % 4][1] // 13)
        for i, (seat, card) in enumerate(plays)
        if card // 13 != plays[i - i % 4][1] // 13
    }
    unseen = sorted(set(range(52)) - set(view.hand) - {card for _, card in plays})
    room = {seat: 13 - sum(by == seat for by, _ in plays) for seat in range(4) if seat != view.seat}
    return unseen, [
        seats
        for seats in itertools.product(room, repeat=len(unseen))
        if Counter(seats) == room
        and not any((seat, card // 13) in voids for seat, card in zip(seats, unseen, strict=True))
    ]


@pytest.mark.parametrize("is_weighted", [False, True])
def test_chances_are_exact_around_voids(is_weighted):
    view = view_where(
        VARIANTS["hokm"],
        lambda view: (
            (sum(view.tricks), len(view.trick)) == (10, 2)
            and 15 < len(fitting_placings(view)[1]) < 60
        ),
    )
    unseen, placings = fitting_placings(view)
    holders = np.random.default_rng(0).uniform(0.3, 1, (52, 4)) if is_weighted else np.ones((52, 4))
    counts = Counter()
    for game in view.sample_games(1500, seed=0, holders=holders if is_weighted else None):
        holder = {card: seat for seat in range(4) for card in game.view(seat).hand}
        counts[tuple(holder[card] for card in unseen)] += 1
    assert set(counts) == set(placings)
    odds = np.array(
        [
            math.prod(holders[c, (s - view.seat) % 4] for c, s in zip(unseen, seats, strict=True))
            for seats in placings
        ]
    )
    seen = [counts[seats] for seats in placings]
    assert stats.chisquare(seen, 1500 * odds / odds.sum()).pvalue > 0.001
    assert (stats.chisquare(seen).pvalue < 0.001) == is_weighted


def test_a_card_that_the_hakem_played_may_have_come_from_the_widow():
    view = view_where(VARIANTS["shelem"], lambda view: len(view.trick) == 1)
    lead = json.loads(view.to_json())["actions"][-1]
    widows = [first_hand(game)["deal"][4] for game in view.sample_games(400, seed=0)]
    assert stats.binomtest(sum(lead in widow for widow in widows), 400, 4 / 16).pvalue > 0.001


def test_holders_that_fit_no_deal_still_give_legal_games():
    view = view_where(VARIANTS["shelem-jokers"], lambda view: sum(view.tricks) == 6)
    games = view.sample_games(5, seed=0, holders=np.eye(4)[[1] * 54])
    assert [game.view(view.seat) for game in games] == [view] * 5


def test_samples_depend_on_the_seed_and_the_view_alone():
    game = Game("shelem", seed=3, scores=(300, -120))
    view = game.view(1)

    def records(view, seed):
        return [sample.to_json() for sample in view.sample_games(3, seed)]

    assert records(view, 5) == records(View.from_json(view.to_json()), 5) != records(view, 6)
    assert {sample.scores for sample in view.sample_games(3)} == {(300, -120)}
    assert game.seed not in {sample.seed for sample in view.sample_games(3, seed=3)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": -1}, "n must be a whole number from 0 to 100000"),
        ({"n": 10**9}, "n must be"),
        ({"n": 1, "seed": "x"}, "seed must be"),
        ({"n": 1, "holders": np.ones((4, 52))}, r"shape \(52, 4\)"),
        ({"n": 1, "holders": np.full((52, 4), np.nan)}, "from 0 to 1"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Game("hokm", seed=0).view(0).sample_games(**arguments)
