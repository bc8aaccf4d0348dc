"""Trying moves in sampled deals, with the network in every seat."""

import math
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine import playouts
from ..engine.row import ROW_SIZE
from ..engine.sampling import Reals, Wholes
from ..engine.solver import new_solver
from ..engine.state import Records
from ..view import View
from ..worlds import Sampler
from .model import Model
from .stakes import margins, worths

SOLVED_TRICKS = 3
"""The solver finishes a play-out from this many tricks before the end."""


def run_once_each(model: Model, rows: NDArray[np.int32], keys: Wholes, output: str) -> NDArray[Any]:
    """One output of the model, without running equal rows twice."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return model.run(rows[first], output)[0][inverse]


def play_out(
    model: Model,
    worlds: Records,
    moves: Wholes,
    deadline: float = math.inf,
    solved_tricks: int = SOLVED_TRICKS,
) -> Wholes:
    """The hand's scores after each move at each table, [moves, tables, teams]."""
    sizes, solver = worlds["public"]["rules"], new_solver()
    solve_from = int(sizes["hand_size"][0]) - solved_tricks
    states = worlds.take(np.tile(np.arange(len(worlds)), len(moves)))
    live, actions = np.arange(len(states)), np.repeat(moves, len(worlds))
    rows, keys = np.empty((len(states), ROW_SIZE), np.int32), np.empty(len(states), np.int64)
    while waiting := playouts.play_on(states, live, actions, solve_from, *solver, rows, keys):
        if time.perf_counter() > deadline:
            raise TimeoutError
        live = live[:waiting]
        actions = run_once_each(model, rows, keys[:waiting], "action").astype(np.int64)
    return states["result"][:, : sizes["teams"][0]].reshape(len(moves), len(worlds), -1)


class Playouts:
    """The deals that one view allows, and how its moves turn out in them."""

    def __init__(self, model: Model, view: View, rng: np.random.Generator) -> None:
        self._model, self._view, self._rng = model, view, rng
        holders = None
        if "holders" in model.outputs:
            holders = model.run(view.to_array()[None], "holders")[0][0]
        self._sampler = Sampler(view._known, holders)

    def sample(self, moves: Wholes, worlds: int, deadline: float = math.inf) -> tuple[Reals, Reals]:
        """The points and the worth of each move in the same new deals, both [moves, worlds]."""
        placings, _ = self._sampler.placings(worlds, self._rng)
        placings, inverse = np.unique(placings, axis=0, return_inverse=True)
        states = self._sampler.tables(placings, self._rng)
        results = play_out(self._model, states, moves, deadline)[:, inverse.ravel()]
        rules, team = self._view.rules, self._view.seat % self._view.rules.teams
        return margins(rules, results, team), worths(rules, self._view.scores, results, team)
