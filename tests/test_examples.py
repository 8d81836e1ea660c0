import runpy
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.fixtures import pi_stand_in
from tests.fixtures.footage import GREY, Patchwork
from tests.fixtures.raw_files import write_raw
from tests.fixtures.recordings import write_recording

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        return runpy.run_path(str(EXAMPLES / name), run_name="__main__"), capsys.readouterr().out

    return run


def test_read_light(run_example):
    _, printed = run_example("read_light.py", "sim://as7343?clock=fast&light=A")
    assert "simulated" in printed
    assert int(printed.splitlines()[-1].split()[0]) == pytest.approx(2856, rel=0.2)


def test_pi_camera(run_example, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", pi_stand_in)
    names, _ = run_example("pi_camera.py", "sim://as7343?light=A")
    red, blue = names["metadata"]["ColourGains"]
    assert 1 < red < 1.7 < 2.5 < blue  # the tuning has 1.34 and 3.11 at 2964 K
    names["picam2"].capture_metadata()
    assert names["picam2"].automatic


def test_opencv_video(run_example, tmp_path):
    frame = Patchwork("A").finished(Patchwork("D65").white)
    writer = cv2.VideoWriter(str(tmp_path / "warm.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (64, 64))
    for _ in range(20):
        writer.write(frame)
    writer.release()
    names, printed = run_example("opencv_video.py", "warm.avi", "neutral.avi", "sim://as7343?light=A")
    assert printed.startswith("20 frames; <Light ok") and "simulated" in printed
    assert names["balancer"].light.cct_k == pytest.approx(2856, rel=0.2)
    _, balanced = cv2.VideoCapture("neutral.avi").read()
    assert np.ptp(balanced[GREY].mean((0, 1))) < np.ptp(frame[GREY].mean((0, 1))) / 2


def test_photo_shoot(run_example, tmp_path):
    write_recording(tmp_path / "shoot.csv", {0: "A"})
    for name, time in (("during.NEF", "12:00:01"), ("after.NEF", "12:30:00")):
        write_raw(tmp_path / "card" / name, tags={"Photo.DateTimeOriginal": f"2026:05:01 {time}"})
    _, printed = run_example("photo_shoot.py", "card", "shoot.csv")
    assert {path.name for path in tmp_path.glob("*/*.[xj]*")} == {"during.xmp", "during.jpg"}
    assert "after.NEF skipped" in printed
