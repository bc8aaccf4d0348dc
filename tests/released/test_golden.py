"""What users have saved or trained on never changes: seeded deals, format 1 and v0's arrays.

Each line of golden.jsonl holds a variant's record, the mover's view and row at the record's end,
the layout of the state, and a SHA-256 over every observation, mask, row and state on the way.
"""

import hashlib
import json
from pathlib import Path

import pytest

from shelem_env import Game, View, hokm_v0, shelem_v0, state_layout
from support import VARIANTS

LINES = Path(__file__).with_name("golden.jsonl").read_text().splitlines()
GOLDEN = {case["variant"]: case for case in map(json.loads, LINES)}


def replay_from_the_seed(record):
    module = shelem_v0 if record["game"] == "shelem" else hokm_v0
    env, digest = module.env(episode="match", **record["rules"]), hashlib.sha256()
    env.reset(seed=record["seed"], options={"scores": record["scores"]})
    for action in [action for hand in record["hands"] for action in hand["actions"]]:
        env.step(action)
        digest.update(env.state())
        for seat, agent in enumerate(env.agents):
            for array in (*env.observe(agent).values(), env.game.view(seat).to_array()):
                digest.update(array)
    return env.game, digest.hexdigest()


@pytest.mark.parametrize("variant", VARIANTS)
def test_seeded_deals_and_every_array_stay_the_same(variant):
    case = GOLDEN[variant]
    game, digest = replay_from_the_seed(case["record"])
    assert json.loads(game.to_json()).items() >= case["record"].items()
    assert {name: at.stop for name, at in state_layout(game.rules).items()} == case["block_ends"]
    assert digest == case["sha256"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_saved_records_and_views_still_load(variant):
    case = GOLDEN[variant]
    game, view = (
        Game.from_json(json.dumps(case["record"])),
        View.from_json(json.dumps(case["view"])),
    )
    assert (game.rules, game.view(game.turn)) == (VARIANTS[variant], view)
    assert json.loads(view.to_json()).items() >= case["view"].items()
    assert view.to_array().tolist() == case["row"]
