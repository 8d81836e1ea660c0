"""White-balance photographs for a light, or for the light that was recorded as each was taken."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light, Status
from whitepoint.integrations import develop, shoot
from whitepoint.integrations.developed import read_camera_jpeg, write_jpeg, write_tiff
from whitepoint.integrations.exif import read_metadata
from whitepoint.integrations.shoot import Photo
from whitepoint.integrations.timeline import NoReading, Timeline
from whitepoint.integrations.xmp import Sidecar
from whitepoint.textio.output import check_new, create
from whitepoint.textio.text import FilePath

KIND_OF_SUFFIX = {".tif": "tiff", ".tiff": "tiff", ".jpg": "jpeg", ".jpeg": "jpeg", ".xmp": "xmp"}
# Kind: (suffix, bits, writer).
PICTURE_KINDS = {"tiff": (".tif", 16, write_tiff), "jpeg": (".jpg", 8, write_jpeg)}
DEFAULT_FOLDER = Path("balanced")
MOST_AT_ONCE = 4  # each holds about 25 bytes a pixel


@dataclass
class Outcome:
    """What became of one photograph. `note` says why it was skipped or failed, or what to check."""

    photo: Path
    status: Literal["written", "unchanged", "skipped", "failed"] = "written"
    note: str | None = None
    output: Path | None = None
    light: Light | None = None
    gap_s: float | None = None  # from the photograph to its reading
    camera: Camera | None = None  # None: the file's own colour matrices
    gains: tuple[float, float, float] | None = None  # raw files that were developed
    sliders: tuple[float, float] | None = None  # a sidecar's temperature and tint


class _Skip(Exception):
    """Nothing is wrong with the file, but there is no right white balance to give it."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `whitepoint balance`."""

    to: str | None = None  # "tiff", "jpeg" or "xmp"; by default, what `output` ends in, or else "tiff"
    output: FilePath | None = None
    camera: Camera | None = None
    shot_at: Light | None = None  # the camera's white balance setting, which JPEGs need
    exposure_stops: float = 0
    with_flash: bool = False
    recursive: bool = False
    force: bool = False


