"""Helpers for the tests that use the table in a real browser."""

import shutil

from playwright.sync_api import expect

from serving import saved_game
from shelem_env import action_text

HOST_NAME = "cards.test"
"""The tests' browser takes this name to mean loopback."""
CARD_CORNER = {"x": 20, "y": 22}
"""Clear of the next card, and far enough in to lie on the most tilted card of a full hand."""
OPTIONS = ("--bot", "heuristic", "--bot", "random", "--seed", "1", "--allow-host", HOST_NAME)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    f"--host-resolver-rules=MAP {HOST_NAME} 127.0.0.1",
    "--no-first-run",
    "--no-proxy-server",
]
PHONE, SIDEWAYS = {"width": 360, "height": 640}, {"width": 640, "height": 360}
DESKTOP = {"width": 1280, "height": 800}
DUE = ".message .yours, .result"
FAST = "localStorage.setItem('shelem.speed', '100')"
expect.set_options(timeout=30_000)


def launch_chromium(playwright):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium on PATH"
    return playwright.chromium.launch(executable_path=chromium, args=QUIET)


def control(page, key):
    return page.locator(f'[data-key="{key}"]:visible')


def click(target, **keywords):
    """As a gesture of its own: a quick second click on one spot would be a double click."""
    target.page.mouse.move(0, 0)
    target.click(**keywords)


def press(page, key):
    click(control(page, key))


def choose_rules(page, rules):
    page.click(f'[data-choice="game:{rules.game}"]')
    page.click("summary")
    for option, value in rules.options().items():
        if option == "players":
            page.click(f'[data-choice="players:{value}"]')
        elif option != "target":
            page.check(f'[data-key="{option}:{str(value).lower()}"]')
    page.click('[data-choice="length:custom"]')
    page.fill("[name=target]", str(rules.target))


def start(page, rules, mode="solo"):
    choose_rules(page, rules)
    press(page, mode)
    page.wait_for_selector({"solo": DUE, "shared": ".waiting", "watch": ".room"}[mode])
    return page


def game_at(page, folder, suffix=""):
    return saved_game(folder, page.url.split("#")[1] + suffix)


def moves_on(page):
    return int(page.get_attribute(".room", "data-moves"))


def wait_past(page, moves):
    page.wait_for_selector(f'.room:not([data-moves="{moves}"])')


def cards(page, selector):
    return set(page.locator(selector).evaluate_all("all => all.map(card => card.dataset.card)"))


def pick_burial(page):
    for card in page.locator(".card.legal").all():
        click(card, position=CARD_CORNER)
        if control(page, "bury").is_enabled():
            return


def begin_a_move(page):
    """Outbid the bots, to see the burial."""
    phase = page.get_attribute(".room", "data-phase")
    if phase == "bury":
        pick_burial(page)
        press(page, "bury")
    elif phase == "play":
        click(page.locator(".card.legal").first, position=CARD_CORNER)
    else:
        click(page.locator(".choices button").last)


def click_a_move(page, folder=None):
    """Given the matches' folder, this checks that just the legal cards are marked."""
    moves = moves_on(page)
    if folder and (game := game_at(page, folder)).phase in ("bury", "play"):
        assert cards(page, ".card.legal") == set(map(action_text, game.legal_actions()))
    begin_a_move(page)
    wait_past(page, moves)


def play_a_hand(page, folder=None):
    while "result" not in page.wait_for_selector(DUE).get_attribute("class"):
        click_a_move(page, folder)


def play_until(page, phase):
    while page.wait_for_selector(DUE) and page.get_attribute(".room", "data-phase") != phase:
        click_a_move(page)
