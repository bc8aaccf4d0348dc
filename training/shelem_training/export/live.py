"""A torch policy that plays as its exported file would, to score a run without exporting it."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from shelem_env._for_training.rules import Records
from shelem_env.bots.evaluator import GreedyBot
from shelem_env.bots.seal import runner_of
from shelem_env.formats.arrays import rows_of
from shelem_env.rules import Rules

from ..model.network import arrays_of
from ..model.policy import BasePolicy
from .graph import Graph


class TorchGraph:
    """The evaluator of a module, on the module's own device and with its present weights."""

    def __init__(self, module: nn.Module, widest_rules: Rules, *, all_heads: bool = False) -> None:
        self.device = next(module.parameters(), torch.zeros(0)).device
        self.graph = Graph(module, widest_rules, all_heads=all_heads).to(self.device)
        self.outputs = frozenset(self.graph.outputs)

    @torch.no_grad()
    def ask(self, known: Records, *outputs: str) -> list[NDArray[Any]]:
        results = self.graph(torch.from_numpy(rows_of(known)).to(self.device))
        return [results[self.graph.outputs.index(name)].cpu().numpy() for name in outputs]


def kernel_bot(policy: BasePolicy, widest_rules: Rules) -> GreedyBot:
    """Quicker than `live_bot`, but only for our own architecture on the CPU."""
    return GreedyBot(runner_of(widest_rules, arrays_of(policy), is_decisive=policy.is_decisive))


def live_bot(module: nn.Module, widest_rules: Rules) -> GreedyBot:
    return GreedyBot(TorchGraph(module, widest_rules))
