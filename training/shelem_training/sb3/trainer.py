"""`trainer = "sb3"`: MaskablePPO collects and learns; the run's folder is kept as for any run."""

import time
from threading import Event
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from torch import Tensor, nn

from shelem_env.bots import load_bot
from shelem_env.engine.rules.state import Records

from ..checkpoint import Checkpoint, Progress, named
from ..config import Config
from ..model.network import Policy
from ..ppo.league import League
from ..ppo.rollout import Networks
from ..ppo.trainer import REPORTS, WARM_UP_BATCHES
from ..run.folder import Run, stop_requests
from ..run.hardware import Hardware
from ..run.optimiser import MAX_GRADIENT_NORM, Optimiser
from ..run.ranks import Ranks
from .policy import Muon, Outputs, SuitPolicy
from .self_play import Lessons, SelfPlayEnv

OWN_TRAINER_ONLY = (
    *("house_rules", "house_rule_share", "processes", "compile", "records", "record_epochs"),
    *("match_weight", "odd_call_share", "value_weight", "holders_weight", "learn_share"),
)
"""The config's keys that mean nothing here, and so are refused."""


def train(config: Config, run: Run, init: Checkpoint | None = None) -> dict[str, Any]:
    """Train, export and evaluate. Raises KeyboardInterrupt, after saving, if asked to stop."""
    for key in OWN_TRAINER_ONLY:
        if getattr(config, key) != Config.model_fields[key].get_default(call_default_factory=True):
            raise ValueError(
                f'the sb3 trainer has no use for {key}: drop it, or set trainer="ppo".'
            )
    if min(config.minibatch, config.tables * config.steps) < 2 or (
        config.tables * config.steps % config.minibatch == 1
    ):
        raise ValueError("tables × steps leaves a minibatch of one decision; change one of them.")
    trainer = Sb3Trainer(config, run, init)
    with stop_requests() as stop:
        trainer.train(stop)
    if trainer.progress.share(config) < 1:
        raise KeyboardInterrupt
    return run.finish(trainer.progress, _logits_only(trainer.networks.policy))


def policy_of(checkpoint: Checkpoint) -> nn.Module:
    """The module to export, rebuilt from a checkpoint's tensors."""
    policy = Policy(checkpoint.config.game_rules, checkpoint.config.policy)
    checkpoint.restore(named("policy", policy))
    return _logits_only(policy)


def _logits_only(policy: Policy) -> nn.Module:
    """MaskablePPO does not train the `value` and `holders` heads, so keep them out of exports."""
    return nn.Sequential(policy)


class Sb3Trainer:
    def __init__(self, config: Config, run: Run, init: Checkpoint | None) -> None:
        self.config, self.run, self.hardware = config, run, Hardware.choose(config)
        torch.set_num_threads(config.threads)
        torch.manual_seed(config.seed)
        self.networks = Networks(config).to(self.hardware.device)
        if init:
            init.restore(self._weights())
        self.optimiser = Optimiser(self.networks, config.weight_decay, self.hardware, Ranks())
        self.progress = Progress()
        if run.resumed:
            run.resumed.restore(self._tensors())
            self.progress = run.resumed.progress
        self.rng = np.random.default_rng([config.seed, self.progress.decisions])
        alone = config.model_copy(update={"opponents": [], "partners": []})
        self.league = League(alone, 0, self.networks.policy, config.seed)  # for its snapshots
        self.env = SelfPlayEnv(config, self.networks.policy, self.league.past)
        self.teacher, self.teacher_weight, self.rate = load_bot("heuristic"), 0.0, 0.0
        self.positions: list[Records] = []
        self.lessons: Lessons | None = None
        self.model = self._model()

    def _model(self) -> MaskablePPO:
        config = self.config
        model = MaskablePPO(
            SuitPolicy,
            self.env,
            learning_rate=lambda _: self.rate,
            n_steps=config.steps,
            batch_size=config.minibatch,
            n_epochs=1,
            gamma=1.0,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip,
            vf_coef=1.0,
            max_grad_norm=MAX_GRADIENT_NORM,
            seed=int(self.rng.integers(2**32)),
            device=self.hardware.device,
            policy_kwargs={
                "features_extractor_class": Outputs,
                "features_extractor_kwargs": {"networks": self.networks, "hardware": self.hardware},
                "optimizer_class": Muon,
                "optimizer_kwargs": {"inner": self.optimiser, "extra_loss": self._teacher_loss},
            },
        )
        model.set_logger(Logger(None, []))
        return model

    def _weights(self) -> dict[str, Tensor]:
        return named("policy", self.networks.policy) | named("critic", self.networks.critic)

    def _tensors(self) -> dict[str, Tensor]:
        return self._weights() | {f"optimiser.{n}": x for n, x in self.optimiser.state.items()}

    def _note_positions(self, *_: Any) -> bool:
        if self.teacher_weight:
            self.positions.append(self.env.positions())
        return True

    def _teacher_loss(self) -> Tensor | float:
        """An untrained hakem loses the bid, so without a teacher Shelem collapses into passing."""
        if not self.teacher_weight:
            return 0.0
        if self.positions:
            self.lessons = Lessons(self.env.rules, self.teacher, np.concatenate(self.positions))
            self.positions.clear()
        assert self.lessons
        loss = self.lessons.loss(self.networks.policy, self.rng, self.hardware.device)
        return self.teacher_weight * loss

    def _learn_batch(self, number: int, share: float) -> None:
        config = self.config
        self.rate = config.learning_rate * min(1.0, number / WARM_UP_BATCHES) * (1 - 0.99 * share)
        self.model.ent_coef = float(np.interp(share, (0, 1), config.entropy))
        is_taught = share < config.teacher_until and config.init is None
        self.teacher_weight = 1 - share / config.teacher_until if is_taught else 0.0
        self.league.change_past()
        self.model.learn(
            config.tables * config.steps,
            callback=self._note_positions,
            log_interval=None,  # type: ignore[arg-type]
            reset_num_timesteps=False,
        )
        if not self.optimiser.weights.sum().isfinite():
            raise FloatingPointError("the loss is not finite")

    def train(self, stop: Event) -> None:
        config, run, progress, policy = self.config, self.run, self.progress, self.networks.policy
        if not run.resumed:
            run.save(progress, self._tensors())
            run.log(progress, {}, policy)
        batches, clock = 0, time.monotonic()
        while (share := progress.share(config)) < 1 and not stop.is_set():
            batches += 1
            self._learn_batch(batches, share)
            progress.decisions += config.tables * config.steps
            progress.seconds += (now := time.monotonic()) - clock
            clock = now
            if int(progress.share(config) * REPORTS) > int(share * REPORTS):
                self.league.remember(policy)
                logged = self.model.logger.name_to_value
                metrics = {name: float(x) for name, x in logged.items() if np.isfinite(x)}
                run.log(
                    progress, metrics | {"speed": progress.decisions / progress.seconds}, policy
                )
            run.show(progress)
            if run.is_save_due():
                run.save(progress, self._tensors())
        run.save(progress, self._tensors())
