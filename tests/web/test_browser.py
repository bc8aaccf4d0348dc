"""Whole hands and matches in a real browser."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from browsing import (
    DESKTOP,
    DUE,
    OPTIONS,
    PHONE,
    cards,
    click_a_move,
    game_at,
    play_a_hand,
    press,
    start,
)
from serving import server_process
from shelem_env import HokmRules, ShelemRules, action_text
from shelem_env.rules import house_rule_choices
from support import VARIANTS

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("variant", "size", "locale"),
    [
        ("shelem", DESKTOP, "en"),
        ("hokm", PHONE, "en"),
        ("shelem-jokers-house", PHONE, "fa"),
        ("hokm-3p-no-trump", PHONE, "en"),
        ("hokm-2p", DESKTOP, "fa"),
    ],
)
def test_a_whole_hand_is_played_by_clicking(visit, address, folder, variant, size, locale):
    page, rules = visit(address, size, locale), VARIANTS[variant]
    start(page, rules)
    assert page.get_attribute("html", "dir") == {"en": "ltr", "fa": "rtl"}[locale]
    assert page.locator(".plate.bot").count() == rules.players - 1
    if rules.players > 2:  # anticlockwise: the next seat is on the right in either language
        assert page.locator('[data-seat="1"]').bounding_box()["x"] > size["width"] / 2
    play_a_hand(page, folder)
    game = game_at(page, folder)
    assert game.rules == rules
    totals = page.locator(".result tfoot td").all_inner_texts()
    assert [int(text.strip("\u200e").replace("−", "-")) for text in totals] == [*game.scores]
    press(page, "next")
    page.wait_for_selector('.room:not([data-phase="over"])')


def test_two_browsers_share_a_room(visit, address, folder):
    host, guest, name = visit(address), visit(address), "<img src=x>&amp;"
    host.click('[data-choice="game:hokm"]')
    press(host, "shared")
    guest.fill("input.code", host.inner_text(".invite .code").lower())
    guest.keyboard.press("Enter")
    guest.fill(".waiting [data-key=name]", name)
    press(guest, "sit:1")
    expect(host.locator(".seat.right")).to_contain_text(name)
    press(host, "start")
    pages = [host, guest]
    for page in pages:
        page.wait_for_selector(".room")
    while sum(game_at(host, folder).view(0).tricks) < 2:
        game = game_at(host, folder)
        moves = len(list(game.decisions()))
        if game.turn < 2:
            pages[game.turn].wait_for_selector(f'.room[data-moves="{moves}"] .yours')
            click_a_move(pages[game.turn], folder)
        else:
            host.wait_for_function(
                "n => document.querySelector('.room').dataset.moves > n", arg=moves
            )
    assert not cards(host, ".card") & cards(guest, ".card")
    expect(host.locator(".plate.bot")).to_have_count(2)
    press(guest, "leave")
    expect(host.locator(".seat.right")).to_contain_text("a bot is playing")
    play_a_hand(host, folder)
    guest.click("a.match")
    expect(host.locator(".plate.bot")).to_have_count(2)


def test_a_match_is_played_by_keyboard_across_a_reload_and_a_restart(visit, tmp_path):
    with server_process(tmp_path, *OPTIONS) as address:
        page = visit(address)
        page.click('[data-choice="game:hokm"]')
        page.click('[data-choice="length:custom"]')
        page.fill("[name=target]", "1")
        page.press("[data-key=solo]", "Enter")
        page.wait_for_selector(DUE)
        held = cards(page, ".card")
        page.reload()
        page.wait_for_selector(DUE)
        assert cards(page, ".card") == held
        page.keyboard.press("h")
        expect(page.locator(".advice")).to_contain_text("100%")
    with server_process(tmp_path, *OPTIONS, port=urlsplit(address).port):
        page.wait_for_selector(".best")
        while not page.locator(".result").count():
            moves = page.get_attribute(".room", "data-moves")
            page.keyboard.press("ArrowRight")
            page.keyboard.press("Enter")
            page.wait_for_selector(f'.room:not([data-moves="{moves}"]) :is({DUE})')
        game = game_at(page, tmp_path)
        with page.expect_download() as download:
            press(page, "download")
        assert json.loads(download.value.path().read_text()) == json.loads(game.to_json())

        press(page, "replay")
        page.wait_for_selector(".room.open")
        for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
            page.keyboard.press(key)
        assert cards(page, ".played") == {action_text(list(game.decisions())[1][1])}
        assert page.locator(".seat .chip").count() + page.locator(".card").count() == 51
        page.keyboard.press("Escape")
        press(page, "again")
        expect(page.locator(".record")).to_contain_text(f"{int(game.winner == 0)} of 1")


def test_bots_are_watched_and_stepped(visit, address, folder):
    page = visit(address)
    steps = set()  # those not yet answered
    page.on("request", lambda request: "/step?" in request.url and steps.add(request))
    page.on("requestfinished", lambda request: steps.discard(request))
    press(page, "watch")
    page.wait_for_selector('.room.open[data-phase="play"]')
    press(page, "pause")
    while steps:
        page.wait_for_event("requestfinished")
    moves = len(list(game_at(page, folder).decisions()))
    page.wait_for_selector(f'.room[data-moves="{moves}"]')
    press(page, "forward")
    page.wait_for_selector(f'.room[data-moves="{moves + 1}"]')
    assert page.locator(".plate.bot").count() == 4


def test_both_languages_have_every_phrase(visit, address):
    english, persian = visit(address).evaluate(
        """() => {
            const keys = (table) => Object.entries(table).flatMap(([key, value]) =>
                typeof value === "object" ? keys(value).map((inner) => `${key}.${inner}`) : key);
            const read = async (code) => keys((await import(`/static/js/lang/${code}.js`)).default);
            return Promise.all([read("en"), read("fa")]);
        }"""
    )
    assert english == persian
    assert english


@pytest.mark.parametrize("kind", [ShelemRules, HokmRules])
def test_every_house_rule_can_be_chosen_and_is_named_at_the_table(visit, address, folder, kind):
    choices = house_rule_choices(kind())
    for option, value in [(name, value) for name, each in choices.items() for value in each[1:]]:
        page = visit(address)
        page.click(f'[data-choice="game:{kind.game}"]')
        page.click("summary")
        box = page.locator(f'[data-key="{option}:{str(value).lower()}"]')
        box.check()
        words = box.locator("..").inner_text().strip()
        press(page, "shared")
        expect(page.locator("ul.rules")).to_have_text(words)
        assert words
        assert getattr(game_at(page, folder).rules, option) == value
        page.close()
