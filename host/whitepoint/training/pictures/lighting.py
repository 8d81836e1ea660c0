"""What a modelled sensor reads beside a photograph: a lamp of its white, on materials of its colour."""

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats
from whitepoint.estimation.pictures.chroma import log_chroma, smooth_tints, tinted
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM

_LAMP_CANDIDATES, _MIXTURE_CANDIDATES = 100, 600  # of which one near in colour is tinted to fit
_ROWS_AT_ONCE = 64  # share their candidate mixtures
# In log chroma: the width of the preference for a near lamp, and the tint that walls and foliage add.
_NEAR = 0.05
_ROOM_TINT_MEAN, _ROOM_TINT_DEVIATION = -0.015, 0.025
_MOST_ELSEWHERE = 0.4  # a diffuser takes in up to this share of some other view than the camera's


class Lighting:
    """`response` is the camera's, shape (3, 81). Lamps and mixtures of materials are (n, 141)."""

    def __init__(self, response: Floats, lamps: Floats, mixtures: Floats, rng: Generator) -> None:
        self._camera = np.zeros((3, len(WAVELENGTHS_NM)), np.float32)
        self._camera[:, VISIBLE] = response / response.max()
        self._lamps, self._mixtures, self._rng = lamps.astype(np.float32), mixtures.astype(np.float32), rng

    def chroma(self, spectra: Floats) -> Floats:
        return log_chroma(spectra @ self._camera.T)

    def tinted(self, spectra: Floats, chroma: Floats) -> Floats:
        return tinted(spectra, self._camera, chroma, smooth_tints(WAVELENGTHS_NM))

    def lamps_of(self, chroma: Floats) -> Floats:
        """A lamp of each of these colours."""
        candidates = self._rng.integers(len(self._lamps), size=(len(chroma), _LAMP_CANDIDATES))
        red, blue = self.chroma(self._lamps).T
        distance2 = (red[candidates] - chroma[:, :1]) ** 2 + (blue[candidates] - chroma[:, 1:]) ** 2
        # The Gumbel-max trick draws one with a Gaussian preference for the near ones.
        drawn = (self._rng.gumbel(size=distance2.shape) - distance2 / (2 * _NEAR**2)).argmax(1)
        return self.tinted(self._lamps[candidates[np.arange(len(chroma)), drawn]], chroma)

    def any_lamps(self, count: int, in_a_room_share: float = 1.0) -> Floats:
        lamps = self._rng.choice(self._lamps, count)
        tint = self._rng.normal(_ROOM_TINT_MEAN, _ROOM_TINT_DEVIATION, (count, 2))
        return self.tinted(
            lamps, self.chroma(lamps) + tint * (self._rng.random((count, 1)) < in_a_room_share)
        )

    def reflected(self, lamps: Floats, casts: Floats) -> Floats:
        """What comes back to the sensor. `casts` are the mean colours of the balanced pictures."""
        rng, count = self._rng, len(lamps)
        casts = casts / casts.sum(1, keepdims=True)
        elsewhere = rng.uniform(0, _MOST_ELSEWHERE, (count, 1))
        seen = self.chroma(lamps) + log_chroma((1 - elsewhere) * casts + elsewhere * rng.permutation(casts))
        mixtures = np.empty_like(lamps)
        for rows in np.array_split(np.arange(count), count // _ROWS_AT_ONCE + 1):
            some = rng.choice(self._mixtures, _MIXTURE_CANDIDATES)
            red, green, blue = np.log(lamps[rows] * self._camera[:, None] @ some.T)
            distance2 = (red - green - seen[rows, :1]) ** 2 + (blue - green - seen[rows, 1:]) ** 2
            mixtures[rows] = some[distance2.argmin(1)]
        return self.tinted(lamps * mixtures, seen)
