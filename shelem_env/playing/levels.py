"""The levels that people are offered: those that the shipped network says it has."""

from ..bots.model import shipped_model
from ..rules import Rules


def neural_specs(rules: Rules) -> list[str]:
    """From the strongest to the gentlest."""
    lower = [name for name in shipped_model(rules).level_names if name != "hard"]
    return ["neural", *(f"neural,level={name}" for name in reversed(lower))]
