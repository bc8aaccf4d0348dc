"""The search bot. Nothing here depends on how well the shipped networks play."""

import copy
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from shelem_env import Game, HokmRules, ShelemRules, load_bot
from shelem_env.bots.model import shipped_model
from shelem_env.bots.search.bot import SearchBot
from shelem_env.bots.search.evidence import Evidence
from shelem_env.bots.search.playouts import Playouts, play_out
from shelem_env.bots.search.stakes import worths
from shelem_env.formats.arrays import masks_of
from support import ROOT, VARIANTS, mover_views, positions

each_variant = pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)
HOKM, SHELEM = VARIANTS["hokm"], VARIANTS["shelem"]


class Undecided:
    """A model with no `holders` or `value`: all moves are as likely, and it makes the first."""

    outputs = frozenset({"probabilities", "action"})

    def __init__(self, rules):
        self.rules, self.rows = rules, 0

    def check(self, rules):
        pass

    def ask(self, known, *outputs):
        self.rows += len(known)
        legal = masks_of(self.rules, known) > 0
        made = {"probabilities": legal / legal.sum(1, keepdims=True), "action": legal.argmax(1)}
        return [made[name] for name in outputs]


def first_lead_from_eight_cards(rules):
    return next(view for view in mover_views(rules, [0]) if len(view.hand) == 8)


def one_of_each_phase(rules, seed=1):
    """The last decision of each phase before the play, and two in it."""
    games = {}
    for game in positions(rules, seed):
        view = game.view(game.turn)
        if len(view.legal_actions()) > 1:
            games[view.phase, view.phase == "play" and len(view.hand) < 6] = copy.deepcopy(game)
    return list(games.values())


@each_variant
def test_reshuffling_unseen_cards_never_changes_a_seeded_move(rules):
    bot, differences = SearchBot(Undecided(rules), worlds=4, seed=3), []
    for game in one_of_each_phase(rules):
        view = game.view(game.turn)
        move = bot.act(view)
        assert move in view.legal_actions()
        reshuffled = view.sample_games(1, seed=0)[0]
        differences += [reshuffled.view(s).hand != game.view(s).hand for s in range(rules.players)]
        assert SearchBot(Undecided(rules), worlds=4, seed=3).act(reshuffled.view(view.seat)) == move
    assert any(differences)
    assert bot.model_for(rules).rows > 2 * len(differences)  # it did play deals out


@each_variant
def test_a_play_out_ends_as_its_players_would_end_the_hand(rules):
    """At the second table the heuristic plays the opponents' cards."""
    network, heuristic = load_bot("neural"), load_bot("heuristic")
    for start in one_of_each_phase(rules)[::2]:
        move, own = start.legal_actions()[-1], start.view(start.turn)
        tables = start._states.take([0, 0])
        results, _ = play_out(shipped_model(rules), own, tables, np.array([move]))
        for result, opponent in zip(results[0], (network, heuristic), strict=True):
            game = after(start, move)
            while not game.is_over:
                view = game.view(game.turn)
                is_opponents_card = view.phase == "play" and (view.seat - own.seat) % rules.teams
                game.play((opponent if is_opponents_card else network).act(view))
            assert tuple(result) == game.hand_scores[0]


def test_calls_and_early_cards_are_the_networks_own():
    model = Undecided(SHELEM)
    views = [view for view in mover_views(SHELEM, [1]) if len(view.hand) > 9]
    moves = SearchBot(model, seed=0).act_batch(views)
    assert {view.phase for view in views} == {"bid", "bury", "trump", "play"}
    assert (moves, model.rows) == ([view.legal_actions()[0] for view in views], len(views))


@each_variant
def test_the_shipped_network_is_searched_under_every_variant(rules):
    for game in one_of_each_phase(rules)[-2:]:
        view = game.view(game.turn)
        moves, rng = np.array(view.legal_actions()[:2]), np.random.default_rng(0)
        points, worth, weights = Playouts(shipped_model(rules), view, rng).sample(moves, 4)
        assert points.shape == worth.shape == (2, len(weights))
        assert np.isfinite(worth).all()
        assert load_bot("search,worlds=4", seed=0).act(view) in view.legal_actions()


def test_a_move_depends_on_the_seed_and_not_on_order_threads_or_copies():
    views = mover_views(SHELEM, [1])[-28:-12]
    bot = SearchBot(Undecided(SHELEM), worlds=4, seed=1)
    moves = bot.act_batch(views)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(bot.act, views[::-1])) == moves[::-1]
    assert SearchBot(Undecided(SHELEM), worlds=4, seed=2).act_batch(views) != moves
    shipped = load_bot("search,worlds=4", seed=1)
    assert pickle.loads(pickle.dumps(shipped)).act_batch(views[-3:]) == shipped.act_batch(
        views[-3:]
    )


def outcomes(game, team):
    """The best and the worst that can come of a hand, whoever plays what."""
    if game.hand_scores:
        return [game.hand_scores[0][team] - game.hand_scores[0][1 - team]] * 2
    ends = [outcomes(after(game, action), team) for action in game.legal_actions()]
    return [min(low for low, _ in ends), max(high for _, high in ends)]


def after(game, action):
    game = copy.deepcopy(game)
    game.play(action)
    return game


