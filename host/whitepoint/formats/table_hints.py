"""What a user may say of a table or log of readings, where the file itself does not."""

from dataclasses import dataclass, field
from typing import Self, TypedDict

from whitepoint.textio.tables import name_key


class TableHints(TypedDict, total=False):
    """Keyword arguments of `read_readings` and `open_readings`. Each overrides what the file says."""

    chip: str | None
    columns: str | None  # see `ColumnChoice`
    gain: float | None  # nominal, such as 128; never a register code
    integration_ms: float | None
    dates: str | None  # "dmy" or "mdy": whether 01/05/2026 has the day or the month first


@dataclass(frozen=True)
class ColumnChoice:
    """The three forms of `--columns`."""

    names: list[str] = field(default_factory=list)  # "time,F1,F2,...": every column, in order
    new_names: dict[str, str] = field(default_factory=dict)  # "uv=F1,deep blue=F2,...", by `name_key`
    pattern: str | None = None  # "*_a": one of several sets of channels

    @classmethod
    def parse(cls, text: str | None) -> Self:
        parts = [part.strip() for part in (text or "").split(",")]
        if text and all("=" in part for part in parts):
            pairs = (part.split("=", 1) for part in parts)
            return cls(new_names={name_key(old): new for old, new in pairs})
        return cls(names=parts) if len(parts) > 1 else cls(pattern=text)

    def renamed(self, name: str) -> str:
        return self.new_names.get(name_key(name), name) if self.new_names else name
