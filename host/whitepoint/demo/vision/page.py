"""The test's routes. They keep nothing in memory, so a closed tab or a stopped server loses nothing."""

import io
import secrets
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from whitepoint.demo.owner import is_owner
from whitepoint.demo.vision.diagram import diagram
from whitepoint.errors import InputError
from whitepoint.vision import store
from whitepoint.vision.answer_file import write_answers
from whitepoint.vision.room import Room
from whitepoint.vision.sitting import EXTRA_ROUNDS, MOST_ROUNDS, PRACTICE_TRIALS, ROUND_TRIALS, Sitting

if TYPE_CHECKING:
    from whitepoint.estimation.light import Light


def vision_page(latest_light: "Callable[[], Light | None] | None" = None) -> Blueprint:
    """`latest_light` gives the room's light without waiting, if a sensor is attached."""
    page = Blueprint("vision", __name__, "static", template_folder="templates", url_prefix="/vision")
    one_at_a_time = threading.Lock()
    page.before_request(_refuse_visitors)

    @page.get("/")
    def current() -> ResponseReturnValue:
        try:
            sitting = store.latest_sitting()
        except InputError as error:
            return welcome(f"The last test cannot be resumed: {error}")
        if sitting is None:
            return welcome()
        return _result(sitting) if sitting.finished else render_template("vision/test.html", sitting=sitting)

    @page.get("/new")
    def welcome(problem: str = "") -> str:
        room = Room.of(latest_light()) if latest_light else None
        return render_template("vision/welcome.html", problem=problem, room=room)

    @page.post("/new")
    def start() -> ResponseReturnValue:
        name, display = (request.form.get(field, "").strip() for field in ("name", "display"))
        with one_at_a_time:
            try:
                name = store.unused_name(name or "me")
            except InputError as error:
                return welcome(f"Please choose another name: {error}"), 400
            store.save_sitting(Sitting(name, display[:80], secrets.randbits(48)))
        return redirect(url_for(".current"), 303)

    @page.get("/trial")
    def trial() -> dict[str, Any]:
        return _state(_latest())

    @page.post("/answer")
    def answer() -> dict[str, Any]:
        match request.json:
            case {"id": str(trial_id), "position": int(position), "gap": str() | None as gap}:
                pass
            case _:
                abort(400, "an answer needs an id, a position and a gap")
        with one_at_a_time:
            sitting = _latest()
            if trial_id == _trial_id(sitting) and not sitting.finished:  # else sent twice, or by a stale tab
                sitting.respond(
                    sitting.trial(), position, gap, Room.of(latest_light() if latest_light else None)
                )
                store.save_sitting(sitting)
                if sitting.finished:
                    store.save_profile(sitting.profile(), force=True)
        return _state(sitting)

    @page.post("/more")
    def more() -> ResponseReturnValue:
        with one_at_a_time:
            sitting = _latest()
            sitting.extend()
            store.save_sitting(sitting)
        return redirect(url_for(".current"), 303)

    @page.get("/answers.csv")
    def answers() -> Response:
        text = io.StringIO()
        write_answers(text, _latest().answers or abort(404, "there are no answers yet"))
        return Response(text.getvalue(), mimetype="text/csv", headers={"Content-Disposition": "attachment"})

    return page


def _refuse_visitors() -> ResponseReturnValue | None:
    if is_owner() or request.endpoint == "vision.static":
        return None
    if "text/html" in request.accept_mimetypes.values():
        return render_template("vision/private.html"), 403
    abort(403, "open the whole address that the command printed, with its key")


def _latest() -> Sitting:
    return store.latest_sitting() or abort(404, "no test has been started")


def _trial_id(sitting: Sitting) -> str:
    return f"{sitting.seed}-{len(sitting.responses)}"


def _state(sitting: Sitting) -> dict[str, Any]:
    if sitting.finished:
        return {"finished": True}
    trial, done, rooms = sitting.trial(), len(sitting.responses), sitting.rooms
    return {
        "id": _trial_id(sitting),
        "practice": trial.practice,
        "number": done + 1 - (0 if trial.practice else PRACTICE_TRIALS),
        "of": PRACTICE_TRIALS if trial.practice else sitting.length - PRACTICE_TRIALS,
        "ringRgb": trial.ring_rgb.round(7).tolist(),
        "gap": trial.gap,
        "practiceOutcome": sitting.responses[-1].outcome if 0 < done <= PRACTICE_TRIALS else None,
        "lightChanged": bool(rooms) and rooms[-1].differs_from(rooms[0]),
    }


def _result(sitting: Sitting) -> str:
    profile = sitting.profile()
    return render_template(
        "vision/result.html",
        profile=profile,
        summary=profile.summary(),
        diagram=None if profile.doubt else diagram(profile),
        more=EXTRA_ROUNDS * ROUND_TRIALS if sitting.rounds < MOST_ROUNDS and not sitting.fault else 0,
        has_live_view=any(rule.rule == "/" for rule in current_app.url_map.iter_rules()),
    )
