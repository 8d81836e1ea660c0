import json
import subprocess

import pytest

from tests.fixtures.programs import require_program


@pytest.fixture(scope="session")
def exiftool():
    """Read a file's tags with ExifTool, which shares no code with what wrote them."""
    require_program("exiftool")
    return lambda path: json.loads(subprocess.check_output(["exiftool", "-json", "-n", path]))[0]
