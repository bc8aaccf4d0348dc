"""Learning from part of a batch, chosen so that little of the gradient is lost.

A decision's gradient grows with its advantage, and most advantages are small. The policy's also
vanishes where it was sure of its move, as it mostly is. So each network draws its own decisions, in
proportion to their gradients. Weighing each by the inverse of its chance leaves every loss the same
on average.
"""

import torch
from torch import Tensor

FLOOR = 0.1
"""Added to each size, in spreads of the advantage: the other losses learn from dull moves too."""


def subsample(sizes: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`count` indices in random order, and a weight for each entry of `sizes`, if it is drawn."""
    total = len(sizes)
    order = torch.randperm(total, device=sizes.device)
    if count == total:
        return order, torch.ones_like(sizes)
    chances = sizes.abs().double() + FLOOR
    chances *= count / chances.sum()
    for _ in range(8):  # what the sure ones cannot use goes to the rest
        chances = chances.clamp(max=1)
        chances *= count / chances.sum()
    marks = torch.arange(count, device=order.device) + torch.rand((), device=order.device).double()
    drawn = order[torch.searchsorted(chances[order].cumsum(0), marks).clamp(max=total - 1)]
    return drawn[torch.randperm(count, device=order.device)], (count / total / chances).float()
