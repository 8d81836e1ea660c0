"""Progress on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def shown(items: Iterable[Item], doing: str) -> Iterable[Item]:
    """The same items, counted off in a bar if they take over a second; in a log, only now and then."""
    return tqdm(items, doing, delay=1, mininterval=0.2 if sys.stderr.isatty() else 10)
