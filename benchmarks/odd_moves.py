"""How often a bot makes a move that a player would question, with no list of kinds.

    python benchmarks/odd_moves.py hokm neural neural,version=2 [--cases 500]

A *departure* is a move that is neither the heuristic's nor equivalent to it. Both moves are played
out in the same sampled deals by a fixed referee. The departure is *odd* if it gains nothing on
average. A *weak bid* is made with no ace or joker, no suit over four cards and a
partner who has passed. Such bids are played out against passing. The bot takes every seat.
"""

import argparse

import numpy as np
from scipy import stats
from strength import SEED
from timed_deals import figure

from shelem_env import VectorEnv, action_id, load_bot
from shelem_env.cli.options import parse_rules
from shelem_env.engine.drivers.batch import SHELEM_REWARD_UNIT
from shelem_env.engine.drivers.selfplay import weakest_equals
from shelem_env.view import known_by

REFEREE, DEALS, TABLES, STEPS = "neural,version=2", 128, 200, 200
PASS = action_id("pass")


def decisions(rules, bot, seed):
    """Views of the bot's own hands, with its move and the heuristic's."""
    tables, heuristic = VectorEnv(rules, TABLES, seed=seed, observation=None), load_bot("heuristic")
    tables.reset()
    for _ in range(STEPS):
        views = tables.views()
        moves = np.array([bot.act_batch(views), heuristic.act_batch(views)])
        tables.step(moves[0])
        for each in moves:
            weakest_equals(known_by(views), each)
        yield from zip(views, moves.T, strict=True)


def gains(tables, referee, view, moves, seed):
    """What the first move gains over the second, in each sampled deal."""
    tables.sample(view, range(DEALS), seed=seed, holders=referee.holders(view))
    tables.copy_tables(range(DEALS), range(DEALS, 2 * DEALS))
    actions, playing, rewards = np.repeat(moves, DEALS), np.ones(2 * DEALS, bool), 0
    while playing.any():
        batch = tables.step(actions, playing)
        rewards, playing = rewards + batch.rewards[:, view.seat], playing & ~batch.done
        actions = tables.bot_actions(referee, playing)
    return rewards[:DEALS] - rewards[DEALS:]


def is_weak(view):
    hand = np.array(view.hand)
    has_passed = ((view.seat + 2) % 4, PASS) in view.history
    is_poor = (hand % 13 != 12).all() and hand.max() < 52 and np.bincount(hand // 13).max() <= 4
    return has_passed and is_poor and len(view.legal_actions()) > 1


def share(count, total):
    low, high = stats.binomtest(int(count), total).proportion_ci()
    return np.array([count / total, low, high])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game")
    parser.add_argument("bots", nargs="+")
    parser.add_argument("--rule", action="append", metavar="KEY=VALUE")
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--seed", type=int, default=SEED)
    args = parser.parse_args()
    rules, referee = parse_rules(args.game, args.rule), load_bot(REFEREE)
    tables = VectorEnv(rules, 2 * DEALS, seed=args.seed, observation=None)
    tables.reset()
    for spec in args.bots:
        made = list(decisions(rules, load_bot(spec, seed=args.seed), args.seed))
        departures = [(view, moves) for view, moves in made if moves[0] != moves[1]]
        drawn = np.random.default_rng(args.seed).permutation(len(departures))[: args.cases]
        each = np.array([gains(tables, referee, *departures[i], int(i)) for i in drawn])
        odd = each.mean(1) <= 0
        rate = 1000 * len(departures) / len(made)
        line = "{:.0f} ({:.0f} to {:.0f})".format(*rate * share(odd.sum(), len(odd)))
        print(f"{spec}: {rate:.0f} departures in 1,000 moves, {line} of them odd")
        weak = [(view, moves[0]) for view, moves in made if view.phase == "bid" and is_weak(view)]
        bids = [(view, (move, PASS)) for view, move in weak if move != PASS]
        if weak:
            line = "{:.0%} ({:.0%} to {:.0%})".format(*share(len(bids), len(weak)))
            print(f"  weak bids: {line} of {len(weak)} chances")
        if bids:
            each = np.array([gains(tables, referee, *bid, i).mean() for i, bid in enumerate(bids)])
            print(f"  each gains {figure(SHELEM_REWARD_UNIT * each, args.game)} over passing")


if __name__ == "__main__":
    main()
