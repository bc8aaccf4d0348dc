"""Shelem's rules, case by case."""

import pytest

from shelem_env import Game, IllegalActionError, ShelemRules, action_text


def suit(letter, ranks="3456789TJQKA"):
    return " ".join(rank + letter for rank in ranks)


SWEEP = [suit("S"), suit("H"), suit("D"), suit("C"), "2C 2D 2H 2S"]
JOKER_SWEEP = [*SWEEP[:4], "2C 2D 2H 2S BJ RJ"]


def start(deal=SWEEP, actions="", **options):
    """Seat 0 speaks first."""
    game = Game("shelem", dealer=3, deals=[deal], **options)
    for action in actions.split():
        game.play(action)
    return game


def legal(game):
    return " ".join(map(action_text, game.legal_actions()))


def finish(game):
    while not game.hand_scores:
        game.play(game.legal_actions()[0])
    return game.hand_scores[0]


def auction(bid, top=165):
    return f"bid:{bid} " + "pass " * (3 if bid < top else 0)


def sweep(bid, **options):
    return finish(start(SWEEP, auction(bid) + "2C 2D 2H 2S trump:S", **options))


def one_loser(bid, **options):
    """The hakem loses a first trick without card points, and trumps or wins all the others."""
    return finish(start(SWEEP, auction(bid) + "2D 2H 2S 3S trump:S 2C", **options))


def no_trick(bid, burial="2C 2D 2H 2S", **options):
    """The hakem names seat 1's suit."""
    return finish(start(SWEEP, auction(bid) + burial + " trump:H AS", **options))


def test_a_bid_must_top_the_standing_bid_and_a_pass_is_final():
    game = start(actions="bid:100 pass bid:150 bid:155")
    assert (game.turn, legal(game)) == (0, "pass bid:160 bid:165")
    game.play("bid:160")
    assert (game.turn, game.hakem) == (2, None)


def test_a_bid_of_165_ends_the_auction_at_once():
    game = start(actions="bid:100 bid:165")
    assert (game.phase, game.hakem, game.turn, len(game.view(1).hand)) == ("bury", 1, 1, 16)


def test_after_three_passes_the_dealer_still_chooses():
    assert start(actions="pass pass pass bid:130").hakem == 3
    thrown_in = start(actions="pass pass pass pass")
    assert (thrown_in.hand_scores, thrown_in.dealer, thrown_in.turn) == ([(0, 0)], 0, 1)


def test_with_dealer_bids_the_dealer_may_not_pass():
    game = start(actions="pass pass pass", all_pass="dealer_bids")
    with pytest.raises(IllegalActionError, match="dealer must bid"):
        game.play("pass")
    assert start(actions="pass pass bid:100 pass", all_pass="dealer_bids").hakem == 2


@pytest.mark.parametrize(
    ("hand", "bid", "options", "scores"),
    [
        (sweep, 100, {}, (330, 0)),
        (sweep, 165, {}, (330, 0)),
        (sweep, 110, {"sweep_scores": "double_bid"}, (220, 0)),
        (sweep, 110, {"made_scores": "bid"}, (330, 0)),
        (one_loser, 165, {}, (-330, 5)),
        (one_loser, 160, {}, (160, 5)),
        (one_loser, 100, {}, (160, 5)),
        (one_loser, 100, {"made_scores": "bid"}, (100, 5)),
        (no_trick, 120, {}, (-120, 160)),
        (no_trick, 120, {"double_penalty": True}, (-240, 160)),
        (no_trick, 165, {"double_penalty": True}, (-330, 160)),
    ],
)
def test_each_row_of_the_score_table(hand, bid, options, scores):
    assert hand(bid, **options) == scores


def test_buried_points_stay_with_the_hakem_whatever_happens():
    assert no_trick(100, burial="5S TS 2C 2D") == (-100, 145)


def test_a_narrow_failure_is_not_doubled():
    game = start(SWEEP, auction(160) + "2D 2H 2S 3S trump:S 2C AH 3D 3C", double_penalty=True)
    assert finish(game) == (-160, 15)


@pytest.mark.parametrize(
    ("scores", "options", "winner"),
    [
        ((1005, 0), {}, 0),
        ((1000, 0), {}, None),
        ((1005, 1160), {}, None),  # level on 1165
        ((1010, 1160), {}, 0),
        ((1000, 1160), {}, 1),
        ((455, 0), {"target": 615}, 0),
    ],
)
def test_the_match_goes_to_the_higher_total_on_the_target(scores, options, winner):
    game = start(SWEEP, auction(100) + "2D 2H 2S 3S trump:S 2C", scores=scores, **options)
    assert finish(game) == (160, 5)
    assert (game.winner, game.is_over) == (winner, winner is not None)


def test_with_trump_by_lead_the_first_card_names_trump():
    game = start(SWEEP, auction(100) + "2C 2D 3S 4S", trump_by="lead")
    assert (game.phase, game.view(1).trump) == ("play", None)
    game.play("2H")
    assert (game.turn, game.view(1).trump) == (1, "H")


def test_with_jokers_bids_run_from_120_to_200_and_a_sweep_scores_400():
    game = start(JOKER_SWEEP, jokers=True)
    assert legal(game).split() == ["pass", *(f"bid:{bid}" for bid in range(120, 205, 5))]
    assert (game.rules.target, ShelemRules(jokers=True, target=1165).target) == (1200, 1165)
    assert finish(start(JOKER_SWEEP, "bid:200 2C 2D 2H 2S 3S 4S trump:S", jokers=True)) == (400, 0)


def test_jokers_are_the_best_trumps_and_follow_suit_as_trumps():
    hands = [suit("S"), suit("H", "456789TJQKA") + " BJ", suit("D", "456789TJQKA") + " RJ"]
    deal = [*hands, suit("C"), "2C 2D 2H 2S 3H 3D"]
    game = start(deal, "bid:200 2C 2D 2H 2S 3H 3D trump:S AS", jokers=True)
    for only in ("BJ", "RJ"):
        assert legal(game) == only
        game.play(only)
    game.play("3C")
    assert game.turn == 2


def test_a_hakem_who_leads_a_joker_names_trump_straight_after():
    game = start(JOKER_SWEEP, "bid:200 2C 2D 2H 2S 3S 4S RJ", jokers=True, trump_by="lead")
    assert (game.phase, game.turn) == ("trump", 0)
    game.play("trump:D")
    game.play("3H")
    assert (game.turn, game.view(2).trump, legal(game)) == (2, "D", suit("D"))
