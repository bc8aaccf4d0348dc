"""The bot that plays an exported network."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.rules.constants import BURY, PLAY
from ..engine.rules.state import Integers, Records
from ..errors import unknown
from ..facts import rows_of
from ..rules import Rules
from .base import Bot, draw_actions
from .model import Model, shipped_model

LEVEL_NAMES = ("easy", "medium", "hard")


class ModelBot(Bot):
    """Uses `model`, or without one the shipped network for each view's rules."""

    def __init__(self, model: Model | None, seed: int | None) -> None:
        super().__init__(seed)
        self._own_model = model

    def model_for(self, rules: Rules) -> Model:
        model = self._own_model or shipped_model(rules)
        model.check(rules)
        return model

    def check(self, rules: Rules) -> None:
        self.model_for(rules)


class NeuralBot(ModelBot):
    """Plays the network's move, or at a lower level one drawn from its probabilities."""

    def __init__(
        self, model: Model | None = None, *, level: str = "hard", seed: int | None = None
    ) -> None:
        super().__init__(model, seed)
        self.level = level.lower()
        if self.level not in LEVEL_NAMES:
            raise unknown("level", level, LEVEL_NAMES)

    def choose(self, rules: Rules, known: Records) -> Integers:
        if self.level == "hard":
            return self.model_for(rules).run(rows_of(known), "action")[0].astype(np.int64)
        return draw_actions(self.weigh(rules, known), self._rng)

    def weigh(self, rules: Rules, known: Records) -> NDArray[Any]:
        model = self.model_for(rules)
        shares = model.run(rows_of(known), "probabilities")[0][:, : rules.num_actions]
        if self.level == "hard":
            return shares
        level, phase = model.levels[self.level], known["public"]["phase"][:, None]
        floor = np.where(
            (phase == PLAY) | (phase == BURY), level["card_floor"], level["call_floor"]
        )
        shares = shares.astype(np.float64)
        is_candidate = shares >= floor * shares.max(axis=1, keepdims=True)
        weights = is_candidate * shares ** (1 / level["temperature"])
        return weights / weights.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]
