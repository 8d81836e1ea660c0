"""What the page is told: once, how to draw, and after each change, what to draw."""

from dataclasses import asdict
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHANNELS, CHIPS
from whitepoint.demo.catalogue import tables
from whitepoint.demo.instrument import Instrument
from whitepoint.demo.perception import Perception
from whitepoint.demo.studio import MOST_LUX, Studio, camera_white, developing_matrix
from whitepoint.errors import InputError
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.light import Light, Status
from whitepoint.integrations.gels import difference
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM, angle_deg

Fields = dict[str, Any]
CAST_NAMES = {
    "uncorrected": "Uncorrected cast",
    "grey_world": "Grey world's cast",
    "ours": "whitepoint's cast",
}


def describe_setup(instrument: Instrument) -> Fields:
    chip, studio, stored = instrument.sensor.board.chip, instrument.studio, tables()
    cones_to_srgb = stored["xyz_to_srgb"] @ np.linalg.inv(stored["xyz_to_cones"])
    return {
        **{name: stored[name].tolist() for name in ("xyz_to_srgb", "xyz_to_cones", "locus_k", "locus_xy")},
        "cones_to_srgb": cones_to_srgb.tolist(),
        "srgb_to_cones": np.linalg.inv(cones_to_srgb).tolist(),
        "wavelengths_nm": VISIBLE_NM.tolist(),
        "observer": stored["observer"].T.tolist(),
        "channels": CHANNELS[chip],
        "centres_nm": list(CHIPS[chip].centres_nm.values()),
        "most_lux": MOST_LUX,
        "frame": studio and {"width": studio.scene.width, "height": studio.scene.height},
    }


def describe_state(instrument: Instrument, perception: Perception) -> Fields:
    latest, estimator = instrument.light, instrument.sensor.estimator
    light = latest if latest and latest.xy else None
    if instrument.studio:
        studio, casts = _describe_studio(instrument, instrument.studio)
        rows = [perception.cast(CAST_NAMES[view], cast) for view, cast in casts.items()]
    else:
        studio, rows = None, [perception.difference("Against D65", light)]
    if instrument.reference:
        rows.append(perception.difference("Against reference", light, instrument.reference))
    silence = "disconnected" if instrument.connection_problem else "starting"
    return {
        "version": instrument.version,
        "status": latest.status if latest else silence,
        "problem": instrument.connection_problem,
        "mode": estimator.mode,
        "calibrated": estimator.calibration is not None,
        "smooth": instrument.smooth,
        "gel_maker": instrument.gel_maker,
        "recorded": instrument.recording.count if instrument.recording else None,
        "recording_problem": instrument.recording_problem,
        "reading": latest
        and {
            "counts": latest.reading.counts.tolist(),
            "gain": latest.reading.gain,
            "integration_ms": latest.reading.integration_ms,
            "flicker_hz": instrument.flicker.hz,
        },
        "light": light and _describe_estimate(light, instrument),
        "reference": instrument.reference
        and _describe_reference(instrument.reference, light, instrument.gel_maker),
        "studio": studio,
        "visibility": rows,
    }


def bound_outline_xy(spectrum: Floats, bound_deg: float, corners: int = 40) -> Floats:
    """The chromaticities of smooth changes to a spectrum that turn the camera's white point by an angle."""
    bends = spectrum * np.vander(np.linspace(-1, 1, len(spectrum)), 3).T
    to_camera, to_xyz = (tables()[curves] @ bends.T for curves in ("sensitivities", "observer"))
    white = camera_white(spectrum)
    across = np.linalg.svd(white[None])[2][1:]
    turn = np.linspace(0, 2 * np.pi, corners + 1)
    cone = (
        white / np.linalg.norm(white)
        + np.tan(np.radians(bound_deg)) * np.c_[np.cos(turn), np.sin(turn)] @ across
    )
    xyz = cone @ (to_xyz @ np.linalg.pinv(to_camera)).T
    return xyz[:, :2] / xyz.sum(1, keepdims=True)


def _describe_light(light: Light) -> Fields:
    return {
        "xy": light.xy,
        "cct_k": light.cct_k,
        "duv": light.duv,
        "spectrum": np.asarray(light.spectrum).tolist(),
    }


def _describe_estimate(light: Light, instrument: Instrument) -> Fields:
    return _describe_light(light) | {
        "tint": light.duv and light.duv * float(tables()["tint_per_duv"]),
        "lux": light.lux_at_sensor,
        "gains": light.gains(instrument.camera),
        "uncertainty_deg": light.uncertainty_deg,
        "bound_xy": bound_outline_xy(np.asarray(light.spectrum), light.uncertainty_deg or 0).tolist(),
    }


def _describe_reference(reference: Light, light: Light | None, maker: str) -> Fields:
    try:
        found = {"difference": light and asdict(difference(light, reference, maker))}
    except InputError as error:
        return _describe_light(reference) | {"problem": str(error)}
    return _describe_light(reference) | found


def _describe_studio(instrument: Instrument, studio: Studio) -> tuple[Fields, dict[str, Floats | None]]:
    """Also each view's rendering of a grey card, in linear sRGB."""
    arrangement, sample, held = studio.arrangement, instrument.sample, instrument.last_answer
    observer, spectrum = tables()["observer"], arrangement.light[VISIBLE]
    spectrum = spectrum / (observer[1] @ spectrum)
    truth = Light(instrument.sensor.estimator.model_info, Status.OK, spectrum)
    true_white = camera_white(spectrum)
    whites = {"uncorrected": camera_white(tables()["daylight"]), "grey_world": studio.grey_world(arrangement)}
    whites["ours"] = np.array(held.white_point(TYPICAL_CAMERA)) if held else whites["uncorrected"]
    matrices = {view: developing_matrix(white, true_white, arrangement.lux) for view, white in whites.items()}
    # An estimate is scored only against the light that it was measured in.
    measuring = sample is None or sample.revision != studio.revision
    scored = dict.fromkeys(whites, arrangement.lux > 0)
    scored["ours"] &= not measuring and instrument.light is held
    fields = {
        "settings": asdict(arrangement),
        "revision": studio.revision,
        "picture": {name: getattr(arrangement, name) for name in ("lamp", "second_lamp", "mix", "paint")},
        "measuring": measuring,
        "truth": _describe_light(truth) if arrangement.lux else None,
        "matrices": {view: matrix.tolist() for view, matrix in matrices.items()},
        "errors_deg": {
            view: float(angle_deg(whites[view], true_white)) if scored[view] else None for view in whites
        },
    }
    return fields, {view: matrices[view] @ true_white if scored[view] else None for view in whites}
