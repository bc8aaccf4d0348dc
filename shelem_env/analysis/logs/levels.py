"""The level of the dial whose moves lose about as much as a player's.

Play-outs are too slow and too noisy to price every move. A move's loss is roughly in proportion to
its regret: how far its log-probability lies below that of the shipped network's likeliest move.
"""

from collections.abc import Sequence

import numpy as np

from ...bots.levels import LEVELS
from ...bots.model import shipped_model
from ...engine.heuristic.player import heuristic_actions
from ...engine.rules.constants import BURY
from ...engine.rules.state import Doubles, Integers, Records
from ...rules import Rules

FREE_REGRET, MOST_REGRET = 2.0, 20.0
"""Play-outs show no loss below the first, and none that goes on rising above the second."""
PULL = 2.0
"""What training for natural play adds to the logit of the heuristic's move. It is no merit of the
move, so regret leaves it out. This value fits play-outs best."""


def regrets(rules: Rules, known: Records, groups: Integers, played: Integers) -> Doubles:
    """[moves, 1 + levels]: the regret of the move played, and what each named level would have."""
    model, natural = shipped_model(rules), np.empty(len(known), np.int64)
    heuristic_actions(known, natural)
    own, novice = model.ask(known, "probabilities", "novice")
    rows, own = np.arange(len(known)), own[:, : groups.shape[1]].astype(np.float64)
    is_burial = known["public"]["phase"] == BURY  # whose order is a habit, and costs nothing
    merit = np.where(groups == groups[rows, natural, None], own * np.exp(-PULL), own)
    best = merit[rows, own.argmax(axis=1)]

    def regret(moves: Integers) -> Doubles:
        chance = np.where(groups == groups[rows, moves, None], merit, 0).max(axis=1)
        ratio = np.maximum(chance / best, np.exp(-MOST_REGRET))
        return np.where(is_burial, 0, np.maximum(-np.log(ratio) - FREE_REGRET, 0))

    lapses = np.outer(novice.max(axis=1), [model.lapses[name] for name in LEVELS]).clip(max=1)
    return np.column_stack([regret(played), lapses * regret(novice.argmax(axis=1))[:, None]])


def suggested_level(sums: Sequence[float]) -> float | None:
    """From a player's sums of `regrets`. None if no level would have played differently."""
    own, *levels = sums
    if not levels[0]:
        return None
    return round(float(np.interp(own, levels[::-1], list(LEVELS.values())[::-1])), 2)
