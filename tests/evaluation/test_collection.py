"""`collect`, `PolicyBot`, the yardstick, and `tournament` as a function."""

import hashlib
import json

import numpy as np
import pytest

import shelem_env
from shelem_env import Game, PolicyBot, collect, evaluate, hokm_v0, load_bot, shelem_v0
from shelem_env.bots import BotError
from shelem_env.evaluation import collection
from support import VARIANTS, mover_views


def highest(observation, mask):
    return np.broadcast_to(np.arange(mask.shape[1]), mask.shape)


@pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)
def test_rows_equal_the_pettingzoo_environments(rules, monkeypatch):
    monkeypatch.setattr(collection, "BATCH_HANDS", 2)
    bots = ["heuristic", "random", PolicyBot(highest), "heuristic"][: rules.players]
    data = collect(rules, bots, hands=3, seed=7, state=True)
    env, rows = (shelem_v0 if rules.game == "shelem" else hokm_v0).env(**rules.options()), []
    for hand in range(3):
        env.reset(seed=None if hand else 7)
        first = len(rows)
        while (seat := env.game.turn) is not None:
            action = data.action[len(rows)]
            if seat != 1:
                assert action == load_bot(bots[seat]).act(env.game.view(seat))
            rows.append(env.last()[0] | {"action": action, "seat": seat, "hand": hand})
            rows[-1]["state"] = env.state()
            env.step(action)
        for row in rows[first:]:
            row["reward"] = np.float32(env.rewards[f"player_{row['seat']}"])
    np.testing.assert_equal(dict(data), {name: [row[name] for row in rows] for name in rows[0]})


def test_a_seed_repeats_a_collection_and_it_saves_as_it_is(tmp_path):
    np.savez(tmp_path / "data.npz", **collect("hokm", "random", hands=5, players=3))
    again = collect("hokm", "random", hands=5, players=3)
    np.testing.assert_equal(dict(np.load(tmp_path / "data.npz")), dict(again))
    with pytest.raises(AttributeError, match="unknown field 'state'"):
        _ = again.state


@pytest.mark.parametrize(
    ("bots", "hands", "message"),
    [(["random"] * 2, 1, "one bot, or 4"), ("random", 0, "hands must"), ("random", 10**9, "hands")],
)
def test_collect_refuses(bots, hands, message):
    with pytest.raises(ValueError, match=message):
        collect("hokm", bots, hands=hands)


def test_a_policy_bot_plays_the_best_legal_action_in_batches():
    sizes = []

    def function(observation, mask):
        sizes.append(len(observation))
        logits = np.where(mask, highest(observation, mask), np.nan)
        mask.fill(1)
        return logits

    bot, views = PolicyBot(function), mover_views("shelem", [0])
    assert bot.act_batch(views) == [view.legal_actions()[-1] for view in views]
    weights = np.exp(legal := views[0].legal_actions())
    assert bot.policy(views[0]) == pytest.approx(
        dict(zip(legal, weights / weights.sum(), strict=True))
    )
    evaluate("hokm", bot, "heuristic", deals=200)
    assert max(sizes) >= 200


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda seen, mask: seen, r"shape \(1, 56\).* not float32 of the shape \(1, 487\)"),
        (lambda seen, mask: None, "not object"),
        (lambda seen, mask: mask * np.nan, "not finite"),
        (lambda seen, mask: mask - np.inf, "not finite"),
    ],
)
def test_a_policy_bots_bad_logits_are_named(function, message):
    with pytest.raises(BotError, match=message):
        evaluate("hokm", PolicyBot(function), "random", deals=2)


def test_an_error_in_a_policy_keeps_its_traceback():
    with pytest.raises(BotError) as caught:
        collect("hokm", PolicyBot(lambda seen, mask: 1 / 0), hands=2)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    ("game", "digest"), [("shelem", "2cd3bc54d40c9679"), ("hokm", "5e2abf9975765fd7")]
)
def test_the_yardstick_never_changes(game, digest):
    """The digests are of the moves of the program that it was first written as."""
    actions = collect(game, "yardstick", hands=300).action.tolist()
    actions += load_bot("yardstick").act_batch(mover_views(game, range(20)))
    assert hashlib.sha256(bytes(actions)).hexdigest()[:16] == digest


@pytest.mark.parametrize("name", sorted(VARIANTS.keys() - {"shelem", "hokm"}))
def test_the_yardstick_refuses_house_rules(name):
    game = Game(VARIANTS[name])
    with pytest.raises(ValueError, match="only the standard rules"):
        load_bot("yardstick").act(game.view(game.turn))


def test_a_tournament_is_a_function_whose_result_has_the_jsons_fields(tmp_path):
    bots, records = ["random", "heuristic", "yardstick"], tmp_path / "games.jsonl"
    result = shelem_env.tournament("hokm", bots, deals=40, target=3, records=records)
    assert (result.bots[-1], result.deals, result.rules) == ("random", 40, {"target": 3})
    assert json.loads(json.dumps(result))["ratings"] == result.ratings
    lines = records.read_text().splitlines()
    assert len(set(lines)) == len(lines) > 3 * 2 * 40
    with pytest.raises(TypeError, match="a list of bots"):
        shelem_env.tournament("hokm", "random")


@pytest.mark.parametrize(("bot", "games"), [("heuristic", 5), ("random", 10)])
def test_a_bot_against_itself_writes_each_game_once(bot, games, tmp_path):
    evaluate("hokm", bot, bot, deals=5, records=tmp_path / "games.jsonl")
    lines = (tmp_path / "games.jsonl").read_text().splitlines()
    assert len(lines) == len(set(lines)) == games
