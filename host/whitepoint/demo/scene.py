"""Relights the baked still life, wavelength by wavelength, under any lamp and with any wall paint."""

import itertools
from pathlib import Path

import numpy as np
from PIL import Image

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.surfaces import colour_checker

ASSETS = Path(__file__).parent / "assets"
WALL = "wall"
SOOT = "soot"  # reflects nothing; mixed in, it darkens a pigment
# Shading is stored in 8 bits, as the square root of its share of this.
BRIGHTEST = 2.0


class Scene:
    """Radiance is linear in the shading layers, so pixels of one material need one small matrix."""

    def __init__(self, folder: Path = ASSETS) -> None:
        with np.load(folder / "materials.npz") as stored:
            self._pigments, self._bounces = list(stored["pigments"]), list(stored["bounces"])
            self._recipes = stored["recipes"] / stored["recipes"].sum(1, keepdims=True)
            materials = stored["materials"]
        self.height, self.width = materials.shape
        with Image.open(folder / "shading.jpg") as atlas:
            codes = np.asarray(atlas).reshape(-1, materials.size)
        order = np.argsort(materials, axis=None, kind="stable")
        self._places = np.empty_like(order)
        self._places[order] = np.arange(order.size)
        self._shading = np.square(codes.take(order, 1), dtype=np.float32)
        self._shading *= BRIGHTEST / 255**2
        edges = np.append(0, np.cumsum(np.bincount(materials.ravel())))
        self._runs = [slice(*pair) for pair in itertools.pairwise(edges)]
        self._shares = np.add.reduceat(self._shading, edges[:-1], axis=1).T / materials.size

    def mean_reflectance(self, paint: Floats) -> Floats:
        """The frame's mean radiance under a lamp of unit power: what a sensor beside the camera sees."""
        own, bounced = self._spectra(paint)
        matte, gloss = np.hsplit(self._shares, 2)
        return (own * (matte @ bounced) + gloss @ bounced).sum(0)

    def photograph(self, lamp: Floats, paint: Floats, sensitivities: Floats) -> Floats:
        """Raw camera values, (height, width, 3), scaled so that a lit perfect white has green = 1."""
        own, bounced = (spectra[:, VISIBLE] for spectra in self._spectra(paint))
        seen = sensitivities * lamp[VISIBLE] / (sensitivities[1] @ lamp[VISIBLE])
        paths = bounced[:, None] * seen
        matte = np.tensordot(own, paths, (1, 2))
        colours = np.hstack([matte, np.broadcast_to(paths.sum(2), matte.shape)]).astype(np.float32)
        pixels = np.empty((self._places.size, 3), np.float32)
        for run, by_layer in zip(self._runs, colours, strict=True):
            np.matmul(self._shading[:, run].T, by_layer, out=pixels[run])
        return pixels.take(self._places, 0).reshape(self.height, self.width, 3)

    def _spectra(self, paint: Floats) -> tuple[Floats, Floats]:
        """Each material's reflectance, and the tint of each path by which light reaches it."""
        known = {**colour_checker(), SOOT: np.zeros_like(paint), WALL: paint}
        own = self._recipes @ np.array([known[name] for name in self._pigments])
        return own, np.array([np.ones_like(paint), *(known[name] for name in self._bounces)])
