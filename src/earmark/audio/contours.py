"""A contour through a clip, one frame per 10 ms, summed up as one vector."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

FRAMES_PER_SECOND = 100
# Frames one window apart share no samples, and their differences are about as large as the contour's SD.
STEP = 4
SHORTEST_PITCH = 5


def _longest_run(valid: NDArray[np.bool_]) -> int:
    edges = np.flatnonzero(np.diff(valid, prepend=False, append=False))
    return int(np.max(edges[1::2] - edges[::2], initial=0))


def summarise(contour: NDArray[np.floating], valid: NDArray[np.bool_]) -> NDArray[np.float64] | None:
    """Mean and SD of a frames × k contour and of its first and second differences: 6k numbers.

    Only `valid` frames count, and no difference spans another frame. Differences are taken over 40 ms, or
    less where no run of valid frames is long enough. None if there are not three in a row.
    """
    step = min(STEP, (_longest_run(valid) - 1) // 2)
    if step < 1:
        return None
    gaps = np.concatenate([[0], np.cumsum(~valid)])
    parts = []
    for span in (1, step + 1, 2 * step + 1):
        kept = contour[gaps[span:] == gaps[:-span]]
        parts += [kept.mean(axis=0, dtype=float), kept.std(axis=0, dtype=float)]
        contour = contour[step:] - contour[:-step]
    return np.hstack(parts)


def pitch_features(frequency: ArrayLike) -> dict[str, NDArray[np.float64] | float]:
    """The `pitch_vector` (semitones, MIDI numbering) and plain measures of a track in Hz, NaN where unvoiced.

    A track that never holds a pitch for 50 ms has only `voiced`, its seconds of pitch.
    """
    hertz = np.asarray(frequency, dtype=float)
    voiced = np.isfinite(hertz)
    seconds = float(voiced.sum() / FRAMES_PER_SECOND)
    semitones = 69 + 12 * np.log2(hertz / 440)
    if _longest_run(voiced) < SHORTEST_PITCH or (vector := summarise(semitones, voiced)) is None:
        return {"voiced": seconds}
    return {
        "pitch_vector": vector,
        "pitch": float(np.median(hertz[voiced])),
        "pitch_range": float(np.ptp(np.percentile(semitones[voiced], [5, 95]))),
        "voiced": seconds,
    }
