"""Decisions a second under random legal play, with observation and mask, beside OpenSpiel.

    python benchmarks/speed.py [--seconds 0.3] [--rounds 5] [--clock wall|cpu] [--cold]

Needs the `bench` extra. Every rate includes choosing the moves and dealing new hands. The
contestants take turns in short rounds, and each figure is a median over the rounds.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc

import numba
import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

from shelem_env import VectorEnv, hokm_v0, shelem_v0

GAMES = {
    "Shelem": ("shelem", {}),
    "Hokm": ("hokm", {}),
    "Shelem, jokers": ("shelem", {"jokers": True}),
    "Hokm, three players": ("hokm", {"players": 3}),
    "Hokm, two players": ("hokm", {"players": 2}),
}
FEW, MANY = 1_024, 10_240
TABLES = {
    f"{FEW:,} tables": {"num_envs": FEW},
    "two threads": {"num_envs": FEW, "threads": 2},
    "int8": {"num_envs": FEW, "observation": "int8"},
    "no observation": {"num_envs": FEW, "observation": None},
    f"{MANY:,} tables": {"num_envs": MANY},
    "on two threads": {"num_envs": MANY, "threads": 2},
    "as int8": {"num_envs": MANY, "observation": "int8"},
}
FIRST_MOVE = "import shelem_env; g = shelem_env.Game('shelem'); g.play(g.legal_actions()[0])"


def spades():
    """Each contestant is a generator that plays a little and yields its count of decisions.

    OpenSpiel deals through 52 chance moves, which are not decisions. They are made with one
    shuffle, the quickest way that we know, and the legal actions come as its cheap list.
    """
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


def agent_iter(name, options):
    env, uniform = {"shelem": shelem_v0, "hokm": hokm_v0}[name].env(**options), random.random
    while True:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            legal = observation["action_mask"].nonzero()[0]
            env.step(legal[int(uniform() * len(legal))])
            decisions += 1
        yield decisions


@numba.njit(nogil=True)
def choose(masks, orders, picks, actions):
    """The legal action that comes last in a random order. NumPy would take longer than a step."""
    for i in range(len(masks)):
        mask, order, best = masks[i], orders[picks[i]], np.int16(0)
        for action in range(len(mask)):
            best = max(best, np.int16(order[action] * mask[action]))
        actions[i] = best & 127


def vector(name, num_envs, **keywords):
    tables = VectorEnv(name, num_envs, seed=0, **keywords)
    batch, rng, actions = tables.reset(), np.random.default_rng(0), np.empty(num_envs, np.int64)
    ids = np.tile(np.arange(tables.rules.num_actions, dtype=np.int16), (256, 1))
    orders = rng.permuted(ids, axis=1) << 7 | ids
    while True:
        choose(batch.action_mask, orders, rng.integers(256, size=num_envs, dtype=np.uint8), actions)
        batch = tables.step(actions)
        yield num_envs


def rate(contestant, seconds, clock):
    decisions, start = 0, clock()
    while (spent := clock() - start) < seconds:
        decisions += sum(next(contestant) for _ in range(8))
    return decisions / spent


def table_bytes(name, options):
    tracemalloc.start()
    tables = VectorEnv(name, MANY, **options)
    tables.step(tables.reset().action_mask.argmax(axis=1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / MANY


def first_move_seconds(**environment):
    start = time.perf_counter()
    command = [sys.executable, "-c", FIRST_MOVE]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - start


def measure(name, options, clock, seconds, rounds):
    """One row of the report. Each ratio is to a rate from the same round."""
    contestants = {"spades": spades(), "agent_iter": agent_iter(name, options)}
    contestants |= {key: vector(name, **options, **keywords) for key, keywords in TABLES.items()}
    for contestant in contestants.values():
        for _ in range(100):  # compile, and let the tables drift out of step
            next(contestant)
    runs = [
        {key: rate(each, seconds, clock) for key, each in contestants.items()}
        for _ in range(rounds)
    ]

    def ratio(key):
        return statistics.median(run[key] / run["spades"] for run in runs)

    return {
        "Spades a second": f"{statistics.median(run['spades'] for run in runs):,.0f}",
        "agent_iter": f"{ratio('agent_iter'):.2f}×",
        **{key: f"{ratio(key):.1f}×" for key in TABLES},
        "KB a table": f"{table_bytes(name, options) / 1024:.1f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=0.3, help="a contestant's time a round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--clock",
        choices=("wall", "cpu"),
        default="wall",
        help="cpu is steadier on a busy machine, but hides the gain from threads",
    )
    parser.add_argument("--cold", action="store_true", help="also time a first run, which compiles")
    arguments = parser.parse_args()
    clock = time.perf_counter if arguments.clock == "wall" else time.process_time
    for number, (label, (name, options)) in enumerate(GAMES.items()):
        row = {"Game": label, **measure(name, options, clock, arguments.seconds, arguments.rounds)}
        if number == 0:
            print("|", " | ".join(row), "|\n|---" + "|--:" * (len(row) - 1) + "|")
        print("|", " | ".join(row.values()), "|", flush=True)
    warm = statistics.median(first_move_seconds() for _ in range(3))
    print(f"\nImport and a first move: {warm:.2f} s")
    if arguments.cold:
        with tempfile.TemporaryDirectory() as empty:
            print(f"On the first run: {first_move_seconds(NUMBA_CACHE_DIR=empty):.1f} s")


if __name__ == "__main__":
    main()
