"""The dial's curve, and the lapses at which a model's strength rises evenly with its level.

python benchmarks/dial.py curve --plot dial.png
python benchmarks/dial.py calibrate hokm-3p --bot runs/hokm-3p/policy.onnx

`calibrate` prints rows for LAPSES in shelem_training/export/writer.py. Put them there, export the
models again, and measure their `curve`, which is on other deals.
"""

import argparse

import numpy as np
from matplotlib.figure import Figure
from strength import MODELS, SEED

from shelem_env import evaluate, load_bot
from shelem_env.bots.levels import LEVELS
from shelem_env.bots.model import Model
from shelem_env.bots.neural import NeuralBot

CALIBRATION_SEED = 31


def model_of(args, name):
    return Model(load_bot(args.bot).model_for(MODELS[name]).path)


def scores(args, name, model, seed):
    """At evenly spaced levels: the level, points a hand, and half its 95% interval."""
    rows = []
    for level in np.linspace(0, 1, args.points):
        bot = NeuralBot(model, level=level)
        result = evaluate(MODELS[name], bot, args.opponent, deals=args.deals, seed=seed)
        rows.append((level, result.mean, result.ci95[1] - result.mean))
        print(name, "at {:.2f}: {:+.3f} ± {:.3f}".format(*rows[-1]), flush=True)
    return np.transpose(rows)


def curve(args):
    figure = Figure((2.1 * len(args.models), 2.5), layout="constrained")
    figure.supxlabel("Level", size="medium")
    figure.supylabel("Points a hand", size="medium")
    panels = figure.subplots(ncols=len(args.models), squeeze=False)[0]
    for name, axes in zip(args.models, panels, strict=True):
        levels, means, margins = scores(args, name, model_of(args, name), SEED)
        line = np.polyval(np.polyfit(levels, means, 1), levels)
        worst = np.abs(means - line).max() / (line[-1] - line[0])
        print(f"The farthest point lies {worst:.0%} of the whole rise from a straight line.")
        axes.plot(levels, line, color="lightgrey")
        axes.errorbar(levels, means, margins, fmt=".", capsize=3)
        axes.set_title(name)
    if args.plot:
        figure.savefig(args.plot, dpi=90)


def calibrate(args):
    """Measure with lapses that fall evenly from the beginner's, fit a cubic, and invert that."""
    fine, named = np.linspace(0, 1, 1001), [LEVELS["easy"], LEVELS["medium"]]
    for name in args.models:
        model = model_of(args, name)
        most = args.beginner or model.lapses["beginner"]
        model.lapses = {each: most * (1 - level) for each, level in LEVELS.items()}
        levels, means, _ = scores(args, name, model, CALIBRATION_SEED)
        fitted = np.maximum.accumulate(np.polyval(np.polyfit(levels, means, 3), fine))
        wanted = np.interp(named, (0, 1), fitted[[0, -1]])
        easy, medium = most * (1 - np.interp(wanted, fitted, fine))
        print(f'"{name}": ({float(most)}, {easy:.2f}, {medium:.2f}),')


def main():
    parts = {"calibrate": calibrate, "curve": curve}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("models", nargs="*", default=list(MODELS), help=", ".join(MODELS))
    parser.add_argument("--bot", default="neural")
    parser.add_argument("--opponent", default="heuristic")
    parser.add_argument("--deals", type=int, default=4000)
    parser.add_argument("--points", type=int, default=7)
    parser.add_argument("--beginner", type=float, help="its lapse; by default the model's own")
    parser.add_argument("--plot")
    args = parser.parse_args()
    if unknown := set(args.models) - set(MODELS):
        parser.error(f"the models are {', '.join(MODELS)}, not {min(unknown)}.")
    parts[args.part](args)


if __name__ == "__main__":
    main()
