"""Progress on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def shown(items: Iterable[Item], doing: str, delay_s: float = 0) -> Iterable[Item]:
    """The same items, counted off in a bar; in a log, only now and then."""
    return tqdm(items, doing, delay=delay_s, mininterval=0.2 if sys.stderr.isatty() else 10)
