"""`shelem analyze GAMES.jsonl`."""

import json
import random
from collections import Counter

import numpy as np
import pytest

from shelem_env import Game, evaluate, load_bot
from shelem_env.analysis.logs import findings, reading, results, review, summary
from shelem_env.analysis.mistakes import decisions_of
from shelem_env.bots.search.bot import groups_of
from shelem_env.evaluation.intervals import estimate
from shelem_env.playing.saves import SEATING_FORMAT
from shelem_env.web.seating import Seat, Seating
from support import ROOT, VARIANTS, positions

NAMES = ["Sara", "داریوش", "Omid", "Leila"]


def line_of(game, **fields):
    return json.dumps(json.loads(game.to_json()) | fields, ensure_ascii=False)


def random_game(rules="hokm", seed=0, hands=1):
    *_, game = positions(rules, seed, hands)
    return game


@pytest.fixture
def log(tmp_path):
    return tmp_path / "games.jsonl"


@pytest.fixture
def analyze(shelem, log):
    def run(lines, *options):
        log.write_text("\n".join(lines), encoding="utf-8")
        status, out, errors = shelem("analyze", log, "--json", *options)
        assert status == 0, errors
        return json.loads(out)

    return run


def by_name(found):
    return {player["name"]: player for player in found["players"]}


@pytest.mark.parametrize("variant", ["shelem", "shelem-jokers-house", "hokm-3p", "hokm-2p"])
def test_figures_are_those_of_a_plain_count(variant, analyze, monkeypatch):
    monkeypatch.setattr(reading, "PIECE_BYTES", 2000)
    monkeypatch.setattr(review, "MAX_WAITING", 70)
    rules, bot = VARIANTS[variant], load_bot("heuristic")
    lines, points, counts = [], [], Counter()
    for seed in range(4):
        game, names = random_game(rules, seed, 2), NAMES[: rules.players]
        random.Random(seed).shuffle(names)
        lines.append(line_of(game, players=names))
        seat = names.index("Sara")
        for scores in game.hand_scores:
            own = scores[seat % rules.teams]
            points.append(own - (sum(scores) - own) / (rules.teams - 1))
        last_views = {decision.hand: decision.view for decision in decisions_of(game)}
        for hand, view in last_views.items():
            counts["won"] += view.hakem == seat
            counts["made"] += (
                view.hakem == seat and game.hand_scores[hand - 1][seat % rules.teams] > 0
            )
        for each in decisions_of(game, seat):
            groups, phase = groups_of(each.view), each.view.phase
            if len(set(groups[groups >= 0])) > 1:
                counts[phase, "decisions"] += 1
                own = groups[[each.played, *each.buried_later]]
                counts[phase, "agreed"] += groups[bot.act(each.view)] in own
    sara = by_name(analyze(lines, "--bot", "heuristic"))["Sara"]
    widest = results.WIDEST_MARGINS.get(sara["variant"], 3)
    assert (sara["hands"], sara["points"]["mean"]) == (len(points), pytest.approx(np.mean(points)))
    by_match = np.reshape(points, (4, 2)).mean(axis=1)
    expected = estimate(by_match, [2] * 4, bounds=(-widest, widest))
    assert sara["points"]["ci95"] == pytest.approx(expected.ci95)
    found = {(p, kind): n for p, each in sara["agreement"].items() for kind, n in each.items()}
    assert Counter(found, won=sara["contracts_won"], made=sara["contracts_made"]) == counts


def test_a_tournaments_log_gives_its_order_and_its_counts(shelem, log, tmp_path):
    bots, page = ["neural", "neural,level=easy", "random"], tmp_path / "t.html"
    options = "--deals", 30, "--workers", 1, "--records", log, "--report", page, "--json"
    standings = json.loads(shelem("tournament", "shelem", *bots, *options)[1])
    head_to_head = log.read_text().splitlines(keepends=True)[: 3 * 30 * 2]  # partners follow
    log.write_text("".join(head_to_head))
    players = json.loads(shelem("analyze", log, "--json")[1])["players"]
    assert [player["name"] for player in players] == bots == standings["bots"]
    assert all(each["agreed"] == each["decisions"] for each in players[0]["agreement"].values())
    for key in ("hands", "contracts_won", "contracts_made", "mean_bid", "blunders_per_1000_hands"):
        for player, expected in zip(players, standings["statistics"], strict=True):
            assert player[key] == pytest.approx(expected[key])


