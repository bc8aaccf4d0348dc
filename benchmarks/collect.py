"""How fast `collect` makes rows with the heuristic, on one core, beside two others in the same run.

    python benchmarks/collect.py [--hands 4000] [--rounds 3]

The others are a loop over `VectorEnv.views` in the released commit, and `evaluate`, which plays as
many hands and keeps nothing. Each one's best round counts.
"""

import argparse
import subprocess
import sys
import time

from release import RELEASE, ROOT, environment, released_tree

import shelem_env

TABLES, STEPS = 1024, 30


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def by_views(game):
    """Seconds a row."""
    tables, bot = shelem_env.VectorEnv(game, TABLES, seed=0), shelem_env.load_bot("heuristic")
    batch, rows = tables.reset(), []

    def step():
        actions = bot.act_batch(tables.views())
        rows.append((batch.observation.copy(), batch.action_mask.copy(), actions))
        tables.step(actions)

    step()
    return seconds(lambda: [step() for _ in range(STEPS)]) / STEPS / TABLES


def report(game, hands, rounds):
    def collect():
        return shelem_env.collect(game, "heuristic", hands=hands)

    def evaluate():
        return shelem_env.evaluate(game, "heuristic", "heuristic", deals=hands // 2)

    def released():
        command, variables = [sys.executable, __file__, "--views", game], environment(tree)
        return float(subprocess.check_output(command, env=variables, cwd=ROOT / "runs"))

    tree, rows, _ = released_tree(), len(collect().action), evaluate()
    runs = [(seconds(collect), seconds(evaluate), released() * rows) for _ in range(rounds)]
    ours, played, viewed = map(min, zip(*runs, strict=True))
    print(
        f"{game}: {rows / ours:,.0f} rows a second, {viewed / ours:.1f} times the views of "
        f"{RELEASE}, {played / ours:.2f} times evaluate"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hands", type=int, default=4000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--views", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.views:
        print(by_views(arguments.views))
    else:
        for name in ("hokm", "shelem"):
            report(name, arguments.hands, arguments.rounds)
