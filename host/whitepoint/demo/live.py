"""The live page's addresses."""

import secrets
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flask import Blueprint, Flask, Response, abort, render_template, request, send_file
from werkzeug.utils import secure_filename

from whitepoint import vision
from whitepoint.demo.app import create_app
from whitepoint.demo.calibrator import Calibrator
from whitepoint.demo.catalogue import LAMPS, paint_colours
from whitepoint.demo.instrument import Instrument
from whitepoint.demo.owner import is_owner
from whitepoint.demo.perception import Perception, VisitorPerception
from whitepoint.demo.state import Fields, describe_setup, describe_state
from whitepoint.demo.studio import Arrangement, Studio
from whitepoint.demo.vision import vision_page
from whitepoint.errors import InputError
from whitepoint.formats.exports import spectrum_text
from whitepoint.integrations.gels import TEMPERATURE_GELS

if TYPE_CHECKING:
    from whitepoint.spectra.references import Reference


def live_app(instrument: Instrument, profile_name: str | None = None) -> Flask:
    calibrator = Calibrator(instrument)
    pages = [
        _display(instrument, calibrator, Perception(profile_name)),
        _controls(instrument, calibrator),
        _files(instrument),
        # The studio's light is not that of the room in which the test is taken.
        vision_page(None if instrument.studio else lambda: instrument.light),
    ]
    return create_app(*pages, *([_studio(instrument, instrument.studio)] if instrument.studio else []))


def describe_board(instrument: Instrument) -> str:
    board = instrument.sensor.board
    chip = board.chip.upper()
    if instrument.studio:
        return f"No board in use: a virtual {chip} watches a rendered scene. Every figure is simulated."
    if board.identity.simulated:
        return f"Simulated {chip} at {board.port.name}. It does not see the webcam's light."
    return f"{chip} at {board.port.name}"


def _display(instrument: Instrument, calibrator: Calibrator, owners: Perception) -> Blueprint:
    page, run = Blueprint("live", __name__), secrets.token_hex(8)

    def perception() -> Perception:
        return owners if is_owner() else VisitorPerception()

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
            camera=instrument.camera and instrument.camera.name,
            default_camera=instrument.sensor.estimator.default_camera.name,
        )

    @page.get("/api/setup")
    def setup() -> Fields:
        return describe_setup(instrument) | {"run": run, "profile": perception().reload()}

    @page.get("/api/state")
    def state() -> Fields:
        with instrument.held_still(request.args.get("after", type=int)):
            own = {"run": run, "replaces_calibration": calibrator.would_replace}
            return describe_state(instrument, perception()) | own

    @page.get("/api/table/<any(recolour, simulate):view>")
    def table(view: Any) -> Response:
        if (profile := perception().profile) is None:
            abort(404, "there is no colour-vision profile")
        return _binary(vision.lookup_table(profile, view).tobytes())

    return page


def _studio(instrument: Instrument, studio: Studio) -> Blueprint:
    page = Blueprint("studio", __name__, url_prefix="/api")

    @page.patch("/studio")
    def arrange() -> Fields:
        changes = _sent_fields()
        with instrument.changing():
            studio.arrange(changes)
            return {"revision": studio.revision}

    @page.get("/frame")
    def frame() -> Response:
        arrangement = Arrangement().changed({**request.args, "mix": request.args.get("mix", 0.0, float)})
        return _binary(studio.photograph(arrangement).tobytes())

    return page


def _controls(instrument: Instrument, calibrator: Calibrator) -> Blueprint:
    page = Blueprint("controls", __name__, url_prefix="/api")

    @page.patch("/settings")
    def settings() -> Fields:
        changes = _sent_fields()
        with instrument.changing():
            match changes:
                case {"mode": str(mode), **others} if not others:
                    instrument.set_mode(mode)
                case {"smooth": bool(smooth), **others} if not others:
                    instrument.smooth = smooth
                case {"gel_maker": str(maker), **others} if maker in TEMPERATURE_GELS and not others:
                    instrument.gel_maker = maker
                case _:
                    raise InputError("send one of mode, smooth (true or false) and gel_maker")
        return {}

    @page.route("/reference", methods=["PUT", "DELETE"])
    def reference() -> Fields:
        with instrument.changing():
            instrument.reference = instrument.answer() if request.method == "PUT" else None
        return {}

    @page.post("/calibration")
    def calibrate() -> Fields:
        return {"lines": calibrator.add(_sent_reference(instrument.studio), "replace" in request.form)}

    @page.delete("/calibration")
    def uncalibrate() -> Fields:
        return {"lines": calibrator.clear()}

    return page


def _files(instrument: Instrument) -> Blueprint:
    page = Blueprint("files", __name__, url_prefix="/api")

    def saved_recording() -> Fields:
        if (recording := instrument.last_recording) is None or not recording.count:
            raise InputError("no reading was recorded")
        return {"readings": recording.count, "path": str(recording.path)}

    @page.post("/recording")
    def start_recording() -> Fields:
        instrument.start_recording()
        return {}

    @page.delete("/recording")
    def stop_recording() -> Fields:
        instrument.stop_recording()
        return saved_recording()

    @page.get("/recording")
    def recording() -> Response:
        return send_file(Path(saved_recording()["path"]).absolute(), as_attachment=True)

    @page.get("/readings.csv")
    def readings() -> Response:
        with instrument.held_still():
            return Response(instrument.log.csv_text(), mimetype="text/csv")

    @page.get("/spectrum.<any(csv, spdx, sp):suffix>")
    def spectrum(suffix: str) -> Response:
        return _binary(spectrum_text(instrument.answer(), f".{suffix}").encode())

    return page


def _binary(content: bytes) -> Response:
    return Response(content, mimetype="application/octet-stream")


def _sent_fields() -> Fields:
    if not isinstance(fields := request.get_json(), dict):
        raise InputError("send a JSON object")
    return fields


def _sent_reference(studio: Studio | None) -> "Reference":
    from whitepoint.spectra.references import Reference

    if studio:
        return Reference.measured(studio.arrangement.light_name, studio.arrangement.light)
    name, upload = request.form.get("reference", "").strip(), request.files.get("spectrum")
    if bool(name) == bool(upload):
        raise InputError("give either the light's name or its measured spectrum")
    if upload:
        with tempfile.TemporaryDirectory() as folder:
            upload.save(path := Path(folder, secure_filename(upload.filename or "")[-80:] or "spectrum"))
            try:
                return Reference.load(path)
            except InputError as error:
                raise InputError(str(error).replace(str(path), str(upload.filename))) from error
    from whitepoint.spectra.lamps import is_light_name

    if not is_light_name(name):  # a page must not name files on this computer
        raise InputError(f"{name!r} is no known light; try halogen:2900, daylight:5800 or FL2")
    return Reference.load(name)
