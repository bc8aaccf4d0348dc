"""How strong a network is: the figures in the model cards.

python benchmarks/strength.py hokm hands matches partnered --opponent heuristic
python benchmarks/strength.py shelem levels variants scores auctions latency
"""

import argparse
import json
import time

import numpy as np

from shelem_env import Game, evaluate, load_bot
from shelem_env.bots.model import Model
from shelem_env.bots.neural import NeuralBot
from shelem_env.rules import GAMES, make_rules

SEED = 20_261_225
"""Used for no training and no choice between models."""


def show(name, result):
    low, high = result.ci95
    print(f"{name}: {result.mean:+.3f} ({low:+.3f} to {high:+.3f}), n={len(result.results)}")


def contest(args, first, second, rules=None, **size):
    size = size or {"deals": args.deals}
    return evaluate(rules or args.game, first, second, seed=SEED, workers=args.workers, **size)


def hands(args):
    show("points a hand", contest(args, args.bot, args.opponent))


def matches(args):
    show("matches won", contest(args, args.bot, args.opponent, matches=args.deals // 10))


def partnered(args):
    show("partnered with it", contest(args, (args.bot, args.opponent), args.opponent))


def levels(args):
    hard, medium, easy = (f"{args.bot},level={level}" for level in ("hard", "medium", "easy"))
    show("medium against hard", contest(args, medium, hard))
    show("easy against medium", contest(args, easy, medium))
    for name, bot in (("medium", medium), ("easy", easy)):
        show(f"{name} against {args.opponent}", contest(args, bot, args.opponent))


def variants(args):
    """Each house rule alone, and then all together with each deck and number of players."""
    choices = GAMES[args.game].choices()
    apart = "jokers" if args.game == "shelem" else "players"
    every = {name: values[-1] for name, values in choices.items() if name != apart}
    options = [{}, *({name: value} for name in choices for value in choices[name][1:])]
    options += [every | {apart: value} for value in choices[apart]]
    for rules in dict.fromkeys(make_rules(args.game, each) for each in options):
        show(json.dumps(rules.options()), contest(args, args.bot, args.opponent, rules))


class ScoreBlind(Model):
    """A model that is always told that the totals are nought."""

    def ask(self, known, *outputs):
        known = known.copy()
        known["public"]["scores"] = 0
        return super().ask(known, *outputs)


def scores(args):
    """What seeing the totals is worth near the end of a match."""
    rules, rng = make_rules(args.game), np.random.default_rng(SEED)
    drawn = np.arange(900, 1165, 5) if args.game == "shelem" else np.arange(3, 7)
    totals = rng.choice(drawn, (args.deals, 2)).tolist()
    blind = NeuralBot(ScoreBlind(load_bot(args.bot).model_for(rules).path))
    result = evaluate(rules, args.bot, blind, matches=args.deals, scores=totals, seed=SEED)
    show("matches won against itself without the totals", result)


def auctions(args):
    """Seat 0 speaks first. Some calls are forced, and the network makes the rest."""
    cases = {
        "nothing forced": ((0, 0), []),
        "an opening 150": ((0, 0), ["bid:150"]),
        "a partner's jump to 140": ((0, 0), ["bid:100", "bid:105", "bid:140"]),
        "team 0 far behind, team 1 needs 105": ((700, 1060), []),
        "team 0 far ahead, needs 25": ((1140, 700), []),
    }
    for level in ("hard", "easy"):
        bot = load_bot(f"{args.bot},level={level}", seed=SEED)
        for name, (totals, forced) in cases.items():
            games = [
                Game("shelem", seed=SEED + i, dealer=3, scores=totals, max_hands=1)
                for i in range(args.deals // 5)
            ]
            for game in games:
                for call in forced:
                    game.play(call)
            while bidding := [game for game in games if game.phase == "bid"]:
                moves = bot.act_batch(game.view(game.turn) for game in bidding)
                for game, move in zip(bidding, moves, strict=True):
                    game.play(move)
            views = [game.view(0) for game in games if game.hakem is not None]
            bids = np.array([view.bid for view in views])
            declares = np.mean([view.hakem % 2 == 0 for view in views])
            print(
                f"{level}, {name}: mean contract {bids.mean():.1f}, {np.mean(bids == 165):.1%} "
                f"are 165, team 0 declares {declares:.1%}, {len(games) - len(views)} thrown in "
                f"of {len(games)}"
            )


def latency(args):
    bot, game, views = load_bot(args.bot), Game(args.game, seed=SEED, max_hands=20), []
    while not game.is_over:
        views.append(game.view(game.turn))
        game.play(bot.act(views[-1]))
    start = time.process_time()
    for view in views:
        bot.act(view)
    alone = time.process_time()
    bot.act_batch(views)
    each, batched = (alone - start) / len(views), (time.process_time() - alone) / len(views)
    size = bot.model_for(game.rules).path.stat().st_size
    print(f"{size / 1e6:.2f} MB, {each * 1e3:.2f} ms a decision, {batched * 1e6:.0f} µs in batches")


def main():
    parts = (hands, matches, partnered, levels, variants, scores, auctions, latency)
    parts = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--bot", default="neural")
    parser.add_argument("--opponent", default="heuristic")
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--workers", type=int, default=1)
    args = parser.parse_args()
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
