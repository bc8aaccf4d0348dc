"""The trainer's figures. Runs go under runs/benchmarks, and each part replaces its own.

    python benchmarks/training.py quick hokm --opponent heuristic
    python benchmarks/training.py speed hokm
    python benchmarks/training.py designs hokm --minutes 2 --against runs/hokm-quick/policy.onnx
    python benchmarks/training.py exploit hokm --model checkpoints/hokm.onnx \\
        --weights checkpoints/hokm.safetensors
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from strength import SEED, show

from shelem_env import evaluate

DESIGNS = {
    "whole": {"learn_share": 1},
    "half": {"learn_share": 0.5},
    "quarter": {"learn_share": 0.25},
    "half-no-extras": {"learn_share": 0.5, "value_weight": 0, "holders_weight": 0},
    "half-two-blocks": {"learn_share": 0.5, "policy.blocks": 2},
    "half-small-critic": {"learn_share": 0.5, "critic.suit": 32, "critic.trunk": 64},
}
ENDLESS = 10**12


def train(args, name, keys):
    """Run `shelem train` afresh on the game's quick config, and give the run's folder."""
    folder = Path("runs", "benchmarks", f"{args.game}-{name}".replace(" ", "-"))
    shutil.rmtree(folder, ignore_errors=True)
    settings = [f"--set={key}={json.dumps(value)}" for key, value in keys.items()]
    command = [sys.executable, "-m", "shelem_env.cli", "train", f"{args.game}-quick"]
    settings += [f"--set={pair}" for pair in args.set]
    subprocess.run([*command, f"--out={folder}", *settings], check=True, stdout=sys.stderr)
    return folder


def score(args, name, folder, opponent):
    decisions = json.loads((folder / "result.json").read_text())["decisions"]
    result = evaluate(args.game, folder / "policy.onnx", opponent, deals=args.deals, seed=SEED)
    show(f"{name} ({decisions / 1e6:.1f}M decisions) against {opponent}", result)


def quick(args):
    """The whole command's time, in float32, and the strength of what it makes."""
    start = time.monotonic()
    folder = train(args, "quick", {"precision": "float32", "device": "cpu"})
    print(f"{args.game}-quick took {time.monotonic() - start:.0f} s")
    score(args, "quick", folder, args.opponent)


def speed(args):
    rates = []
    for cores in (1, 2):
        keys = {"processes": cores, "device": "cpu", "minutes": args.minutes or 0.5}
        folder = train(args, f"{cores} cores", keys | {"eval_deals": 2, "final_deals": 2})
        result = json.loads((folder / "result.json").read_text())
        rates.append(result["decisions"] / result["seconds"])
    print(f"decisions a second: {rates[0]:,.0f} on one core, {rates[1]:,.0f} on two")
    print(f"ratio: {rates[1] / rates[0]:.2f}")


def designs(args):
    """Equal time on one core each, without the heuristic as teacher in Hokm."""
    common = {"processes": 1, "device": "cpu", "decisions": ENDLESS, "minutes": args.minutes or 2}
    common |= {"eval_deals": 2, "final_deals": 2}
    common |= {"teacher_until": 0} if args.game == "hokm" else {}
    with ThreadPoolExecutor(args.jobs) as pool:
        folders = list(pool.map(lambda name: train(args, name, common | DESIGNS[name]), args.only))
        for name, folder in zip(args.only, folders, strict=True):
            list(pool.map(partial(score, args, name, folder), (args.opponent, *args.against)))


def exploit(args):
    """What training from a model's own weights gains against that model, frozen."""
    keys = {"init": args.weights, "opponents": [args.model], "opponent_share": 1.0}
    keys |= {"decisions": ENDLESS, "minutes": args.minutes or 15, "minibatch": 4096}
    keys |= {"learning_rate": 1e-3, "entropy": [0.02, 0.005], "score_share": 0, "odd_call_share": 0}
    keys |= {"eval_deals": 2, "final_deals": 2}
    folder = train(args, f"exploit {Path(args.model).stem}", keys)
    score(args, "exploiter", folder, args.model)


def main():
    parts = {part.__name__: part for part in (quick, speed, designs, exploit)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("game", choices=("shelem", "hokm"))
    parser.add_argument("--opponent", default="heuristic")
    parser.add_argument("--against", nargs="*", default=[], help="more opponents for designs")
    parser.add_argument("--only", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--model", help="the .onnx file to exploit")
    parser.add_argument("--weights", help="its checkpoint")
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--jobs", type=int, default=2, help="designs to train at once")
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    parts[args.part](args)


if __name__ == "__main__":
    main()
