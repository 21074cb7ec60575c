"""Progress of long work, as whole lines, because several jobs share one terminal."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 15.0


def progress(items: Iterable[Item], *, total: int, label: str) -> Iterator[Item]:
    """Yield `items`, telling standard error how far the work is. Short work prints nothing."""
    started = last_line = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        now = time.monotonic()
        if now - last_line >= SECONDS_BETWEEN_LINES and done < total:
            left = timedelta(seconds=round((now - started) / done * (total - done)))
            print(f"{label}: {done} of {total}, about {left} left", file=sys.stderr, flush=True)
            last_line = now
