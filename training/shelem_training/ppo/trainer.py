"""The self-play loop, as one rank runs it."""

from collections.abc import Iterator
from dataclasses import replace

import torch

from shelem_env._for_training.rules import MAX_ACTIONS
from shelem_env.bots import Bot

from ..checkpoint import Checkpoint
from ..config import Config
from ..export.live import kernel_bot
from ..hooks import NO_HOOKS, Hooks, Reward
from ..run.hardware import Hardware
from ..run.loop import WARM_UP_BATCHES, Annealed, BaseTrainer
from ..run.ranks import Ranks
from .imitation import Demonstrations
from .league import League
from .loss import Learner
from .rewards import Rewards
from .rollout import Rollout


class Trainer(BaseTrainer):
    def __init__(
        self,
        config: Config,
        hardware: Hardware,
        ranks: Ranks,
        init: Checkpoint | None,
        hooks: Hooks = NO_HOOKS,
    ) -> None:
        tables = config.tables // ranks.size
        minibatch = min(config.minibatch // ranks.size, tables * config.steps)
        if minibatch <= 1:
            raise ValueError(f"tables or minibatch is too small for {ranks.size} processes.")
        super().__init__(config, hardware, ranks, init, hooks.network)
        self.league = League(config, tables, self.past, hooks.bots)
        self.rewards = Rewards(config, ranks, hooks.reward)
        self.learner = Learner(config, self.networks, self.optimiser, hardware, minibatch)
        self.demonstrations = Demonstrations(config) if config.records else None
        self.to_imitate = 0
        if self.demonstrations:
            self.to_imitate = config.record_epochs * len(self.demonstrations.actions)
            self.progress.records = self.demonstrations.checksum
        if hooks.reward:
            self._try_out(hooks.reward)

    def _try_out(self, reward: Reward) -> None:
        """Put a few hands through a user's reward, so that a fault shows before the run begins."""
        alone = {"steps": MAX_ACTIONS, "compile": False, "opponents": [], "partners": []}
        config, hardware = (
            self.config.model_copy(update=alone),
            replace(self.hardware, replays=False),
        )
        league = League(config, 5, self.past, is_trial=True)
        rollout = Rollout(config, self.networks, league, hardware, seed=0)
        rollout.collect(teach=False)
        Rewards(config, self.ranks, reward).of(rollout.outcomes)

    def resume(self, checkpoint: Checkpoint) -> None:
        """Records that the run has not seen are imitated from the start."""
        saved, records = checkpoint.progress.records, self.progress.records
        super().resume(checkpoint)
        if saved != records if saved else checkpoint.config.records != self.config.records:
            self.progress.imitated = 0
        self.progress.records = records

    @property
    def is_over(self) -> bool:
        return super().is_over and self.progress.imitated >= self.to_imitate

    def warm_up(self) -> Iterator[None]:
        """Imitate the records, from the move that was reached."""
        config, progress = self.config, self.progress
        while self.demonstrations and (left := self.to_imitate - progress.imitated) > 0:
            self._imitate(self.demonstrations, config.learning_rate * left / self.to_imitate)
            progress.imitated += config.minibatch
            yield

    def start(self) -> None:
        seed = int(self.rng.integers(2**62))
        self.rollout = Rollout(self.config, self.networks, self.league, self.hardware, seed)

    def learn_batch(self, now: Annealed) -> dict[str, float]:
        rollout, device = self.rollout, self.hardware.device
        if self.demonstrations and now.teacher:
            self._imitate(self.demonstrations, now.learning_rate * now.teacher)
        teacher = 0.0 if self.demonstrations or self.config.init else now.teacher

        rollout.collect(teach=teacher + self.config.natural > 0)
        rewards = torch.from_numpy(self.rewards.of(rollout.outcomes)).to(device)
        done = torch.from_numpy(rollout.outcomes["done"] > 0).to(device)
        if self.batches == WARM_UP_BATCHES:
            self.rewards.refresh()
        self.optimiser.rate.fill_(now.learning_rate)
        return self.learner.learn(rollout.batch, rewards, done, now._replace(teacher=teacher))

    def bot(self) -> Bot:
        if not self.rollout.has_kernels:
            return super().bot()
        return kernel_bot(self.networks.policy, self.config.widest_rules)

    def report(self) -> dict[str, float]:
        return self.rewards.refresh()

    def _imitate(self, moves: Demonstrations, rate: float) -> None:
        self.optimiser.rate.fill_(rate)
        size = self.config.minibatch // self.ranks.size
        self.optimiser.step(moves.loss(self.networks.policy, self.rng, size))
