"""The RLlib example's adapter and module, without starting Ray. run_frameworks.sh runs this."""

import numpy as np
import pytest
import ray
import torch
from ray.rllib.utils.pre_checks.env import check_multiagent_environments
from rllib_ppo import CardEnv, logits_of, module_spec

from shelem_env import load_bot
from shelem_training import export_policy

CONFIGS = [
    {"game": "hokm"},
    {"game": "hokm", "players": 3, "no_trump_calls": True},
    {"game": "hokm", "players": 2},
    {"game": "shelem"},
    {"game": "shelem", "jokers": True, "trump_by": "lead"},
    {"game": "shelem", "episode": "match", "reward": "points", "max_hands": 3},
]


@pytest.fixture(autouse=True)
def without_ray(monkeypatch):
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("something tried to start Ray"))
    yield
    assert not ray.is_initialized()


def batch_of(observation):
    return {"obs": {name: torch.from_numpy(array[None]) for name, array in observation.items()}}


@pytest.mark.parametrize("config", CONFIGS, ids=str)
def test_the_pre_check_passes(config):
    env = CardEnv(config)
    check_multiagent_environments(env)
    assert len(list(env.env.unwrapped.game.decisions())) == 1


@pytest.mark.parametrize("config", CONFIGS, ids=str)
def test_the_module_plays_legally_and_every_seat_is_paid(config):
    torch.manual_seed(0)
    env = CardEnv(config | {"on_illegal": "raise"})
    module = module_spec(env).build()
    observations, _ = env.reset(seed=1)
    paid, is_over = dict.fromkeys(env.possible_agents, 0.0), False
    while not is_over:
        ((agent, observation),) = observations.items()
        assert observation in env.observation_spaces[agent]
        logits = module.forward_exploration(batch_of(observation))["action_dist_inputs"]
        assert np.array_equal(logits.softmax(1)[0] > 0, observation["action_mask"])
        assert module.compute_values(batch_of(observation)).isfinite().all()
        action = torch.distributions.Categorical(logits=logits).sample().item()
        observations, rewards, terminated, truncated, _ = env.step({agent: action})
        paid |= {agent: paid[agent] + reward for agent, reward in rewards.items()}
        is_over = terminated["__all__"] or truncated["__all__"]
    game = env.env.unwrapped.game
    for seat in range(game.rules.players):
        others = list(game.scores)
        margin = others.pop(seat % game.rules.teams) - np.mean(others)
        unit = 165 if config["game"] == "shelem" else 1
        assert paid[f"player_{seat}"] == pytest.approx(margin / unit)


def test_the_exported_module_gives_the_same_probabilities(tmp_path):
    env = CardEnv({"game": "hokm"})
    module = module_spec(env).build()
    bot = load_bot(export_policy(logits_of(module), "hokm", tmp_path / "policy.onnx"))
    (observation,) = env.reset(seed=1)[0].values()
    game = env.env.unwrapped.game
    logits = module.forward_inference(batch_of(observation))["action_dist_inputs"]
    exported = bot.policy(game.view(game.turn))
    assert list(exported.values()) == pytest.approx(logits.softmax(1)[0, list(exported)], abs=1e-5)
