"""The live page's addresses."""

import secrets
from collections import defaultdict
from typing import Any

from flask import Blueprint, Flask, Response, abort, render_template, request, send_file

from whitepoint import vision
from whitepoint.demo import webcam
from whitepoint.demo.app import create_app
from whitepoint.demo.calibrator import Calibrator
from whitepoint.demo.catalogue import LAMPS, paint_colours
from whitepoint.demo.instrument import USES, Instrument
from whitepoint.demo.perception import Perception, people
from whitepoint.demo.state import Fields, describe_setup, describe_state
from whitepoint.demo.studio import Arrangement, Studio
from whitepoint.demo.uploads import sent_reference, spectrum_names
from whitepoint.demo.vision import vision_page
from whitepoint.errors import InputError
from whitepoint.estimation.camera import SRGB, TYPICAL_CAMERA
from whitepoint.formats.exports import spectrum_text
from whitepoint.formats.quantities import QUALITY, QUANTITIES
from whitepoint.integrations.gels import TEMPERATURE_GELS
from whitepoint.spectra.references import Reference


def live_app(instrument: Instrument, profile_name: str | None = None) -> Flask:
    """`profile_name` is the person whom a new tab shows first; without it, the one tested last."""
    calibrator = Calibrator(instrument)
    first_person = vision.stored_profile(profile_name) if profile_name else None
    return create_app(
        _display(instrument, calibrator),
        _people(first_person.name if first_person else None),
        _studio(instrument, instrument.studio) if instrument.studio else _webcam(instrument),
        _controls(instrument),
        _calibration(instrument, calibrator),
        _files(instrument),
        # The studio's light is not that of the room in which the test is taken.
        vision_page(None if instrument.studio else lambda: instrument.light),
    )


def describe_board(instrument: Instrument) -> str:
    sensor = instrument.sensor
    chip = sensor.chip.upper()
    if instrument.studio:
        return f"No board in use: a virtual {chip} watches a rendered scene. Every figure is simulated."
    if sensor.simulated:
        return f"Simulated {chip} at {sensor.board.name}. It does not see the webcam's light."
    return f"{chip} at {sensor.board.name}"


def _display(instrument: Instrument, calibrator: Calibrator) -> Blueprint:
    page, run = Blueprint("live", __name__), secrets.token_hex(8)

    @page.get("/")
    def index() -> str:
        lamps: dict[str, dict[str, str]] = defaultdict(dict)
        for name, lamp in LAMPS.items():
            lamps[lamp.family][name] = lamp.label
        return render_template(
            "live.html",
            board=describe_board(instrument),
            lamps=lamps,
            paints=paint_colours() if instrument.studio else None,
            figures=[quantity for quantity in QUANTITIES if quantity.group is None],
            quality=[quantity for quantity in QUANTITIES if quantity.group == QUALITY],
            camera=(instrument.camera or SRGB).name,
            has_camera=instrument.camera not in (None, SRGB),
            typical_camera=TYPICAL_CAMERA.name,
        )

    @page.get("/api/setup")
    def setup() -> Fields:
        return describe_setup(instrument) | {"run": run}

    @page.get("/api/state")
    def state() -> Fields:
        perception = Perception(request.args.get("profile"))
        with instrument.held_still(request.args.get("after", type=int)):
            own = {"run": run, "replaces_calibration": calibrator.would_replace}
            return describe_state(instrument, perception) | own

    return page


def _people(first_name: str | None) -> Blueprint:
    """The server remembers nobody: each tab names its person in each request."""
    page = Blueprint("people", __name__, url_prefix="/api")

    @page.get("/people")
    def names() -> Fields:
        return {"names": sorted(people(), key=lambda name: name != first_name)}

    @page.get("/table/<any(recolour, simulate):view>")
    def table(view: Any) -> Response:
        if (profile := Perception(request.args.get("profile")).profile) is None:
            abort(404, "there is no such colour-vision profile")
        return _binary(vision.lookup_table(profile, view).tobytes())

    return page


