"""Answers to perceptual adjustment queries."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.errors import InputError
from whitepoint.vision.colours import slider_reach, unit

MOST_ANSWERS = 10_000
# The checks that the test makes on the person, and what failing each means.
CHECKS = {
    "gaps": "The gap was often missed.",
    "catches": "Too many of the check pictures were answered wrongly.",
}


@dataclass(frozen=True)
class Answers:
    """Each threshold lies at reference + gamma × direction in CIE xy, or beyond it where `at_end`."""

    references: np.ndarray  # (n, 2)
    directions: np.ndarray  # (n, 2), of any length
    gamma: np.ndarray  # (n,), positive
    at_end: np.ndarray  # (n,), bool
    failed_check: str = ""  # a key of CHECKS, if the test that gave these answers cannot be trusted

    @classmethod
    def of(
        cls, references: ArrayLike, directions: ArrayLike, gamma: ArrayLike, at_end: ArrayLike | None = None
    ) -> "Answers":
        """Check the arrays. Without `at_end`, answers that stop at an evident end count as there."""
        starts, ways, steps = (np.asarray(array, dtype=float) for array in (references, directions, gamma))
        if steps.ndim != 1 or not starts.shape == ways.shape == (len(steps), 2):
            raise InputError("n answers need references and directions of shape (n, 2), and n gammas")
        if not 0 < len(steps) <= MOST_ANSWERS:
            raise InputError(f"there are {len(steps):,} answers; 1 to {MOST_ANSWERS:,} can be fitted")
        if fault := first_fault(starts, ways, steps):
            raise InputError(f"answer {fault[0] + 1}: {fault[1]}")
        ways = np.where(steps[:, None] < 0, -ways, ways)
        steps = np.abs(steps)
        ends = _evident_ends(starts, ways, steps) if at_end is None else np.asarray(at_end, dtype=bool)
        if ends.shape != steps.shape:
            raise InputError("at_end needs one value for each answer")
        return cls(starts, ways, steps, ends)

    def __len__(self) -> int:
        return len(self.gamma)

    def __getitem__(self, which: slice | np.ndarray) -> "Answers":
        arrays = ("references", "directions", "gamma", "at_end")
        return replace(self, **{name: getattr(self, name)[which] for name in arrays})

    @property
    def distances(self) -> np.ndarray:
        """From each reference to its answer, in xy. An untouched slider counts as a tiny move."""
        return np.maximum(self.gamma * np.linalg.norm(self.directions, axis=1), 1e-6)


def first_fault(references: np.ndarray, directions: np.ndarray, gamma: np.ndarray) -> tuple[int, str] | None:
    """The index of the first answer that cannot be used, and why."""
    faults = {
        "a value is not a finite number": ~np.isfinite(np.c_[references, directions, gamma]).all(1),
        "the reference is no CIE xy chromaticity": (references <= 0).any(1) | (references.sum(1) > 1.001),
        "the direction has no length": ~directions.any(1),
        "gamma × direction is far too long for CIE xy": np.abs(gamma[:, None] * directions).max(1) > 1000,
    }
    return min(((int(bad.argmax()), cause) for cause, bad in faults.items() if bad.any()), default=None)


def _evident_ends(references: np.ndarray, directions: np.ndarray, gamma: np.ndarray) -> np.ndarray:
    """Answers on the edge of sRGB, or piled up on the largest value."""
    distances = gamma * np.linalg.norm(directions, axis=1)
    ends = np.isclose(distances, slider_reach(references, unit(directions)), rtol=2e-3, atol=0)
    for values in (gamma, distances):
        largest = values >= values.max() * (1 - 1e-4)
        if 3 <= largest.sum() < len(values) / 2:
            ends |= largest
    return ends & (distances > 0)
