"""The still life: what stands where, and which measured reflectances it is made of.

The table top is y = 0 and the wall is z = 0; the camera looks from positive z.
"""

from itertools import pairwise

import numpy as np
from scipy.ndimage import map_coordinates

from whitepoint.arrays import Floats
from whitepoint.demo.rendering.shapes import Finish, Solid, World, box, column, lathe, leaf, rod
from whitepoint.demo.scene import SOOT, WALL
from whitepoint.spectra.surfaces import colour_checker

PATCHES = list(colour_checker())
WHITE, GREY, CHARCOAL, BLACK = PATCHES[18], PATCHES[21], PATCHES[22], PATCHES[23]
PIGMENTS = [WALL, *PATCHES, SOOT]
BOUNCES = [WALL, "dark skin", "light skin", WHITE, CHARCOAL, "orange", "yellow", "red", "foliage"]
_LATTICE = np.random.default_rng(1).random((32, 32, 32), np.float32)


def world() -> World:
    wall = box((6, 4, 0.1), _plain(WALL)).placed((0, -1, -0.05))
    table = box((3, 0.035, 0.56), Finish(_oak, "light skin", 0.35, 0.22), 0.005).placed((0, -0.035, 0.28))
    return World([[wall], [table], _chart(), _vase(), *_branches(), _fruit_bowl(), _loose_fruit()])


def _plain(name: str, gloss: float = 0.0) -> Finish:
    return Finish(lambda _: {name: 1.0}, name if name in BOUNCES else CHARCOAL, gloss, 0.03)


def _noise(points: Floats, per_m: tuple[float, float, float]) -> Floats:
    return map_coordinates(_LATTICE, points * column(per_m), order=3, mode="grid-wrap", prefilter=False)


def _oak(points: Floats) -> dict[str, Floats | float]:
    plank, across = np.divmod(points[2] + 0.28, 0.14)
    shifted = points + plank * 0.37
    rings = np.sin(26 * _noise(shifted, (2.2, 20, 26)) + 170 * points[2])
    dark = (0.42 + 0.11 * rings + 0.9 * (_noise(shifted, (9, 400, 330)) - 0.5)).clip(0, 1)
    dark = np.where((across < 0.0025) & (plank > 0), 1, dark)
    return {"dark skin": dark, "light skin": 0.8 * (1 - dark), "orange yellow": 0.2 * (1 - dark)}


