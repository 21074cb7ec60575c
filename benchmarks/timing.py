"""Side-by-side timing, and the one line that each benchmark prints."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def timed(work: Callable[[], Result], *, repeats: int = 1) -> tuple[float, Result]:
    """The shortest wall time over `repeats` runs, and the last result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


def compare(work: str, *, ours: float, peer: str, theirs: float, target: float, agreement: str) -> None:
    """Print how many times faster Earmark was than its peer, and how closely their results agree."""
    ratio = theirs / ours
    verdict = f"{ratio:.3g}× (target {target:g}×, {'met' if ratio >= target else 'MISSED'})"
    print(f"{work}: {ours:.3g} s; {peer}: {theirs:.3g} s; {verdict}; {agreement}", flush=True)
