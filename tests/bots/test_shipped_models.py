"""The released models: their files agree with each other, and they play sensibly."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from shelem_env import Game, action_id, evaluate, load_bot
from shelem_env.bots.model import shipped_model, variant_name
from shelem_training.checkpoint import Checkpoint
from shelem_training.export.graph import Graph
from support import ROOT, VARIANTS, mover_views, shelem

FOLDER = ROOT / "checkpoints"
MODELS = {variant_name(rules): rules for rules in VARIANTS.values()}


def test_every_file_is_under_four_megabytes():
    assert max(path.stat().st_size for path in FOLDER.rglob("*")) < 4_000_000


@pytest.mark.parametrize("name", MODELS)
def test_torch_with_the_released_weights_agrees_with_onnxruntime(name):
    checkpoint = Checkpoint.load(FOLDER / f"{name}.safetensors")
    rules = checkpoint.config.widest_rules
    policy = checkpoint.policy().requires_grad_(False)
    views = mover_views(MODELS[name], range(2), hands=2) + mover_views(rules, range(2, 4))
    rows = np.stack([view.to_array() for view in views])
    ours = (graph := Graph(policy, rules))(torch.from_numpy(rows))
    theirs = shipped_model(rules).graph.run(rows, *graph.outputs)
    for output, one, other in zip(graph.outputs, ours, theirs, strict=True):
        if output in ("action", "novice"):
            assert (one.numpy() == other).mean() > 0.99
        else:
            np.testing.assert_allclose(one, other, atol=1e-3 * np.abs(other).max())


def test_a_match_by_the_network_imports_no_torch():
    program = """
import sys
from shelem_env import Game, load_bot
game, bot = Game("hokm", seed=1, target=2), load_bot("neural")
while not game.is_over:
    game.play(bot.act(game.view(game.turn)))
print(max(game.scores) >= 2, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True False\n"


def test_the_command_copies_a_shipped_model(tmp_path):
    done = shelem("export", "neural", tmp_path / "a.onnx", "--game=hokm", "--rule=players=3")
    assert done.returncode == 0
    for suffix in ("onnx", "json"):
        copied, shipped = tmp_path / f"a.{suffix}", FOLDER / f"hokm-3p.{suffix}"
        assert copied.read_bytes() == shipped.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)
def test_the_network_beats_the_heuristic_under_every_rule(rules):
    assert evaluate(rules, "neural", "heuristic", deals=1000, seed=1).mean > 0


@pytest.mark.parametrize("level", ["beginner", "easy", "medium", "hard"])
@pytest.mark.parametrize("forced", [[], ["bid:150"], ["bid:100", "bid:105", "bid:140"]])
def test_bids_stay_sane_after_odd_auctions(level, forced):
    games = [Game("shelem", seed=seed, dealer=3, max_hands=1) for seed in range(150)]
    bot = load_bot(f"neural,level={level}", seed=0)
    for game in games:
        for call in forced:
            game.play(call)
    while bidding := [game for game in games if game.phase == "bid"]:
        moves = bot.act_batch(game.view(game.turn) for game in bidding)
        for game, move in zip(bidding, moves, strict=True):
            game.play(move)
    bids = np.array([game.view(0).bid or 0 for game in games])
    assert (bids == 165).mean() < 0.04
    assert bids.mean() < (int(forced[-1][4:]) + 3 if forced else 130)
    assert (bids == 0).mean() < 0.1


def test_version_1s_easier_levels_spread_their_play_but_not_their_bids():
    views = mover_views(VARIANTS["shelem"], range(4))
    surest = {}
    for level in ("easy", "medium"):
        policies = [load_bot(f"neural,version=1,level={level}").policy(view) for view in views]
        surest[level] = np.mean([max(policy.values()) for policy in policies])
        for view, policy in zip(views, policies, strict=True):
            own = load_bot("neural,version=1").policy(view)
            if view.phase == "bid":
                assert all(own[a] > 0.09 * max(own.values()) for a in policy if policy[a])
    assert surest["easy"] < surest["medium"] - 0.03


def test_it_overcalls_more_when_the_others_are_about_to_go_out_and_less_when_it_is():
    def overcalls(scores):
        games = [Game("shelem", seed=seed, dealer=3, scores=scores) for seed in range(200)]
        for game in games:
            for call in ("bid:125", "pass", "pass"):
                game.play(call)
        moves = load_bot("neural").act_batch(game.view(3) for game in games)
        return np.mean(np.array(moves) != action_id("pass"))

    assert overcalls((1060, 750)) > overcalls((0, 0)) + 0.1
    assert overcalls((750, 1140)) < overcalls((0, 0)) / 2
