"""A torch policy standing in for its exported file, to score a run without exporting it."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from shelem_env.bots.model import Model
from shelem_env.rules import Rules

from .graph import Graph


class LiveModel(Model):
    def __init__(self, module: nn.Module, widest_rules: Rules) -> None:
        self._runner = None
        self.device = next(module.parameters()).device
        self.graph = Graph(module, widest_rules, all_heads=False).to(self.device)

    def check(self, rules: Rules) -> None:
        """The trainer asks only about the rules that it trains."""

    @torch.no_grad()
    def run(self, rows: NDArray[np.int32], *outputs: str) -> list[NDArray[Any]]:
        results = self.graph(torch.from_numpy(rows).to(self.device))
        return [results[self.graph.outputs.index(name)].cpu().numpy() for name in outputs]
