"""White-balance photographs for a known light, or for what a recording and the pictures say of theirs."""

import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from whitepoint.errors import InputError
from whitepoint.estimation.camera import SRGB, Camera
from whitepoint.estimation.light import Light, Status
from whitepoint.integrations import results, shoot, shoot_lights
from whitepoint.integrations.raw_photo import RawPhoto
from whitepoint.integrations.shoot import Photo
from whitepoint.integrations.shoot_lights import Finding
from whitepoint.integrations.sidecars import SIDECARS
from whitepoint.integrations.timeline import Timeline
from whitepoint.textio.text import FilePath

EVIDENCE = ("sensor", "picture", "both")
_MOST_AT_ONCE = 4  # each holds about 20 bytes a pixel
_UNFAMILIAR = "the light is unlike any that the model knows; check the result"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `whitepoint balance`."""

    to: str | None = None  # tiff, jpeg, xmp, darktable or rawtherapee; by default as `output` ends, or tiff
    output: FilePath | None = None
    use: str | None = None  # sensor, picture or both; by default all that there is
    camera: Camera | None = None
    shot_at: Light | None = None  # the camera's white balance setting, which JPEGs need
    exposure_stops: float = 0
    with_flash: bool = False
    recursive: bool = False
    force: bool = False


@dataclass
class Outcome:
    """What became of one photograph. `note` says why it was skipped or failed, or what to check."""

    photo: Path
    status: Literal["written", "unchanged", "skipped", "failed"] = "written"
    note: str | None = None
    output: Path | None = None
    light: Light | None = None
    spell: int | None = None  # photographs under one light share a number, from 1 in order of time
    gap_s: float | None = None  # from the photograph to the nearest usable reading
    camera: Camera | None = None  # as given or as the file describes it, and perhaps trimmed to the sensor
    gains: tuple[float, float, float] | None = None  # (r, 1, b), for raw files
    sliders: tuple[float, float] | None = None  # an Adobe sidecar's temperature in kelvin, and tint


class Batch:
    """The work for some photographs and folders. Nothing is written until it is iterated or run.

    `light` is one `Light` for all, a recording's `Timeline`, or None to go by the pictures alone.
    """

    def __init__(
        self,
        paths: FilePath | Iterable[FilePath],
        light: Light | Timeline | None = None,
        settings: Settings | None = None,
    ) -> None:
        self._settings = settings = settings or Settings()
        self._use = _evidence(light, settings.use)
        self._light = None if self._use == "picture" else light
        self._kind = results.kind_of(settings.to, settings.output)
        named = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._photos = shoot.find_photos(map(Path, named), settings.recursive)
        camera = None if settings.camera is SRGB else settings.camera  # as elsewhere, it means no camera
        self._cameras = dict.fromkeys(shoot.photos_from(camera, self._photos), camera) if camera else {}
        self._raw_shots = {photo.shot for photo in self._photos if photo.is_raw}
        wanted = [photo for photo in self._photos if not self._objection(photo)]
        self._targets = results.targets(wanted, self._kind, settings.output)
        self._outcomes: dict[Photo, Outcome] = {}
        self._sidecar_owners: dict[Path, Path] = {}

    def __len__(self) -> int:
        return len(self._photos)

    def __iter__(self) -> Generator[Outcome, None, None]:
        """Do the work, and give the outcomes in order. One photograph's trouble does not stop the rest."""
        return self.work()

    def run(self) -> list[Outcome]:
        return list(self)

    @property
    def outcomes(self) -> list[Outcome]:
        """One for each photograph, also after an interruption."""
        return [
            self._outcomes.get(photo) or Outcome(photo.path, "skipped", "not reached")
            for photo in self._photos
        ]

    def work(
        self, while_reading: Callable[[Iterable[Any]], Iterable[Any]] = iter
    ) -> Generator[Outcome, None, None]:
        """As iterating. All files are read before any is written, and `while_reading` can count them off."""
        self._outcomes, self._sidecar_owners = {}, {}
        cores = min(_MOST_AT_ONCE, os.cpu_count() or 1)
        read = list(while_reading(_in_threads(self._read, self._photos, cores)))
        raws = {
            photo: raw for photo, raw in zip(self._photos, read, strict=True) if photo not in self._outcomes
        }
        findings = self._find_lights(raws)

        def finish(photo: Photo) -> Outcome:
            if photo in raws:
                self._outcomes[photo] = self._balance(photo, raws[photo], findings[photo])
            return self._outcomes[photo]

        # Sidecars go one by one, because two photographs can claim the same.
        yield from _in_threads(finish, self._photos, 1 if self._kind in SIDECARS else cores)

    def _objection(self, photo: Photo) -> str | None:
        if photo.metadata.is_ours:
            return "is already balanced"
        if not photo.is_raw:
            if not photo.is_jpeg:
                return "is neither a raw file nor a JPEG"
            if photo.shot in self._raw_shots:
                return "its raw file is used instead"
            if self._kind in SIDECARS:
                return "a sidecar's white balance applies only to raw files"
            if self._settings.shot_at is None:
                return "a JPEG is already balanced by the camera; give that setting, as in --shot-at 5500K"
        if photo.metadata.flash_fired and self._use in ("sensor", "both") and not self._settings.with_flash:
            return (
                "the flash fired, and the sensor measured the other light; give --use picture or --with-flash"
            )
        return None

    def _read(self, photo: Photo) -> RawPhoto | None:
        try:
            if objection := self._objection(photo):
                self._outcomes[photo] = Outcome(photo.path, "skipped", objection)
            elif photo.is_raw:
                return RawPhoto.read(photo, self._cameras.get(photo), self._use in ("picture", "both"))
        except (InputError, OSError) as error:
            self._outcomes[photo] = _failure(photo, error)
        return None

    def _find_lights(self, raws: shoot_lights.Raws) -> dict[Photo, Finding]:
        def with_thumbnail(photo: Photo) -> RawPhoto | None:
            if self._use == "sensor" and photo.is_raw:
                with suppress(InputError, OSError):
                    return RawPhoto.read(photo, self._cameras.get(photo), with_thumbnail=True)
            return raws[photo]

        if isinstance(self._light, Timeline):
            return shoot_lights.lights_from_recording(self._light, raws, with_thumbnail)
        if self._light is None:
            return shoot_lights.lights_from_pictures(raws)
        return shoot_lights.lights_from_one(self._light, raws)

    def _balance(self, photo: Photo, raw: RawPhoto | None, finding: Finding) -> Outcome:
        if (light := finding.light) is None:
            return Outcome(photo.path, "skipped", finding.note)
        settings, target = self._settings, self._targets[photo]
        try:
            if raw and self._kind in SIDECARS:
                owner = self._sidecar_owners.setdefault(target.resolve(), photo.path)
                written = results.write_sidecar(self._kind, target, photo, raw, light, owner, settings.force)
            else:
                source = raw or settings.shot_at
                assert source is not None  # or there would have been an objection
                written = results.write_picture(
                    self._kind, target, photo, source, light, settings.exposure_stops, settings.force
                )
        except results.LeftAlone as reason:
            return Outcome(photo.path, "skipped", str(reason))
        except (InputError, OSError) as error:
            return _failure(photo, error)
        camera, doubt = (raw.camera, raw.doubt) if raw else (None, None)
        notes = finding.note, _UNFAMILIAR * (light.status is Status.UNFAMILIAR), doubt, written.note
        return Outcome(
            photo.path,
            "written" if written.changed else "unchanged",
            "; ".join(filter(None, notes)) or None,
            target,
            light,
            finding.spell,
            finding.gap_s,
            camera,
            light.gains(camera) if camera else None,
            written.sliders,
        )


