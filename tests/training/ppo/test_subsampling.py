"""Learning from part of a batch changes no mean, and loses less than an even draw."""

from threading import Event

import pytest
import torch

from shelem_env import evaluate
from shelem_training.checkpoint import Checkpoint
from shelem_training.export.live import live_bot
from shelem_training.ppo.subsampling import subsample
from support import ROOT
from training_support import tiny_trainer, trained


def advantages(count):
    torch.manual_seed(0)
    values = torch.randn(count) * torch.randn(count)
    return values / values.std()


@pytest.mark.parametrize("count", [2, 20, 63, 64])
def test_every_decision_has_the_same_weight_on_average(count):
    advantage, totals, trials = advantages(64), torch.zeros(64), 40_000 // count
    for _ in range(trials):
        drawn, weights = subsample(advantage, count)
        assert len(drawn) == count
        totals.index_add_(0, drawn, weights[drawn])
    assert (totals * 64 / count / trials).tolist() == pytest.approx([1] * 64, abs=0.25)


def test_a_whole_batch_is_used_once_and_unweighted():
    drawn, weights = subsample(advantages(100), 100)
    assert sorted(drawn.tolist()) == list(range(100))
    assert (weights == 1).all()


def test_half_a_batch_keeps_its_large_advantages_and_most_of_its_precision():
    advantage = advantages(10_000)
    drawn, weights = subsample(advantage, 5000)
    assert set((advantage.abs() > 2).nonzero()[:, 0].tolist()) <= set(drawn.tolist())
    variance = (weights * advantage)[drawn].square().mean() * 2  # an even draw would give 2
    assert variance < 1.2


def test_self_play_learns_from_a_thinned_batch():
    keys = {"decisions": 40_000, "tables": 128, "teacher_until": 0, "learning_rate": 0.01}
    trainer = trained(learn_share=0.5, **keys)
    assert trainer.optimiser.state["steps"] == trainer.progress.decisions / 2 / 256
    bot = live_bot(trainer.networks.policy, trainer.config.widest_rules)
    assert evaluate("hokm", bot, "random", deals=400).ci95[0] > 0.15


def test_the_policy_learns_from_the_moves_that_it_doubted():
    init = Checkpoint.load(ROOT / "checkpoints" / "hokm.safetensors")
    sizes = {name: getattr(init.config, name).model_dump() for name in ("policy", "critic")}
    trainer = tiny_trainer(
        init, learn_share=0.25, tables=64, house_rules=init.config.house_rules, **sizes
    )
    trainer.train(None, Event())
    learner = trainer.learner
    of_policy, of_critic = learner.samples["log_prob"].exp()[learner.chosen].mean(1)
    assert of_policy < of_critic - 0.04
