"""Another account on the computer can reach the port, but not the owner's colour-vision data."""

import dataclasses
from urllib.error import HTTPError
from urllib.request import urlopen

import numpy as np
import pytest
from playwright.sync_api import expect

from whitepoint import vision
from whitepoint.demo import server
from whitepoint.demo.app import create_app
from whitepoint.demo.live import live_app
from whitepoint.demo.owner import owner_query
from whitepoint.demo.vision import vision_page
from whitepoint.vision import store
from whitepoint.vision.observers import ConeObserver
from whitepoint.vision.sitting import Sitting


@pytest.fixture
def app(start_instrument):
    rng = np.random.default_rng(0)
    answers = ConeObserver.random("deutan", rng).take_adaptive_test(24, rng, 0.2)
    vision.save_profile(dataclasses.replace(vision.fit(answers), name="Robin"))
    store.save_sitting(Sitting("Robin", "", seed=1))
    return live_app(start_instrument(), "Robin")


def personal_data(client):
    return {
        "name": "Robin" in client.get("/api/people").text,
        "thresholds": any(
            row["personal"] for row in client.get("/api/state?profile=Robin").json["visibility"]
        ),
        "table": client.get("/api/table/simulate?profile=Robin").status_code == 200,
        "test": "Robin" in client.get("/vision/").text,
    }


def test_only_the_browser_with_the_key_sees_personal_data(app):
    owner, visitor = app.test_client(), app.test_client()
    owner.get("/" + owner_query(app))
    for wrong in ("", "?key=", "?key=é", owner_query(create_app())):
        assert visitor.get("/" + wrong).status_code == 200
        assert all(personal_data(owner).values())
        assert not any(personal_data(visitor).values())


def test_the_key_on_the_browsers_command_line_works_once(monkeypatch, capsys):
    def browser(address):
        printed = capsys.readouterr().out.strip()
        for admitted in (address, printed, printed):
            with urlopen(admitted) as page:
                assert b"How do you see colour?" in page.read()
        with pytest.raises(HTTPError, match="403"):
            urlopen(address)
        raise KeyboardInterrupt

    monkeypatch.setattr(server.webbrowser, "open", browser)
    server.serve(create_app(vision_page()), 0, path="/vision/")


def test_the_plain_address_gives_the_live_page_and_says_how_to_get_the_rest(app, open_page):
    page = open_page(app, as_owner=False)
    expect(page.locator("#status")).to_contain_text("Live", timeout=90_000)
    expect(page.locator("#vision-note")).to_contain_text("whole address")
    page.click("text=Test your colour vision")
    expect(page.locator("h2")).to_have_text("This page is private")