def test_play_outs_find_the_points_lost_by_a_bad_trump_call(analyze):
    suits = [" ".join(rank + suit for rank in "AKQJT98765432") for suit in "SCDH"]
    game, bot = Game("hokm", dealer=3, deals=[suits], max_hands=1), load_bot("neural")
    game.play("trump:H")
    while not game.is_over:
        game.play(bot.act(game.view(game.turn)))
    players = by_name(analyze(3 * [line_of(game, players=NAMES)], "--playouts", 2))
    lost = players["Sara"]["points_lost"]
    assert (lost["sampled"], lost["mean"] > 0.5) == (2, True)
    assert players["Omid"]["points_lost"] == {"mean": 0, "ci95": None, "sampled": 0}


def test_matches_variants_and_unfinished_hands_are_kept_apart(analyze):
    won, begun = random_game(Game("hokm", target=1).rules), Game("hokm", seed=0)
    begun.play("trump:S")
    lines = [line_of(each, players=NAMES) for each in (won, begun, random_game("shelem"))]
    found = analyze(lines)
    assert (found["records"], found["hands"]) == (3, 2)
    hokm, shelem = (player for player in found["players"] if player["name"] == "Sara")
    assert (hokm["hands"], hokm["matches"], hokm["wins"]["mean"]) == (1, 1, won.winner == 0)
    assert (shelem["variant"], shelem["matches"], shelem["wins"]) == ("shelem", 0, None)


def test_rules_that_the_bot_does_not_know_cost_only_the_agreement(analyze):
    lines = [line_of(random_game(name)) for name in ("hokm", "shelem")]
    found = analyze(lines, "--bot", load_bot("neural").model_for(VARIANTS["hokm"]).path)
    assert found["unjudged_hands"] == 1
    assert {(p["variant"], p["hands"], bool(p["agreement"])) for p in found["players"]} == {
        ("hokm", 1, True),
        ("shelem", 1, False),
    }


def test_seats_go_by_players_then_bots_then_their_numbers(analyze):
    line = line_of(random_game(), bots=list("abcd"), players=[" Sara ", 17, None, "Sara"])
    hands = {name: player["hands"] for name, player in by_name(analyze([line])).items()}
    assert hands == {"Sara": 2, "17": 1, "seat 2": 1}


@pytest.mark.parametrize(
    "spellings",
    [
        ["علی", "علي", "على", "عَلی", "علـی", "\u200fعلی", "\ufecb\ufee0\ufbfd"],
        ["کیان", "كيان"],
        ["Zoë", "Zoe\u0308", "ZOË", "Ｚｏë"],
        ["علی\u200cرضا", "علیرضا", "علی رضا"],
        ["فاطمه", "فاطمة", "فاطمۀ", "فاطمه\u0654"],
        ["Sara 17", "sara\u00a0 ۱۷", "Sara ١٧"],
    ],
)
def test_one_name_is_one_player_however_it_is_typed(spellings, analyze):
    game, others = random_game(), ["Zoe", "Sara 1 7", "عالی"]
    found = analyze([line_of(game, players=[name, *others]) for name in spellings])
    hands = {name: player["hands"] for name, player in by_name(found).items()}
    assert hands == dict.fromkeys([spellings[0], *others], len(spellings))


