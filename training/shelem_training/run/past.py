"""Earlier copies of the learner, to play against."""

import copy
import random

from torch import Tensor, nn

from ..model.policy import BasePolicy

PAST = "past"
"""The spec that stands for them."""
KEPT = 10


class Past:
    def __init__(self, policy: BasePolicy, rng: random.Random) -> None:
        self.policy, self.rng = copy.deepcopy(policy).requires_grad_(False), rng
        self.snapshots: list[Tensor] = []

    def remember(self, policy: BasePolicy) -> None:
        weights = nn.utils.parameters_to_vector(policy.parameters()).detach()
        self.snapshots = [*self.snapshots, weights][-KEPT:]

    def change(self) -> None:
        """Seat another snapshot, in place so that a CUDA graph still finds its weights."""
        parameters = list(self.policy.parameters())
        pieces = self.rng.choice(self.snapshots).split([each.numel() for each in parameters])
        for parameter, piece in zip(parameters, pieces, strict=True):
            parameter.copy_(piece.view_as(parameter))