def _in_threads(
    work: Callable[[Photo], Any], photos: list[Photo], threads: int
) -> Generator[Any, None, None]:
    """After Ctrl-C, the photographs that have been begun are finished, and no others."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(work, photos)
    finally:
        pool.shutdown(cancel_futures=True)


def _evidence(light: Light | Timeline | None, use: str | None) -> str | None:
    """Which of `EVIDENCE` to use; None for a light that is known."""
    if use not in (None, *EVIDENCE):
        raise InputError(f"the evidence to use is sensor, picture or both, not {use!r}")
    if light is None:
        if use in ("sensor", "both"):
            raise InputError(f"--use {use} needs a reading or a recording")
        return "picture"
    if isinstance(light, Light) and light.xy is None and use != "picture":
        raise InputError(
            f"the reading is {light.status}, so nothing was written; --use picture does without it"
        )
    if isinstance(light, Timeline) or light.basic_counts is not None:
        return use or "both"
    if use is not None:
        raise InputError("give only one of --light and --use: a known light needs no evidence")
    return None


def _failure(photo: Photo, error: InputError | OSError) -> Outcome:
    cause = f"{error.filename or photo.path}: {error.strerror}" if isinstance(error, OSError) else str(error)
    return Outcome(photo.path, "failed", cause)
