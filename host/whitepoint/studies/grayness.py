"""The Grayness Index (Qian, Kämäräinen, Nikkanen and Matas, "On Finding Gray Pixels", 2019)."""

import math

import numpy as np
from scipy import ndimage

from whitepoint.arrays import Floats

GREY_SHARE = 0.001  # of the pixels, whose mean is the answer
WINDOW_PX = 7  # over which the index is averaged
LONGEST_SIDE_PX = 1920  # larger images are thinned to about the size that the method was tuned on
# Pixels are left out above, below, and with less contrast than these, where the brightest value is 1.
CLIPPED, DARK, FLAT = 0.95, 0.0315, 1e-4


def grayness_white_point(image: Floats) -> Floats:
    """The mean colour of the greyest 0.1% of a linear image's pixels; of all, if none can be judged.

    Across a grey surface every channel changes by the same factor, so log(channel / sum) has no contrast.
    """
    stride = math.ceil(max(image.shape) / LONGEST_SIDE_PX)
    image = image[::stride, ::stride] / image.max()
    total = image.sum(-1, keepdims=True)
    unusable = (image.max(-1) >= CLIPPED) | (total[..., 0] <= DARK) | (_contrast(image) <= FLAT).all(-1)
    if unusable.all():
        return image.mean((0, 1))
    log_share = np.log(image[..., [0, 2]] + 1e-7) - np.log(total + 1e-7)
    index = np.linalg.norm(_contrast(log_share), axis=-1)
    index[unusable] = index.max()
    index = ndimage.uniform_filter(index, WINDOW_PX)[~unusable]
    return image[~unusable][index <= np.quantile(index, GREY_SHARE)].mean(0)


def _contrast(planes: Floats) -> Floats:
    return ndimage.gaussian_gradient_magnitude(planes, sigma=0.5, axes=(0, 1))
