"""The network and search at Hokm, against 20 evenly sampled deals a move, each solved by DDS.

python benchmarks/dds_baseline.py --workers 2 --minutes 30    # needs the `bench` extra
"""

import json
import time
from collections import Counter
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer
from endplay import _dds, dds, types
from timed_deals import figure, margin, new_game, play_deals

from shelem_env import action_id, action_text, load_bot

WORLDS = 20
SUITS, RANKS = "SHDC", "AKQJT98765432"


def open_hands(game):
    """DDS's form of a table in mid-play."""
    view = game.view(game.turn)
    hands = [set(map(action_text, game.view(seat).hand)) for seat in range(4)]
    for seat, card in view.trick:
        hands[seat].add(action_text(card))
    text = " ".join(
        ".".join("".join(rank for rank in RANKS if rank + suit in hand) for suit in SUITS)
        for hand in hands
    )
    leader = types.Player(view.trick[0][0] if view.trick else view.seat)
    deal = types.Deal(f"N:{text}", first=leader, trump=types.Denom(SUITS.index(view.trump)))
    for _, card in view.trick:
        deal.play(action_text(card)[::-1])
    return deal


def tricks_by_move(view, seed):
    """Yield (move, tricks that the mover's team then takes) for each move in each sampled deal."""
    if view.phase == "trump":
        for move in view.legal_actions():
            for game in view.sample_games(WORLDS, seed):
                game.play(move)
                solved = dds.solve_board(open_hands(game), dds.solve.SolveMode.OptimalOne)
                yield move, max(tricks for _, tricks in solved)
        return
    for game in view.sample_games(WORLDS, seed):
        for card, tricks in dds.solve_board(open_hands(game)):
            yield action_id(SUITS[card.suit] + card.rank.abbr), tricks


def baseline_move(view, seed):
    """The move that wins most deals, then takes most tricks, then is the lowest card."""
    if len(legal := view.legal_actions()) == 1:
        return legal[0]
    wins, totals = Counter(), Counter()
    for move, tricks in tricks_by_move(view, seed):
        wins[move] += view.tricks[view.seat % 2] + tricks >= 7
        totals[move] += tricks
    return max(legal, key=lambda move: (wins[move], totals[move], -(move % 13)))


@cache
def bot_for(spec, seed):
    _dds.SetMaxThreads(1)
    return load_bot(spec, seed=seed)


def play_deal(specs, seed, number):
    """Each bot's points a hand against the baseline, as each team in turn."""
    started, results = time.process_time(), dict.fromkeys(specs, 0)

    @cache  # the bots' games share their openings, which are the costliest to solve
    def baseline(view):
        return baseline_move(view, hash((seed, number, *view.to_array().tolist())) % 2**53)

    for spec in specs:
        bot = bot_for(spec, seed)
        for team in range(2):
            game = new_game("hokm", seed, number)
            while not game.is_over:
                game.play((bot.act if game.turn % 2 == team else baseline)(game.view(game.turn)))
            results[spec] += margin(game, team) / 2
    return {"number": number, "results": results, "seconds": time.process_time() - started}


def main(
    bot: Annotated[list[str], typer.Option(help="Repeat for each bot.")] = ["neural", "search"],  # noqa: B006
    deals: Annotated[int, typer.Option(min=1, help="The most to play.")] = 100_000,
    minutes: Annotated[float, typer.Option(min=0.01, help="No deal starts after this.")] = 60,
    workers: Annotated[int, typer.Option(min=1)] = 1,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    out: Annotated[Path | None, typer.Option(help="Write each deal's results as JSON.")] = None,
):
    """Score bots at Hokm against 20 sampled deals a move, each solved by DDS."""
    played = []
    for deal in play_deals(partial(play_deal, bot, seed), deals, workers, minutes):
        played.append(deal)
        if out:
            out.write_text(json.dumps({"format": 1, "seed": seed, "deals": played}))
    seconds = sum(deal["seconds"] for deal in played) / len(played)
    print(f"{len(played)} duplicate deals, {seconds:.1f} CPU seconds each; points a hand (95%):")
    for spec in bot:
        print(f"  {spec}: {figure([deal['results'][spec] for deal in played], 'hokm')}")


if __name__ == "__main__":
    typer.run(main)
