"""The forward passes of self-play: by torch, or on the CPU by the kernels that skip zero inputs."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from shelem_env._for_training.kernels import Inputs, Rows, Runner
from shelem_env._for_training.rules import Integers, Records
from shelem_env.rules import Rules, rule_set

from ..model.network import Networks, arrays_of
from ..model.policy import Samples, inputs_of
from ..run.hardware import Hardware
from .league import League

Actor = Callable[[Samples], tuple[Tensor, Tensor]]
Spread = Callable[[Callable[[slice], None]], None]
"""Calls a function for each thread's run of tables."""


class TorchActor:
    """Any networks, on any device."""

    def __init__(self, networks: Networks, league: League, hardware: Hardware) -> None:
        self.networks, self.league, self.hardware = networks, league, hardware

    def __call__(self, read: Samples) -> tuple[Tensor, Tensor]:
        """Logits, of a past policy where one is on turn, and the critic's values."""
        past, is_learner = self.league.past_tables, read["seating"][:, :1] == 0
        with self.hardware.autocast():
            logits = self.networks.policy.heads(read).logits
            values = self.networks.critic(inputs_of(read), read["hidden_cards"], read["seating"])
            if past:
                older = self.league.past.policy.heads({n: x[:past] for n, x in read.items()}).logits
                logits = torch.cat([logits[:past].where(is_learner[:past], older), logits[past:]])
        return logits, values


class KernelActor:
    """Our own networks with their weights of this moment, at tables that these arrays describe."""

    def __init__(
        self,
        networks: Networks,
        league: League,
        rules: Rules,
        states: Records,
        arrays: Mapping[str, NDArray[Any]],
        spread: Spread,
    ) -> None:
        self.critic, self.past_tables, self.spread = networks.critic, league.past_tables, spread
        mask, hidden, seating = arrays["mask"], arrays["hidden_cards"], arrays["seating"]
        inputs, count = Inputs(*(arrays[name] for name in Inputs._fields)), len(states)
        self.logits = np.zeros(mask.shape, np.float32)
        self.heads = np.zeros((count, self.critic.head.out_features), np.float32)
        self.seating, nothing = seating, np.zeros((count, 0), np.float32)

        def runner(module: nn.Module, more: tuple[int, int] = (0, 0)) -> Runner:
            weights = {re.sub("^head", "trunk_head", n): x for n, x in arrays_of(module).items()}
            return Runner(rule_set(rules)[0], weights, actions=rules.num_actions, more=more)

        self.policy = runner(networks.policy)
        self.past = runner(league.past.policy) if league.past_tables else None
        self.judge = runner(self.critic, (hidden.shape[2], seating.shape[1]))
        no_suits, no_mask = np.zeros((count, 4, 0), np.float32), np.zeros((count, 0), np.int8)
        self.for_policy = Rows(states, inputs, no_suits, nothing, 0, mask, self.logits, nothing)
        self.for_critic = Rows(
            states, inputs, hidden, seating, self.critic.first, no_mask, nothing, self.heads
        )

    def _run(self, run: slice) -> None:
        tables: Integers = np.arange(run.start, run.stop)
        is_learner = self.seating[run, 0] == 0
        self.policy.run_rows(self.for_policy, tables[is_learner])
        if self.past:
            self.past.run_rows(self.for_policy, tables[~is_learner & (tables < self.past_tables)])
        self.judge.run_rows(self.for_critic, tables)

    def __call__(self, read: Samples) -> tuple[Tensor, Tensor]:
        """As `TorchActor`, but only the logits of offered actions mean anything."""
        self.spread(self._run)
        return torch.from_numpy(self.logits), self.critic.values(torch.from_numpy(self.heads))
