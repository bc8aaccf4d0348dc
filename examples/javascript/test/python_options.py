"""Print a first view and its row under each value of each option but the defaults, as JSON."""

import json

from shelem_env import Game, HokmRules, ShelemRules

games = [
    Game(kind(**{option: value}), seed=0)
    for kind in (ShelemRules, HokmRules)
    for option, (_, *values) in kind.choices().items()
    for value in values
    if option != "players"
]
views = [game.view(game.turn) for game in games]
print(json.dumps([{"view": json.loads(v.to_json()), "row": v.to_array().tolist()} for v in views]))
