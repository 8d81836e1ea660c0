from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from selenium.common import StaleElementReferenceException
from selenium.webdriver.support.wait import WebDriverWait

from tests.fixtures.browser import chromium, firefox, firefox_path
from tests.fixtures.programs import require_program, unavailable
from whitepoint.demo.instrument import Instrument
from whitepoint.demo.launch import source_and_studio
from whitepoint.demo.owner import owner_query
from whitepoint.demo.server import running
from whitepoint.sensor import connect

expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def browser():
    require_program("chromium")
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_page(browser):
    """Serve an app and open it in Chromium. A script error or a request to another site fails the test."""
    faults = []
    with ExitStack() as stack:

        def open_app(app, path="/", width=1366, height=768, as_owner=True, init_script=""):
            address = stack.enter_context(running(app))
            context = browser.new_context(viewport={"width": width, "height": height})
            stack.callback(context.close)
            context.set_default_timeout(90_000)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
            context.on("request", lambda sent: address in sent.url or faults.append(sent.url))
            page = context.new_page()
            page.add_init_script(init_script or ";")
            page.goto(address + path + (owner_query(app) if as_owner else ""))
            return page

        yield open_app
    assert not faults


@pytest.fixture(scope="session")
def firefox_driver():
    require_program("geckodriver")
    firefox_path() or unavailable("firefox is not on PATH")
    with firefox() as driver:
        yield driver


class FirefoxPage:
    """The few things that tests do in Firefox. Each waits for its CSS selector."""

    def __init__(self, driver):
        self.driver = driver

    def until(self, condition):
        patience = WebDriverWait(self.driver, 90, 0.1, [StaleElementReferenceException])
        return patience.until(lambda _: condition())

    def find(self, selector, text=""):
        """The first shown element that has this text in it."""

        def matches():
            found = self.driver.find_elements("css selector", selector)
            return [each for each in found if each.is_displayed() and text in each.text]

        return self.until(matches)[0]

    def evaluate(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0])", argument)


@pytest.fixture
def open_in_firefox(firefox_driver):
    """Serve an app and open it in Firefox, as its owner."""
    with ExitStack() as stack:

        def open_app(app, path="/"):
            firefox_driver.get(stack.enter_context(running(app)) + path + owner_query(app))
            stack.callback(firefox_driver.get, "about:blank")
            return FirefoxPage(firefox_driver)

        yield open_app


@pytest.fixture
def start_instrument():
    """Start reading from a virtual board, as `whitepoint demo --port PORT` does, and wait for a reading."""
    with ExitStack() as stack:

        def start(port="sim://as7343?unit=1&clock=fast"):
            board, studio = source_and_studio(port)
            instrument = stack.enter_context(Instrument(connect(board, frames=1), studio))
            instrument.next_sample()
            return instrument

        yield start
