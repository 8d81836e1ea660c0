"""The live page: starting it, changing the lamp, and the work behind each."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.commands import WHITEPOINT
from benchmarks.timing import Case
from tests.fixtures.browser import chromium
from tests.fixtures.webcam import linear_frame
from whitepoint.demo.instrument import Instrument
from whitepoint.demo.launch import STUDIO_URL, source_and_studio
from whitepoint.demo.live import live_app
from whitepoint.demo.studio import Arrangement
from whitepoint.demo.webcam import Frame, find_cast
from whitepoint.integrations.gels import difference
from whitepoint.sensor import connect

# Each resolves at the first frame that the browser paints with the change in it.
UNTIL = """const until = async (done) => {
    do await new Promise(requestAnimationFrame); while (!done());
};"""
WALL = """const wall = (view) =>
    String(document.querySelector(`#${view} canvas`).getContext("2d").getImageData(250, 100, 1, 1).data);"""
FIRST_PICTURE = f"""async () => {{ {UNTIL} {WALL}
    await until(() => wall("ours") !== "0,0,0,0");
}}"""
CHANGE_LAMP = f"""async ([lamp, corrected]) => {{ {UNTIL} {WALL}
    const before = wall("uncorrected"), select = document.querySelector("[name=lamp]");
    select.value = lamp;
    select.dispatchEvent(new Event("input", {{ bubbles: true }}));
    await until(() => wall("uncorrected") !== before);
    if (corrected) await until(() => document.querySelector("#ours .score b").textContent.includes("°"));
}}"""


@contextmanager
def demo_opened_in(page: Page) -> Iterator[None]:
    arguments = ["demo", "--port", STUDIO_URL, "--http-port", "0", "--no-browser"]
    command = [*WHITEPOINT, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            page.goto(process.stdout.readline(), wait_until="domcontentloaded")
            page.evaluate(FIRST_PICTURE)
            yield
        finally:
            process.terminate()


def cases(folder: Path) -> Iterator[Case]:
    board, studio = source_and_studio(STUDIO_URL)
    arrangements = cycle([Arrangement("FL2"), Arrangement()])  # the last picture is cached
    with Instrument(connect(board, frames=1), studio) as instrument:
        light, client = instrument.next_sample().light, live_app(instrument).test_client()
        yield Case(
            "demo: relight the scene", "api", "900 × 600", lambda: studio.photograph(next(arrangements))
        )
        yield Case("demo: one state for the page", "api", "1 reading", lambda: client.get("/api/state"))
        studio.arrange({"lamp": "daylight:10000"})
        other = [instrument.next_sample().light for _ in range(2)][-1]
        frame, estimator = Frame(linear_frame("A", "D65")[::4, ::4]), instrument.sensor.estimator
        yield Case(
            "demo: a webcam's cast", "api", "1 thumbnail", lambda: find_cast(frame, light, estimator, "both")
        )
        yield Case("nearest gels", "api", "2 lights", lambda: difference(light, other))

    with chromium() as browser:
        page, lamps = (
            browser.new_page(viewport={"width": 1440, "height": 900}),
            cycle(["FL2", "halogen:3200"]),
        )

        def start() -> None:
            with demo_opened_in(page):
                pass

        yield Case("demo: command to first picture", "cli", "browser open", start)
        with demo_opened_in(page):
            for size, corrected in (("to the new picture", False), ("to its correction", True)):
                yield Case(
                    "demo: change of lamp",
                    "page",
                    size,
                    lambda corrected=corrected: page.evaluate(CHANGE_LAMP, [next(lamps), corrected]),
                )
