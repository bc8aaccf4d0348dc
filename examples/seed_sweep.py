"""Train one config from several seeds, and draw their curves in one plot.

python examples/seed_sweep.py [DECISIONS]
"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

from shelem_training import train


def main(decisions=1_000_000, out="runs/sweep", seeds=(0, 1, 2), **settings):
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    for seed in seeds:
        log, folder = [], Path(out, f"seed-{seed}")
        train("hokm-quick", folder, callback=log.append, seed=seed, decisions=decisions, **settings)
        curve = ([entry[key] for entry in log] for key in ("decisions", "eval/score"))
        axes.plot(*curve, label=f"seed {seed}")
    axes.set(xlabel="Decisions", ylabel="Points a hand against the heuristic")
    axes.legend()
    figure.savefig(Path(out, "sweep.png"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
