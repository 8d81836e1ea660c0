"""Score the tracker, the spells of a shoot and live video, and print Markdown tables.

python -m benchmarks.tracking [light|spells|pictures|video|speed|day ...]

Lamps, materials and photographs are the public measurements in the WHITEPOINT_DATA folder. The sensor's
readings of them are modelled, through a new uncalibrated unit for each run.
"""

import gc
import time
import tracemalloc
from collections.abc import Iterator
from functools import cache
from itertools import count, product

import click
import cv2
import numpy as np

from tests.fixtures.footage import StandInSensor, encode_bgr
from whitepoint import Camera, Estimator, Light, from_picture
from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS
from whitepoint.estimation.light import Lights
from whitepoint.estimation.pictures.chroma import log_chroma, smooth_tints, tinted
from whitepoint.estimation.smoothing import Smoother
from whitepoint.estimation.spells import Shot, estimate_spells
from whitepoint.integrations.frame_pixels import linear_thumbnail
from whitepoint.integrations.live_balance import Balance
from whitepoint.integrations.video import VideoBalancer
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM, angle_deg
from whitepoint.spectra.observer import observer
from whitepoint.spectra.shapes import blackbody
from whitepoint.spectra.tolerances import random_unit
from whitepoint.studies.scoring.libraries import Library, data_folder, load_library
from whitepoint.studies.scoring.simulated import read
from whitepoint.training.photo_sets import read_photos

RUNS = 60
FADES = (1, 5, 20, 60)  # readings that a change of light takes
BEFORE, AFTER, SETTLING = 24, 40, 6
PICTURES_IN_A_PAN = 12

Table = Iterator[list[str]]


@cache
def library() -> Library:
    return load_library("public")


@cache
def camera() -> Camera:
    """The one that took the photographs."""
    return Camera.load(data_folder() / "cameras/rawtoaces.csv", "Canon_EOS_600D")


def draw_views(number: int, rng: np.random.Generator) -> Floats:
    """Mixtures of eight materials, each at the same level."""
    materials = library().draw_materials(8 * number, rng).reshape(number, 8, -1)
    views = np.einsum("nk,nkw->nw", rng.dirichlet(np.full(8, 0.7), number), materials)
    return views / views[:, VISIBLE].mean(1, keepdims=True)


def path_of(views: Floats, motion: str) -> Floats:
    """What each reading sees: one view, a new one every four readings, or a smooth sweep at that pace."""
    index, part = np.divmod(np.arange(len(views)) * (motion != "held"), 4)
    blend = part[:, None] / 4 * (motion == "sweeping")
    return (1 - blend) * views[index] + blend * views[index + 1]


def estimates(estimator: Estimator, arriving: Floats, rng: np.random.Generator) -> Lights:
    return estimator.estimate_rows(read(arriving, random_unit(estimator.chip, rng).response, rng))


def judged(lights: list[Light], lamps: Floats) -> Floats:
    """Each light's error in degrees, and whether its bound holds; shape (2, n)."""
    truth = lamps[..., VISIBLE] @ camera().response(observer()).T
    errors_deg = angle_deg([light.white_point(camera()) or (1, 1, 1) for light in lights], truth)
    return np.array([errors_deg, errors_deg <= [light.uncertainty_in(camera()) or 0 for light in lights]])


def compared(runs: list[tuple[Floats, Floats]]) -> list[str]:
    """Cells for pairs of `judged`: without, then with."""
    (single_deg, _), (fused_deg, holds) = np.concatenate(runs, -1).mean(-1)
    return [f"{single_deg:.2f}°", f"{fused_deg:.2f}° ({fused_deg / single_deg - 1:+.0%})", f"{holds:.0%}"]


def light(rng: np.random.Generator) -> Table:
    yield ["After a switch or a fade", "Single reading", "Tracked", "Bound holds"]
    for chip, motion in product(CHIPS, ("held", "panning", "sweeping")):
        estimator, runs = Estimator.load(chip), []
        for fade in np.resize(FADES, RUNS):
            share = ((np.arange(BEFORE + fade + AFTER)[:, None] - BEFORE + 1) / fade).clip(0, 1)
            first, second = library().draw_lamps(2, rng)[0]
            lamps, late = (1 - share) * first + share * second, slice(SETTLING - AFTER, None)
            singles = list(estimates(estimator, lamps * path_of(draw_views(len(lamps), rng), motion), rng))
            tracked = list(map(Smoother(estimator).update, singles))
            runs.append((judged(singles[late], second), judged(tracked[late], second)))
        yield [f"{chip.upper()}, {motion}", *compared(runs)]


