"""A league of your own: each generation starts from the last, and plays all those before it.

python examples/own_league.py [DECISIONS]
"""

import sys
from pathlib import Path

from shelem_env import evaluate
from shelem_training import train


def main(decisions=1_000_000, out="runs/league", generations=3, deals=1000, **settings):
    league = ["heuristic"]
    for generation in range(generations):
        folder = Path(out, f"generation-{generation}")
        settings |= {"decisions": decisions, "opponents": league, "opponent_share": 0.5}
        run = train("hokm-quick", folder, seed=generation, **settings)
        for elder in league:
            result = evaluate("hokm", run.policy, elder, deals=deals)
            print(f"generation {generation} against {elder}: {result.mean:+.3f}")
        league = [*league, run.policy]
        settings |= {"init": folder, "teacher_until": 0, "learning_rate": 0.002}


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
