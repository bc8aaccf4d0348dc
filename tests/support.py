"""Helpers that several test files share."""

import json
import random
import subprocess
import sys
from pathlib import Path

from shelem_env import Game, HokmRules, ShelemRules, View

ROOT = Path(__file__).parent.parent
SHELEM_HOUSE = {
    "trump_by": "lead",
    "made_scores": "bid",
    "sweep_scores": "double_bid",
    "double_penalty": True,
    "all_pass": "dealer_bids",
}
VARIANTS = {
    "shelem": ShelemRules(),
    "shelem-house": ShelemRules(target=615, **SHELEM_HOUSE),
    "shelem-jokers": ShelemRules(jokers=True),
    "shelem-jokers-house": ShelemRules(jokers=True, **SHELEM_HOUSE),
    "hokm": HokmRules(),
    "hokm-no-trump": HokmRules(no_trump_calls=True),
    "hokm-3p": HokmRules(players=3),
    "hokm-3p-no-trump": HokmRules(players=3, no_trump_calls=True),
    "hokm-2p": HokmRules(players=2),
    "hokm-2p-no-trump": HokmRules(players=2, no_trump_calls=True),
}


def random_move(game, rng):
    """Any legal move; in the auction mostly a pass or the least bid, so that auctions run long."""
    legal = game.legal_actions()
    return rng.choice(legal[:2] if game.phase == "bid" and rng.random() < 0.85 else legal)


def positions(rules, seed, hands=1):
    """Yield one game before each action of a few randomly played hands."""
    game, rng = Game(rules, seed=seed, max_hands=hands), random.Random(seed)
    while not game.is_over:
        yield game
        game.play(random_move(game, rng))


def position(name, **changes):
    """A view from real play, in which a bot's move or its reason made a player doubt it."""
    views = json.loads((ROOT / "tests/positions.json").read_text())
    return View.from_json(json.dumps(views[name] | changes))


def mover_views(rules, seeds, hands=1):
    return [game.view(game.turn) for seed in seeds for game in positions(rules, seed, hands)]


def shelem(*arguments, **keywords):
    """Run the command in a fresh process."""
    command = [sys.executable, "-m", "shelem_env.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **keywords)