def _studio(instrument: Instrument, studio: Studio) -> Blueprint:
    page = Blueprint("studio", __name__, url_prefix="/api")

    @page.patch("/studio")
    def arrange() -> Fields:
        changes = _sent_fields()
        with instrument.changing():
            studio.arrange(changes)
        return {"version": instrument.version}

    @page.get("/frame")
    def frame() -> Response:
        arrangement = Arrangement().changed({**request.args, "mix": request.args.get("mix", 0.0, float)})
        return _binary(studio.photograph(arrangement).tobytes())

    return page


def _webcam(instrument: Instrument) -> Blueprint:
    page = Blueprint("webcam", __name__, url_prefix="/api")

    @page.post("/cast")
    def cast() -> Fields:
        """Keeps nothing of the thumbnail."""
        frame = webcam.Frame.of(_sent_fields())
        with instrument.held_still():
            estimator, use = instrument.sensor.estimator, instrument.use
            light = None if instrument.in_trouble else instrument.last_answer
        found = webcam.find_cast(frame, light, estimator, use)
        correction = found.correction()
        return {
            "basis": found.basis,
            "obstacle": found.obstacle,
            "matrix": None if correction is None else correction.tolist(),
            "white": light and light.white_point(TYPICAL_CAMERA),
            "estimator": [estimator.mode, estimator.calibration and estimator.calibration.created],
        }

    return page


def _controls(instrument: Instrument) -> Blueprint:
    """Each answers with the version of the state that has the change in it."""
    page = Blueprint("controls", __name__, url_prefix="/api")

    @page.patch("/settings")
    def settings() -> Fields:
        changes = list(_sent_fields().items())
        with instrument.changing():
            match changes:
                case [("mode", str(mode))]:
                    instrument.set_mode(mode)
                case [("use", str(use))] if use in USES:
                    instrument.set_use(use)
                case [("smooth", bool(smooth))]:
                    instrument.set_smooth(smooth)
                case [("gel_maker", str(maker))] if maker in TEMPERATURE_GELS:
                    instrument.gel_maker = maker
                case _:
                    raise InputError("send one of mode, use, smooth (true or false) and gel_maker")
        return {"version": instrument.version}

    @page.route("/reference", methods=["PUT", "DELETE"])
    def reference() -> Fields:
        with instrument.changing():
            if request.method == "PUT":
                instrument.references[instrument.mode] = instrument.answer()
            else:
                instrument.references.clear()
        return {"version": instrument.version}

    @page.post("/recording")
    def start_recording() -> Fields:
        instrument.start_recording()
        return {"version": instrument.version}

    @page.delete("/recording")
    def stop_recording() -> Fields:
        instrument.stop_recording()
        return {"version": instrument.version, "saved": instrument.recorder.describe_saved()}

    return page


def _calibration(instrument: Instrument, calibrator: Calibrator) -> Blueprint:
    page = Blueprint("calibration", __name__, url_prefix="/api")

    @page.post("/spectra")
    def spectra() -> Fields:
        return {"names": spectrum_names(request.files["spectrum"])}

    @page.post("/calibration")
    def calibrate() -> Fields:
        form, studio = request.form, instrument.studio
        if studio:
            reference = Reference.measured(studio.arrangement.light_name, studio.arrangement.light)
        else:
            name, which = form.get("reference", "").strip(), form.get("which", "")
            reference = sent_reference(name, request.files.get("spectrum"), which)
        return {"lines": calibrator.add(reference, "replace" in form)}

    @page.delete("/calibration")
    def uncalibrate() -> Fields:
        return {"lines": calibrator.clear()}

    return page


def _files(instrument: Instrument) -> Blueprint:
    page = Blueprint("files", __name__, url_prefix="/api")

    @page.get("/recording")
    def recording() -> Response:
        return send_file(instrument.recorder.saved().path.absolute(), as_attachment=True)

    @page.get("/readings.csv")
    def readings() -> Response:
        with instrument.held_still():
            return Response(instrument.log.csv_text(), mimetype="text/csv")

    @page.get("/spectrum.<any(csv, spdx, sp):suffix>")
    def spectrum(suffix: str) -> Response:
        return _binary(spectrum_text(instrument.answer().light, f".{suffix}").encode())

    return page


def _binary(content: bytes) -> Response:
    return Response(content, mimetype="application/octet-stream")


def _sent_fields() -> Fields:
    if not isinstance(fields := request.get_json(), dict):
        raise InputError("send a JSON object")
    return fields
