"""The main flow in Firefox, which Playwright can drive only in a build of its own."""

import shutil
from pathlib import Path

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from browsing import DUE
from serving import saved_game

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not FIREFOX, reason="needs Firefox on PATH")]


class Page:
    def __init__(self, driver):
        self.driver = driver

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        return Wait(self.driver, timeout=30, interval=0.02).until(lambda _: self.all(selector))[-1]

    def click(self, selector):
        """As a gesture of its own."""
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(1, 1).pointer_move(0, 0).perform()  # a move of nought is dropped
        self.find(selector).click()


@pytest.fixture
def page(tmp_path):
    options = {"gecko_log": str(tmp_path / "log"), "workspace": str(tmp_path), "headless": True}
    binary = str(Path(FIREFOX).resolve())
    driver = Marionette(bin=binary, port=0, prefs={"ui.prefersReducedMotion": 1}, **options)
    try:
        driver.start_session()
        yield Page(driver)
    finally:
        driver.cleanup()


def test_a_match_its_replay_and_a_rematch(page, address, folder):
    page.driver.navigate(address)
    page.driver.execute_script("window.localStorage.setItem('shelem.speed', '100')")
    page.click('[data-choice="game:hokm"]')
    page.click('[data-choice="length:custom"]')
    page.find("[name=target]").clear()
    page.find("[name=target]").send_keys("۱")
    page.click("[data-key=solo]")
    while page.find(DUE) and not page.all(".result"):
        moves = page.find(".room").get_attribute("data-moves")
        page.click(".card.legal, .choices button")
        page.find(f'.room:not([data-moves="{moves}"])')
    game = saved_game(folder, page.driver.get_url().split("#")[1])
    assert game.is_over
    assert [int(cell.text) for cell in page.all(".result tfoot td")] == [*game.scores]
    page.click(".result [data-key=replay]")
    page.click(".room.open [data-key=close]")
    page.click("[data-key=rematch]")
    page.find(".room:not([data-phase=over]) .yours")
