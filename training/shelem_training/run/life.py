"""The life of a run, whichever trainer learns its batches."""

import random
import time
from abc import ABC, abstractmethod
from threading import Event
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..checkpoint import Checkpoint, Progress, named
from ..config import Config
from ..model.network import Networks
from .folder import Run
from .hardware import Hardware
from .optimiser import Optimiser
from .past import Past
from .ranks import Ranks

REPORTS = 20
"""How often in a run the policy is scored, and joins the past opponents."""
WARM_UP_BATCHES = 10


class Annealed(NamedTuple):
    """The settings that change over a run."""

    learning_rate: float
    entropy: float
    teacher: float


class BaseTrainer(ABC):
    """One rank of a run. Building it checks the config's bots and `init`, and writes nothing."""

    def __init__(
        self, config: Config, hardware: Hardware, ranks: Ranks, init: Checkpoint | None
    ) -> None:
        self.config, self.hardware, self.ranks = config, hardware, ranks
        torch.set_num_threads(config.threads)
        torch.manual_seed(config.seed)
        self.networks = Networks(config).to(hardware.device)
        if init:
            init.widened(self._weights()).restore(self._weights())
        self.optimiser = Optimiser(self.networks, config.weight_decay, hardware, ranks)
        self.past = Past(self.networks.policy, random.Random(config.seed + ranks.rank))
        self.progress, self.batches = Progress(), 0

    @abstractmethod
    def start(self, stop: Event) -> None:
        """Get ready for the first batch, once the weights and `rng` are settled."""

    @abstractmethod
    def learn_batch(self, now: Annealed) -> dict[str, float]:
        """Play `steps` decisions at each of this rank's tables, learn, and give the metrics."""

    def report(self) -> dict[str, float]:
        """More metrics, over all that was played since the last report."""
        return {}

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
        self.rng = np.random.default_rng([self.config.seed, self.ranks.rank, int(done[0])])
        torch.manual_seed(int(self.rng.integers(2**62)))

    def _annealed(self, share: float) -> Annealed:
        config, warmth = self.config, min(1.0, self.batches / WARM_UP_BATCHES)
        return Annealed(
            learning_rate=config.learning_rate * warmth * (1 - 0.99 * share),
            entropy=float(np.interp(share, (0, 1), config.entropy)),
            teacher=max(0.0, 1 - share / config.teacher_until) if config.teacher_until else 0.0,
        )

    def train(self, run: Run | None, stop: Event) -> bool:
        """Train until done, or until any rank's `stop` is set; say which. The writer has `run`."""
        config, ranks, policy = self.config, self.ranks, self.networks.policy
        self._agree(run)
        self.past.remember(policy)
        self.start(stop)
        progress, is_stopped, clock = self.progress, False, time.monotonic()
        if run and not run.resumed:
            run.save(progress, self.tensors())
            run.log(progress, {}, policy)
        while (share := progress.share(config)) < 1 and not is_stopped:
            self.batches += 1
            now = self._annealed(share)
            metrics = self.learn_batch(now)
            elapsed = time.monotonic() - clock if self.batches > 1 else 0.0  # the first compiles
            clock = time.monotonic()
            news = torch.tensor([elapsed / ranks.size, stop.is_set()], dtype=torch.float64)
            seconds, is_stopped = ranks.sum(news).tolist()
            progress.decisions += config.tables // ranks.size * ranks.size * config.steps
            progress.seconds += seconds
            if int(progress.share(config) * REPORTS) > int(share * REPORTS):
                self.past.remember(policy)
                metrics |= self.report() | {"learning_rate": now.learning_rate}
                if run:
                    speed = progress.decisions / max(progress.seconds, 1e-3)
                    run.log(progress, metrics | {"speed": speed}, policy)
            if run:
                run.show(progress)
                if run.is_save_due():
                    run.save(progress, self.tensors())
        if run:
            run.save(progress, self.tensors())
        return progress.share(config) >= 1
