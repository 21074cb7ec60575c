"""A melody: one note at a time, with times in seconds and pitches as MIDI numbers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# A played chord's notes start within about this many seconds of each other.
CHORD_SPREAD = 0.03


class Melody(NamedTuple):
    onset: Floats
    duration: Floats
    pitch: Floats

    @property
    def intervals(self) -> Floats:
        """Semitones from the previous note; 0 for the first."""
        return np.diff(self.pitch, prepend=self.pitch[:1])

    @property
    def seconds(self) -> float:
        return float(self.onset[-1] + self.duration[-1] - self.onset[0])


def top_line(notes: Iterable[Iterable[float]]) -> Melody:
    """The highest line through (onset, duration, pitch) triples, moved to start at 0.

    Of a chord the top note stays. A note goes if a higher one is held through more than half of it;
    otherwise it cuts the previous note short. Notes without length go too.
    """
    line: list[list[float]] = []
    for onset, duration, pitch in sorted(map(tuple, notes)):
        if duration <= 0:
            continue
        if line:
            before, held, above = line[-1]
            sounding = before + held - onset
            together = onset - before < CHORD_SPREAD and sounding > min(held, duration) / 2
            if pitch < above and (together or sounding > duration / 2):
                continue
            if together:
                onset, duration = line.pop()[0], onset + duration - before
            else:
                line[-1][1] = min(held, onset - before)
        line.append([onset, duration, pitch])
    onsets, durations, pitches = np.array(line, dtype=float).reshape(-1, 3).T
    return Melody(onsets - onsets[:1], durations, pitches)


def melodies_of(notes: pd.DataFrame) -> dict[str, Melody]:
    """The melodies in a table with the columns melody, onset, duration and pitch, in its order."""
    columns = notes[list(Melody._fields)].to_numpy(dtype=float)
    rows = notes.groupby("melody", sort=False).indices
    return {name: Melody(*columns[rows[name]].T) for name in notes["melody"].unique()}