def _chart() -> list[Solid]:
    pitch_m, border_m = 0.04, 0.007

    def patches(points: Floats) -> dict[str, Floats | float]:
        across, down = points[0] / pitch_m + 3, 4 - (points[1] - border_m) / pitch_m
        inside = (np.abs(across % 1 - 0.5) < 0.43) & (np.abs(down % 1 - 0.5) < 0.43)
        inside &= (np.abs(across - 3) < 3) & (np.abs(down - 2) < 2) & (points[2] > 0)
        index = np.where(inside, down // 1 * 6 + across // 1, -1)
        shares = {name: 1.0 * (index == number) for number, name in enumerate(PATCHES)}
        return shares | {BLACK: shares[BLACK] + 0.5 * ~inside, SOOT: 0.5 * ~inside}

    card = box((6 * pitch_m + 2 * border_m, 4 * pitch_m + 2 * border_m, 0.005), Finish(patches, CHARCOAL))
    stand = box((0.19, 0.012, 0.05), _plain("dark skin", 0.3), 0.003)
    parts = [card.placed((0, 0.01, 0.005), (-12, 0, 0)), stand]
    return [part.placed((-0.008, 0, 0.15), (0, -7, 0)) for part in parts]


def _vase() -> list[Solid]:
    def dipped(points: Floats) -> dict[str, Floats | float]:
        glazed = 1.0 * (points[1] > 0.022 + 0.02 * _noise(points, (45, 1, 45)))
        pooled = (points[1] / 0.2 + 0.5 * _noise(points, (110, 12, 110)) - 0.3).clip(0, 1) * glazed
        return {
            "blue": 0.75 * (glazed - pooled),
            SOOT: 0.25 * (glazed - pooled),
            "cyan": pooled,
            WHITE: 1 - glazed,
        }

    profile = [(30, 1), (46, 20), (58, 62), (53, 104), (32, 140), (18, 164), (17, 184), (23, 200)]
    return [lathe(profile, Finish(dipped, CHARCOAL, 1.0, 0.03), 4).placed((-0.25, 0, 0.14))]


def _branches() -> list[list[Solid]]:
    rng, bark = np.random.default_rng(4), _plain("dark skin")

    def veined(points: Floats) -> dict[str, Floats | float]:
        pale = 0.22 + 0.3 * np.exp(-np.abs(points[0]) / 6e-4)
        return {"foliage": 0.7 - pale, "green": 0.3, "yellow green": pale}

    green, branches = Finish(veined, "foliage", 0.6, 0.25), []
    for lean_deg, bend_deg, joints, swing_deg in ((10, 5, 5, 15), (0, -3, 7, 40), (-12, -9.5, 9, -12)):
        tip, parts = np.array([0.0, 0.0, 0.0]), []
        tips = [tip]
        for joint in range(joints):
            heading_deg = lean_deg + bend_deg * joint
            tip = tip + 0.028 * np.array(
                [-np.sin(np.radians(heading_deg)), np.cos(np.radians(heading_deg)), 0]
            )
            tips.append(tip)
            for side in (-1, 1, 0)[: 2 * (joint > 1) + (joint == joints - 1)]:
                blade = leaf(rng.uniform(0.048, 0.068), rng.uniform(0.017, 0.023), green)
                turn_deg = (rng.uniform(-30, 25), 0, heading_deg + side * rng.uniform(32, 58))
                parts.append(blade.placed(turn_deg=(0, rng.uniform(-50, 30), 0)).placed(tip, turn_deg))
        parts += [rod(start, end, 0.0014, bark) for start, end in pairwise(tips)]
        branches.append([part.placed((-0.25, 0.175, 0.14), (0, swing_deg, 0)) for part in parts])
    return branches


def _peel(name: str) -> Finish:
    return Finish(lambda _: {name: 1.0}, name, 0.9, 0.2, lambda p: 3.5e-4 * _noise(p, (520, 520, 520)))


def _fruit_bowl() -> list[Solid]:
    bowl = lathe([(0, 5), (36, 7), (68, 24), (90, 50), (101, 76)], _plain(WHITE, 1.0), 4)
    foot = lathe([(38, 0), (37, 3), (37, 6), (38, 9)], _plain(WHITE, 1.0), 4)
    turn = np.linspace(0, np.pi, 9)
    orange = lathe(np.c_[38 * np.sin(turn), -36 * np.cos(turn)], _peel("orange"))
    calyx = rod((0, 0.035, 0), (0, 0.0365, 0), 0.003, _plain("foliage"))
    parts = [bowl, foot]
    for at, turn_deg in (
        ((-0.04, 0.07, 0.022), (35, 0, 30)),
        ((0.04, 0.07, 0.02), (20, 0, -50)),
        ((0.002, 0.108, -0.028), (40, 0, -10)),
    ):
        parts += [orange.placed(at, turn_deg), calyx.placed(at, turn_deg)]
    return [part.placed((0.255, 0, 0.16)) for part in parts]


def _loose_fruit() -> list[Solid]:
    def streaked(points: Floats) -> dict[str, Floats | float]:
        streaks = _noise(points, (260, 22, 260)) + _noise(points, (30, 30, 30))
        pale = 0.5 * (1.3 * streaks - 1.35 + 0.9 * (points[1] / 0.07).clip(0) ** 6).clip(0, 1)
        return {"red": 1 - pale, "yellow": pale}

    outline = [(0, 7), (13, 2), (27, 11), (37, 36), (34, 57), (19, 68), (7, 64), (0, 58)]
    apple = lathe(outline, Finish(streaked, "red", 1.0, 0.1))
    stalk = rod((0, 0.058, 0), (0.005, 0.082, 0), 0.0013, _plain("dark skin"))
    outline = [(0, -45), (6, -41), (15, -34), (26, -16), (28, 3), (22, 25), (11, 37), (6, 43), (0, 47)]
    lemon = lathe(outline, _peel("yellow"))
    return [
        *(part.placed((0.15, 0, 0.32), (8, 0, 6)) for part in (apple, stalk)),
        lemon.placed((-0.14, 0.029, 0.33), (0, -20, 86)),
    ]
