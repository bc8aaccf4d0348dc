"""OpenSpiel's information-set Monte Carlo tree search, as team 0 against random players.

python examples/openspiel_ismcts.py [--game hokm] [--simulations 40] [--hands 100]
"""

import argparse

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

import shelem_env.openspiel  # noqa: F401 (registers the games)


def play(game, simulations, hands):
    """Team 0's return in each hand."""
    game, rng, returns = pyspiel.load_game(f"python_{game}"), np.random.RandomState(0), []
    evaluator = mcts.RandomRolloutEvaluator(random_state=rng)
    bot = ismcts.ISMCTSBot(game, evaluator, 2.0, simulations, random_state=rng)
    for _ in range(hands):
        state = game.new_initial_state()
        while not state.is_terminal():
            is_ours = state.current_player() in (0, 2)  # chance deals every card equally often
            state.apply_action(bot.step(state) if is_ours else rng.choice(state.legal_actions()))
        returns.append(state.returns()[0])
    return np.array(returns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default="hokm")
    parser.add_argument("--simulations", type=int, default=40)
    parser.add_argument("--hands", type=int, default=100)
    returns = play(**vars(parser.parse_args()))
    print(f"{returns.mean():+.2f} ± {1.96 * returns.std(ddof=1) / len(returns) ** 0.5:.2f} a hand")
