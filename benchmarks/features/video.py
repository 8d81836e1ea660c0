"""Live video and the spells of a shoot. benchmarks/tracking.py times video beside OpenCV's balancers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.timing import Case
from tests.fixtures.footage import Patchwork, StandInSensor
from whitepoint import Estimator
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.spells import Shot, estimate_spells
from whitepoint.integrations.video import VideoBalancer


def cases(folder: Path) -> Iterator[Case]:
    estimator, scene = Estimator.load("as7343"), Patchwork("A")
    sensor = StandInSensor(estimator, scene.read(estimator))
    frames = {"8-bit": scene.finished(scene.white), "raw": (4095 * scene.raw).astype(np.uint16)}
    for kind, frame in frames.items():
        for label, size in (("1080p", (1920, 1080)), ("20 MP", (5472, 3648))):
            balancer = VideoBalancer(sensor, TYPICAL_CAMERA)  # type: ignore[arg-type]
            yield Case(
                f"balance a {kind} frame", "api", label, partial(balancer.balance, cv2.resize(frame, size))
            )

    counts = [
        Patchwork(lamp, seed).read(estimator).basic_counts for lamp in ("A", "D65") for seed in range(250)
    ]
    for rows in (5_000, 50_000):
        lights = estimator.estimate_rows(
            np.resize(np.repeat(counts, 4, axis=0), (rows, len(estimator.channels)))
        )
        shots = [Shot(time_s) for time_s in range(0, rows, 100)]
        spells = partial(estimate_spells, estimator, np.arange(rows, dtype=float), lights, shots)
        yield Case("split a shoot into spells", "api", f"{rows:,} readings", spells, rows)
