"""`shelem advise` and `shelem analyze`."""

import json
import re
from unittest.mock import patch

import pytest

from shelem_env import Game, View, action_id, action_text, load_bot
from shelem_env.analysis.advice import advice_document
from shelem_env.analysis.mistakes import costliest, decisions_of, find_suspects
from shelem_env.bots.search.bot import SearchBot
from support import VARIANTS, mover_views, position, positions

SUITS = {suit: " ".join(rank + suit for rank in "AKQJT98765432") for suit in "CDHS"}


def all_the_spades():
    """Seat 0 is to name trump, and would take every trick with spades."""
    return Game("hokm", dealer=3, deals=[[SUITS[suit] for suit in "SCDH"]], seed=0)


def saved(path, text):
    path.write_text(text, encoding="utf-8-sig")
    return path


def test_advice_lists_the_move_and_what_the_alternatives_score(shelem, tmp_path):
    file = saved(tmp_path / "view.json", all_the_spades().view(0).to_json())
    status, out, _ = shelem(
        "advise", file, "--json", "--worlds", 32, "--bot", "search,version=2,worlds=32"
    )
    advice = json.loads(out)
    best, *others = advice["moves"]
    assert (status, advice["action"], best["action"], best["gain"]) == (0, "trump:S", "trump:S", 0)
    assert {move["action"] for move in others} == {"trump:C", "trump:D", "trump:H"}
    assert sum(move["probability"] for move in advice["moves"]) == pytest.approx(1, abs=1e-4)
    for move in others:
        assert move["expected"] - best["expected"] == pytest.approx(move["gain"])
        assert move["gain_ci95"][0] < move["gain"] < min(0, move["gain_ci95"][1])
    assert advice["reason"] == "Your longest suit is spades, with 5 cards."
    assert (advice["reason_code"], advice["close_call"]) == ("longest_suit", False)
    assert advice["reason_facts"] == {"suit": "S", "count": 5}
    text = shelem("advise", file, "--worlds", 16, "--bot", "heuristic")[1]
    assert f"Best: trump:S\n{advice['reason']}\n" in text


def test_search_takes_its_own_longer_look_but_another_bots_move_stands(monkeypatch):
    view = all_the_spades().view(0)
    for name, advised in (("search,version=2", "trump:S"), ("heuristic", "trump:H")):
        bot = load_bot(name)
        monkeypatch.setattr(bot, "act", lambda view: action_id("trump:H"))
        assert advice_document(view, bot, name=name, alternatives=3, worlds=32)["action"] == advised


@pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)
def test_advice_covers_each_legal_move_once(rules):
    view = next(v for v in mover_views(rules, [0])[::-1] if len(v.legal_actions()) > 3)
    advice = advice_document(view, load_bot("random", seed=0), name="", alternatives=99, worlds=2)
    assert action_id(advice["action"]) == load_bot("random", seed=0).act(view)
    listed = (each for move in advice["moves"] for each in (move["action"], *move["equivalents"]))
    assert sorted(map(action_id, listed)) == view.legal_actions()


def test_analysis_finds_the_blunder_and_judges_only_what_the_seat_knew(shelem, tmp_path):
    game = all_the_spades()
    game.play("trump:H")
    first_five = SUITS["S"].split()[:5]
    rest = [card for suit in "SCDH" for card in SUITS[suit].split() if card not in first_five]
    lucky = Game(
        "hokm", dealer=3, deals=[[first_five + rest[39:], *(rest[i:39:3] for i in range(3))]]
    )
    lucky.play("trump:H")
    options = "--bot", "search,version=2,worlds=32", "--worlds", 64
    reports = [
        json.loads(
            shelem("analyze", saved(tmp_path / "r.json", g.to_json()), "--json", *options)[1]
        )
        for g in (game, lucky)
    ]
    (mistake,) = reports[0]["mistakes"]
    assert reports[1]["mistakes"] == [mistake]
    assert [mistake[key] for key in ("hand", "action", "seat")] == [1, 1, 0]
    assert (mistake["played"], mistake["better"]) == ("trump:H", "trump:S")
    assert 0 < mistake["cost_ci95"][0] < mistake["cost"]
    assert View.from_json(json.dumps(mistake["view"])) == all_the_spades().view(0)
    text = shelem("analyze", tmp_path / "r.json", *options)[1]
    assert "Hand 1, action 1: seat 0 chose trump:H; better was trump:S" in text
    assert "Your longest suit is spades" in text
    assert "hint" not in text
    assert "0 decisions" in shelem("analyze", tmp_path / "r.json", "--seat", 1)[1]


@pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)
def test_decisions_are_numbered_as_in_the_record(rules):
    *_, game = positions(rules, 0, hands=3)
    hands = json.loads(game.to_json())["hands"]
    decisions = list(decisions_of(game))
    for decision in decisions:
        actions = hands[decision.hand - 1]["actions"]
        assert action_id(actions[decision.number - 1]) == decision.played
        assert len(json.loads(decision.view.to_json())["actions"]) == decision.number - 1
    assert list(decisions_of(game, 1, 2)) == [
        decision for decision in decisions if (decision.view.seat, decision.hand) == (1, 2)
    ]


