from contextlib import ExitStack

import pytest

from tests.fixtures.browser import chromium
from tests.fixtures.programs import require_program
from whitepoint.demo.instrument import Instrument
from whitepoint.demo.launch import open_source
from whitepoint.demo.owner import owner_query
from whitepoint.demo.server import running
from whitepoint.sensor import connect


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

        def open_app(app, path="/", width=1366, height=768, as_owner=True):
            address = stack.enter_context(running(app))
            context = browser.new_context(viewport={"width": width, "height": height})
            stack.callback(context.close)
            context.set_default_timeout(90_000)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
            context.on("request", lambda sent: address in sent.url or faults.append(sent.url))
            page = context.new_page()
            page.goto(address + path + (owner_query(app) if as_owner else ""))
            return page

        yield open_app
    assert not faults


@pytest.fixture
def start_instrument():
    """Start reading from a virtual board, as `whitepoint demo --port PORT` does, and wait for a reading."""
    with ExitStack() as stack:

        def start(port="sim://as7343?unit=1&clock=fast"):
            board, studio = open_source(port)
            instrument = stack.enter_context(Instrument(connect(board, frames=1), studio))
            instrument.next_sample()
            return instrument

        yield start
