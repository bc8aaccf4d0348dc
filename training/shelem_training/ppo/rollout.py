"""Playing one batch of decisions at many tables."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from shelem_env.engine.drivers import selfplay
from shelem_env.engine.rules.constants import NONE
from shelem_env.engine.rules.state import RULE_SET, Records
from shelem_env.formats.layout import state_size
from shelem_env.game import new_tables
from shelem_env.rules import rule_set

from ..config import Config
from ..model.features import FARTHEST, Inputs
from ..model.network import Networks, log_policy
from ..run.hardware import Hardware, Replayed
from .league import League

Samples = dict[str, Tensor]


def inputs_of(batch: Samples) -> Inputs:
    return Inputs(*(batch[name] for name in Inputs._fields))


def _plan(config: Config) -> Records:
    plan = np.zeros(1, selfplay.PLAN)
    for name in ("house_rule_share", "score_share", "odd_call_share"):
        plan[name] = getattr(config, name) * selfplay.PARTS
    plan["farthest"], plan["teach"] = FARTHEST[config.game], True
    return plan


class Rollout:
    """`collect` fills `batch`, whose tensors are [steps + 1, tables, ...] and never move."""

    def __init__(
        self, config: Config, networks: Networks, league: League, hardware: Hardware, seed: int
    ) -> None:
        rules, count = config.widest_rules, len(league.players)
        self.networks, self.league, self.hardware = networks, league, hardware
        self.steps, self.plan, self.states = config.steps, _plan(config), new_tables(rules, count)
        self.rule_sets = np.concatenate([rule_set(r) for r in config.drawn_rules], dtype=RULE_SET)
        self.tables = np.zeros(count, selfplay.TRAINING_TABLE)
        self.tables["players"] = league.players
        self.tables["seed"] = np.random.default_rng(seed).integers(2**63, size=count)
        self.outcomes = np.zeros((config.steps, count), selfplay.FINISHED_HAND)
        width, pinned = state_size(rules) + selfplay.EXTRAS, hardware.is_cuda
        self.written = (
            torch.zeros(count, width, pin_memory=pinned),
            torch.zeros(count, rules.num_actions, dtype=torch.int8, pin_memory=pinned),
        )
        self.read = [tensor.to(hardware.device) for tensor in self.written]
        edges = np.linspace(0, count, config.threads + 1, dtype=int)
        self.runs = [slice(start, stop) for start, stop in pairwise(edges)]
        self.pool = ThreadPoolExecutor(config.threads)
        self.batch: Samples = {}
        self.time = torch.zeros(1, dtype=torch.long, device=hardware.device)
        self.decide = torch.compile(self._decide, dynamic=False) if config.compile else self._decide
        self.decide_and_store = Replayed(self._decide_and_store, enabled=hardware.replays)
        self._step(np.full(count, NONE), self.outcomes[0])

    def _step(self, actions: np.ndarray, outcomes: Records) -> None:
        arrays = self.states, self.tables, actions, *(t.numpy() for t in self.written), outcomes

        def step(run: slice) -> None:
            selfplay.step_tables(self.plan, self.rule_sets, *(array[run] for array in arrays))

        list((self.pool.map if len(self.runs) > 1 else map)(step, self.runs))
        if self.hardware.is_cuda:
            for read, written in zip(self.read, self.written, strict=True):
                read.copy_(written, non_blocking=True)

    def _decide(self, decisions: Tensor, masks: Tensor, noise: Tensor) -> Samples:
        policy, dtype, past = self.networks.policy, self.hardware.dtype, self.league.past_tables
        state, extras = decisions[:, : -selfplay.EXTRAS], decisions[:, -selfplay.EXTRAS :]
        inputs, rows = policy.features(state)
        hidden_cards, owners = policy.features.hidden_cards(state, rows)
        batch = dict(zip(Inputs._fields, inputs, strict=True))
        batch["hidden_cards"], batch["seating"] = hidden_cards, extras[:, selfplay.SEATING :]
        batch = {name: x.to(dtype) if x.is_floating_point() else x for name, x in batch.items()}
        inputs, is_learner = inputs_of(batch), extras[:, selfplay.SEATING] == 0
        with self.hardware.autocast():
            logits = policy.heads(inputs).logits
            values = self.networks.critic(inputs, batch["hidden_cards"], batch["seating"])
            if past:
                older = self.league.past.policy.heads(Inputs(*(x[:past] for x in inputs))).logits
                mixed = torch.where(is_learner[:past, None], logits[:past], older)
                logits = torch.cat([mixed, logits[past:]])
        mask = masks > 0
        log_probs = log_policy(logits, mask)
        action = (log_probs - (-noise.clamp(1e-20, 1 - 1e-7).log()).log()).argmax(1)
        return {
            **batch,
            "owners": owners.to(torch.int8),
            "mask": mask,
            "action": action,
            "log_prob": log_probs.gather(1, action[:, None])[:, 0],
            "values": values,
            "team": extras[:, selfplay.SEAT].long() % policy.sizes.teams,
            "teacher": extras[:, selfplay.TEACHER].long(),
            "is_learner": is_learner.float(),
        }

    @torch.no_grad()
    def _decide_and_store(self) -> Tensor:
        decisions, masks = self.read
        step = self.decide(decisions, masks, torch.rand(masks.shape, device=masks.device))
        if not self.batch:
            self.batch = {n: x.new_zeros(self.steps + 1, *x.shape) for n, x in step.items()}
        for name, values in step.items():
            if self.hardware.is_cuda:
                self.batch[name].index_copy_(0, self.time, values[None])
            else:
                self.batch[name][int(self.time)] = values
        return step["action"]

    def collect(self, *, teach: bool) -> None:
        """Play `steps` decisions at every table. The row after the last only gives its values."""
        self.plan["teach"] = teach
        if self.league.past_tables:
            self.league.past.change()
        for time in range(self.steps + 1):
            self.time.fill_(time)
            chosen = self.decide_and_store()
            if time < self.steps:
                actions = chosen.cpu().numpy()
                if not self.written[1].numpy()[np.arange(len(actions)), actions].all():
                    raise FloatingPointError("the policy's output is not finite")
                self.league.move_guests(self.states, actions)
                self._step(actions, self.outcomes[time])