class Batch:
    """The work for some photographs and folders. Nothing is written until it is run."""

    def __init__(
        self, paths: FilePath | Iterable[FilePath], light: Light | Timeline, settings: Settings | None = None
    ) -> None:
        if isinstance(light, Light) and light.xy is None:
            raise InputError(
                f"the reading is {light.status}, so it gives no white balance; nothing was written"
            )
        self._light = light
        self._settings = settings = settings or Settings()
        output = None if settings.output is None else Path(settings.output)
        named_kind = KIND_OF_SUFFIX.get(output.suffix.lower()) if output and not output.is_dir() else None
        self._kind = settings.to or named_kind or "tiff"
        if self._kind not in KIND_OF_SUFFIX.values():
            raise InputError(f"photographs are balanced to tiff, jpeg or xmp, not {self._kind!r}")

        named = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._photos = shoot.find_photos(map(Path, named), settings.recursive)
        self._raw_shots = {photo.shot for photo in self._photos if photo.is_raw}
        self._described = shoot.photos_from(settings.camera, self._photos) if settings.camera else set()
        self._sidecar_owners: dict[Path, Path] = {}

        wanted = [photo for photo in self._photos if not self._objection(photo)]
        if output and named_kind:
            if named_kind != self._kind or len(wanted) > 1:
                raise InputError(f"{output} names one {named_kind} file; give --output a folder")
            self._targets = dict.fromkeys(wanted, output)
        elif output and not output.is_dir() and (output.exists() or shoot.is_picture(output)):
            raise InputError(f"{output} cannot be written; give --output a folder, or a .tif, .jpg or .xmp")
        elif self._kind == "xmp":
            folders = shoot.output_folders(wanted, output) if output else {}
            self._targets = {
                photo: shoot.sidecar_path(photo, folders.get(photo, photo.path.parent)) for photo in wanted
            }
        else:
            self._targets = shoot.picture_paths(
                wanted, output or DEFAULT_FOLDER, PICTURE_KINDS[self._kind][0]
            )

    def __len__(self) -> int:
        return len(self._photos)

    def __iter__(self) -> Iterator[Outcome]:
        """Do the work, and give the outcomes in order. One photograph's trouble does not stop the rest."""
        # Sidecars go one by one, because two photographs can claim the same.
        workers = 1 if self._kind == "xmp" else min(MOST_AT_ONCE, os.cpu_count() or 1)
        with ThreadPoolExecutor(workers) as pool:
            yield from pool.map(self._balance, self._photos)

    def run(self) -> list[Outcome]:
        return list(self)

    def _objection(self, photo: Photo) -> str | None:
        if photo.metadata.is_ours:
            return "is already balanced"
        if photo.is_raw:
            return None
        if not photo.is_jpeg:
            return "is neither a raw file nor a JPEG"
        if photo.shot in self._raw_shots:
            return "its raw file is used instead"
        if self._kind == "xmp":
            return "a sidecar's temperature applies only to raw files"
        if self._settings.shot_at is None:
            return "a JPEG is already balanced by the camera; give that setting, as in --shot-at 5500K"
        return None

    def _balance(self, photo: Photo) -> Outcome:
        outcome = Outcome(photo.path, camera=self._settings.camera if photo in self._described else None)
        try:
            if objection := self._objection(photo):
                raise _Skip(objection)
            if photo.is_raw:
                develop.check_raw(photo.path)
            outcome.light, outcome.gap_s = self._light_for(photo)
            if outcome.light.status is Status.UNFAMILIAR:
                outcome.note = "the light is unlike any that the model knows; check the result"
            write = self._write_sidecar if self._kind == "xmp" else self._write_picture
            write(photo, outcome.light, outcome)
            outcome.output = self._targets[photo]
        except (_Skip, NoReading) as reason:
            return Outcome(photo.path, "skipped", str(reason))
        except InputError as error:
            return Outcome(photo.path, "failed", str(error))
        except OSError as error:
            return Outcome(photo.path, "failed", f"{error.filename or photo.path}: {error.strerror}")
        return outcome

    def _light_for(self, photo: Photo) -> tuple[Light, float | None]:
        measured = isinstance(self._light, Timeline) or self._light.basic_counts is not None
        if measured and photo.metadata.flash_fired and not self._settings.with_flash:
            raise _Skip(
                "the flash fired, and the sensor measured the other light; --with-flash uses it anyway"
            )
        if isinstance(self._light, Light):
            return self._light, None
        if (time := photo.metadata.time) is None:
            raise _Skip("has no capture time to look up in the recording; give its light with --light")
        return self._light.light_at(time)

    def _write_picture(self, photo: Photo, light: Light, outcome: Outcome) -> None:
        settings, target = self._settings, self._targets[photo]
        if target.exists():
            there = read_metadata(target)
            if not there.is_ours and (there.camera_name or target.samefile(photo.path)):
                raise InputError(f"{target} is an original, and is never replaced; choose another --output")
            check_new(target, settings.force)
        _, bits, write = PICTURE_KINDS[self._kind]
        if photo.is_jpeg and settings.shot_at:
            pixels = read_camera_jpeg(photo.path, photo.metadata)
            pixels = develop.rebalance(pixels, settings.shot_at, light, bits, settings.exposure_stops)
        else:
            with develop.open_raw(photo.path) as raw:
                outcome.gains = develop.raw_gains(raw, photo.metadata, light, outcome.camera)
                if outcome.camera:
                    outcome.note = develop.doubt_about(outcome.camera, raw, photo.metadata) or outcome.note
                pixels = develop.develop_raw(
                    raw, photo.metadata, outcome.gains, bits, settings.exposure_stops
                )
        with _create(target, settings.force) as scratch:
            write(scratch, pixels, photo.metadata)

    def _write_sidecar(self, photo: Photo, light: Light, outcome: Outcome) -> None:
        target = self._targets[photo]
        # A sidecar written elsewhere starts from the photograph's own, so that it can take its place.
        start = target if target.exists() else shoot.sidecar_path(photo, photo.path.parent)
        sidecar = Sidecar(start.read_bytes() if start.exists() else b"", str(start))
        was_chosen = sidecar.has_chosen_white_balance
        outcome.sliders = develop.sliders(photo.metadata, light, outcome.camera)
        changed = sidecar.set_white_balance(*outcome.sliders)
        owner = self._sidecar_owners.setdefault(target.resolve(), photo.path)
        if target.exists() and not changed:
            outcome.status = "unchanged"
        elif owner != photo.path:
            raise _Skip(f"{target.name} is the sidecar of {owner.name}, which has the same stem")
        elif target.exists() and was_chosen and not self._settings.force:
            raise InputError(
                f"{target} already sets a white balance; --force changes that and keeps the rest"
            )
        else:
            with _create(target, force=True) as scratch:
                scratch.write_bytes(sidecar.to_bytes())


def _create(target: Path, force: bool) -> AbstractContextManager[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    return create(target, force)
