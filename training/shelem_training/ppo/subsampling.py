"""Learning from part of a batch, chosen so that little of the gradient is lost.

The gradients of policy and critic both grow with a decision's advantage, and most advantages are
small. Drawing decisions in proportion to it, and weighing each by the inverse of its chance, leaves
every loss the same on average.
"""

import torch
from torch import Tensor

FLOOR = 0.3
"""Added to each advantage's size, in spreads: `value` and `holders` learn from dull moves too."""


def subsample(advantage: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`count` indices in random order, and a weight for each entry of `advantage`, if drawn."""
    total = len(advantage)
    order = torch.randperm(total, device=advantage.device)
    if count == total:
        return order, torch.ones_like(advantage)
    sizes = advantage.abs().double() + FLOOR
    chances = sizes * (count / sizes.sum())
    for _ in range(8):  # what the sure ones cannot use goes to the rest
        chances = chances.clamp(max=1)
        chances *= count / chances.sum()
    marks = torch.arange(count, device=order.device) + torch.rand((), device=order.device).double()
    drawn = order[torch.searchsorted(chances[order].cumsum(0), marks).clamp(max=total - 1)]
    return drawn[torch.randperm(count, device=order.device)], (count / total / chances).float()
