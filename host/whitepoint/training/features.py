"""The network's inputs. export.py repeats these steps as ONNX operators."""

from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.training.samples import Batch

# Added to each channel's share of the total, so that a channel at zero has a logarithm.
SHARE_FLOOR = 2e-4


def log_shares(basic_counts: Floats) -> Floats:
    return np.log(basic_counts / basic_counts.sum(1, keepdims=True) + np.float32(SHARE_FLOOR))


@dataclass(frozen=True)
class Whitening:
    """Decorrelates log channel ratios: colour would drown the fine structure that names a lamp."""

    matrix: Floats  # (channels, channels − 1); its columns sum to zero, so level drops out
    offset: Floats

    @classmethod
    def fit(cls, basic_counts: Floats) -> "Whitening":
        logs = log_shares(basic_counts).astype(float)
        variances, axes = np.linalg.eigh(np.cov((logs - logs.mean(1, keepdims=True)).T))
        matrix = axes[:, 1:] / np.sqrt(variances[1:])
        return cls(matrix.astype(np.float32), (-logs.mean(0) @ matrix).astype(np.float32))

    def ratios(self, basic_counts: Floats) -> Floats:
        return log_shares(basic_counts) @ self.matrix + self.offset

    def inputs(self, batch: Batch) -> Floats:
        return np.hstack([self.ratios(batch.basic_counts), batch.units, batch.conditions])
