"""The environments' speed under random legal play, beside other card environments in the same run.

    python benchmarks/speed.py [--seconds 0.3] [--rounds 5] [--clock wall|cpu] [--cold] [--trainer]
    python benchmarks/speed.py --release FOLDER

Needs the `bench` extra. Every rate is of decisions, each with its observation and legal moves, and
includes choosing the moves and dealing. The contestants take turns in short rounds on one core, and
each figure is a median over the rounds. `--trainer` adds the trainer's strength against CPU seconds
and its share of the processor's peak, which takes about an hour. `--release` compares this checkout
with the shelem-env that `pip install --no-deps --target FOLDER` put in a folder, and runs no peer.
"""

import argparse
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import numba
import numpy as np

GAMES = {"Shelem": "shelem", "Hokm": "hokm"}
FEW, MANY = 1_024, 10_240
TABLES = {
    f"{FEW:,} tables": {"num_envs": FEW},
    f"{FEW:,} tables, int8": {"num_envs": FEW, "observation": "int8"},
    f"{FEW:,} tables, no observation": {"num_envs": FEW, "observation": None},
    f"{MANY:,} tables": {"num_envs": MANY},
}
CLASSIC = ("leduc_holdem_v4", "texas_holdem_v4", "texas_holdem_no_limit_v6")
PGX_GAME = "leduc_holdem"
CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}
FIRST_MOVE = "import shelem_env; g = shelem_env.Game('shelem'); g.play(g.legal_actions()[0])"


def spades():
    """Each contestant is a generator that plays a little and yields its count of decisions.

    OpenSpiel deals through 52 chance moves, which are not decisions. They are made with one
    shuffle, the quickest way that we know, and the legal actions come as its cheap list.
    """
    import pyspiel
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game("spades")
    observation, deck, uniform = make_observation(game), list(range(52)), random.random
    while True:
        state, decisions = game.new_initial_state(), 0
        random.shuffle(deck)
        for card in deck:
            state.apply_action(card)
        while not state.is_terminal():
            observation.set_from(state, state.current_player())
            legal = state.legal_actions()
            state.apply_action(legal[int(uniform() * len(legal))])
            decisions += 1
        yield decisions


def agent_iter(env, masks_in_info=False):
    uniform = random.random
    while True:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, info = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            legal = (info if masks_in_info else observation)["action_mask"].nonzero()[0]
            env.step(legal[int(uniform() * len(legal))])
            decisions += 1
        yield decisions


def our_loop(game):
    import shelem_env

    return agent_iter(getattr(shelem_env, f"{game}_v0").env())


@numba.njit(nogil=True)
def choose(masks, orders, picks, actions):
    """The legal action that comes last in a random order. NumPy would take longer than a step."""
    for i in range(len(masks)):
        mask, order, best = masks[i], orders[picks[i]], np.int16(0)
        for action in range(len(mask)):
            best = max(best, np.int16(order[action] * mask[action]))
        actions[i] = best & 127


def vector(game, num_envs, **keywords):
    from shelem_env import VectorEnv

    tables = VectorEnv(game, num_envs, seed=0, **keywords)
    batch, rng, actions = tables.reset(), np.random.default_rng(0), np.empty(num_envs, np.int64)
    ids = np.tile(np.arange(tables.rules.num_actions, dtype=np.int16), (256, 1))
    orders = rng.permuted(ids, axis=1) << 7 | ids
    while True:
        choose(batch.action_mask, orders, rng.integers(256, size=num_envs, dtype=np.uint8), actions)
        batch = tables.step(actions)
        yield num_envs


def writing_alone(game):
    """Filling an array of the observations' size with zeros, which no environment could beat."""
    from shelem_env import VectorEnv

    observations = VectorEnv(game, FEW).reset().observation
    while True:
        observations.fill(0)
        yield FEW


def pgx_tables():
    """Compiled whole, with the choice of moves and the restarts, as Pgx's own benchmark is."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(PGX_GAME)

    @jax.jit
    def step(states, key):
        key, choosing, dealing = jax.random.split(key, 3)
        actions = act_randomly(choosing, states.legal_action_mask)
        keys = jax.random.split(dealing, FEW)
        return jax.vmap(auto_reset(env.step, env.init))(states, actions, keys), key

    key = jax.random.key(0)
    states = jax.jit(jax.vmap(env.init))(jax.random.split(key, FEW))
    while True:
        states, key = jax.block_until_ready(step(states, key))
        yield FEW


def warmed(contestant):
    for _ in range(100):  # to compile, and to let the tables drift out of step
        next(contestant)
    return contestant


def rate(contestant, seconds, clock):
    decisions, start = 0, CLOCKS[clock]()
    while (spent := CLOCKS[clock]() - start) < seconds:
        decisions += sum(next(contestant) for _ in range(4))
    return decisions / spent


def print_table(*rows):
    lines = [rows[0], ["---"] + ["--:"] * (len(rows[0]) - 1), *rows[1:]]
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


def race(title, contestants, arguments):
    """Print each rate, and its ratio to the first contestant's in the same round."""
    contestants = {name: warmed(contestant) for name, contestant in contestants.items()}
    rates = np.array(
        [
            [rate(each, arguments.seconds, arguments.clock) for each in contestants.values()]
            for _ in range(arguments.rounds)
        ]
    )
    columns = contestants, np.median(rates, axis=0), np.median(rates / rates[:, :1], axis=0)
    print_table(
        [title, "Decisions a second", "Ratio to the first row"],
        *([name, f"{n:,.0f}", f"{ratio:.3g}×"] for name, n, ratio in zip(*columns, strict=True)),
    )


