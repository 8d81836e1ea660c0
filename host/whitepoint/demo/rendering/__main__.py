"""Traces the still life again, which takes minutes: python -m whitepoint.demo.rendering"""

from pathlib import Path

import numpy as np
from PIL import Image

from whitepoint.demo.rendering import still_life
from whitepoint.demo.rendering.tracer import Tracer
from whitepoint.demo.scene import ASSETS, BRIGHTEST

RECIPE_STEPS = 20  # a pixel's pigments are kept to this many parts


def bake_scene(folder: Path, width: int, samples: int) -> None:
    height = width * 2 // 3
    tracer = Tracer(still_life.world(), still_life.PIGMENTS, still_life.BOUNCES)
    layers = tracer.render(width, height, samples)
    shading = np.vstack([layers.matte, layers.gloss]).reshape(-1, width)
    codes = np.rint(255 * np.sqrt((shading / BRIGHTEST).clip(0, 1))).astype(np.uint8)
    Image.fromarray(codes).save(folder / "shading.jpg", quality=90, optimize=True)
    parts = np.rint(layers.coverage.reshape(-1, width * height).T * RECIPE_STEPS).astype(np.uint8)
    recipes, materials = np.unique(parts, axis=0, return_inverse=True)
    np.savez_compressed(
        folder / "materials.npz",
        pigments=still_life.PIGMENTS,
        bounces=still_life.BOUNCES,
        recipes=recipes,
        materials=materials.reshape(height, width).astype(np.uint16),
    )


if __name__ == "__main__":
    bake_scene(ASSETS, width=900, samples=16)