def spells(rng: np.random.Generator) -> Table:
    yield ["Twelve photographs, AS7343", "Nearest reading", "By spells", "Bound holds", "Settings (median)"]
    estimator, rows = Estimator.load("as7343"), np.arange(4, 96, 8)
    for shoot in ("one lamp", "two rooms", "sunset"):
        runs, settings = [], []
        for _ in range(RUNS):
            lamps = np.repeat(library().draw_lamps(2, rng)[0][[0, int(shoot == "two rooms")]], 48, 0)
            if shoot == "sunset":
                lamps = blackbody(1e6 / np.linspace(160, 330, 96)[:, None])
            singles = estimates(estimator, lamps * path_of(draw_views(96, rng), "panning"), rng)
            times_s = np.arange(96) * (20.0 if shoot == "sunset" else 1.0)
            found = estimate_spells(estimator, times_s, singles, [Shot(times_s[row]) for row in rows])
            runs.append(
                (judged(list(singles[rows]), lamps[rows]), judged([each for _, each in found], lamps[rows]))
            )
            settings.append(len({each.xy for _, each in found}))
        yield [shoot, *compared(runs), f"{np.median(settings):.0f}"]


def pans(
    estimator: Estimator, rng: np.random.Generator, one_scene: bool = False
) -> Iterator[tuple[Floats, Floats, list[Light]]]:
    """A lamp, Cube+ photographs or quarters of one relit by it, and a reading of each one's mean colour."""
    photos, response = (
        read_photos(data_folder() / "photos/pictures/cube_plus.webp"),
        camera().response(observer()),
    )
    assert photos.images is not None
    on_grid = np.zeros((3, len(WAVELENGTHS_NM)))
    on_grid[:, VISIBLE] = response
    for lamp in library().draw_lamps(RUNS // 2, rng)[0]:
        chosen = rng.choice(len(photos.images), PICTURES_IN_A_PAN, replace=False)
        relit = np.array(
            [photos.images[row].read() * (on_grid @ lamp) / photos.white_points[row] for row in chosen]
        )
        if one_scene:
            corners = product((0, 10, 20), (0, 10, 21, 32))
            relit = np.array([relit[0, top : top + 32, left : left + 32] for top, left in corners])
        seen = log_chroma(relit.mean((1, 2)))
        arriving = tinted(lamp * draw_views(len(seen), rng), on_grid, seen, smooth_tints(WAVELENGTHS_NM))
        if estimator.mode == "incident":
            arriving[:] = lamp
        yield lamp, relit, list(estimates(estimator, arriving, rng))


def pictures(rng: np.random.Generator) -> Table:
    yield ["A pan under one light", "Over", "One view", "Tracked, from the fourth view", "Bound holds"]
    setups = (("as7343", "scene"), ("as7341", "scene"), ("as7343", "incident"), (None, "scene"))
    for (chip, mode), one_scene in product(setups, (False, True)):
        estimator, runs = Estimator.load(chip or "as7343", mode), []
        for lamp, relit, readings in pans(estimator, rng, one_scene):
            smoother, pairs = Smoother(estimator), list(zip(readings, relit, strict=True))
            singles = [a.with_picture(b, camera()) if chip else from_picture(b, camera()) for a, b in pairs]
            tracked = [smoother.update(a if chip else None, b, camera()) for a, b in pairs]
            runs.append((judged(singles[3:], lamp), judged(tracked[3:], lamp)))
        name = f"{chip.upper()}, {mode} mode, with pictures" if chip else "Pictures alone"
        yield [name, "parts of one photograph" if one_scene else "unrelated photographs", *compared(runs)]


def video(rng: np.random.Generator) -> Table:
    """The cast is measured on a small grey patch, in linear sRGB. whitepoint is not told the camera."""
    yield [
        "8-bit frames, balanced by",
        "As they come",
        "Scene mode",
        "Incident mode",
        "No sensor",
        "xphoto learned",
    ]
    daylight, peer = Balance.in_daylight(camera()), cv2.xphoto.createLearningBasedWB()
    staged = {mode: list(pans(Estimator.load("as7343", mode), rng))[:15] for mode in ("scene", "incident")}
    for kind in ("a daylight preset", "a tungsten preset", "grey world", "a perfect automatic"):
        casts: dict[str, list[Floats]] = {name: [] for name in ("none", "scene", "incident", "alone", "peer")}
        for name, mode in (("scene", "scene"), ("incident", "incident"), ("alone", "scene")):
            for lamp, relit, readings in staged[mode]:
                sensor = StandInSensor(Estimator.load("as7343", mode))
                balancer = VideoBalancer(None if name == "alone" else sensor)  # type: ignore[arg-type]
                white = camera().response(observer()) @ lamp[VISIBLE]
                for step, (raw, sensor.light) in enumerate(zip(relit, readings, strict=True)):
                    neutral = {
                        "a daylight preset": 1 / daylight.gains,
                        "a tungsten preset": camera().response(observer()) @ blackbody(3000)[VISIBLE],
                        "grey world": raw.mean((0, 1)),
                    }.get(kind, white)
                    raw = raw.copy()
                    raw[0, 0] = white * raw[..., 1].mean() / white[1]
                    linear = raw / neutral @ daylight.matrix.T
                    frame = encode_bgr(0.12 * linear / linear.mean())
                    results = {name: balancer.balance(frame, step / 2)}
                    if name == "scene":
                        results |= {"none": frame, "peer": peer.balanceWhite(frame)}
                    for method, result in results.items():
                        casts[method].append(angle_deg(linear_thumbnail(result)[0, 0], np.ones(3)))
        yield [kind, *(f"{np.mean(each):.1f}°" for each in casts.values())]


def speed(rng: np.random.Generator) -> Table:
    """Processor time on one core, with a new reading every tenth frame. The methods take turns."""
    yield ["1080p", "whitepoint", "xphoto learned", "xphoto grey world"]
    cv2.setNumThreads(1)
    estimator, daylight = Estimator.load("as7343"), Balance.in_daylight(camera())
    _, relit, readings = next(pans(estimator, rng))
    raw = cv2.resize(relit[0] / relit[0].max(), (1920, 1080)) * rng.normal(1, 0.02, (1080, 1920, 3))
    frames = {
        "8-bit BGR": encode_bgr(raw * daylight.gains @ daylight.matrix.T / 2),
        "12-bit raw": (4095 * raw.clip(0, 1)).astype(np.uint16),
    }
    for name, frame in frames.items():
        sensor, learned = StandInSensor(estimator), cv2.xphoto.createLearningBasedWB()
        balancer, clock = VideoBalancer(sensor, camera()), count(0, 1 / 60)  # type: ignore[arg-type]
        learned.setRangeMaxVal(255 if frame.dtype == np.uint8 else 4095)
        peers = (learned, cv2.xphoto.createGrayworldWB())
        methods = [lambda frame, ours=balancer, clock=clock: ours.balance(frame, next(clock))]
        methods += [peer.balanceWhite for peer in peers]
        times_s = np.zeros((len(readings), len(methods)))
        for (row, sensor.light), (column, method) in product(enumerate(readings), enumerate(methods)):
            start_s = time.process_time()
            for _ in range(10):
                method(frame)
            times_s[row, column] = (time.process_time() - start_s) / 10
        yield [name, *(f"{1e3 * each:.1f} ms" for each in np.median(times_s, 0))]


def day(rng: np.random.Generator) -> Table:
    """A small raw frame and a new reading every 30 seconds, under a new lamp every six minutes."""
    yield ["Hours", "Memory held", "Error"]
    estimator = Estimator.load("as7343")
    sensor, staged = StandInSensor(estimator), list(pans(estimator, rng))
    balancer, clock = VideoBalancer(sensor, camera()), count(0, 30.0)  # type: ignore[arg-type]
    tracemalloc.start()
    for hours in (6, 12, 18, 24):
        errors_deg = []
        for lamp, relit, readings in staged * (6 * 120 // (PICTURES_IN_A_PAN * len(staged))):
            for raw, sensor.light in zip(relit, readings, strict=True):
                balancer.balance(raw, next(clock))
            errors_deg.append(judged([balancer.light], lamp)[0])  # type: ignore[list-item]
        gc.collect()
        yield [
            str(hours),
            f"{tracemalloc.get_traced_memory()[0] / 1e3:.0f} kB",
            f"{np.mean(errors_deg):.2f}°",
        ]
    tracemalloc.stop()


TABLES = {table.__name__: table for table in (light, spells, pictures, video, speed, day)}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TABLES)))
@click.option("--seed", default=0, show_default=True)
def main(names: tuple[str, ...], seed: int) -> None:
    for name in names or TABLES:
        for number, cells in enumerate(TABLES[name](np.random.default_rng(seed))):
            print("| " + " | ".join(cells) + " |", flush=True)
            if number == 0:
                print("|---" + "|--:" * (len(cells) - 1) + "|")
        print()


if __name__ == "__main__":
    main()
