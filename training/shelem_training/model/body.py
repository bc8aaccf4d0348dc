"""The layers of our policy and critic: four suit rows through shared weights, around one trunk."""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, pad

from ..config import Shape


def norm(x: Tensor) -> Tensor:
    return layer_norm(x, x.shape[-1:])


def _is_compiled() -> bool:
    return torch.compiler.is_compiling() and not torch.compiler.is_exporting()


def relu(x: Tensor) -> Tensor:
    """Compiled, the usual one keeps a mask of truth values, which processors are slow to store."""
    return (x + x.abs()) / 2 if _is_compiled() and x.is_cpu else x.relu()


def new_head(inputs: int, outputs: int) -> nn.Linear:
    head = nn.Linear(inputs, outputs + -outputs % 8)
    nn.init.normal_(head.weight, std=0.01 / inputs**0.5)
    nn.init.zeros_(head.bias)
    return head


class Block(nn.Module):
    """The trunk reads all suits, the trump suit and the suit led; then each suit reads it back."""

    def __init__(self, shape: Shape, *, answers: bool) -> None:
        super().__init__()
        self.gather = nn.Linear(shape.trunk + 3 * shape.suit, shape.trunk)
        self.trunk_out = nn.Linear(shape.trunk, shape.trunk)
        self.answers = answers
        if answers:
            self.suit_in = nn.Linear(shape.suit, shape.suit_hidden, bias=False)
            self.message = nn.Linear(shape.trunk, shape.suit_hidden)
            self.suit_out = nn.Linear(shape.suit_hidden, shape.suit, bias=False)

    def forward(self, suits: Tensor, trunk: Tensor, pools: Tensor) -> tuple[Tensor, Tensor]:
        rows = norm(suits)
        # The product and sum fuse when compiled; a tiny matmul does not.
        pooled = (pools[..., None] * rows[:, None]).sum(2) if _is_compiled() else pools @ rows
        read = torch.cat([norm(trunk), pooled.flatten(1)], 1)
        trunk = trunk + self.trunk_out(relu(self.gather(read)))
        if self.answers:
            hidden = self.suit_in(rows) + self.message(norm(trunk))[:, None]
            suits = suits + self.suit_out(relu(hidden))
        return suits, trunk


class Body(nn.Module):
    def __init__(self, suit_inputs: int, table_inputs: int, shape: Shape, *, suits_out: bool):
        super().__init__()
        self.widths = [shape.suit, shape.trunk]
        self.suit_in = nn.Linear(suit_inputs, shape.suit, bias=False)
        self.table_in = nn.Linear(table_inputs, shape.suit + shape.trunk)
        self.suit_out = nn.Linear(shape.suit, shape.suit, bias=False)
        self.blocks = nn.ModuleList(
            Block(shape, answers=suits_out or i < shape.blocks - 1) for i in range(shape.blocks)
        )

    def forward(self, suits: Tensor, table: Tensor, pools: Tensor) -> tuple[Tensor, Tensor]:
        context, trunk = self.table_in(table).split(self.widths, 1)
        suits = self.suit_out(relu(self.suit_in(suits) + context[:, None]))
        pools = pad(pools, (0, 0, 1, 0), value=0.5).to(suits.dtype)
        for block in self.blocks:
            suits, trunk = block(suits, trunk, pools)
        return suits, norm(trunk)
