"""Records from a separate referee replay exactly."""

import json
from pathlib import Path

import pytest

from shelem_env import Game, View, action_text


@pytest.mark.parametrize("name", ["hokm", "shelem"])
def test_every_conformance_record_replays_exactly(name):
    lines = (Path(__file__).parent / "conformance" / f"{name}.jsonl").read_text().splitlines()
    assert lines
    for line in lines:
        record = json.loads(line)
        game = Game(
            name,
            dealer=record["dealer"],
            deals=[hand["deal"] for hand in record["hands"]],
            scores=record["scores"],
            **record["rules"],
        )
        for hand in record["hands"]:
            expect = hand["expect"]
            assert game.dealer == expect["dealer"]
            for step in zip(hand["actions"], expect["turns"], expect["legal"], strict=True):
                action, turn, legal = step
                assert game.turn == turn
                assert " ".join(map(action_text, game.legal_actions())) == legal
                game.play(action)
            assert game.hand_scores[-1] == tuple(expect["score"])
        for replayed in (game, Game.from_json(line), Game.from_json(game.to_json())):
            assert replayed.scores == tuple(record["expect"]["scores"])
            assert replayed.winner == record["expect"]["winner"]
        assert View.from_json(game.view(0).to_json()) == game.view(0)
