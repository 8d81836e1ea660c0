"""The test's routes. They keep nothing in memory, so a closed tab or a stopped server loses nothing.

Each test has an address of its own, made of its name and its random seed. A page can therefore reach no other
test, not even a later one under the same name.
"""

import io
import secrets
import shlex
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from flask import (
    Blueprint,
    Response,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from whitepoint.demo.owner import is_owner
from whitepoint.demo.vision.diagram import diagram
from whitepoint.errors import InputError
from whitepoint.vision import store
from whitepoint.vision.answer_file import write_answers
from whitepoint.vision.profile import Profile
from whitepoint.vision.room import Room
from whitepoint.vision.sitting import LONGEST_TEST, PRACTICE_TRIALS, REFINEMENT, SHORTEST_TEST, Sitting

if TYPE_CHECKING:
    from whitepoint.estimation.light import Light

_TEST = "/test/<int:seed>-<name>/"


def vision_page(latest_light: "Callable[[], Light | None] | None" = None) -> Blueprint:
    """`latest_light` gives the room's light without waiting, if a sensor is attached."""
    page = Blueprint("vision", __name__, "static", template_folder="templates", url_prefix="/vision")
    one_at_a_time = threading.Lock()
    page.before_request(_refuse_visitors)

    def room() -> Room | None:
        return Room.of(latest_light()) if latest_light else None

    def welcome_page(problem: str = "") -> str:
        return render_template(
            "vision/welcome.html",
            problem=problem,
            room=room(),
            people=store.people(),
            lengths=(SHORTEST_TEST, LONGEST_TEST),
        )

    @page.errorhandler(InputError)
    @page.errorhandler(404)
    def explain(error: Exception) -> ResponseReturnValue:
        cause, status = (error.description, 404) if isinstance(error, HTTPException) else (str(error), 400)
        return welcome_page(f"Sorry, {cause}.") if _wants_page() else {"error": cause}, status

    @page.get("/")
    def welcome() -> ResponseReturnValue:
        """With ?name=, that person's test or result if there is one."""
        name = request.args.get("name", "").strip()
        if not (name and (person := store.person(name))):
            return welcome_page()
        if person.sitting:
            return _show(person.sitting)
        if person.profile:
            return _result(person.profile)
        raise InputError(person.problem)

    @page.post("/")
    def start() -> ResponseReturnValue:
        name, display = (request.form.get(field, "").strip() for field in ("name", "display"))
        with one_at_a_time:
            sitting = Sitting(store.unused_name(name or "me"), display, secrets.randbits(48))
            store.save_sitting(sitting)
        return _show(sitting)

    @page.get(_TEST)
    def test(seed: int, name: str) -> str:
        with one_at_a_time:
            sitting = _sitting(seed, name)
            if sitting.finished:
                return _result(store.kept_result(sitting), sitting)
        return render_template("vision/test.html", sitting=sitting)

    @page.get(_TEST + "trial")
    def trial(seed: int, name: str) -> dict[str, Any]:
        return _state(_sitting(seed, name))

    @page.post(_TEST + "answer")
    def answer(seed: int, name: str) -> dict[str, Any]:
        match request.json:
            case {"id": int(trial_id), "position": int(position), "gap": str() | None as gap}:
                pass
            case _:
                abort(400, "an answer needs an id, a position and a gap")
        with one_at_a_time:
            sitting = _sitting(seed, name)
            if trial_id == len(sitting.responses) and not sitting.finished:  # else sent twice, or stale
                sitting.respond(sitting.trial(), position, gap, room())
                store.save_sitting(sitting)
        return _state(sitting)

    @page.post(_TEST + "<any(refine, stop):action>")
    def change_length(seed: int, name: str, action: str) -> ResponseReturnValue:
        with one_at_a_time:
            sitting = _sitting(seed, name)
            length = sitting.length
            {"refine": sitting.refine, "stop": sitting.stop_refining}[action]()
            if sitting.length != length:  # else sent twice, or stale
                store.save_sitting(sitting)
        return _show(sitting)

    @page.get(_TEST + "answers.csv")
    def answers(seed: int, name: str) -> Response:
        sitting, text = _sitting(seed, name), io.StringIO()
        write_answers(text, sitting.answers)
        file = io.BytesIO(text.getvalue().encode())
        return send_file(file, "text/csv", as_attachment=True, download_name=f"answers-{sitting.name}.csv")

    return page


def front_door(name: str | None = None) -> Blueprint:
    """Leads from the bare address to the welcome page, or to one person's test, where no live page is."""
    door = Blueprint("front_door", __name__)
    # A visitor must not learn the name.
    door.get("/")(lambda: redirect(url_for("vision.welcome", name=name if is_owner() else None)))
    return door


def _wants_page() -> bool:
    return "text/html" in request.accept_mimetypes.values()


def _refuse_visitors() -> ResponseReturnValue | None:
    if is_owner() or request.endpoint == "vision.static":
        return None
    if _wants_page():
        return render_template("vision/private.html"), 403
    abort(403, "open the whole address that the command printed, with its key")


def _sitting(seed: int, name: str) -> Sitting:
    sitting = store.stored_sitting(name)
    if sitting is None or sitting.seed != seed:
        abort(404, "that test is no longer stored")
    return sitting


def _show(sitting: Sitting) -> ResponseReturnValue:
    return redirect(url_for(".test", seed=sitting.seed, name=sitting.name), 303)


def _state(sitting: Sitting) -> dict[str, Any]:
    if sitting.finished:
        return {"finished": True}
    trial, done, rooms = sitting.trial(), len(sitting.responses), sitting.rooms
    if trial.practice:
        stage, number, of = "practice", done + 1, PRACTICE_TRIALS
    elif sitting.length is None:
        stage, number, of = "test", sitting.answered + 1, LONGEST_TEST
    else:
        stage, number, of = "refining", sitting.answered + 1 - (sitting.length - REFINEMENT), REFINEMENT
    practised = sitting.responses[-1] if 0 < done <= PRACTICE_TRIALS else None
    return {
        "id": done,
        "stage": stage,
        "number": number,
        "of": of,
        "ringRgb": trial.ring_rgb.round(7).tolist(),
        "gap": trial.gap,
        "practised": practised and {"kind": practised.kind, "outcome": practised.outcome},
        "lightChanged": bool(rooms) and rooms[-1].differs_from(rooms[0]),
    }


def _result(profile: Profile, sitting: Sitting | None = None) -> str:
    return render_template(
        "vision/result.html",
        profile=profile,
        sitting=sitting,
        summary=profile.summary(),
        diagram=None if profile.rejection else diagram(profile),
        refinement=REFINEMENT if sitting and sitting.can_refine else 0,
        quoted_name=shlex.quote(profile.name),
        has_live_view="live" in current_app.blueprints,
    )
