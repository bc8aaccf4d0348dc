"""How often `evaluate`'s 95% interval covers the truth, for two equally strong random bots.

python benchmarks/coverage.py [--runs 200] [--deals 200]
"""

import argparse

from scipy.stats import binomtest

from shelem_env import HokmRules, ShelemRules, evaluate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--deals", type=int, default=200)
    arguments = parser.parse_args()
    deals, matches = {"deals": arguments.deals}, {"matches": max(1, arguments.deals // 4)}
    for name, rules, size, truth in [
        ("hokm", HokmRules(), deals, 0),
        ("shelem", ShelemRules(), deals, 0),
        ("hokm, three players", HokmRules(players=3), deals, 0),
        ("hokm", HokmRules(), matches, 0.5),
    ]:
        intervals = (
            evaluate(rules, "random", "random", seed=seed, **size).ci95
            for seed in range(arguments.runs)
        )
        covered = sum(low <= truth <= high for low, high in intervals)
        low, high = binomtest(covered, arguments.runs).proportion_ci()
        [(unit, count)] = size.items()
        print(
            f"{name}, {count} {unit}: {covered} of {arguments.runs} intervals cover {truth} "
            f"({covered / arguments.runs:.1%}; {low:.1%} to {high:.1%})"
        )


if __name__ == "__main__":
    main()
