"""How strong a network is: the figures in the model cards.

python benchmarks/strength.py hokm hands matches partnered --opponent heuristic
python benchmarks/strength.py shelem silly playouts variants scores auctions
python benchmarks/strength.py hokm hands --rule players=3 --opponent neural,version=2
"""

import argparse
import json
from collections import defaultdict

import numpy as np
from scipy import stats

from shelem_env import Game, VectorEnv, evaluate, load_bot
from shelem_env.bots.levels import LEVELS
from shelem_env.bots.model import Model, variant_name
from shelem_env.bots.neural import NeuralBot
from shelem_env.cli.options import parse_rules
from shelem_env.engine.drivers.batch import SHELEM_REWARD_UNIT
from shelem_env.engine.heuristic.blunders import find_silly
from shelem_env.engine.heuristic.sense import SILLY
from shelem_env.rules import GAMES, make_rules
from shelem_env.view import known_by

SEED = 20_261_227
"""Used for no training and no choice between models."""
VARIANTS = [("hokm", {}), ("shelem", {}), ("shelem", {"jokers": True})]
VARIANTS += [("hokm", {"players": 3}), ("hokm", {"players": 2})]
MODELS = {variant_name(rules := make_rules(*each)): rules for each in VARIANTS}


def show(name, result):
    low, high = result.ci95
    print(f"{name}: {result.mean:+.3f} ({low:+.3f} to {high:+.3f}), n={len(result.results)}")


def contest(args, first, second, rules=None, **size):
    size = size or {"deals": args.deals}
    return evaluate(rules or args.rules, first, second, seed=SEED, workers=args.workers, **size)


def hands(args):
    show("points a hand", contest(args, args.bot, args.opponent))


def matches(args):
    show("matches won", contest(args, args.bot, args.opponent, matches=args.deals // 10))


def partnered(args):
    show("partnered with it", contest(args, (args.bot, args.opponent), args.opponent))


def silly(args):
    """Per 1,000 chances, over 4,000 hands in which the bot takes every seat."""
    for spec in (args.opponent, *(f"{args.bot},level={level}" for level in LEVELS)):
        bot, tables = load_bot(spec, seed=SEED), VectorEnv(args.rules, 500, seed=SEED)
        (chances, found), hands = np.zeros((2, len(SILLY)), np.int64), 0
        tables.reset()
        while hands < 4000:
            views = tables.views()
            actions = np.array(bot.act_batch(views))
            find_silly(known_by(views), actions, chances, found)
            hands += tables.step(actions).done.sum()
        kinds = (each for each in zip(SILLY, found, chances, strict=True) if each[2])
        print(
            spec,
            *(f"  {name}: {1000 * n / of:.1f} ({n} of {of})" for name, n, of in kinds),
            sep="\n",
        )


def kinds_of(known, actions):
    chances, found = np.zeros((2, len(SILLY)), np.int64)
    find_silly(known, np.asarray(actions, np.int64), chances, found)
    return {SILLY[kind] for kind in found.nonzero()[0]}


def playouts(args, live=500, most=2000):
    """What the remaining silly moves gain over the likeliest move that is not of their kind.

    Each case is copied to two spare tables, where the bot plays its real deal out both ways.
    """
    bot, cases, hands = load_bot(args.bot), [], 0
    tables = VectorEnv(args.rules, live + 2 * most, seed=SEED, observation=None)
    playing, moves = np.arange(tables.num_envs) < live, np.zeros(tables.num_envs, np.int64)
    tables.reset()
    while hands < 4 * args.deals and len(cases) < most:
        actions, known = tables.bot_actions(bot, playing), tables._known(np.arange(live))
        suspects = (
            i
            for start in range(0, live, 25)
            if kinds_of(known[start : start + 25], actions[start : start + 25])
            for i in range(start, start + 25)
        )
        for i in suspects:
            for kind in kinds_of(known[i : i + 1], actions[i : i + 1]):
                [view] = tables.views([i])
                policy, spare = bot.policy(view), live + 2 * len(cases) + np.arange(2)
                others = [move for move in policy if kind not in kinds_of(view._known, [move])]
                if others and len(cases) < most:
                    tables.copy_tables([i], spare)
                    moves[spare] = actions[i], max(others, key=policy.get)
                    cases.append((kind, view.seat, spare))
        hands += tables.step(actions, playing).done.sum()
    playing, rewards = ~playing & (np.arange(tables.num_envs) < live + 2 * len(cases)), 0
    while playing.any():
        batch = tables.step(moves, playing)
        rewards, playing = rewards + batch.rewards, playing & ~batch.done
        moves = tables.bot_actions(bot, playing)
    gains, unit = defaultdict(list), SHELEM_REWARD_UNIT if args.game == "shelem" else 1
    for kind, seat, spare in cases:
        gains[kind].append(unit * np.subtract(*rewards[spare, seat]))
    for kind, each in gains.items():
        margin = stats.t.ppf(0.975, len(each) - 1) * stats.sem(each)
        print(f"{kind}: {np.mean(each):+.3f} ± {margin:.3f} a case, {len(each)} in {hands} hands")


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
    for level in ("hard", "beginner"):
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


def main():
    parts = (hands, matches, partnered, silly, playouts, variants, scores, auctions)
    parts = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--bot", default="neural")
    parser.add_argument("--opponent", default="heuristic")
    parser.add_argument("--rule", action="append", metavar="KEY=VALUE")
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--workers", type=int, default=1)
    args = parser.parse_args()
    args.rules = parse_rules(args.game, args.rule)
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
