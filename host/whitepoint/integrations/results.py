"""Where each photograph's result goes, and writing it without the loss of anything that is the user's."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.estimation.raw_file import open_raw
from whitepoint.integrations import develop, shoot
from whitepoint.integrations.developed import read_camera_jpeg, write_jpeg, write_tiff
from whitepoint.integrations.raw_photo import RawPhoto, objection_to
from whitepoint.integrations.shoot import Photo
from whitepoint.integrations.sidecars import SIDECARS
from whitepoint.textio.exif import read_metadata
from whitepoint.textio.output import check_new, create
from whitepoint.textio.text import FilePath

_DEFAULT_FOLDER = Path("balanced")
# Kind: (suffix, bits, writer).
_PICTURES = {"tiff": (".tif", 16, write_tiff), "jpeg": (".jpg", 8, write_jpeg)}
# The first is the one that a file's name stands for.
_KINDS_OF_SUFFIX = {
    **dict.fromkeys((".tif", ".tiff"), ("tiff",)),
    **dict.fromkeys((".jpg", ".jpeg"), ("jpeg",)),
    ".xmp": ("xmp", "darktable"),
    ".pp3": ("rawtherapee",),
}


class LeftAlone(Exception):
    """Nothing is wrong, but the sidecar is not ours to change."""


@dataclass(frozen=True)
class Written:
    changed: bool = True
    note: str | None = None
    sliders: tuple[float, float] | None = None


def kind_of(to: str | None, output: FilePath | None) -> str:
    kind = to or (*_kinds_named(output), "tiff")[0]
    if kind not in (kinds := [*_PICTURES, *SIDECARS]):
        raise InputError(f"photographs are balanced to one of {', '.join(kinds)}, not {kind!r}")
    return kind


def targets(photos: list[Photo], kind: str, output: FilePath | None) -> dict[Photo, Path]:
    """The file for each photograph. `output` is a folder, or one photograph's file."""
    output = None if output is None else Path(output)
    if output and (kinds := _kinds_named(output)):
        if kind not in kinds or len(photos) > 1:
            raise InputError(f"{output} names one {kinds[0]} file; give --output a folder")
        return dict.fromkeys(photos, output)
    if output and not output.is_dir() and (output.exists() or shoot.is_picture(output)):
        raise InputError(f"{output} cannot be written; give --output a folder, or a .tif, .jpg, .xmp or .pp3")
    if kind in _PICTURES:
        return shoot.picture_paths(photos, output or _DEFAULT_FOLDER, _PICTURES[kind][0])
    folders = shoot.output_folders(photos, output) if output else {}
    return {photo: SIDECARS[kind].path_for(photo, folders.get(photo, photo.path.parent)) for photo in photos}


def write_picture(
    kind: str,
    target: Path,
    photo: Photo,
    source: RawPhoto | Light,
    light: Light,
    stops: float,
    force: bool,
) -> Written:
    """`source` is what was read of a raw file, or the white balance at which a JPEG was shot."""
    if target.exists():
        there = read_metadata(target)
        if not there.is_ours and (there.camera_name or target.samefile(photo.path)):
            raise InputError(f"{target} is an original, and is never replaced; choose another --output")
        check_new(target, force)
    _, bits, write = _PICTURES[kind]
    if isinstance(source, Light):
        pixels = develop.rebalance(read_camera_jpeg(photo.path, photo.metadata), source, light, bits, stops)
    else:
        with open_raw(photo.path) as raw:
            if objection := objection_to(raw, photo):
                raise InputError(objection)
            gains = 1 / source.neutral(light)
            matrix = np.asarray(source.camera and light.colour_matrix(source.camera))
            stops += photo.metadata.numbers("Image.BaselineExposure").sum()
            pixels = develop.develop_raw(raw, gains, matrix, bits, stops)
    with _create(target, force) as scratch:
        write(scratch, pixels, photo.metadata)
    return Written()


def write_sidecar(
    kind: str, target: Path, photo: Photo, raw: RawPhoto, light: Light, owner: Path, force: bool
) -> Written:
    """`owner` is the photograph that first claimed `target`.

    A white balance that was set by hand is replaced only with `force`, and then a copy is kept.
    """
    # A sidecar written elsewhere starts from the photograph's own, so that it can take its place.
    start = target if target.exists() else SIDECARS[kind].path_for(photo, photo.path.parent)
    contents = start.read_bytes() if start.exists() else b""
    sidecar, note = SIDECARS[kind](contents, str(start)), None
    by_hand = target.exists() and sidecar.was_set_by_hand(photo, raw)
    if not sidecar.set_light(light, photo, raw) and target.exists():
        return Written(False, None, sidecar.sliders)
    if owner != photo.path:
        raise LeftAlone(f"{target.name} is the sidecar of {owner.name}, which has the same stem")
    if by_hand:
        if not force:
            raise LeftAlone("its white balance was set by hand; --force replaces that, and keeps a copy")
        copies = (target.with_name(f"{target.name}.bak{number or ''}") for number in count())
        copy = next(copy for copy in copies if not copy.exists())
        with create(copy) as scratch:
            scratch.write_bytes(contents)
        note = (
            f"its white balance was set by hand; the old sidecar is kept beside it, ending in {copy.suffix}"
        )
    with _create(target, force=True) as scratch:
        scratch.write_bytes(sidecar.to_bytes())
    return Written(True, note, sidecar.sliders)


def _kinds_named(output: FilePath | None) -> tuple[str, ...]:
    is_file = output is not None and not Path(output).is_dir()
    return _KINDS_OF_SUFFIX.get(Path(output or "").suffix.lower(), ()) if is_file else ()


def _create(target: Path, force: bool) -> AbstractContextManager[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    return create(target, force)
