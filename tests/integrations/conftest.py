import json
import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def exiftool():
    """Read a file's tags with ExifTool, which shares no code with what wrote them."""
    if not shutil.which("exiftool"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("exiftool is not on PATH")
    return lambda path: json.loads(subprocess.check_output(["exiftool", "-json", "-n", path]))[0]
