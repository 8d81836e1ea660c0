"""Where the shipped files are, and where this user's own are kept."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries models/ and firmware/ inside the package; a checkout has them at its top.
_BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent
MODELS = _BUNDLED / "models"
FIRMWARE = _BUNDLED / "firmware"


def user_folder(kind: str) -> Path:
    """The folder for one kind of stored file, such as "calibrations". It may not exist yet."""
    from platformdirs import user_data_path

    return Path(os.environ.get("WHITEPOINT_HOME") or user_data_path("whitepoint", appauthor=False)) / kind
