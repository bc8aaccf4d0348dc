"""The trainer beside the last release, and variations of the quick configs.

    python benchmarks/training.py rate hokm      # decisions a second at the shipped size
    python benchmarks/training.py quick hokm     # the quick config, in full and on one process
    python benchmarks/training.py tune hokm "learn_share=0.5" "minibatch=512 sense=0"

`tune` scores against a frozen network, and never against the yardstick. `speed.py --trainer` takes
its tables from here. Runs go under runs/benchmarks, and finished ones are kept.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import time
from functools import cache, partial
from itertools import pairwise

import gymnasium
import numpy as np
import torch
from release import ROOT, environment, released_tree
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv
from strength import SEED
from timed_deals import figure

from shelem_env import evaluate
from shelem_env.bots.model import shipped_path
from shelem_env.rules import make_rules
from shelem_training.checkpoint import Checkpoint
from shelem_training.model.network import Networks
from shelem_training.sb3 import export_model

RUNS, ENDLESS, FROZEN, TUNING_SEED = ROOT / "runs" / "benchmarks", 10**12, "neural,version=2", 7
SEEDS, DEALS, LEARN_SHARE = range(3), 10_000, 0.25
BRIEF = ["eval_deals=2", "final_deals=2"]
SECONDS = (30, 135)
"""How long each trainer learns, on one core, for the comparison with a peer."""


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def train(tree, config, name, settings):
    """`shelem train` from a tree. Gives its result.json, with the whole command's CPU seconds."""
    folder = RUNS / name.replace(" ", "-").replace("/", "-")
    if not (timed := folder / "timed.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
        RUNS.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "shelem_env.cli", "train", config, f"--out={folder}"]
        command += [f"--set={pair}" for pair in ("device=cpu", "precision=float32", *settings)]
        start, clock = children_seconds(), time.perf_counter()
        done = subprocess.run(command, cwd=RUNS, env=environment(tree), capture_output=True)
        if done.returncode:
            sys.exit(done.stderr.decode())
        result = json.loads((folder / "result.json").read_text())
        spent = {"cpu": children_seconds() - start, "wall": time.perf_counter() - clock}
        timed.write_text(json.dumps(result | spent))
    return json.loads(timed.read_text())


@cache
def warmed(tree, game):
    """The tree, once it has compiled its kernels, so that no figure counts that."""
    shutil.rmtree(RUNS / f"warm-{game}", ignore_errors=True)
    train(tree, f"{game}-quick", f"warm-{game}", ["decisions=1", *BRIEF])
    return tree


def show(title, game, runs, opponent="yardstick", seed=SEED):
    """One row: the means over seeds, with the interval over deals and each seed's own score."""
    scores = [evaluate(game, run["model"], opponent, deals=DEALS, seed=seed) for run in runs]
    cpu, wall, decisions = (np.mean([run[k] for run in runs]) for k in ("cpu", "wall", "decisions"))
    mean = figure(np.mean([each.results for each in scores], 0), game)
    seeds = ", ".join(f"{each.mean:+.3g}" for each in scores)
    cells = title, f"{cpu:.0f} CPU s", f"{wall:.0f} s", f"{decisions / 1e6:.2f}M", mean, seeds
    print("|", " | ".join(cells), "|", flush=True)


def peak_flops():
    """The best of several large float32 matrix products, on one thread."""
    torch.set_num_threads(1)
    matrix, times = torch.randn(2048, 2048), []
    for _ in range(8):
        start = time.process_time()
        matrix @ matrix
        times.append(time.process_time() - start)
    return 2 * 2048**3 / min(times)


def decision_flops(game, learn_share):
    """Those of dense layers: a forward pass, and for the share that is learned from three more."""
    config = Checkpoint.load(shipped_path(make_rules(game), "2").with_suffix(".safetensors")).config
    products = sum(
        x.numel() * (4 if ".suit_" in name else 1)
        for name, x in Networks(config).named_parameters()
        if x.dim() == 2
    )
    return 2 * products * (1 + 3 * learn_share)


