"""Giving running environments new bots."""

import gymnasium
import numpy as np
import pytest
from sb3_contrib.common.maskable.utils import is_masking_supported

import shelem_env  # noqa: F401
from shelem_training.sb3 import CardVecEnv


class Counting:
    def __init__(self):
        self.moves = 0

    def act(self, view):
        self.moves += 1
        return view.legal_actions()[0]


def finish(env):
    while not env.step(env.unwrapped.action_masks().argmax())[2]:
        pass


def test_new_bots_sit_down_at_the_next_reset_and_a_refusal_changes_none():
    partner, old, new = Counting(), Counting(), Counting()
    env = gymnasium.make("shelem_env/Hokm-v0", partner=partner, opponents=old)
    env.reset(seed=0)
    env.unwrapped.set_bots(opponents=new)
    with pytest.raises(ValueError, match="unknown bot"):
        env.unwrapped.set_bots(partner="random", opponents="nobody")
    finish(env)
    assert new.moves == 0 < old.moves
    old.moves = partner.moves = 0
    env.reset()
    finish(env)
    assert old.moves == 0 < partner.moves < new.moves


def test_a_seeded_run_repeats_with_new_random_bots():
    def record():
        env = gymnasium.make("shelem_env/Hokm-v0")
        env.reset(seed=0)
        env.unwrapped.set_bots(opponents="random")
        env.reset()
        finish(env)
        return env.unwrapped.game.to_json()

    assert record() == record()


def test_card_vec_env_changes_bots_table_by_table_as_episodes_end():
    old, new, last = Counting(), Counting(), Counting()
    envs = CardVecEnv("hokm", 3, seed=0, opponents=old)

    def run(steps):
        old.moves = new.moves = last.moves = 0
        for _ in range(steps):
            envs.step(envs.action_masks().argmax(axis=1))

    envs.reset()
    assert envs.env_method("set_bots", opponents=new, indices=[0, 2]) == [None, None]
    run(5)
    assert new.moves == 0
    run(10), run(20)
    assert 1.5 * old.moves < new.moves < 2.5 * old.moves
    for _ in range(20):
        envs.env_method("set_bots", partner="self", opponents=last)
    assert len(envs._rosters) <= 4
    run(15), run(5)
    assert old.moves == new.moves == 0 < last.moves


def test_card_vec_env_gives_each_tables_own_attribute():
    envs = CardVecEnv("hokm", 4, seed=0)
    envs.reset()
    masks = [method() for method in envs.get_attr("action_masks", [2, -1])]
    np.testing.assert_equal(masks, envs.action_masks()[2:])
    assert is_masking_supported(envs)
    assert envs.get_attr("rules", 1) == [envs.rules]
    assert not envs.has_attr("reset_infos")
    with pytest.raises(ValueError, match="from 0 to 3"):
        envs.get_attr("rules", 4)
