"""Whole processes to time."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

WHITEPOINT = (sys.executable, "-m", "whitepoint")


def process(*words: object, folder: Path | None = None) -> Callable[[], object]:
    """A function that runs a command, which must succeed, and drops what it prints."""
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return partial(subprocess.run, list(map(str, words)), check=True, cwd=folder, **silent)


command = partial(process, *WHITEPOINT)