def rate_of(tree, game, learn_share):
    """One process goes on from version 2, as its last stage was trained but for `learn_share`."""
    settings = ["init=neural,version=2", f"decisions={ENDLESS}", "minutes=0.5", *BRIEF]
    settings += [f"learn_share={learn_share}", f"minibatch={round(16_384 * learn_share)}"]
    name = f"{game} rate {tree.name} {learn_share}"
    run = train(warmed(tree, game), f"{game}-v2-stage3", name, settings)
    return run["decisions"] / run["seconds"]


def share_of_peak(game):
    rate, peak = rate_of(ROOT, game, LEARN_SHARE), peak_flops()
    share = rate * decision_flops(game, LEARN_SHARE) / peak
    print(f"{game}: {rate:,.0f} decisions a second, {share:.0%} of {peak / 1e9:.0f} GFLOPS")


def rate(game, _):
    """The release as it trained its models, and this checkout with that share and its own."""
    theirs = rate_of(released_tree(), game, 0.5)
    print(f"release, learn_share=0.5: {theirs:,.0f} a second")
    for share in (0.5, LEARN_SHARE):
        ours = rate_of(ROOT, game, share)
        print(f"now, learn_share={share}: {ours:,.0f} a second, {ours / theirs:.2f} times")


def quick_runs(tree, game, *settings):
    name = " ".join([game, tree.name, *settings])
    return [
        train(warmed(tree, game), f"{game}-quick", f"{name} {seed}", [*settings, f"seed={seed}"])
        for seed in SEEDS
    ]


def on_one_core(game, seconds):
    return quick_runs(ROOT, game, "processes=1", f"minutes={seconds / 60}")


def quick(game, _):
    show("release", game, quick_runs(released_tree(), game))
    show("now", game, quick_runs(ROOT, game))
    show("now, on one core", game, on_one_core(game, SECONDS[-1]))


def stock_maskable_ppo(game, seed):
    """After each of SECONDS, with every setting at its default.

    It plays both seats of a team against the heuristic. Its imports and export are not counted.
    """
    if not (timed := RUNS / f"{game}-stock-{seed}.timed.json").exists():
        torch.set_num_threads(1)
        make = partial(gymnasium.make, f"shelem_env/{game.title()}-v0", partner="self")
        model, runs = MaskablePPO("MlpPolicy", DummyVecEnv([make] * 8), seed=seed, device="cpu"), []
        for before, seconds in pairwise((0, *SECONDS)):
            end = time.process_time() + seconds - before
            goes_on = partial(lambda end, *_: time.process_time() < end, end)
            model.learn(ENDLESS, callback=goes_on, reset_num_timesteps=False)
            path = export_model(model, game, RUNS / f"{game}-stock-{seconds}-{seed}.onnx")
            spent = {"cpu": seconds, "wall": seconds, "decisions": model.num_timesteps}
            runs.append({"model": str(path), **spent})
        timed.write_text(json.dumps(runs))
    return json.loads(timed.read_text())


def beside_a_peer(game):
    for seconds in SECONDS:
        show(f"{game}-quick, on one core", game, on_one_core(game, seconds))
    show(f"{game}-quick", game, quick_runs(ROOT, game))
    for runs in zip(*(stock_maskable_ppo(game, seed) for seed in SEEDS), strict=True):
        show("Stock MaskablePPO", game, runs)


def tune(game, names):
    for name in names:
        runs = quick_runs(ROOT, game, "processes=1", *BRIEF, *name.split())
        show(name, game, runs, FROZEN, TUNING_SEED)


def main():
    parts = {part.__name__: part for part in (rate, quick, tune)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("game", choices=("shelem", "hokm"))
    parser.add_argument("names", nargs="*", metavar="KEY=VALUE", help="the variations to tune")
    args = parser.parse_args()
    parts[args.part](args.game, args.names)


if __name__ == "__main__":
    main()