def one_table(arguments):
    import pettingzoo
    from shimmy import OpenSpielCompatibilityV0

    shimmy = OpenSpielCompatibilityV0(game_name="spades")
    contestants = {"OpenSpiel's spades, bare": spades()}
    contestants |= {f"{name}, `agent_iter`": our_loop(game) for name, game in GAMES.items()}
    contestants["OpenSpiel's spades through Shimmy"] = agent_iter(shimmy, masks_in_info=True)
    for name in CLASSIC:
        env = pettingzoo.make("aec", "classic/" + name.replace("_v", "-v"))
        contestants[f"PettingZoo's `{name}`"] = agent_iter(env)
    race("One table", contestants, arguments)


def many_tables(arguments):
    contestants = {f"Pgx's `{PGX_GAME}`, {FEW:,} tables": pgx_tables()}
    for name, game in GAMES.items():
        contestants |= {f"{name}, {key}": vector(game, **each) for key, each in TABLES.items()}
        contestants[f"{name}, writing {FEW:,} observations alone"] = writing_alone(game)
    race("Many tables", contestants, arguments)


def two_threads(arguments):
    for name, game in GAMES.items():
        contestants = {f"Threads: {n}": vector(game, MANY, threads=n) for n in (1, 2)}
        race(f"{name}, {MANY:,} tables", contestants, arguments)


def first_move_seconds(**environment):
    start = time.perf_counter()
    command = [sys.executable, "-c", FIRST_MOVE]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - start


def memory_and_start(arguments):
    for name, game in GAMES.items():
        tracemalloc.start()
        next(vector(game, MANY))
        print(f"{name}: {tracemalloc.get_traced_memory()[1] / MANY / 1024:.1f} KB a table")
        tracemalloc.stop()
    warm = statistics.median(first_move_seconds() for _ in range(3))
    print(f"Import and a first move: {warm:.2f} s")
    if arguments.cold:
        with tempfile.TemporaryDirectory() as empty:
            print(f"On the first run: {first_move_seconds(NUMBA_CACHE_DIR=empty):.1f} s")


@contextmanager
def one_core():
    """JAX would otherwise use every core. Only Linux lets a process be pinned."""
    with ExitStack() as stack:
        if hasattr(os, "sched_setaffinity"):
            stack.callback(os.sched_setaffinity, 0, cores := os.sched_getaffinity(0))
            os.sched_setaffinity(0, {max(cores)})
        yield


def import_from(folder):
    sys.path.insert(0, str(folder))
    import shelem_env

    assert Path(shelem_env.__file__).parents[1] == folder, "another copy was imported first"


@cache
def our_contestant(game, row):
    return warmed(vector(game, **TABLES[row]) if row in TABLES else our_loop(game))


def our_rate(game, row, seconds, clock):
    return rate(our_contestant(game, row), seconds, clock)


def against_release(arguments):
    """Each version runs in a process of its own, and the two take turns."""
    context, rows = multiprocessing.get_context("spawn"), ["`agent_iter`", *TABLES]
    with ExitStack() as stack:
        versions = [
            stack.enter_context(ProcessPoolExecutor(1, context, import_from, [folder.resolve()]))
            for folder in (Path(__file__).parent.parent, arguments.release)
        ]

        def ratio(game, row):
            job = our_rate, game, row, arguments.seconds, arguments.clock
            ours, theirs = (version.submit(*job).result() for version in versions)
            return ours / theirs

        def median(game, row):
            return f"{statistics.median(ratio(game, row) for _ in range(arguments.rounds)):.2f}×"

        print_table(
            ["Ratio to the release", *GAMES],
            *([row, *(median(game, row) for game in GAMES.values())] for row in rows),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=0.3, help="a contestant's time a round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--clock",
        choices=CLOCKS,
        default="wall",
        help="cpu is steadier on a busy machine, but cannot show the gain from threads",
    )
    parser.add_argument("--trainer", action="store_true", help="also train, beside MaskablePPO")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--cold", action="store_true", help="also time a first run, which compiles")
    mode.add_argument(
        "--release", type=Path, metavar="FOLDER", help="compare with an installed one"
    )
    arguments = parser.parse_args()
    if arguments.release:
        if not (arguments.release / "shelem_env").is_dir():
            parser.error(f"{arguments.release} holds no shelem_env.")
        against_release(arguments)
        return
    if arguments.clock == "wall":
        two_threads(arguments)
    with one_core():
        one_table(arguments)
        many_tables(arguments)
    memory_and_start(arguments)
    if arguments.trainer:
        import training

        for game in GAMES.values():
            training.beside_a_peer(game)
            training.share_of_peak(game)


if __name__ == "__main__":
    main()
