"""The bot that checks its network's doubtful moves by playing them out."""

import math
import time
import zlib
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.rules.state import Integers, Records
from ...engine.search.playouts import group_of_each
from ...errors import quote
from ...game import check_seed
from ...rules import Rules
from ...view import View
from ..base import Bot
from ..model import Model
from ..neural import ModelBot
from .evidence import Evidence
from .playouts import Playouts

DEFAULT_WORLDS, MAX_WORLDS = 192, 16_384
MIN_SECONDS, MAX_SECONDS = 0.001, 600
FIRST_ROUND, LARGEST_ROUND = 32, 512
SEARCHED_CARDS = {"hokm": 9, "shelem": 7}
"""Calls, and cards played from a larger hand, are the network's. Their play-outs are long and
noisy, and depend most on how the others play."""
SCREEN = 24
"""Weighing a deal costs more than playing it out, so a look at some unweighed deals comes first:
it often shows that the choice no longer matters."""
MAX_CANDIDATES = 4
SEARCH_OPTIONS = ("worlds", "model", "seconds", "version")


def groups_of(view: View) -> Integers:
    """By action id: the one move that stands for all its equivalents, or -1 if it is illegal."""
    groups = np.empty(view.rules.num_actions, np.int64)
    group_of_each(view._known, groups[None])
    return groups


def ranked_moves(model: Model, view: View) -> tuple[Integers, NDArray[Any]]:
    """The distinct moves with their probabilities: the network's own, then the likeliest first."""
    groups = groups_of(view)
    policy, action = model.ask(view._known, "probabilities", "action")
    moves = np.unique(groups[groups >= 0])
    chances = (groups == moves[:, None]) @ policy[0, : len(groups)].astype(np.float64)
    is_own = moves == groups[action[0]]
    order = np.lexsort((-chances, ~is_own))
    return np.where(is_own, action[0], moves)[order], chances[order]


class SearchBot(ModelBot):
    """Searches with `model`, or without one the shipped network for each view's rules.

    It keeps nothing between moves, so that several threads may share it, and without a time cap a
    move depends on the seed and the view alone.
    """

    def __init__(
        self,
        model: Model | None = None,
        *,
        worlds: int | None = None,
        seconds: float = math.inf,
        version: str | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(model, seed, version)
        self.worlds, self.seconds = worlds, seconds

    def reseed(self, seed: int | None) -> None:
        self._seed = check_seed(None) if seed is None else seed

    def choose(self, rules: Rules, known: Records) -> Integers:
        model = self.model_for(rules)
        views = (View(rules, known[i : i + 1]) for i in range(len(known)))
        return np.array([self._search(model, view) for view in views], np.int64)

    def _search(self, model: Model, view: View) -> int:
        deadline = time.perf_counter() + self.seconds
        left = self.worlds or DEFAULT_WORLDS
        moves, probabilities = ranked_moves(model, view)
        is_late = view.phase == "play" and len(view.hand) <= SEARCHED_CARDS[view.rules.game]
        if len(moves) == 1 or not is_late:
            return int(moves[0])
        evidence, size = Evidence(view, probabilities[:MAX_CANDIDATES]), FIRST_ROUND
        if len(tried := evidence.worth_testing(left)) == 1:
            return int(moves[0])
        playouts = Playouts(model, view, view_rng(self._seed, view))
        with suppress(TimeoutError):
            evidence.screen(tried, playouts.glance(moves[tried], min(SCREEN, left), deadline))
            while len(tried := evidence.worth_testing(left)) > 1:
                _, worths, weights = playouts.sample(moves[tried], min(size, left), deadline)
                evidence.add(tried, worths, weights)
                left, size = max(left - size, 0), min(2 * size, LARGEST_ROUND)
        return int(moves[evidence.best()])


def view_rng(seed: int, view: View, trial: int = 0) -> np.random.Generator:
    """Random numbers that depend on nothing but a seed and a view."""
    return np.random.default_rng([seed, trial, zlib.crc32(view.to_array().astype("<i4").tobytes())])


def _number(name: str, text: str, kind: type[float], low: float, high: float) -> Any:
    try:
        value = kind(text)
    except ValueError:
        value = math.nan
    if not low <= value <= high:
        what = "a whole number" if kind is int else "a number"
        raise ValueError(f"search's {name} must be {what} from {low} to {high}, not {quote(text)}.")
    return value


def search_bot(options: dict[str, str], seed: int | None) -> Bot:
    """The bot for the spec "search,worlds=64,model=my.onnx,seconds=0.5"."""
    worlds, seconds = None, math.inf
    if "worlds" in options:
        worlds = _number("worlds", options["worlds"], int, 1, MAX_WORLDS)
    if "seconds" in options:
        seconds = _number("seconds", options["seconds"], float, MIN_SECONDS, MAX_SECONDS)
    if {"model", "version"} <= options.keys():
        raise ValueError("search's version picks a shipped model, so it cannot go with model.")
    model = Model(options["model"]) if "model" in options else None
    return SearchBot(
        model, worlds=worlds, seconds=seconds, version=options.get("version"), seed=seed
    )
