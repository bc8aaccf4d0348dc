"""Muon for the hidden matrices and Adam for the rest.

`torch.optim.Muon` always works in bfloat16, which is slow on many processors, and takes one
matrix at a time. This one batches matrices of a shape, and can be replayed as a CUDA graph.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

from .hardware import Hardware
from .ranks import Ranks

MOMENTUM, SQUARES_DECAY = 0.9, 0.99
ADAM_RATE = 0.3
"""Adam's learning rate as a share of Muon's."""
MAX_GRADIENT_NORM = 1.0
MATRIX = 2


def orthogonalised(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Bring the singular values of [n, rows, columns] near 1, by Newton-Schulz steps."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if is_tall else matrices
    x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return (x.mT if is_tall else x).float()


class Optimiser:
    """Takes the networks' parameters over as views of one flat tensor, grouped by shape."""

    def __init__(
        self, networks: nn.Module, weight_decay: float, hardware: Hardware, ranks: Ranks
    ) -> None:
        self.weight_decay, self.dtype, self.ranks = weight_decay, hardware.dtype, ranks
        hidden: dict[torch.Size, list[nn.Parameter]] = defaultdict(list)
        rest: list[nn.Parameter] = []
        for name, parameter in networks.named_parameters():
            is_hidden = parameter.dim() == MATRIX and "head" not in name
            if parameter.requires_grad:
                (hidden[parameter.shape] if is_hidden else rest).append(parameter)
        self.groups = [(len(group), *shape) for shape, group in hidden.items()]
        self.parameters = [parameter for group in hidden.values() for parameter in group] + rest
        self.weights = torch.cat([parameter.detach().flatten() for parameter in self.parameters])
        pieces = self.weights.split([parameter.numel() for parameter in self.parameters])
        for parameter, piece in zip(self.parameters, pieces, strict=True):
            parameter.data = piece.view_as(parameter)
        self.lengths = [n * rows * columns for n, rows, columns in self.groups]
        self.lengths.append(len(self.weights) - sum(self.lengths))
        self.rate = self.weights.new_zeros(())
        self.state = {
            "momentum": torch.zeros_like(self.weights),
            "squares": self.weights.new_zeros(self.lengths[-1]),
            "steps": self.weights.new_zeros(()),
        }

    def step(self, loss: Tensor) -> None:
        """Descend on a loss at the learning rate `rate`, averaging gradients over the ranks."""
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        with torch.no_grad():
            gradient = self.ranks.sum(torch.cat([each.flatten() for each in gradients]))
            gradient *= (MAX_GRADIENT_NORM / gradient.norm()).clamp(max=1 / self.ranks.size)
            momentum, squares, steps = self.state.values()
            steps += 1
            momentum.lerp_(gradient, 1 - MOMENTUM)
            *matrices, ahead = gradient.lerp(momentum, MOMENTUM).split(self.lengths)
            updates = [
                orthogonalised(flat.view(shape), self.dtype).flatten() * 0.2 * max(shape[1:]) ** 0.5
                for flat, shape in zip(matrices, self.groups, strict=True)
            ]
            squares.lerp_(gradient[-len(squares) :].square(), 1 - SQUARES_DECAY)
            spread = (squares / (1 - torch.pow(SQUARES_DECAY, steps))).sqrt() + 1e-8
            update = torch.cat([*updates, ADAM_RATE * ahead / spread])
            self.weights -= self.rate * update.add_(self.weights, alpha=self.weight_decay)
