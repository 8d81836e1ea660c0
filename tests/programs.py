"""Outside programs. A test skips without one, except in CI, which installs them all."""

import os
import shutil

import pytest


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def require_program(name):
    return shutil.which(name) or unavailable(f"{name} is not on PATH")
