"""The photographs of a shoot: which files they are, whose camera, and what their results are called."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.camera_file import RAW_SUFFIXES
from whitepoint.textio.exif import Metadata, read_metadata

JPEG_SUFFIXES = re.compile(r"\.jpe?g")
# Reported as skipped, so that nobody takes them for done.
OTHER_SUFFIXES = re.compile(r"\.(avif|hei[cf]|hif|jxl|png|tiff?|webp)")
MAKERS = {"canon", "fujifilm", "hasselblad", "leica", "nikon", "olympus", "panasonic", "pentax", "sony"}


@dataclass(frozen=True, eq=False)
class Photo:
    path: Path
    metadata: Metadata

    @property
    def is_jpeg(self) -> bool:
        return bool(JPEG_SUFFIXES.fullmatch(self.path.suffix.lower()))

    @property
    def is_raw(self) -> bool:
        return not self.is_jpeg and not OTHER_SUFFIXES.fullmatch(self.path.suffix.lower())

    @property
    def is_dng(self) -> bool:
        return bool(self.metadata.text("Image.ColorMatrix1"))

    @property
    def shot(self) -> tuple[Path, str]:
        """What the files of one exposure share, such as the two of a RAW+JPEG pair."""
        return self.path.parent.resolve(), self.path.stem.casefold()


def find_photos(paths: Iterable[Path], recursive: bool = False) -> list[Photo]:
    """The named files and the photographs in the named folders, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
        files = list(_pictures_in(path, recursive)) if path.is_dir() else [path]
        if not files:
            deeper = any(_pictures_in(path, recursive=True))
            raise InputError(
                f"{path} holds no photographs" + ("; add --recursive for its subfolders" * deeper)
            )
        for file in files:
            found.setdefault(file.resolve(), file)
    return [Photo(path, read_metadata(path)) for path in found.values()]


def _pictures_in(folder: Path, recursive: bool) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "@eaDir")):  # macOS's and Synology's shadows of real files
            continue
        if path.is_dir():
            if recursive and not path.is_symlink():
                yield from _pictures_in(path, recursive)
        elif is_picture(path):
            yield path


def is_picture(path: Path) -> bool:
    return any(kind.fullmatch(path.suffix.lower()) for kind in (RAW_SUFFIXES, JPEG_SUFFIXES, OTHER_SUFFIXES))


def output_folders(photos: list[Photo], output: Path) -> dict[Photo, Path]:
    """A folder under `output` for each, mirroring their own where they come from several."""
    parts = {photo: photo.shot[0].parts for photo in photos}
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*parts.values(), strict=False))))
    return {photo: output.joinpath(*parts[photo][shared:]) for photo in photos}


def picture_paths(photos: list[Photo], output: Path, suffix: str) -> dict[Photo, Path]:
    """A name for each result that is neither another's nor an original's."""
    files_of_shot = Counter(photo.shot for photo in photos)
    paths = {}
    for photo, folder in output_folders(photos, output).items():
        stem = photo.path.stem if files_of_shot[photo.shot] == 1 else photo.path.name
        among_originals = folder.resolve() == photo.shot[0]
        paths[photo] = folder / f"{stem}{'-balanced' * among_originals}{suffix}"
    return paths


def photos_from(camera: Camera, photos: list[Photo]) -> set[Photo]:
    """Those that `camera` describes: by its name in a shoot with several models, and otherwise all."""
    raws = [photo for photo in photos if photo.is_raw]
    models = {photo.metadata.camera_name for photo in raws} - {""}
    words = _words(camera.name)
    if named := {model for model in models if _names_model(words, model)}:
        return {photo for photo in raws if photo.metadata.camera_name in named}
    makers = MAKERS & {*words}, MAKERS & {word for model in models for word in _words(model)}
    # A grey card can trim any camera's curves to another's.
    other_maker = all(makers) and makers[0] != makers[1] and "trimmed" not in words
    if len(models) > 1 or other_maker:
        raise InputError(
            f"the camera file describes {camera.name!r}, but the photographs are from "
            f"{' and '.join(sorted(models))}; without --camera, each file's own colour matrices are used"
        )
    return set(raws)


def _names_model(words: list[str], model: str) -> bool:
    """Whether the words hold the model's name, and not as the start of its successor's."""
    return bool(re.search(rf"\b{' ?'.join(_words(model))}\b(?! (mark|i+|iv|v)\b)", " ".join(words)))


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.casefold())
