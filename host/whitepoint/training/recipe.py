"""Everything that decides what a model learns. It is stored in the model."""

from dataclasses import asdict, dataclass, field
from typing import Any

from whitepoint.arrays import Floats


@dataclass(frozen=True)
class Recipe:
    mode: str = "scene"
    seed: int = 0
    samples: int = 16_000_000
    hidden_layers: tuple[int, ...] = (128, 128, 128, 96)
    # Lamp types, colour-science lamps, materials and reflectance sets to do without, for validation.
    left_out: frozenset[str] = frozenset()
    # The share of samples that each kind of `OwnData` takes.
    own_share: float = 0.5

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"left_out": sorted(self.left_out)}


@dataclass(frozen=True)
class OwnData:
    """A user's additions, on the grid."""

    lamps: Floats | None = None
    reflectances: Floats | None = None
    photos: tuple[Floats, Floats] | None = None  # each photograph's light and mean reflectance
    sources: list[str] = field(default_factory=list)  # file names, for the record
