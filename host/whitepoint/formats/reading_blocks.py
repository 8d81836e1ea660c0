"""Consecutive readings from a file, as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.arrays import Floats
from whitepoint.device.reading import Reading
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Lights
from whitepoint.estimation.status import Status
from whitepoint.formats.count_checks import FAINT_BASIC_COUNTS, highest
from whitepoint.textio.times import Times


@dataclass(frozen=True, eq=False)
class ReadingBlock:
    """Consecutive readings, in the form that `Estimator.estimate` takes. Each array has a row for each."""

    chip: str
    basic_counts: Floats  # (n, channels); NaN in an invalid row, and in a channel that the log lacks
    exposure: Floats  # what turns basic counts into raw counts over all frames; NaN if unknown
    trouble: NDArray[np.str_]  # "ok", or a status that has no numbers
    level_known: NDArray[np.bool_]  # false for counts of unknown scale, which give no lux
    counts: Floats  # as logged, at `gain`
    gain: Floats  # nominal. This and the next are NaN if unknown
    integration_ms: Floats
    frames: Floats
    lines: NDArray[np.int_]  # each reading's row in the file
    carried: dict[str, Sequence[str]]  # the other columns, as text
    problems: list[str]  # for each invalid row: the file, the row and the cause
    notes: list[str]  # what the user should know of how the file was read; each comes once in a file
    time_reader: Times

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def times(self) -> list[datetime | None]:
        """Each reading's time, or None where it has none. Times have a zone only if the file gives one."""
        return self.time_reader.parse(self.carried) or [None] * len(self)

    def estimate(self, estimator: Estimator) -> Lights:
        """The light of each reading, with no lux where the counts have no known scale."""
        lights = estimator.estimate_rows(self.basic_counts, exposure=self.exposure, trouble=self.trouble)
        # Without an exposure the estimator cannot allow for noise, which explains a faint reading's oddness.
        is_faint = np.isnan(self.exposure) & (highest(self.counts) < FAINT_BASIC_COUNTS)
        is_noise = is_faint & (self.trouble == Status.OK) & (lights.status == Status.IMPOSSIBLE)
        return replace(
            lights,
            status=np.where(is_noise, Status.DARK.value, lights.status),
            lux_at_sensor=np.where(self.level_known, lights.lux_at_sensor, np.nan),
        )

    def readings(self, times: Sequence[datetime | None]) -> Iterator[Reading]:
        """Each row as a board would have given it, at these times."""
        stated = self.carried.get("flags", [""] * len(self))
        for row, time in enumerate(times):
            time = time or datetime.fromtimestamp(0, UTC)
            flags = [
                *stated[row].split(),
                str(self.trouble[row]),
                "ok" if self.level_known[row] else "unscaled",
            ]
            yield Reading(
                chip=self.chip,
                counts=self.counts[row],
                spread=np.zeros_like(self.counts[row]),
                frames=int(np.nan_to_num(self.frames[row], nan=1)),
                gain=float(self.gain[row]),
                integration_ms=float(self.integration_ms[row]),
                flags=tuple(flag for flag in dict.fromkeys(flags) if flag != "ok"),
                sequence=int(self.lines[row]),
                device_time_ms=round(time.timestamp() * 1000),
                time=time,
            )

    def keep(self, rows: ArrayLike) -> "ReadingBlock":
        """The readings that a mask or a list of rows picks."""
        wanted = np.arange(len(self))[np.asarray(rows)] if np.size(rows) else np.arange(0)
        carried = {name: [cells[row] for row in wanted.tolist()] for name, cells in self.carried.items()}
        arrays: dict[str, Any] = {name: getattr(self, name)[wanted] for name in self._array_names()}
        return replace(self, **arrays, carried=dict(carried))

    @staticmethod
    def join(blocks: Sequence["ReadingBlock"]) -> "ReadingBlock":
        """One file's blocks as one."""
        first = blocks[0]
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(block, name) for block in blocks]) for name in first._array_names()
        }
        return replace(
            first,
            **arrays,
            carried={name: list(chain(*(block.carried[name] for block in blocks))) for name in first.carried},
            problems=[problem for block in blocks for problem in block.problems],
            notes=[note for block in blocks for note in block.notes],
        )

    def _array_names(self) -> list[str]:
        return [field.name for field in fields(self) if isinstance(getattr(self, field.name), np.ndarray)]
