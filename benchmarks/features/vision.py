"""Fitting answers, choosing a query, the test's page, and recolouring."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.commands import command
from benchmarks.timing import Case
from benchmarks.vision import by_sight, take_test
from tests.fixtures.browser import chromium
from whitepoint import vision
from whitepoint.demo.app import create_app
from whitepoint.demo.owner import owner_query
from whitepoint.demo.server import running
from whitepoint.demo.vision import vision_page
from whitepoint.vision import store
from whitepoint.vision.answer_file import write_answers
from whitepoint.vision.observers import ConeObserver, gaussian_queries
from whitepoint.vision.pictures import apply_view
from whitepoint.vision.profile_file import write_profile
from whitepoint.vision.sitting import MOST_PICTURES, Sitting

_MOVE_SLIDER = """() => {
  const slider = document.getElementById("slider");
  slider.value = slider.max;
  slider.dispatchEvent(new Event("input"));
}"""
_ANSWER = """() => new Promise((done) => {
  new MutationObserver(done).observe(document.getElementById("count"), { childList: true });
  document.getElementById("unseen").dispatchEvent(new Event("click"));
}).then(() => null)"""


def cases(folder: Path) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    person = ConeObserver.random("deutan", rng)
    taken = person.take_adaptive_test(80, rng, 1.0, 0.05)
    for count in (20, 80):
        yield Case(
            "vision: next query", "api", f"{count} answers", partial(vision.next_query, taken[:count], rng)
        )

    for count in (40, 10_000):
        answers, table = (
            person.answer(*gaussian_queries(count, rng), rng, 0.2),
            folder / f"answers{count}.csv",
        )
        with table.open("w") as file:
            write_answers(file, answers)
        size = f"{count:,} answers"
        yield Case("vision fit", "api", size, partial(vision.fit, answers))
        yield Case("vision fit", "cli", size, command("vision", "fit", table))
        yield Case("vision fit, published", "api", size, partial(vision.fit_published, answers))

    profile, stored = vision.fit(answers), folder / "profile.json"
    write_profile(stored, profile, force=True)
    yield Case(
        "vision: visibility", "api", "two lights", partial(vision.visibility, (0.32, 0.33), profile=profile)
    )
    yield Case("vision: look-up table", "api", "33³", partial(vision.lookup_table, profile, "recolour"))
    patches = Image.fromarray(rng.integers(0, 256, (30, 40, 3), dtype=np.uint8))
    for size, shape in (("0.3 megapixels", (640, 480)), ("24 megapixels", (6000, 4000))):
        picture, photo = patches.resize(shape), folder / f"vision{shape[0]}.jpg"
        picture.save(photo)
        yield Case("vision recolor", "api", size, lambda p=picture: apply_view(p.copy(), profile, "recolour"))
        yield Case(
            "vision recolor", "cli", size, command("vision", "recolor", photo, "--profile", stored, "--force")
        )

    yield from _page_cases(folder, person)
    yield Case(
        "vision study",
        "cli",
        "50 trials",
        command("vision", "study", "-o", folder / "s.png", "--force"),
        slow=True,
    )


def _page_cases(folder: Path, person: ConeObserver) -> Iterator[Case]:
    sitting = Sitting("timing", "", seed=0, length=MOST_PICTURES)
    take_test(by_sight(person, np.random.default_rng(0), 0.2), sitting, 40)
    app = create_app(vision_page())
    with (
        patch.dict(os.environ, WHITEPOINT_HOME=str(folder)),
        running(app) as address,
        chromium() as browser,
    ):
        for count in (3, 30):
            for number in range(count):
                store.save_sitting(replace(sitting, name=f"person {number}", length=sitting.answered))
            yield Case("vision list", "api", f"{count} people", vision.people)
        store.save_sitting(sitting)
        page = browser.new_page()
        page.goto(address + "/vision/" + owner_query(app) + "&name=timing")
        page.wait_for_selector("#test[aria-busy=false]")

        def answer() -> None:
            page.evaluate(_MOVE_SLIDER)
            page.evaluate(_ANSWER)

        yield Case("vision test: move the slider", "page", "one step", partial(page.evaluate, _MOVE_SLIDER))
        yield Case("vision test: answer to next picture", "page", "40 answers", answer)