@pytest.mark.parametrize("name", ["hokm", "shelem", "shelem-jokers"])
def test_sure_winners_are_cashed_in_endings(name):
    """Wherever one card does better than the other in every deal, however the rest is played."""
    rules, found = VARIANTS[name], 0
    bots = load_bot("search", seed=0), SearchBot(Undecided(rules), seed=0)
    for game in (game for seed in range(150) for game in positions(rules, seed)):
        view = game.view(game.turn)
        if (
            found == 4
            or view.phase != "play"
            or not len(view.hand) == len(view.legal_actions()) == 2
        ):
            continue
        for good, bad in (view.hand, view.hand[::-1]):
            if all(
                outcomes(after(deal, good), view.seat % 2)[0]
                > outcomes(after(deal, bad), view.seat % 2)[1]
                for seed in range(20)
                for deal in view.sample_games(1, seed)
            ):
                found += 1
                assert [bot.act(view) for bot in bots] == [good, good]
    assert found


def test_a_model_file_without_holders_or_value_is_searched(tmp_path):
    onnx = pytest.importorskip("onnx")
    model = onnx.load(shipped_model(HOKM).path)
    del model.graph.output[2:]
    onnx.save(model, path := tmp_path / "plain.onnx")
    bot, game = load_bot(f"search,worlds=4,model={path}", seed=0), Game("hokm", seed=0, max_hands=1)
    assert bot.model_for(HOKM).outputs == {"probabilities", "action"}
    while not game.is_over:
        game.play(bot.act(game.view(game.turn)))
    assert max(game.scores) > 0
    with pytest.raises(ValueError, match="plays hokm, not shelem"):
        bot.act(mover_views(SHELEM, [0])[0])


def test_the_time_cap_stops_a_search_and_leaves_the_networks_move(monkeypatch):
    view, model, ticks = first_lead_from_eight_cards(HOKM), Undecided(HOKM), iter(range(10**6))
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks))
    assert SearchBot(model, worlds=16_384, seconds=3, seed=0).act(view) == view.legal_actions()[0]
    assert 1 < model.rows < 300


def test_noise_seldom_overrules_a_sure_network_but_a_clear_gain_does():
    view, rng, both = first_lead_from_eight_cards(HOKM), np.random.default_rng(0), np.arange(2)

    def choice(gain):
        evidence = Evidence(view, np.array([0.98, 0.02]))
        evidence.add(
            both, rng.choice([-1.0, 1.0], (2, 256)) + np.array([[0], [gain]]), np.ones(256)
        )
        return evidence.best()

    assert sum(choice(0) for _ in range(200)) < 25
    assert all(choice(1) for _ in range(200))
    assert len(Evidence(view, np.array([1, 1e-9])).worth_testing(512)) == 1


def test_the_match_counts_for_more_than_points():
    def worth(rules, scores, *results):
        return worths(rules, scores, np.array(results), 0).mean()

    safe, gamble = [(120, 45)], [(330, 0), (330, 0), (-165, 15)]
    assert worth(SHELEM, (0, 0), *gamble) > worth(SHELEM, (0, 0), *safe)
    assert worth(SHELEM, (1100, 1100), *gamble) < worth(SHELEM, (1100, 1100), *safe)
    # Going down keeps alive a match that letting the others make their bid would lose.
    assert worth(SHELEM, (1000, 1070), (-130, 50)) > worth(SHELEM, (1000, 1070), (60, 105))
    assert worth(HOKM, (6, 6), (3, 0)) == pytest.approx(worth(HOKM, (6, 6), (1, 0)), abs=0.25)
    assert worth(SHELEM, (0, 0), (120, 45)) == pytest.approx(75, rel=0.1)
    assert worth(HokmRules(players=3), (0, 0, 0), (1, 0, 0)) == pytest.approx(1, rel=0.2)
    decided = ShelemRules(target=10**9), (10**9 - 1, -(10**9))
    assert worth(*decided, (130, 35)) > worth(*decided, (120, 45))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("search,world=8", "Did you mean 'worlds'"),
        ("search,worlds=0", "worlds must be a whole number from 1 to 16384, not '0'"),
        ("search,worlds=1.5", "worlds must be a whole number"),
        ("search,worlds=99999999", "from 1 to 16384"),
        ("search,seconds=nan", "seconds must be a number from 0.001 to 600"),
        ("search,model=missing.onnx", "no model file at missing.onnx"),
    ],
)
def test_bad_options_are_refused(spec, message):
    with pytest.raises(ValueError, match=message):
        load_bot(spec)


@pytest.mark.slow
def test_the_benchmark_finds_no_gain_in_the_network_itself():
    command = [sys.executable, ROOT / "benchmarks" / "search.py", "hokm", "--deals=8"]
    command += ["--search=neural", "--against", "neural", "heuristic", "yardstick"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.count("+0.000 ± 0.000 a hand") == 4


@pytest.mark.parametrize("rules", [VARIANTS["shelem"], VARIANTS["hokm-3p"]], ids=str)
def test_a_budget_of_one_world_always_leaves_a_deal_to_play_out(rules):
    for seed, view in enumerate(mover_views(rules, [0])[-20:]):
        assert load_bot("search,worlds=1", seed=seed).act(view) in view.legal_actions()


@pytest.mark.parametrize(("rules", "cards"), [(HOKM, 9), (SHELEM, 7)], ids=["hokm", "shelem"])
@pytest.mark.parametrize(("spec", "budget"), [("search", 192), ("search,worlds=20", 20)])
def test_search_gives_its_budget_to_the_last_cards_alone(rules, cards, spec, budget, monkeypatch):
    offered, bot = set(), load_bot(spec, seed=0)
    for view in mover_views(rules, [0]):
        monkeypatch.setattr(
            Evidence,
            "worth_testing",
            lambda _, left, v=view: offered.add((len(v.hand), left)) or [0],
        )
        bot.act(view)
    assert max(offered) == (cards, budget)
