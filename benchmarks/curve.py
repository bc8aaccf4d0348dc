"""Strength against decisions: the checkpoints of runs, each against a frozen network.

python benchmarks/curve.py runs/small runs/large --plot curve.png

Each run gives one curve, which is named after its folder.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from shelem_env import evaluate
from shelem_training.checkpoint import Checkpoint
from shelem_training.export.live import kernel_bot

SEED = 7
"""Not the model cards' deals, so that a model may be chosen by this."""


def points(run, args):
    """At evenly spaced checkpoints: millions of decisions, the score, and half its interval."""
    paths, rows = sorted(run.glob("checkpoints/*.safetensors")), []
    decisions = np.array([int(path.stem) for path in paths])
    wanted = decisions[-1] * np.arange(1, args.points + 1) / args.points
    for nearest in np.unique(abs(decisions - wanted[:, None]).argmin(1)):
        checkpoint = Checkpoint.load(paths[nearest])
        config = checkpoint.config
        bot = kernel_bot(checkpoint.policy(), config.widest_rules)
        result = evaluate(config.game_rules, bot, args.opponent, deals=args.deals, seed=SEED)
        rows.append((decisions[nearest] / 1e6, result.mean, result.ci95[1] - result.mean))
        print(run.name, "{:.1f}M: {:+.3f} ± {:.3f}".format(*rows[-1]), flush=True)
    return np.transpose(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--opponent", default="neural,version=2")
    parser.add_argument("--points", type=int, default=4)
    parser.add_argument("--deals", type=int, default=5000)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    figure = Figure((5, 3.4), layout="constrained")
    axes = figure.subplots()
    for run in args.runs:
        axes.errorbar(*points(run, args), label=run.name, marker="o", capsize=3)
    if args.plot:
        axes.set(xlabel="Million decisions", ylabel=f"Points a hand against {args.opponent}")
        axes.set_xlim(left=0)
        axes.legend()
        figure.savefig(args.plot, dpi=90)


if __name__ == "__main__":
    main()
