"""The self-play loop, as one rank runs it."""

import time
from threading import Event

import numpy as np
import torch
from torch import Tensor

from ..checkpoint import Checkpoint, Progress, named
from ..config import Config
from ..run.folder import Run
from ..run.hardware import Hardware
from ..run.optimiser import Optimiser
from ..run.ranks import Ranks
from .imitation import BATCH, Demonstrations
from .league import League
from .loss import Learner
from .rewards import Rewards
from .rollout import Networks, Rollout

REPORTS = 20
"""How often in a run the policy is scored, joins the past opponents and updates the chances."""
WARM_UP_BATCHES = 10
IMITATION_RATE = 3e-3


class Trainer:
    """Building one checks the config's bots, records and `init`, and writes nothing."""

    def __init__(
        self, config: Config, hardware: Hardware, ranks: Ranks, init: Checkpoint | None
    ) -> None:
        self.config, self.hardware, self.ranks = config, hardware, ranks
        self.tables = config.tables // ranks.size
        self.minibatch = min(config.minibatch // ranks.size, self.tables * config.steps)
        if self.minibatch < 2:
            raise ValueError(f"tables or minibatch is too small for {ranks.size} processes.")
        torch.set_num_threads(config.threads)
        torch.manual_seed(config.seed)
        self.networks = Networks(config).to(hardware.device)
        if init:
            init.restore(self._weights())
        self.optimiser = Optimiser(self.networks, config.weight_decay, hardware, ranks)
        self.league = League(config, self.tables, self.networks.policy, config.seed + ranks.rank)
        self.demonstrations = Demonstrations(config) if config.records else None
        self.rewards, self.progress = Rewards(config, ranks), Progress()

    def _weights(self) -> dict[str, Tensor]:
        return named("policy", self.networks.policy) | named("critic", self.networks.critic)

    def tensors(self) -> dict[str, Tensor]:
        """All that a checkpoint holds."""
        return self._weights() | {f"optimiser.{n}": x for n, x in self.optimiser.state.items()}

    def _agree(self, run: Run | None) -> None:
        """Start every rank from the writer's weights and progress."""
        if run and run.resumed:
            run.resumed.restore(self.tensors())
            self.progress = run.resumed.progress
        done = torch.tensor([self.progress.decisions, self.progress.seconds], dtype=torch.float64)
        self.ranks.share([self.optimiser.weights, *self.optimiser.state.values(), done])
        self.progress = Progress(int(done[0]), float(done[1]))
        self.league.snapshots.clear()
        self.league.remember(self.networks.policy)
        self.rng = np.random.default_rng([self.config.seed, self.ranks.rank, int(done[0])])
        torch.manual_seed(int(self.rng.integers(2**62)))

    def _imitate(self, rate: float) -> None:
        assert self.demonstrations
        self.optimiser.rate.fill_(rate)
        policy, device = self.networks.policy, self.hardware.device
        self.optimiser.step(self.demonstrations.loss(policy, self.rng, device))

    def _pretrain(self, stop: Event) -> None:
        """Imitate the records, if there are any and no step has been taken yet."""
        if not self.demonstrations or self.optimiser.state["steps"]:
            return
        moves = self.config.record_epochs * len(self.demonstrations.actions)
        steps = -(-moves // (BATCH * self.ranks.size))
        for step in range(steps):
            if self.ranks.sum(torch.tensor(int(stop.is_set()))):
                raise KeyboardInterrupt
            self._imitate(IMITATION_RATE * (1 - step / steps))

    def train(self, run: Run | None, stop: Event) -> bool:
        """Train until done, or until any rank's `stop` is set; say which. The writer has `run`."""
        config, ranks, policy = self.config, self.ranks, self.networks.policy
        self._agree(run)
        self._pretrain(stop)
        progress, seed = self.progress, int(self.rng.integers(2**62))
        rollout = Rollout(config, self.networks, self.league, self.hardware, seed)
        learner = Learner(config, self.networks, self.optimiser, self.hardware, self.minibatch)
        if run and not run.resumed:
            run.save(progress, self.tensors())
            run.log(progress, {}, policy)
        batches, is_stopped, clock = 0, False, time.monotonic()
        while (share := progress.share(config)) < 1 and not is_stopped:
            batches += 1
            teacher = max(0.0, 1 - share / config.teacher_until) if config.teacher_until else 0.0
            rate = config.learning_rate * min(1.0, batches / WARM_UP_BATCHES) * (1 - 0.99 * share)
            if self.demonstrations and teacher:
                self._imitate(rate * teacher)
            if self.demonstrations or config.init:
                teacher = 0.0

            rollout.collect(teach=teacher > 0)
            rewards = torch.from_numpy(self.rewards.of(rollout.outcomes)).to(self.hardware.device)
            done = torch.from_numpy(rollout.outcomes["done"] > 0).to(self.hardware.device)
            self.optimiser.rate.fill_(rate)
            entropy = float(np.interp(share, (0, 1), config.entropy))
            metrics = learner.learn(rollout.batch, rewards, done, entropy=entropy, teacher=teacher)

            elapsed = time.monotonic() - clock if batches > 1 else 0.0  # the first one compiles
            clock = time.monotonic()
            news = ranks.sum(
                torch.tensor([elapsed / ranks.size, stop.is_set()], dtype=torch.float64)
            )
            progress.decisions += ranks.size * self.tables * config.steps
            progress.seconds += float(news[0])
            is_stopped = bool(news[1])
            if int(progress.share(config) * REPORTS) > int(share * REPORTS):
                self.league.remember(policy)
                metrics |= self.rewards.refresh()
                if run:
                    speed = progress.decisions / max(progress.seconds, 1e-3)
                    run.log(progress, metrics | {"learning_rate": rate, "speed": speed}, policy)
            elif batches == WARM_UP_BATCHES:
                self.rewards.refresh()
            if run:
                run.show(progress)
                if run.is_save_due():
                    run.save(progress, self.tensors())
        if run:
            run.save(progress, self.tensors())
        return progress.share(config) >= 1
