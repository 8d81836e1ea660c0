"""What the page is told: once, how to draw, and after each change, what to draw."""

from dataclasses import asdict
from typing import Any

import numpy as np

from whitepoint.chips import CHIPS
from whitepoint.demo.instrument import Instrument
from whitepoint.demo.perception import Perception
from whitepoint.demo.scores import studio_views
from whitepoint.demo.studio import MOST_LUX, Studio
from whitepoint.device.reading import Reading
from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.formats.quantities import QUALITY, Readout, readouts, why_no_index
from whitepoint.integrations.chromaticity import interval_outline_xy, locus_xy
from whitepoint.integrations.gels import difference
from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.spectra.observer import observer
from whitepoint.spectra.standard_tables import standard_table

Fields = dict[str, Any]
CAST_NAMES = {"uncorrected": "Uncorrected", "grey_world": "Grey world", "ours": "whitepoint"}
_LOCUS_K = 1e6 / np.arange(25.0, 801, 5)


def describe_setup(instrument: Instrument) -> Fields:
    chip, studio = CHIPS[instrument.sensor.chip], instrument.studio
    return {
        "xyz_to_srgb": standard_table("xyz_to_srgb").tolist(),
        "locus_k": _LOCUS_K.tolist(),
        "locus_xy": locus_xy(_LOCUS_K).tolist(),
        "wavelengths_nm": VISIBLE_NM.tolist(),
        "observer": observer().T.tolist(),
        "channels": list(chip.centres_nm),
        "centres_nm": list(chip.centres_nm.values()),
        "most_lux": MOST_LUX,
        "frame": studio and {"width": studio.scene.width, "height": studio.scene.height},
    }


def describe_state(instrument: Instrument, perception: Perception) -> Fields:
    sample, recorder = instrument.sample, instrument.recorder
    light = sample.light if sample and sample.light.xy else None
    if instrument.studio:
        studio, rows = _describe_studio(instrument, instrument.studio, perception)
    else:
        studio, rows = None, [perception.difference("Against D65", light)]
    if reference := instrument.references.get(instrument.mode):
        rows.append(perception.difference("Against reference", light, reference.light))
    silence = "disconnected" if instrument.connection_problem else "measuring"
    return {
        "version": instrument.version,
        "status": sample.light.status if sample else silence,
        "problem": instrument.connection_problem,
        "mode": instrument.mode,
        "use": instrument.use,
        "calibrated": instrument.sensor.estimator.calibration is not None,
        "smooth": instrument.smooth,
        "gel_maker": instrument.gel_maker,
        "recorded": recorder.running.count if recorder.running else None,
        "recording_problem": recorder.problem,
        "reading": sample and _describe_reading(sample.reading),
        "light": light and _describe_estimate(light, instrument),
        "reference": reference and _describe_reference(reference.light, light, instrument.gel_maker),
        "reference_modes": list(instrument.references),
        "studio": studio,
        "person": perception.describe(),
        "visibility": rows,
    }


def _describe_reading(reading: Reading) -> Fields:
    """JSON has no NaN, which is what a foreign sketch's missing channels hold."""
    exposure = f"gain {reading.gain:g}× · {reading.integration_ms:.3g} ms"
    return {
        "counts": [count if np.isfinite(count) else None for count in reading.counts.tolist()],
        "exposure": exposure if np.isfinite(reading.gain * reading.integration_ms) else "",
        "flicker": reading.flicker_text,
    }


def _describe_light(light: Light) -> Fields:
    return {
        "xy": light.xy,
        "cct_k": light.cct_k,
        "duv": light.duv,
        "spectrum": np.asarray(light.spectrum).tolist(),
    }


def _describe_estimate(light: Light, instrument: Instrument) -> Fields:
    return _describe_light(light) | {
        "figures": _by_name(readouts(light, instrument.camera, [QUALITY])),
        "why_no_index": why_no_index(light),
        "interval_xy": interval_outline_xy(light).tolist(),
    }


def _describe_reference(reference: Light, light: Light | None, maker: str) -> Fields:
    described = _describe_light(reference) | {"figures": _by_name(readouts(reference))}
    try:
        found = difference(light, reference, maker).readouts() if light else []
    except InputError as error:
        found = [Readout("gels", "Gels", f"none: {error}")]
    return described | {"difference": _by_name(found)}


def _by_name(figures: list[Readout]) -> Fields:
    return {figure.name: asdict(figure) for figure in figures}


def _describe_studio(
    instrument: Instrument, studio: Studio, perception: Perception
) -> tuple[Fields, list[Fields]]:
    """Also the rows that say how visible each view's cast is."""
    arrangement, sample = studio.arrangement, instrument.sample
    views, basis = studio_views(instrument, studio)
    casts = {name: perception.cast(CAST_NAMES[name], view.grey_rgb) for name, view in views.items()}
    comparable = all(cast["normal"] is not None for cast in casts.values())
    fields = {
        "settings": asdict(arrangement),
        "picture": {name: getattr(arrangement, name) for name in ("lamp", "second_lamp", "mix", "paint")},
        "measuring": sample is None or sample.revision != studio.revision,
        "truth": _describe_light(Light.from_spectrum(arrangement.light)) if arrangement.lux else None,
        "basis": basis,
        "matrices": {name: view.matrix.tolist() for name, view in views.items()},
        "errors_deg": {name: view.error_deg for name, view in views.items()},
        # By what is seen: equal angles in the camera's space can be unequal casts.
        "closest": min(casts, key=lambda name: casts[name]["normal"]) if comparable else None,
    }
    return fields, list(casts.values())
