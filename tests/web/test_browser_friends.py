"""An evening with friends, and a newcomer's first match."""

import json

import pytest
from playwright.sync_api import expect

from browsing import (
    CARD_CORNER,
    HOST_NAME,
    cards,
    click,
    control,
    game_at,
    play_a_hand,
    play_until,
    press,
    start,
)
from serving import server_process
from shelem_env import HokmRules, ShelemRules

pytestmark = pytest.mark.slow


def test_a_late_friend_watches_and_takes_a_seat_from_the_next_hand(visit, address, folder):
    host = start(visit(address), HokmRules(), "shared")
    expect(host.locator(".local")).to_contain_text("--host 0.0.0.0")
    control(host, "name").press_sequentially("Shirin")
    press(host, "start")
    friend = visit(host.url)
    expect(friend.locator('[data-seat="0"]')).to_contain_text("Shirin")
    control(friend, "name").fill("<b>Dara")
    seat = game_at(host, folder).view(0).hakem or 2  # a bot's, and the hakem's if that is one
    press(friend, f"sit:{seat}")
    expect(host.locator(f'[data-seat="{seat}"]')).to_contain_text("<b>Dara")
    expect(friend.locator(".late")).to_contain_text("in hand 2")
    assert not cards(friend, ".card")
    play_a_hand(host)
    press(host, "next")
    friend.wait_for_selector(".hand .card")
    expect(host.locator(".plate.bot")).to_have_count(2)
    assert not cards(friend, ".card") & cards(host, ".card")
    assert "Dara" not in host.inner_text(".side")


def test_a_rematch_brings_everyone_back_to_their_seats(visit, address, folder):
    rules = HokmRules(target=1, no_trump_calls=True)
    host = start(visit(address), rules, "shared")
    guest, link = visit(host.url), host.url
    control(guest, "name").fill("Dara")
    press(guest, "sit:1")
    expect(host.locator(".seat.right")).to_contain_text("Dara")
    press(host, "start")
    host.wait_for_selector(".room")
    press(guest, "leave")
    play_a_hand(host)
    guest.goto(link)
    guest.wait_for_selector(".result.final")
    press(host, "rematch")
    press(guest, "follow")
    for page in (host, guest):
        page.wait_for_selector('.room:not([data-phase="over"])')
        expect(page.locator(".plate.bot")).to_have_count(2)
        assert page.url == link
    expect(host.locator(".seat.right")).to_contain_text("Dara")
    assert game_at(host, folder, "-2").rules == rules


def test_a_joker_led_as_trump_says_why_a_suit_is_asked_for(visit, address):
    page = start(visit(address), ShelemRules(jokers=True, trump_by="lead"))
    play_until(page, "bury")
    while not (jokers := cards(page, ".card") & {"RJ", "BJ"}):
        press(page, "leave")
        press(page, "solo")
        play_until(page, "bury")
    for card in sorted(cards(page, ".card") - jokers)[:6]:
        click(control(page, card), position=CARD_CORNER)
    press(page, "bury")
    play_until(page, "play")
    click(control(page, min(jokers)), position=CARD_CORNER)
    expect(page.locator(".yours")).to_contain_text("no suit of its own")


def test_a_name_being_typed_at_the_deal_goes_on_and_bids_nothing(visit, address, folder):
    host = start(visit(address), ShelemRules(), "shared")
    guest = visit(host.url)
    press(guest, "sit:1")
    control(guest, "name").press_sequentially("Dara")
    expect(host.locator(".seat.right")).to_contain_text("Dara")
    press(host, "start")
    guest.wait_for_selector(".room")
    if host.wait_for_selector(".message p").get_attribute("class") == "yours":
        press(host, "pass")
    guest.wait_for_selector(".yours")
    guest.keyboard.type(" of Rasht")
    expect(host.locator('[data-seat="1"]')).to_contain_text("Dara of Rasht")
    assert game_at(host, folder).turn == 1
    guest.keyboard.press("Enter")
    expect(control(guest, "pass")).to_be_focused()
    press(host, "people")
    expect(host.locator("dialog .code")).to_have_text(host.url.split("#")[1])
    control(host, "name").fill("<i>Shirin")
    expect(guest.locator('[data-seat="0"]')).to_contain_text("<i>Shirin")


def test_a_friend_joins_over_plain_http_under_a_host_name(visit, address):
    host = start(visit(address.replace("127.0.0.1", HOST_NAME)), HokmRules(), "shared")
    assert not host.evaluate("isSecureContext")
    assert not host.locator(".local").count()
    press(host, "copy")
    expect(host.locator("#toast")).to_have_text("The link is copied.")
    friend = visit(host.url.split("#")[0])
    control(friend, "code").press("ControlOrMeta+v")
    expect(control(friend, "code")).to_have_value(host.url)
    friend.keyboard.press("Enter")
    press(friend, "sit:2")
    expect(host.locator(".plate.bot")).to_have_count(2)
    press(host, "start")
    press(host, "people")
    friend.wait_for_selector(".room")
    expect(friend.locator(".plate.bot")).to_have_count(2)


def test_leave_in_a_second_tab_leaves_the_first_at_the_table(visit, address, folder):
    host = start(visit(address), HokmRules(), "shared")
    guest = visit(host.url)
    press(guest, "sit:1")
    expect(host.locator(".plate.bot")).to_have_count(2)
    press(host, "start")
    second = host.context.new_page()
    second.goto(host.url)
    with second.expect_response("**/leave?*"):
        press(second, "leave")
    saved = json.loads((folder / f"{host.url.split('#')[1]}.json").read_text())
    assert not saved["room"]["seats"][0]["is_away"]
    host.reload()
    press(host, "leave")
    expect(guest.locator('[data-seat="0"]')).to_contain_text("a bot is playing")


def test_a_watcher_takes_a_leavers_seat_for_the_rematch(visit, address):
    host = start(visit(address), HokmRules(players=2, target=1), "shared")
    guest = visit(host.url)
    press(guest, "sit:1")
    expect(host.locator(".plate.bot")).to_have_count(0)
    press(host, "start")
    guest.wait_for_selector(".room")
    press(guest, "leave")
    watcher = visit(host.url)
    expect(watcher.locator(".late")).to_contain_text("No seat is free")
    play_a_hand(host)
    watcher.wait_for_selector(".result.final")
    control(watcher, "name").fill("Mina")
    press(watcher, "sit:1")
    expect(watcher.locator(".late")).to_contain_text("in the rematch")
    press(host, "rematch")
    press(watcher, "follow")
    expect(control(watcher, "hint")).to_be_visible()
    expect(host.locator('[data-seat="1"]')).to_contain_text("Mina")


def test_the_lobbys_slider_sets_any_level(visit, tmp_path):
    with server_process(tmp_path, "--bot", "neural", "--bot", "random") as address:
        page = visit(address)
        expect(control(page, "level:opponents")).to_have_value("0")
        control(page, "level:opponents").fill("40")
        control(page, "level:partner").fill("67")
        page.reload()
        start(page, HokmRules())
        plates = page.locator(".plate.bot small")
        expect(plates).to_have_text(["Neural, 0.4", "Neural, medium", "Neural, 0.4"])
        page.goto(address)
        control(page, "opponents").select_option("random")
        expect(page.locator(".level")).to_have_count(1)