def test_burying_the_same_cards_in_another_order_is_no_mistake():
    bot, game = load_bot("heuristic"), Game("shelem", seed=0)
    for action in ("bid:100", "pass", "pass", "pass"):
        game.play(action)
    other = Game.from_json(game.to_json())
    while game.phase == "bury":
        game.play(bot.act(game.view(game.turn)))
    for _, card in list(game.decisions())[:3:-1]:
        other.play(action_text(card))
    burials = [each for each in decisions_of(other) if each.view.phase == "bury"]
    assert [len(each.buried_later) for each in burials] == [3, 2, 1, 0]
    assert not find_suspects(burials[:1], bot, seed=0)


def test_analysis_says_when_the_hint_advises_the_mistake(shelem, tmp_path):
    (game,) = position("trump-on-partners-ace").sample_games(1, seed=0)
    game.play("5D")
    options = "--bot", "search,version=2,worlds=16", "--seat", 0, "--worlds", 256
    with patch.object(SearchBot, "act", lambda _, view: view.legal_actions()[0]):
        text = shelem("analyze", saved(tmp_path / "r.json", game.to_json()), *options)[1]
    assert re.search(r"played 5D; better was JC.*\n.*\n.*\n +The network's hint advises", text)


def test_a_burial_is_one_mistake_however_many_of_its_cards_are_bad():
    cards = ["AS KS QS JS TS 9S 8S 7S 2C 3C 2D 3D", "AH KH QH JH TH 9H 8H 7H 6H 5H 4H 3H"]
    cards += ["AC KC QC JC TC 9C 8C 7C 6C 5C 4C 2S", "AD KD QD JD TD 9D 8D 7D 6D 5D 4D 3S"]
    bot, game = (
        load_bot("neural,version=2"),
        Game("shelem", dealer=3, deals=[[*cards, "4S 5S 6S 2H"]]),
    )
    for action in ("bid:140", "pass", "pass", "pass", "2H", "AS", "KS", "QS"):
        game.play(action)
    burial = [each for each in decisions_of(game) if each.view.phase == "bury"]
    (mistake,) = costliest(find_suspects(burial, bot, seed=0), bot, 3, 64, seed=0)
    assert action_text(mistake.decision.played) in ("AS", "KS", "QS")
    assert action_text(mistake.better) in ("2C", "3C", "2D", "3D")
    assert mistake.decision.first_number == 5


def test_advice_gives_a_whole_burial_and_its_order_is_no_close_call(shelem, tmp_path):
    game = Game("shelem", seed=0)
    game.play("bid:165")
    file = saved(tmp_path / "view.json", game.view(game.turn).to_json())
    options = "--bot", "neural,version=2", "--worlds", 16, "--alternatives", 1
    advice = json.loads(shelem("advise", file, "--json", *options)[1])
    assert advice["moves"][1]["action"] in advice["burial"]
    assert not advice["close_call"]
    assert f"Best: bury {' '.join(advice['burial'])}\n" in shelem("advise", file, *options)[1]
    for card in advice["burial"]:
        game.play(card)
    assert game.phase == "trump"


@pytest.mark.parametrize("bot", ["search,worlds=16", "neural", "neural,level=0.4", "heuristic"])
def test_every_flag_of_advise_acts_with_every_kind_of_bot(bot, shelem, tmp_path):
    game = Game("hokm", seed=0)
    file = saved(tmp_path / "view.json", game.view(game.turn).to_json())

    def moves(*options):
        advice = json.loads(shelem("advise", file, "--json", "--bot", bot, *options)[1])
        return advice["moves"]

    usual = moves("--worlds", 16)
    assert usual == moves("--worlds", 16) != moves("--worlds", 17)
    assert usual != moves("--worlds", 16, "--seed", 1)
    assert [len(moves("--worlds", 16, "--alternatives", n)) for n in (0, 2)] == [1, 3]


def test_bad_input_gets_one_message_that_says_where(shelem, tmp_path):
    game = all_the_spades()
    for action in ("trump:S", "AS", "2C"):
        game.play(action)
    view, record, file = game.view(2).to_json(), game.to_json(), tmp_path / "input.json"
    for command, text, options, message in [
        ("advise", view.replace('"2C"', '"AS"'), [], "action 3 of the view: seat 1 cannot have"),
        ("advise", game.view(0).to_json(), [], "seat 0 cannot act: it is seat 2's turn"),
        ("advise", view[:40], [], "cut short"),
        ("advise", record, [], 'no "seat" field'),
        ("advise", view + " " * 70_000, [], "limit of 64 KB"),
        ("advise", view, ["--bot", "serch"], "Did you mean 'search'"),
        ("analyze", record.replace('"2C"]', '"2D"]'), [], "hand 1, action 3: seat 1 cannot play"),
        ("analyze", view, [], 'no "hands" field'),
        ("analyze", record, ["--seat", 4], "--seat must be a whole number from 0 to 3"),
        ("analyze", record, ["--hand", 2], "--hand must be a whole number from 1 to 1"),
    ]:
        status, out, errors = shelem(command, saved(file, text), *options)
        assert (status, out, errors.count("\n")) == (1, "", 1)
        assert message in errors
