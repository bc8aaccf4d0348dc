"""The levels that people are offered: those that the shipped network says it has."""

from ..bots.model import shipped_model
from ..bots.neural import LEVEL_NAMES
from ..rules import Rules


def neural_specs(rules: Rules) -> list[str]:
    """From the strongest to the gentlest."""
    levels = shipped_model(rules).levels
    return ["neural", *(f"neural,level={name}" for name in LEVEL_NAMES[-2::-1] if name in levels)]