@pytest.mark.parametrize(
    ("file", "hands"),
    [("rooms/UNECTU.json", {"Mina": 1, "heuristic": 3}), ("terminal.json", {"you": 1, "a": 3})],
)
def test_saved_matches_name_their_people_and_bots(file, hands, analyze):
    saved = json.loads(next((ROOT / "tests" / "released").rglob(file)).read_text())
    seating = {field: saved[field] for field in ("room", "terminal") if field in saved}
    seating.get("terminal", {}).update(opponents="a", partner="a")
    found = by_name(analyze([line_of(random_game(), **seating)]))
    assert {name: player["hands"] for name, player in found.items()} == hands


def test_what_a_bot_played_for_someone_late_or_away_is_the_bots(analyze):
    game = random_game(hands=3)
    seats = [
        Seat(bot="neural", person="0123456789"),
        Seat(bot="random", person="b", name="Late", first_hand=2),
        Seat(bot="heuristic", person="c", name="Away"),
        Seat(bot="search", person="d", name="Neural"),
    ]
    moves = [(n, each) for n, each in enumerate(game.decisions()) if each[0].seat == 2]
    first_hand = [n for n, (view, _) in moves if view.scores == (0, 0)]
    about = {"code": "A", "mode": "shared", "owner": "a", "game": "hokm", "adviser": "neural"}

    def players(stood_in):
        room = Seating(**about, started=True, seats=seats, stood_in=stood_in).model_dump()
        return by_name(analyze([line_of(game, room=room | {"format": SEATING_FORMAT})]))

    def decisions(player):
        return player["agreement"]["play"]["decisions"]

    hands = {"person 01234567": 3, "random": 2, "Late": 1, "Neural (person)": 3}
    found = {name: player["hands"] for name, player in players(first_hand[1:]).items()}
    assert found == hands | {"Away": 2, "heuristic": 1}
    briefly, never = players(first_hand[:3])["Away"], players([])["Away"]
    assert (briefly["hands"], decisions(briefly) < decisions(never)) == (3, True)


def test_an_apps_own_room_field_is_passed_over(analyze):
    found = analyze([line_of(random_game(), room={"seats": [1, 2]}, terminal="kiosk 3")])
    assert sorted(by_name(found)) == [f"seat {seat}" for seat in range(4)]


@pytest.mark.parametrize("game", ["hokm", "shelem"])
def test_a_level_is_suggested_to_those_who_play_at_it(game, shelem, log):
    for levels in [(0.25, 1), (0.7, 0.7)]:
        first, second = (f"neural,level={level}" for level in levels)
        evaluate(game, first, second, deals=30, records=log)
        found = by_name(json.loads(shelem("analyze", log, "--json")[1]))
        suggested = found[first]["suggested_level"], found[second]["suggested_level"]
        assert suggested == pytest.approx(levels, abs=0.1)
    assert f"{suggested[0]:.2f}" in shelem("analyze", log)[1]


def test_a_player_of_natural_moves_is_not_overrated(shelem, log):
    evaluate("hokm", "heuristic", "neural", deals=60, records=log)
    found = by_name(json.loads(shelem("analyze", log, "--json")[1]))
    lower = found["heuristic"]["suggested_level"] - 0.25
    assert evaluate("hokm", f"neural,level={lower}", "heuristic", deals=1000).mean < 0


def test_the_suggested_level_is_on_the_shipped_dial_whatever_the_bot(analyze):
    lines = [line_of(random_game(hands=4))]
    usual, other = (
        [player["suggested_level"] for player in analyze(lines, "--bot", bot)["players"]]
        for bot in ("neural", "neural,version=1")
    )
    assert usual == other
    assert None not in usual


