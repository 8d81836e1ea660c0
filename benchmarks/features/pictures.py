"""The light from a picture, alone and with the sensor, beside OpenCV's learning-based balancer."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.timing import Case
from tests.fixtures.mosaics import CAMERA, mosaic, sensed
from whitepoint.estimation.pictures import from_picture, self_trimmed


def cases(folder: Path) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    light, small = sensed("A"), (mosaic("A", rng) * 30_000).astype(np.uint16)
    balancer = cv2.xphoto.createLearningBasedWB()
    balancer.setRangeMaxVal(2**16 - 1)
    for size, times in (("64 × 64 pixels", 1), ("2 megapixels", 22), ("20 megapixels", 70)):
        picture = small.repeat(times, 0).repeat(times, 1)
        yield Case("with_picture", "api", size, partial(light.with_picture, picture, CAMERA))
        yield Case("from_picture", "api", size, partial(from_picture, picture, CAMERA))
        yield Case("OpenCV LearningBasedWB", "api", size, partial(balancer.balanceWhite, picture))
    for count in (40, 400):
        pairs = [(light, mosaic("A", rng)) for _ in range(count)]
        yield Case("self_trimmed", "api", f"{count} pairs", partial(self_trimmed, CAMERA, pairs), count)
