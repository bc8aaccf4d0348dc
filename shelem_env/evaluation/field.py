"""A tournament's field: its bots, from specs and folders."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..bots import BotSpec, load_bot
from ..bots.loading import NAMED, split_spec
from ..errors import quote
from ..rules import Rules
from .entrants import Entrant, side_specs

MAX_BOTS = 64
logger = logging.getLogger(__name__)


def _models_in(folder: str, options: dict[str, str], rules: Rules) -> list[BotSpec]:
    """A folder's models, but for those of another game."""
    suffix = "".join(f",{key}={value}" for key, value in options.items())
    specs: list[BotSpec] = []
    for path in sorted(Path(folder).iterdir()):
        if path.suffix.lower() != ".onnx" or path.name.startswith("."):
            continue
        spec = f"{path}{suffix}" if suffix else path
        bot = load_bot(spec)
        try:
            bot.check(rules)
            specs.append(spec)
        except ValueError as error:
            logger.warning("Left out: %s", error)
    if not specs:
        raise ValueError(f"the folder {quote(folder)} holds no .onnx model for these rules.")
    return specs


def _expand(spec: BotSpec, rules: Rules) -> list[BotSpec]:
    if isinstance(spec, str | Path):
        name, options = split_spec(str(spec))
        if name and name.lower() not in NAMED and Path(name).is_dir():
            return _models_in(name, options, rules)
    if len(side_specs(spec, rules)) > 1:
        raise ValueError(
            f"enter the bots of {quote(spec)} one by one: every pair is tried as partners."
        )
    return [spec]


def enter(bots: Sequence[BotSpec], rules: Rules) -> list[Entrant]:
    """Load the bots, and give each a name of its own."""
    if isinstance(bots, str | Path | Mapping) or not isinstance(bots, Iterable):
        raise TypeError(f"a tournament takes a list of bots or folders, not {quote(bots)}.")
    specs = [each for spec in bots for each in _expand(spec, rules)]
    if not 1 < len(specs) <= MAX_BOTS:
        raise ValueError(f"a tournament takes 2 to {MAX_BOTS} bots, not {len(specs)}.")
    entrants, seen = [Entrant(spec, rules) for spec in specs], Counter[str]()
    for entrant in entrants:
        seen[entrant.name] += 1
        if seen[entrant.name] > 1:
            entrant.name += f" ({seen[entrant.name]})"
    return entrants
