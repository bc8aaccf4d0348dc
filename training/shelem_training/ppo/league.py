"""Who sits at each training table besides the learner."""

import copy
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from shelem_env.bots import Bot, load_bot
from shelem_env.engine.drivers import tables
from shelem_env.engine.drivers.selfplay import HEURISTIC, LEARNER, OUTSIDER, RANDOM
from shelem_env.engine.rules.state import KNOWLEDGE, MAX_PLAYERS, Records
from shelem_env.rules import ENGINE_FLAGS, Rules, house_rule_choices, make_rules

from ..config import Config
from ..model.network import Policy

PAST = "past"
"""The spec that stands for earlier copies of the learner."""
IN_KERNEL = {"heuristic": HEURISTIC, "random": RANDOM}


class Guest(NamedTuple):
    bot: Bot
    tables: slice


class League:
    """Each pool entry has a fixed run of tables, as the opponents of seat 0 or as its partner.

    Fixed seats lose nothing, since the dealer is drawn anew for every hand.
    """

    def __init__(self, config: Config, count: int, policy: Policy, seed: int) -> None:
        rules = config.game_rules
        self.rules, self.rng = config.widest_rules, random.Random(seed)
        self.players = np.full((count, MAX_PLAYERS), LEARNER)
        self.guests: list[Guest] = []
        self.past_tables = 0
        rivals = [seat for seat in range(rules.players) if seat % rules.teams]
        pool = [
            (s, rivals, config.opponent_share / len(config.opponents)) for s in config.opponents
        ]
        pool += [(s, [2], config.partner_share / len(config.partners)) for s in config.partners]
        taken = 0.0
        for spec, seats, share in sorted(pool, key=lambda entry: entry[0].lower() != PAST):
            run = slice(round(taken * count), round((taken + share) * count))
            taken += share
            self.players[run, seats] = IN_KERNEL.get(spec.lower(), OUTSIDER)
            if spec.lower() == PAST:
                self.past_tables = run.stop
            elif spec.lower() not in IN_KERNEL:
                self.guests.append(Guest(checked_bot(spec, config, self.rng.getrandbits(53)), run))
        self.past = copy.deepcopy(policy).requires_grad_(False)
        self.snapshots: list[Tensor] = []
        self.remember(policy)

    def remember(self, policy: Policy) -> None:
        """Add the learner as it is now to the past opponents, of which the last ten are kept."""
        weights = torch.nn.utils.parameters_to_vector(policy.parameters()).detach()
        self.snapshots = [*self.snapshots[-9:], weights]

    def change_past(self) -> None:
        """Seat another snapshot, in place so that a CUDA graph still finds its weights."""
        parameters = list(self.past.parameters())
        pieces = self.rng.choice(self.snapshots).split([each.numel() for each in parameters])
        for parameter, piece in zip(parameters, pieces, strict=True):
            parameter.copy_(piece.view_as(parameter))

    def move_guests(self, states: Records, actions: NDArray[np.int64]) -> None:
        """Overwrite the actions of the tables where a loaded bot is on turn."""
        for bot, run in self.guests:
            indices = np.arange(run.start, run.stop)
            indices = indices[self.players[indices, states["public"]["turn"][run]] == OUTSIDER]
            known = np.empty(len(indices), KNOWLEDGE)
            tables.reveal_movers(states, indices, known)
            for rules, chosen in _by_rules(self.rules, known):
                actions[indices[chosen]] = bot._choose(rules, known[chosen])


def _by_rules(rules: Rules, known: Records) -> Iterator[tuple[Rules, NDArray[np.bool_]]]:
    """Group positions by the target and house rules drawn for their hands."""
    choices = house_rule_choices(rules)
    fields = ["target", *(ENGINE_FLAGS[name] for name in choices)]
    drawn = np.stack([known["public"]["rules"][field] for field in fields], 1)
    for target, *flags in np.unique(drawn, axis=0):
        options = {name: choices[name][flag] for name, flag in zip(choices, flags, strict=True)}
        yield make_rules(rules, options | {"target": target}), (drawn == [target, *flags]).all(1)


def checked_bot(spec: str, config: Config, seed: int) -> Bot:
    """A bot that knows every rule that the run can draw."""
    bot, rules = load_bot(spec, seed=seed), config.game_rules
    bot._check(rules)
    for name in config.house_rules:
        for value in rules.choices()[name]:
            bot._check(make_rules(rules, {name: value}))
    return bot
