"""Reference lights that the calibration dialog names or sends."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

from whitepoint.errors import InputError
from whitepoint.spectra.files import read_spectra
from whitepoint.spectra.lamps import is_light_name
from whitepoint.spectra.references import Reference
from whitepoint.textio.output import terminal_text


def spectrum_names(upload: FileStorage) -> list[str]:
    with _on_disk(upload) as path:
        return list(read_spectra(path))


def sent_reference(name: str, upload: FileStorage | None, which: str) -> Reference:
    """A light by its name, or an uploaded spectrum; `which` picks one from a file of several."""
    if bool(name) == bool(upload):
        raise InputError("give either the light's name or its measured spectrum")
    if upload:
        choice = f":{which}" if which else ""
        with _on_disk(upload) as path:
            return replace(Reference.load(f"{path}{choice}"), name=_file_name(upload) + choice)
    if not is_light_name(name):  # a page must not name files on this computer
        raise InputError(f"{name!r} is no known light; try halogen:2900, daylight:5800 or FL2")
    return Reference.load(name)


def _file_name(upload: FileStorage) -> str:
    """In the user's own script. Windows paths part at either kind of slash."""
    return terminal_text(PureWindowsPath(upload.filename or "").name)


@contextmanager
def _on_disk(upload: FileStorage) -> Iterator[Path]:
    """The file under a name of ours, which messages replace with the user's."""
    with tempfile.TemporaryDirectory() as folder:
        suffix = PureWindowsPath(_file_name(upload)).suffix[:16]
        upload.save(path := Path(folder, secure_filename(f"spectrum{suffix}")))
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), _file_name(upload))) from error
