"""The page when requests are dropped, held up or repeated, and when it is reloaded."""

import pytest
from playwright.sync_api import expect

from browsing import (
    DUE,
    begin_a_move,
    click_a_move,
    control,
    game_at,
    moves_on,
    play_a_hand,
    play_until,
    press,
    start,
    wait_past,
)
from shelem_env import HokmRules, ShelemRules

pytestmark = pytest.mark.slow
MOVE, POLL = "**/play?*", "**/rooms/*revision=*"


def own_moves(page, folder):
    return sum(view.seat == 0 for view, _ in game_at(page, folder).decisions())


def drop_the_reply(route):
    route.fetch()
    route.abort()


def send_twice(route):
    assert route.fetch().ok
    route.continue_()


@pytest.fixture
def page(visit, address):
    page = start(visit(address), HokmRules())
    play_until(page, "play")
    return page


def test_a_lost_move_is_sent_again_and_the_page_says_so(page, folder):
    moves, made = moves_on(page), own_moves(page, folder)
    page.route(MOVE, lambda route: route.abort())
    begin_a_move(page)
    expect(page.locator("#trouble")).to_contain_text("Sending it again")
    assert own_moves(page, folder) == made
    page.unroute(MOVE)
    wait_past(page, moves)
    page.wait_for_selector(DUE)
    expect(page.locator("#trouble")).to_be_empty()
    assert own_moves(page, folder) == made + 1


@pytest.mark.parametrize("mishap", [drop_the_reply, send_twice])
def test_a_move_that_arrives_twice_is_made_once(page, folder, mishap):
    made = own_moves(page, folder)
    page.route(MOVE, mishap, times=2)
    for _ in range(3):
        click_a_move(page, folder)
        page.wait_for_selector(DUE)
    assert own_moves(page, folder) == made + 3
    expect(page.locator("#notices p")).to_have_count(0)


def test_a_move_that_hangs_is_sent_again_and_changes_nothing_when_it_arrives(page, folder):
    made, held = own_moves(page, folder), []
    page.route(MOVE, lambda route: held.append(route.request), times=1)
    click_a_move(page)
    page.wait_for_selector(DUE)
    assert page.request.fetch(held[0]).json()["cause"] == "stale"
    assert own_moves(page, folder) == made + 1


def test_a_poll_that_hangs_is_given_up(visit, address):
    host = visit(address)
    host.route(POLL, lambda route: None, times=1)
    start(host, HokmRules(), "shared")
    guest = visit(host.url)
    press(guest, "sit:1")
    expect(host.locator(".plate.bot")).to_have_count(2)


def test_a_lobby_that_failed_to_load_offers_a_retry(visit, address):
    page = visit(address)
    page.route("**/table/lobby?*", lambda route: route.abort())
    page.reload()
    control(page, "retry").wait_for()
    page.unroute("**/table/lobby?*")
    press(page, "retry")
    page.route("**/table/rooms?*", drop_the_reply, times=1)
    press(page, "solo")
    page.wait_for_selector(DUE)
    press(page, "leave")
    expect(page.locator("a.match")).to_have_count(1)


def test_a_reload_keeps_the_hands_result_until_it_is_left(page):
    play_a_hand(page)
    result = page.inner_text(".result")
    page.reload()
    expect(page.locator(".result")).to_have_text(result, use_inner_text=True)
    press(page, "next")
    page.wait_for_selector(".yours")
    page.reload()
    page.wait_for_selector(".yours")
    assert "Hand 2" in page.inner_text(".title")


def test_a_watchers_open_sheet_keeps_up_and_a_reload_keeps_the_pause(visit, address):
    page = start(visit(address), ShelemRules(target=9999), "watch")
    press(page, "sheet")
    rows = page.locator("dialog [data-key^=replay]")
    rows.nth(rows.count()).wait_for()
    page.keyboard.press("Escape")
    press(page, "pause")
    page.reload()
    expect(control(page, "pause")).to_have_attribute("aria-label", "Play")