def test_bad_lines_are_named_and_the_rest_is_analysed(shelem, analyze, log, monkeypatch):
    monkeypatch.setattr(summary, "LISTED_BAD_LINES", 2)
    monkeypatch.setattr(summary, "BYTES_A_WORKER", 2**30)
    game = random_game()
    good = line_of(game, players=NAMES)
    faults = {
        good[:100]: "not valid JSON",
        "[]": "a JSON object",
        good.replace('"trump:', '"bid:'): "hand 1, action 1",
        line_of(game, players=NAMES[:3]): "must list 4 names",
        line_of(game, players=[{}, 1, 2, 3]): "a whole number or text",
        "x" * (2**23 + 9): "limit of 8 MB",
    }
    clean = analyze([good, good])
    found = analyze([f"\ufeff{good}\r", " ", *faults, good])
    assert found["players"] == clean["players"]
    assert (found["bad_line_count"], [bad["line"] for bad in found["bad_lines"]]) == (6, [3, 4])
    warnings = shelem("analyze", log)[2].splitlines()
    for number, (fault, warning) in enumerate(zip(faults.values(), warnings, strict=True), 3):
        assert f"line {number} " in warning
        assert fault in warning


def test_an_app_that_scores_differently_is_told_so(shelem, analyze, log, tmp_path):
    game, page = random_game(), tmp_path / "r.html"
    [ours] = map(list, game.hand_scores)
    good, bad = (line_of(game, hand_scores=[scores]) for scores in (ours, [0, 9]))
    found = analyze([good, bad, "[]"])
    assert (found["records"], found["misscored_records"], found["bad_line_count"]) == (1, 1, 2)
    assert all(f"{x}" in found["bad_lines"][0]["error"] for x in ("hand 1", ours, [0, 9]))
    for text in (shelem("analyze", log, "--report", page)[1], page.read_text(encoding="utf-8")):
        assert "scored 1 records differently" in text
    log.write_text(bad)
    status, _, errors = shelem("analyze", log)
    assert (status, "[0, 9]" in errors.splitlines()[-1]) == (1, True)


def test_names_stay_text(shelem, log, tmp_path):
    names = ["<script>alert(1)</script>", "\x1b[2J{{ 7 * 7 }}", "\ud800", "داریوش"]
    record = json.loads(random_game().to_json()) | {"players": names}
    log.write_text(json.dumps(record) + "\n" + json.dumps(record | {"game": "<img src=x>"}))
    status, out, _ = shelem("analyze", log, "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert (status, "\x1b" in out, "<script" in page, "<img" in page) == (0, False, False, False)
    assert all(text in page for text in ("&lt;script&gt;", "{{ 7 * 7 }}", "داریوش", "&lt;img"))


def test_what_cannot_be_summed_up_gets_one_message(shelem, log, tmp_path, monkeypatch):
    monkeypatch.setattr(findings, "MAX_PLAYERS", 4)
    good, other = line_of(random_game()) + "\n", tmp_path / "games.txt"
    for file, data, options, message in [
        (log, b"\n", [], "no record with a finished hand"),
        (log, good.encode(), ["--worlds", 64], "give --playouts too"),
        (log, good.encode("utf-16"), [], "UTF-16"),
        (log, good.encode(), ["--report", log], "would replace the log"),
        (log, good.encode(), ["--playouts", 10**6], "limit of 200,000 moves"),
        (log, (good + line_of(random_game(), bots=NAMES)).encode(), [], "limit of 4 players"),
        (log, 2 * good.encode(), ["--seat", 0], "leave out --top, --seat"),
        (other, 2 * good.encode(), [], "name in .jsonl"),
        (other, good.encode(), ["--playouts", 9], "are for a log"),
    ]:
        file.write_bytes(data)
        status, out, errors = shelem("analyze", file, *options)
        assert (status, out, errors.count("\n"), file.read_bytes()) == (1, "", 1, data)
        assert message in errors


@pytest.mark.slow
def test_workers_change_no_figure(analyze, monkeypatch):
    monkeypatch.setattr(reading, "PIECE_BYTES", 2000)
    monkeypatch.setattr(summary, "BYTES_A_WORKER", 1)
    monkeypatch.setattr(summary, "MOVES_A_WORKER", 1)
    lines = [line_of(random_game(seed=seed)) for seed in range(12)]
    options = "--bot", "neural,level=easy", "--playouts", 2, "--workers"
    assert analyze(lines, *options, 1) == analyze(lines, *options, 2)
