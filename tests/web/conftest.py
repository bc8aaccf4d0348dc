"""One server and one browser for all the tests of the table's page."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from browsing import FAST, OPTIONS, PHONE, launch_chromium
from serving import server_process


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("matches")


@pytest.fixture(scope="session")
def address(folder):
    with server_process(folder, *OPTIONS) as address:
        yield address


@pytest.fixture(scope="module")
def playwright():
    """Its event loop must not outlive the tests that use it."""
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    return launch_chromium(playwright)


@pytest.fixture
def visit(browser):
    """Opens an address as a new person. A script's error or a foreign request fails the test."""
    contexts, faults = [], []

    def visit(url, size=PHONE, locale="en", **options):
        options |= {"viewport": size, "locale": locale, "reduced_motion": "reduce"}
        contexts.append(browser.new_context(**options))
        page, own = contexts[-1].new_page(), urlsplit(url).netloc
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: own in sent.url or faults.append(sent.url))
        page.on("console", lambda said: "Security" in said.text and faults.append(said.text))
        page.add_init_script(FAST)
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
