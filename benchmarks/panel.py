"""The tables of docs/benchmark.md.

    python benchmarks/panel.py diversity GAME [--deals 2000]
    python benchmarks/panel.py scores GAME [BOT...]
    python benchmarks/panel.py levels GAME [--deals 2000]

`diversity` has how often two bots make the same move, and each one's strength and mean bid.
`scores` runs the benchmark, and compares the last two bots deal by deal.
`levels` holds a log's `suggested_level` against measured strength.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from shelem_env import VectorEnv, evaluate, load_bot, tournament
from shelem_env.analysis.logs.summary import sum_up
from shelem_env.bots.levels import LEVELS
from shelem_env.bots.model import VERSIONS
from shelem_env.bots.panel import PANEL
from shelem_env.bots.search.bot import groups_of
from shelem_env.evaluation.benchmark import ROLES, Benchmark
from shelem_env.evaluation.figures import figure, with_span
from shelem_env.evaluation.intervals import estimate

SPECS = {name: f"panel,name={name}" for name in PANEL} | {"neural": "neural"}


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*titles):
    row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def margin(found, game):
    half = (found["ci95"][1] - found["ci95"][0]) / 2
    return f"{figure(found['mean'], game)} ± {figure(half, game)[1:]}"


def choices(game, bots):
    """Positions with two moves that are not equivalent, from each bot's games among its copies."""
    for seed, bot in enumerate(bots):
        tables = VectorEnv(game, 32, seed=seed)
        tables.reset()
        for _ in range(120):
            yield from (view for view in tables.views() if len(set(groups_of(view)) - {-1}) > 1)
            tables.step(tables.bot_actions(bot))


def diversity(game, deals):
    bots = list(map(load_bot, SPECS.values()))
    views = list(choices(game, bots))
    groups = np.array(list(map(groups_of, views)))
    moves = [groups[np.arange(len(views)), bot.act_batch(views)] for bot in bots]
    standings = tournament(game, list(SPECS.values()), deals=deals)
    print(f"{len(views):,} positions, and {deals:,} deals a pair\n")
    heading(game.title(), *SPECS, "Rating", *["As hakem", "Mean bid"] * (game == "shelem"))
    for (name, spec), own in zip(SPECS.items(), moves, strict=True):
        place = standings.bots.index(spec)
        cells = ["" if other is own else f"{np.mean(own == other):.0%}" for other in moves]
        cells.append(margin(standings.ratings[place], game))
        if (habits := standings.statistics[place])["mean_bid"]:
            cells += [
                f"{habits['contracts_won'] / habits['hands']:.0%}",
                f"{habits['mean_bid']:.0f}",
            ]
        row(name, *cells)


def scores(game, specs):
    heading(game.title(), "Role", *PANEL, "all")
    results = []
    for spec in specs:
        benchmark = Benchmark(game, spec)
        benchmark.run(workers=1, tell=lambda _: None)
        for role in ROLES:
            *each, whole = benchmark.scores()[role].values()
            cells = (figure(found["mean"], game) for found in each)
            row(f"`{spec}`", role, *cells, margin(whole, game))
        results.append([np.mean(list(benchmark.results[role].values()), 0) for role in ROLES])
    if len(specs) > 1:
        for role, gains in zip(ROLES, np.subtract(results[-1], results[-2]), strict=True):
            print(f"{role}, over {specs[-2]}: {margin(estimate(gains).as_json(), game)}")


def levels(game, deals):
    def strength(spec):
        return evaluate(game, spec, "neural", deals=deals, seed=1)

    dial = [strength(f"neural,level={name}").mean for name in LEVELS]
    heading(game.title(), "Against `neural`", "Level as strong", "Suggested")
    options = {"name": "neural", "playouts": 0, "worlds": 0, "seed": 0, "workers": 1, "warn": print}
    for spec in ("heuristic", "neural,level=0.5", *list(SPECS.values())[:-1]):
        with tempfile.TemporaryDirectory() as folder:
            evaluate(game, spec, "neural", deals=100, records=(log := Path(folder, "log")))
            players = sum_up(log, load_bot("neural"), **options)["players"]
        [suggested] = (player["suggested_level"] for player in players if player["name"] == spec)
        result = strength(spec)
        equal = np.interp(result.mean, dial, list(LEVELS.values()))
        row(f"`{spec}`", with_span(vars(result), game), f"{equal:.2f}", f"{suggested:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["diversity", "scores", "levels"])
    parser.add_argument("game")
    usual = ["random", "heuristic", *(f"neural,version={version}" for version in VERSIONS)]
    parser.add_argument("bots", nargs="*", default=usual)
    parser.add_argument("--deals", type=int, default=2000)
    arguments = parser.parse_args()
    part = globals()[arguments.part]
    part(arguments.game, arguments.bots if part is scores else arguments.deals)
