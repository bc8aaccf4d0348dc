"""The self-play loop, as one rank runs it."""

from threading import Event

import torch

from ..checkpoint import Checkpoint
from ..config import Config
from ..run.hardware import Hardware
from ..run.life import WARM_UP_BATCHES, Annealed, BaseTrainer
from ..run.ranks import Ranks
from .imitation import BATCH, Demonstrations
from .league import League
from .loss import Learner
from .rewards import Rewards
from .rollout import Rollout

IMITATION_RATE = 3e-3


class Trainer(BaseTrainer):
    def __init__(
        self, config: Config, hardware: Hardware, ranks: Ranks, init: Checkpoint | None
    ) -> None:
        tables = config.tables // ranks.size
        minibatch = min(config.minibatch // ranks.size, tables * config.steps)
        if minibatch <= 1:
            raise ValueError(f"tables or minibatch is too small for {ranks.size} processes.")
        super().__init__(config, hardware, ranks, init)
        self.league, self.rewards = League(config, tables, self.past), Rewards(config, ranks)
        self.learner = Learner(config, self.networks, self.optimiser, hardware, minibatch)
        self.demonstrations = Demonstrations(config) if config.records else None

    def start(self, stop: Event) -> None:
        """Imitate the records, if there are any and no step has been taken yet. Then deal."""
        if self.demonstrations and not self.optimiser.state["steps"]:
            moves = self.config.record_epochs * len(self.demonstrations.actions)
            steps = -(-moves // (BATCH * self.ranks.size))
            for step in range(steps):
                if self.ranks.sum(torch.tensor(int(stop.is_set()))):
                    raise KeyboardInterrupt
                self._imitate(self.demonstrations, IMITATION_RATE * (1 - step / steps))
        seed = int(self.rng.integers(2**62))
        self.rollout = Rollout(self.config, self.networks, self.league, self.hardware, seed)

    def learn_batch(self, now: Annealed) -> dict[str, float]:
        rollout, device = self.rollout, self.hardware.device
        if self.demonstrations and now.teacher:
            self._imitate(self.demonstrations, now.learning_rate * now.teacher)
        teacher = 0.0 if self.demonstrations or self.config.init else now.teacher

        rollout.collect(teach=teacher > 0)
        rewards = torch.from_numpy(self.rewards.of(rollout.outcomes)).to(device)
        done = torch.from_numpy(rollout.outcomes["done"] > 0).to(device)
        if self.batches == WARM_UP_BATCHES:
            self.rewards.refresh()
        self.optimiser.rate.fill_(now.learning_rate)
        return self.learner.learn(rollout.batch, rewards, done, now.entropy, teacher)

    def report(self) -> dict[str, float]:
        return self.rewards.refresh()

    def _imitate(self, moves: Demonstrations, rate: float) -> None:
        self.optimiser.rate.fill_(rate)
        self.optimiser.step(moves.loss(self.networks.policy, self.rng, self.hardware.device))
