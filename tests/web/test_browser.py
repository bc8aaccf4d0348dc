"""The table in a real browser."""

import json
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from serving import saved_game, server_process
from shelem_env import HokmRules, ShelemRules, action_text
from shelem_env.rules import house_rule_choices
from support import VARIANTS

pytestmark = pytest.mark.slow

OPTIONS = ("--bot", "heuristic", "--bot", "random", "--seed", "1")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PHONE, DESKTOP = {"width": 390, "height": 720}, {"width": 1100, "height": 700}
DUE = ".message .yours, .result"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("matches")


@pytest.fixture(scope="module")
def address(folder):
    with server_process(folder, *OPTIONS) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens an address as a new person. A script's error or a foreign request fails the test."""
    contexts, faults = [], []

    def visit(url, size=PHONE, locale="en"):
        contexts.append(browser.new_context(viewport=size, locale=locale, reduced_motion="reduce"))
        page, own = contexts[-1].new_page(), urlsplit(url).netloc
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: own in sent.url or faults.append(sent.url))
        page.on("console", lambda said: "Security" in said.text and faults.append(said.text))
        page.add_init_script("localStorage.setItem('shelem.speed', '100')")
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


def press(page, key):
    page.click(f'[data-key="{key}"]')


def choose_rules(page, rules):
    page.click(f'[data-choice="game:{rules.game}"]')
    page.click("summary")
    for option, value in rules.options().items():
        if option == "players":
            page.click(f'[data-choice="players:{value}"]')
        elif option != "target":
            page.check(f'[data-key="{option}:{str(value).lower()}"]')
    page.click('[data-choice="length:custom"]')
    page.fill("[type=number]", str(rules.target))


def game_at(page, folder):
    return saved_game(folder, page.url.split("#")[1])


def cards(page, selector):
    return set(page.locator(selector).evaluate_all("all => all.map(card => card.dataset.card)"))


def click_a_move(page, folder):
    """Outbid the bots, to see the burial. Checks that just the legal cards are marked."""
    moves, game = page.get_attribute(".room", "data-moves"), game_at(page, folder)
    if game.phase in ("bury", "play"):
        assert cards(page, ".card.legal") == set(map(action_text, game.legal_actions()))
        for card in page.locator(".card.legal").all():
            card.click(position={"x": 14, "y": 22})
            if game.phase == "play":
                break
            if page.is_enabled("[data-key=bury]"):
                press(page, "bury")
                break
    else:
        page.locator(".choices button").last.click()
    page.wait_for_selector(f'.room:not([data-moves="{moves}"])')


def play_a_hand(page, folder):
    while "result" not in page.wait_for_selector(DUE).get_attribute("class"):
        click_a_move(page, folder)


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
    choose_rules(page, rules)
    press(page, "solo")
    page.wait_for_selector(DUE)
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
        if (turn := game_at(host, folder).turn) < 2:
            pages[turn].wait_for_selector(DUE)
            click_a_move(pages[turn], folder)
        host.wait_for_timeout(20)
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
        page.fill("[type=number]", "1")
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
    page.on("request", lambda request: request.url.endswith("/step") and steps.add(request))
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
        page.wait_for_load_state("networkidle")
        press(page, "shared")
        expect(page.locator("ul.rules")).to_have_text(words)
        assert words
        assert getattr(game_at(page, folder).rules, option) == value
        page.close()
