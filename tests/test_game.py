"""Game, its records and its views."""

import copy
import json
import pickle
import random
from collections import Counter

import numpy as np
import pytest

from shelem_env import Game, IllegalActionError, View, action_id
from support import VARIANTS, positions, random_move

every_variant = pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)


def played_out(game, seed):
    rng = random.Random(seed)
    while not game.is_over:
        game.play(random_move(game, rng))
    return game


def deals_of(game):
    return [hand["deal"] for hand in json.loads(game.to_json())["hands"]]


@every_variant
def test_a_record_restores_every_position(rules):
    for game in positions(rules, seed=1, hands=2):
        restored = Game.from_json(game.to_json())
        assert restored.to_json() == game.to_json()
        assert restored.view(game.turn) == game.view(game.turn)
    assert Game.from_json(game.to_json()).hand_scores == game.hand_scores


@every_variant
def test_a_view_survives_json_for_every_seat_at_every_moment(rules):
    def check(game):
        for seat in range(rules.players):
            view = game.view(seat)
            read = View.from_json(view.to_json())
            assert read == view
            assert read.legal_actions() == (game.legal_actions() if seat == game.turn else [])
            np.testing.assert_equal(read.observation(), view.observation())

    for game in positions(rules, seed=2):
        check(game)
    check(game)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_plays_on_alike_and_apart_with_the_deals_fixed_ahead(duplicate):
    deals = deals_of(played_out(Game("hokm", seed=5, max_hands=3), 0))
    game = Game("hokm", seed=6, deals=deals, max_hands=4)
    game.play("trump:S")
    before, twin = game.to_json(), played_out(duplicate(game), 1)
    assert game.to_json() == before
    assert played_out(game, 1).to_json() == twin.to_json()
    assert deals_of(twin)[:3] == deals


@every_variant
def test_the_cards_of_a_hand_depend_on_the_seed_and_its_number_alone(rules):
    def deals(play, **keywords):
        return deals_of(played_out(Game(rules, seed=3, max_hands=2, **keywords), play))

    first = deals(0)
    assert first == deals(1, dealer=1)
    assert first[1] == deals(2, deals=[first[1]])[1] != first[0]


def test_every_card_lands_everywhere_equally_often():
    deals = [deals_of(Game("hokm", seed=seed))[0] for seed in range(2600)]
    counts = Counter(pair for deal in deals for pair in enumerate(" ".join(deal).split()))
    chi_square = sum((count - 50) ** 2 / 50 for count in counts.values())
    assert len(counts) == 52 * 52
    assert abs(chi_square - 52 * 51) < 300  # four standard deviations


def test_a_drawn_seed_is_recorded_and_fits_a_double():
    seeds = {json.loads(Game("shelem").to_json())["seed"] for _ in range(20)}
    assert len(seeds) == 20
    assert max(seeds) < 2**53


def test_decisions_are_the_views_and_actions_that_were_played():
    game, rng, made = Game("shelem", seed=4, scores=(10, -20), max_hands=2), random.Random(0), []
    while not game.is_over:
        made.append((game.view(game.turn), random_move(game, rng)))
        game.play(made[-1][1])
    assert list(game.decisions()) == made


def test_a_match_cut_short_has_no_winner_and_takes_no_move():
    game = played_out(Game("hokm", seed=0, max_hands=2), 0)
    assert (game.turn, game.winner, game.phase, game.legal_actions()) == (None, None, "over", [])
    assert (len(game.hand_scores), game.view(0).scores) == (2, game.hand_scores[0])
    with pytest.raises(IllegalActionError, match="match is over"):
        game.play(0)


@pytest.mark.parametrize("kind", [int, np.int8, np.uint64, np.int64, np.array])
def test_an_action_may_be_of_any_integer_type(kind):
    game = Game("hokm", seed=0)
    game.play(kind(action_id("trump:H")))
    assert json.loads(game.to_json())["hands"][0]["actions"] == ["trump:H"]


def test_a_view_is_a_snapshot_that_cannot_be_changed():
    game = Game("hokm", seed=0)
    view = game.view(game.turn)
    game.play("trump:S")
    assert (view.phase, view.trump, len(view.hand)) == ("trump", None, 5)
    with pytest.raises(AttributeError):
        view.seat = 1


def test_a_record_needs_only_its_required_fields_and_may_have_others():
    game = played_out(Game("hokm", seed=0, max_hands=1), 0)
    full = json.loads(game.to_json())
    least = {name: full[name] for name in ("format", "game", "dealer", "hands")}
    assert Game.from_json(json.dumps(least | {"table": "Tehran"})).scores == game.scores


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16-le"])
def test_json_may_have_a_byte_order_mark_and_windows_line_ends(encoding):
    game = played_out(Game("shelem", seed=0, max_hands=1), 0)
    for original in (game, game.view(2)):
        text = "\ufeff" + json.dumps(json.loads(original.to_json()), indent=1).replace("\n", "\r\n")
        read = type(original).from_json(text.encode(encoding) if encoding else text)
        assert read.to_json() == original.to_json()


def test_json_may_write_whole_numbers_with_a_point():
    game = played_out(Game("hokm", seed=7, players=3, scores=(1, 2, 3), max_hands=1), 0)
    for original in (game, game.view(2)):
        text = json.dumps(json.loads(original.to_json(), parse_int=float))
        assert type(original).from_json(text).to_json() == original.to_json()


@pytest.mark.parametrize("cards", [None, "", []])
def test_a_seat_without_cards_yet_may_say_so_in_any_way(cards):
    view = {"format": 1, "game": "hokm", "seat": 1, "dealer": 3, "cards": cards, "actions": []}
    assert View.from_json(json.dumps(view)) == Game("hokm", dealer=3).view(1)


@pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)
def test_a_view_lists_the_hand_so_far_without_the_others_buried_cards(rules):
    game, rng, moves = Game(rules, seed=3, max_hands=1), random.Random(3), []
    while not game.is_over:
        moves.append((game.turn, game.phase, random_move(game, rng)))
        game.play(moves[-1][2])
        for seat in range(rules.players):
            view = game.view(seat)
            assert view.history == tuple(
                (by, None if phase == "bury" and by != seat else move) for by, phase, move in moves
            )
            assert view.played == tuple(
                tuple(move for by, phase, move in moves if (by, phase) == (each, "play"))
                for each in range(rules.players)
            )
            laid = {move for by, phase, move in moves if (by, phase) == (seat, "bury")}
            drawn = json.loads(view.to_json()).get("drawn", "").split()
            thrown = set(map(action_id, drawn[: len(drawn) // 2 * 2]))
            thrown -= {*view.hand, *view.played[seat]}
            assert view.buried == tuple(sorted(laid | thrown))
            widow = json.loads(game.to_json())["hands"][0]["deal"][-1].split()
            has_widow = rules.game == "shelem" and seat == game.hakem
            assert view.widow == tuple(sorted(map(action_id, widow)) if has_widow else ())
    if rules.game == "hokm":
        assert view.points is None
    else:
        defenders = 1 - game.hakem % 2
        assert view.points[defenders] == game.hand_scores[0][defenders]
