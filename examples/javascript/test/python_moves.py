"""Play a match under each set of rules, and print each decision as a line of JSON.

Usage: python python_moves.py MODEL.onnx GAME RULES_JSON...
"""

import json
import sys

import numpy as np

from shelem_env import Game, action_text, load_bot

LEVELS = ("hard", "medium", "easy")
MAX_HANDS = 40


def decisions(model, game):
    bots = {level: load_bot(f"{model},level={level}", seed=1) for level in LEVELS}
    twins = {level: np.random.default_rng(1) for level in LEVELS}  # of the bots' own generators
    while not game.is_over:
        view = game.view(game.turn)
        level = LEVELS[view.seat % len(LEVELS)] if game.rules.players > 2 else LEVELS[2 * view.seat]
        action = bots[level].act(view)
        yield {
            "view": json.loads(view.to_json()),
            "row": view.to_array().tolist(),
            "level": level,
            "random": twins[level].random(),
            "policy": {action_text(a): share for a, share in bots[level].policy(view).items()},
            "action": action_text(action),
        }
        game.play(action)


if __name__ == "__main__":
    model, name, *variants = sys.argv[1:]
    for seed, rules in enumerate(variants):
        game = Game(name, seed=seed, max_hands=MAX_HANDS, **json.loads(rules))
        for decision in decisions(model, game):
            print(json.dumps(decision))
