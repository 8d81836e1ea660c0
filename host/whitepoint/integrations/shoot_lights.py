"""The light on each photograph of a shoot, from all the readings and pictures that there are."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light, Status
from whitepoint.estimation.pictures import from_picture, self_trimmed, with_picture
from whitepoint.estimation.spells import Shot, estimate_spells
from whitepoint.integrations.daylight_saving import check_clock
from whitepoint.integrations.raw_photo import RawPhoto
from whitepoint.integrations.shoot import Photo
from whitepoint.integrations.timeline import NoReading, SensorFailed, Timeline

Raws = Mapping[Photo, RawPhoto | None]  # None for a JPEG
_DAY_S = 86400.0  # photographs without a capture time are put this far apart, so that each stands alone

log = logging.getLogger("whitepoint")


@dataclass(frozen=True)
class Finding:
    """The light on one photograph; without one, `note` says why."""

    light: Light | None = None
    note: str | None = None
    spell: int | None = None  # from 1, in order of time
    gap_s: float | None = None  # to the nearest usable reading


def lights_from_one(sensed: Light, raws: Raws) -> dict[Photo, Finding]:
    """One light for all. Thumbnails, where there are any, refine it."""
    light = sensed
    joined = [with_picture(light, *raw.picture) for raw in raws.values() if raw and raw.picture]
    if fused := [each for each in joined if each is not light and each.status == light.status]:
        spectrum = np.mean([np.asarray(each.spectrum) for each in fused], 0)
        light = light.with_spectrum(spectrum, float(np.mean([each.uncertainty_deg or 0 for each in fused])))
    return {photo: Finding(light, _mismatch(sensed, raw), spell=1) for photo, raw in raws.items()}


def lights_from_pictures(raws: Raws) -> dict[Photo, Finding]:
    findings: dict[Photo, Finding] = {}
    spare_times_s = count(0, -_DAY_S)
    times_s = {
        photo: time.timestamp() if (time := photo.metadata.time) else next(spare_times_s) for photo in raws
    }
    for with_flash in (False, True):  # a flash is another light, however close in time
        group = {photo: raw for photo, raw in raws.items() if photo.metadata.flash_fired == with_flash}
        findings |= _from_pictures(group, times_s, len(findings))
    return _numbered(findings, times_s)


def lights_from_recording(
    timeline: Timeline, raws: Raws, with_thumbnail: Callable[[Photo], RawPhoto | None]
) -> dict[Photo, Finding]:
    """Each camera in `raws` is trimmed to the sensor, if the shoot has pictures of enough unlike scenes.

    `with_thumbnail` fetches a picture, for the few that it takes to check the camera's clock.
    """
    times_s, findings = _moments_s(timeline, raws, with_thumbnail)
    nearest, unsensed = {}, {}
    for photo, time_s in times_s.items():
        try:
            nearest[photo] = timeline.light_at(time_s)
        except NoReading as reason:
            findings[photo] = Finding(note=str(reason))
            if isinstance(reason, SensorFailed):
                unsensed[photo] = raws[photo]
    if nearest:
        _trim_cameras(raws, {photo: light for photo, (light, _) in nearest.items()})
        shots = [_shot(times_s[photo], raws[photo]) for photo in nearest]
        gaps_s = [gap_s for _, gap_s in nearest.values()]
        readings = timeline.lights_around([shot.time_s for shot in shots], gaps_s)
        spells = estimate_spells(timeline.estimator, *readings, shots)
        for photo, gap_s, (spell, light) in zip(nearest, gaps_s, spells, strict=True):
            findings[photo] = Finding(light, _mismatch(nearest[photo][0], raws[photo]), spell, gap_s)
    first_spare = 1 + max((finding.spell or 0 for finding in findings.values()), default=0)
    for photo, finding in _from_pictures(unsensed, times_s, first_spare).items():
        if finding.light:
            findings[photo] = replace(finding, note=f"from the picture alone: {findings[photo].note}")
    return _numbered(findings, times_s)


def _moments_s(
    timeline: Timeline, raws: Raws, with_thumbnail: Callable[[Photo], RawPhoto | None]
) -> tuple[dict[Photo, float], dict[Photo, Finding]]:
    """The photographs' times on the recording's clock, and why the others have none."""
    times_s, findings, zoneless = {}, {}, defaultdict(list)
    for photo in raws:
        if (time := photo.metadata.time) is None:
            findings[photo] = Finding(
                note="has no capture time to look up in the recording; give --use picture or --light"
            )
            continue
        times_s[photo] = timeline.moment_s(time)
        if time.tzinfo is None and timeline.clock_offset_s is None:
            zoneless[photo.metadata.camera_name].append(photo)
    for photos in zoneless.values():

        def pictured_light(index: int, photos: list[Photo] = photos) -> Light | None:
            raw = with_thumbnail(photos[index])
            return from_picture(*raw.picture) if raw and raw.picture else None

        clock = check_clock(timeline, [times_s[photo] for photo in photos], pictured_light)
        for index, photo in enumerate(photos):
            times_s[photo] -= clock.offset_s
            if index in clock.doubts:
                del times_s[photo]
                findings[photo] = Finding(note=clock.doubts[index])
    return times_s, findings


def _trim_cameras(raws: Raws, sensed: Mapping[Photo, Light]) -> None:
    pairs = defaultdict(list)
    for photo, light in sensed.items():
        if (raw := raws[photo]) and raw.picture:
            raw_rgb, camera = raw.picture
            pairs[camera].append((light, raw_rgb))
    trimmed: dict[Camera | None, Camera] = {
        camera: self_trimmed(camera, each) for camera, each in pairs.items()
    }
    for raw in filter(None, raws.values()):
        raw.camera = trimmed.get(raw.camera, raw.camera)


def _from_pictures(raws: Raws, times_s: Mapping[Photo, float], first_spell: int) -> dict[Photo, Finding]:
    findings = dict.fromkeys(
        raws, Finding(note="only raw values from a known camera show the light; give --light")
    )
    photos = [photo for photo, raw in raws.items() if raw and raw.picture]
    shots = [_shot(times_s[photo], raws[photo]) for photo in photos]
    for photo, (spell, light) in zip(
        photos, estimate_spells(None, None, None, shots) if shots else (), strict=True
    ):
        unusable = Finding(note=f"the picture is {light.status}, so it does not show the light; give --light")
        findings[photo] = Finding(light, spell=first_spell + spell) if light.xy else unusable
    return findings


def _mismatch(light: Light, raw: RawPhoto | None) -> str | None:
    if raw and raw.picture and with_picture(light, *raw.picture).status is Status.PICTURE_MISMATCH:
        return "the picture seems to be under another light than the sensor; check the clock and the result"
    return None


def _shot(time_s: float, raw: RawPhoto | None) -> Shot:
    return Shot(time_s, raw.thumbnail, raw.camera) if raw else Shot(time_s)


def _numbered(findings: dict[Photo, Finding], times_s: Mapping[Photo, float]) -> dict[Photo, Finding]:
    """With the spells counted from 1 in the order of their first photographs."""
    numbers: dict[int | None, int] = {}
    for photo in sorted(
        (photo for photo, finding in findings.items() if finding.light), key=times_s.__getitem__
    ):
        number = numbers.setdefault(findings[photo].spell, len(numbers) + 1)
        findings[photo] = replace(findings[photo], spell=number)
    log.debug("%d photographs, in %d spells of one light", len(findings), len(numbers))
    return findings
