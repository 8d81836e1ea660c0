"""Simulated recordings of lights that change at known times."""

from datetime import datetime, timedelta
from functools import cache

from whitepoint.device.reading import Reading
from whitepoint.formats.recording import RecordingHeader, RecordingWriter
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.responses import nominal_response

START = datetime.fromisoformat("2026-05-01T12:00:00+02:00")


@cache
def counts_under(light):
    counts = nominal_response("as7343") @ light_spectrum("E" if light in ("dark", "clipped") else light)
    return counts * {"dark": 0, "clipped": 18000}.get(light, 9000) / counts.max()


def write_recording(path, lights_at_s):
    """Each light is a name, "dark" or "clipped"."""
    with RecordingWriter(path, RecordingHeader("as7343", "incident", "", True, START.tzinfo)) as recording:
        for sequence, (seconds, light) in enumerate(lights_at_s.items()):
            reading = Reading(
                chip="as7343",
                counts=counts_under(light),
                spread=0 * counts_under(light),
                frames=1,
                gain=16,
                integration_ms=50,
                flags=("clipped",) if light == "clipped" else (),
                sequence=sequence,
                device_time_ms=round(1000 * seconds),
                time=START + timedelta(seconds=seconds),
                flicker_hz=None,
                simulated=True,
                missed=0,
            )
            recording.write(reading)
    return path
