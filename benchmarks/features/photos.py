"""`whitepoint balance`, cameras and colour matrices, on simulated photographs."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import rawpy
import tifffile

from benchmarks.commands import command
from benchmarks.timing import Case
from tests.fixtures.pi_stand_in import Picamera2
from tests.fixtures.raw_files import fitted_matrix, write_raw
from tests.fixtures.recordings import write_recording
from whitepoint.estimation.camera import TYPICAL_CAMERA, Camera
from whitepoint.estimation.camera_curves import chart_reflectances
from whitepoint.integrations.balance import Batch, Settings
from whitepoint.integrations.given_light import given_light
from whitepoint.integrations.picamera import PiWhiteBalance
from whitepoint.integrations.timeline import Timeline

PATCH_PIXELS = {"1.5 MP": 250, "24 MP": 1000}
SHOOT_PHOTOS = 500
RECORDED_READINGS = 20_000
_balance = partial(command, "balance", "--force")


def plain_rawpy(photos: Path, output: Path, demosaic: rawpy.DemosaicAlgorithm) -> None:
    """The peer: the loop that one would write by hand, with no matrix for the light, profile or tags."""
    for photo in photos.iterdir():
        with rawpy.imread(str(photo)) as raw:
            pixels = raw.postprocess(
                user_wb=[1.0, 1.0, 2.2, 1.0], output_bps=16, no_auto_bright=True, demosaic_algorithm=demosaic
            )
        tifffile.imwrite(output / f"{photo.stem}-peer.tif", pixels)


def cases(folder: Path) -> Iterator[Case]:
    light, output = given_light("A"), folder / "balanced"
    output.mkdir()
    for size, count in (("1.5 MP", 1), ("24 MP", 4)):
        photos, label = folder / size, f"{count} × {size}"
        for number in range(count):
            write_raw(photos / f"{number}.dng", patch_pixels=PATCH_PIXELS[size])
        for to in ("tiff", "jpeg"):
            batch = Batch(photos, light, Settings(to=to, output=output, force=True))
            yield Case(f"balance to {to}", "api", label, batch.run, count)
        for name in ("AHD", "PPG"):  # rawpy's default, and ours
            peer = partial(plain_rawpy, photos, output, rawpy.DemosaicAlgorithm[name])
            yield Case(f"peer: a rawpy loop with {name}", "api", label, peer, count)
        by_pictures = Batch(photos, None, Settings(output=output, force=True))
        yield Case("balance to tiff by the pictures", "api", label, by_pictures.run, count)
        yield Case("balance to tiff", "cli", label, _balance(photos, "--light=A", "--output", output), count)

    recording = write_recording(folder / "shoot.csv", {index / 6: "A" for index in range(RECORDED_READINGS)})
    first = write_raw(folder / "shoot/0.nef", tags={"Photo.DateTimeOriginal": "2026:05:01 12:20:00"})
    for number in range(1, SHOOT_PHOTOS):
        shutil.copy(first, first.with_stem(str(number)))

    def sidecars(interface: str) -> None:
        shutil.rmtree(output, ignore_errors=True)
        if interface == "api":
            Batch(first.parent, Timeline.load(recording), Settings(to="xmp", output=output)).run()
        else:
            _balance(first.parent, "--recording", recording, "--to=xmp", "--output", output)()

    for interface in ("api", "cli"):
        size = f"{SHOOT_PHOTOS} photos, {RECORDED_READINGS:,} readings"
        yield Case(
            "balance to xmp by a recording", interface, size, partial(sidecars, interface), SHOOT_PHOTOS
        )

    patches = chart_reflectances() * light.spectrum @ TYPICAL_CAMERA.sensitivities.T
    yield Case("colour matrix", "api", "1 light", partial(light.colour_matrix, TYPICAL_CAMERA))
    yield Case("camera from a matrix", "api", "1 camera", partial(Camera.from_matrix, fitted_matrix("D65")))
    yield Case("camera from a chart", "api", "1 camera", partial(Camera.from_chart, patches, light))

    balance = PiWhiteBalance(Picamera2())
    yield Case("Pi camera gains from a tuning", "api", "1 light", partial(balance.apply, light))
