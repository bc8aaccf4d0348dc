"""Search against the network that it uses, on duplicate deals.

python benchmarks/search.py run hokm --workers 10 --minutes 8 --out hokm.json
python benchmarks/search.py report hokm*.json --plot budget.png
"""

import hashlib
import json
import resource
import sys
import time
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from luck import luck
from timed_deals import figure, margin, mean_and_half, new_game, play_deals

from shelem_env import load_bot
from shelem_env.bots.model import Model, shipped_model
from shelem_env.bots.search.bot import DEFAULT_WORLDS
from shelem_env.rules import make_rules

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)


@cache
def players(game, path, worlds, seed):
    """The model and its two bots, with every kernel compiled before any move is timed."""
    warm_up, table = load_bot(f"search,model={path},worlds=16", seed=0), new_game(game, 0, 0)
    while not table.is_over:
        table.play(warm_up.act(table.view(table.turn)))
    search = load_bot(f"search,model={path},worlds={worlds}", seed=seed)
    return Model(path), load_bot(path), search


def play_deal(game, path, worlds, seed, number):
    """One deal, with search as each team in turn. Results are points a hand."""
    model, network, search = players(game, path, worlds, seed)
    rng = np.random.default_rng([seed, number])
    deal = {"number": number, "plain": 0, "moves": 0, "choices": 0, "seconds": 0, "slowest": 0}
    deal["departures"], lucky = [], 0
    for team in range(2):
        table = new_game(game, seed, number)
        while not table.is_over:
            view = table.view(table.turn)
            move = usual = network.act(view)
            if view.seat % 2 == team:
                started = time.process_time()
                move = search.act(view)
                seconds = time.process_time() - started
                deal["seconds"] += seconds
                deal["slowest"] = max(deal["slowest"], seconds)
                deal["moves"] += 1
                deal["choices"] += len(view.legal_actions()) > 1
            if move != usual:
                lucky += luck(model, table, (team, team + 2), move, usual, rng) / 2
                deal["departures"].append(view.phase)
            table.play(move)
        deal["plain"] += margin(table, team) / 2
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return deal | {"without_luck": deal["plain"] - lucky, "megabytes": megabytes}


def column(deals, name):
    return [deal[name] for deal in deals]


def milliseconds(deals, per="moves"):
    return 1000 * sum(column(deals, "seconds")) / sum(column(deals, per))


def summary(game, model, worlds, deals):
    departures = sum(map(len, column(deals, "departures"))) / (2 * len(deals))
    return (
        f"{game}, {model}, worlds={worlds}, {len(deals)} duplicate deals\n"
        f"  points a hand (95%): {figure(column(deals, 'plain'), game)}; "
        f"with luck taken out {figure(column(deals, 'without_luck'), game)}\n"
        f"  CPU ms a move: {milliseconds(deals):.0f}; "
        f"unforced {milliseconds(deals, 'choices'):.0f}; "
        f"slowest {1000 * max(column(deals, 'slowest')):.0f}\n"
        f"  departures a hand: {departures:.2f}; peak {max(column(deals, 'megabytes')):.0f} MB"
    )


@app.command()
def run(
    game: str,
    out: Annotated[Path | None, typer.Option(help="Write each deal's results as JSON.")] = None,
    model: Annotated[Path | None, typer.Option(help="By default the shipped one.")] = None,
    worlds: Annotated[int | None, typer.Option(help="Search's budget, if not its own.")] = None,
    deals: Annotated[int, typer.Option(min=1, help="The most to play.")] = 100_000,
    minutes: Annotated[float, typer.Option(min=0.01, help="No deal starts after this.")] = 60,
    workers: Annotated[int, typer.Option(min=1)] = 1,
    seed: Annotated[int, typer.Option(min=0, help="Runs to be pooled need different ones.")] = 1,
):
    """Play deals, and print the result."""
    rules = make_rules(game)
    worlds = worlds or DEFAULT_WORLDS[rules.game]
    path = (model or shipped_model(rules).path).resolve()
    name = f"{path.name} {hashlib.sha256(path.read_bytes()).hexdigest()[:12]}"
    about = {"format": 1, "game": rules.game, "model": name, "worlds": worlds, "seed": seed}
    players(rules.game, path, worlds, seed)  # compile once, not in every worker
    play, played = partial(play_deal, rules.game, path, worlds, seed), []
    for deal in play_deals(play, deals, workers, minutes):
        played.append(deal)
        if out:
            out.write_text(json.dumps(about | {"deals": played}))
    print(summary(rules.game, name, worlds, played))


@app.command()
def report(
    files: list[Path],
    plot: Annotated[Path | None, typer.Option(help="Draw strength against budget.")] = None,
):
    """Pool the runs that share a game, a model and a budget."""
    pools = defaultdict(dict)
    for about in (json.loads(file.read_text()) for file in files):
        pool = pools[about["game"], about["model"], about["worlds"]]
        pool |= {(about["seed"], deal["number"]): deal for deal in about["deals"]}
    curves = defaultdict(dict)
    for (game, model, worlds), pool in sorted(pools.items()):
        curves[game, model][worlds] = list(pool.values())
        print(summary(game, model, worlds, list(pool.values())))
    if plot:
        draw(curves, plot)


def draw(curves, path):
    from matplotlib.figure import Figure

    picture = Figure(figsize=(4.5 * len(curves), 3.4), layout="constrained")
    panels = picture.subplots(1, len(curves), squeeze=False)[0]
    for axes, ((game, model), budgets) in zip(panels, curves.items(), strict=True):
        costs = [milliseconds(deals) for deals in budgets.values()]
        gains = [mean_and_half(column(deals, "without_luck")) for deals in budgets.values()]
        axes.errorbar(costs, *zip(*gains, strict=True), marker="o", capsize=3)
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.set(xscale="log", title=f"{game.title()}: search against {model.split()[0]}")
        axes.set(ylabel="points a hand, 95% interval", xlabel="worlds, and CPU ms a move")
        labels = [f"{worlds}\n{cost:.0f} ms" for worlds, cost in zip(budgets, costs, strict=True)]
        axes.set_xticks(costs, labels)
        axes.minorticks_off()
    picture.savefig(path, dpi=130)


if __name__ == "__main__":
    app()
