"""Melodies as sound and as MIDI."""

from collections.abc import Mapping
from pathlib import Path

import mido
import numpy as np
import pandas as pd
import soundfile
from numpy.typing import NDArray

from earmark.melody.notes import Melody

SAMPLE_RATE = 16_000
TICKS_PER_BEAT = 480
PARTIALS = (0.28, 0.12, 0.06, 0.03)


def synthesise(melody: Melody, *, seconds: float = np.inf) -> NDArray[np.float32]:
    """The first `seconds` at `SAMPLE_RATE`, in one fading tone that is as loud for every note."""
    samples = np.zeros(round(min(melody.seconds, seconds) * SAMPLE_RATE), dtype=np.float32)
    for onset, duration, pitch in zip(melody.onset - melody.onset[0], *melody[1:], strict=True):
        note = samples[round(onset * SAMPLE_RATE) : round((onset + duration) * SAMPLE_RATE)]
        times = np.arange(len(note), dtype=np.float32) / SAMPLE_RATE
        # Short ramps at both ends prevent clicks and part repeated notes.
        envelope = np.exp(-1.5 * times) * np.minimum(1, np.minimum(times / 0.008, times[::-1] / 0.03))
        for number, level in enumerate(PARTIALS, start=1):
            if (hertz := number * 440 * 2 ** ((float(pitch) - 69) / 12)) < SAMPLE_RATE / 2:
                note += level * envelope * np.sin(2 * np.pi * hertz * times)
    return samples


def write_midi(melody: Melody, path: Path, *, tempo: float, title: str) -> None:
    """A MIDI file of one track, at `tempo` quarter notes a minute."""
    track = mido.MidiTrack(
        [
            mido.MetaMessage("track_name", name=title),
            mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(tempo)),
        ]
    )
    now = 0
    for onset, duration, pitch in zip(*melody, strict=True):
        start, end = (round(time * tempo / 60 * TICKS_PER_BEAT) for time in (onset, onset + duration))
        track.append(mido.Message("note_on", note=round(pitch), velocity=80, time=start - now))
        track.append(mido.Message("note_off", note=round(pitch), time=end - start))
        now = end
    mido.MidiFile(type=0, ticks_per_beat=TICKS_PER_BEAT, tracks=[track]).save(path)


def write_design(melodies: Mapping[str, Melody], *, tempo: float, midi: Path, audio: Path) -> pd.DataFrame:
    """Write the generated melodies as `ID.mid` and `ID.wav`, and return their rows for the catalogue."""
    rows = []
    for name, melody in melodies.items():
        cell, _, number = name.partition("/")
        for folder in (midi, audio):
            (folder / cell).mkdir(parents=True, exist_ok=True)
        write_midi(melody, midi / f"{name}.mid", tempo=tempo, title="Synthetic melody")
        soundfile.write(audio / f"{name}.wav", synthesise(melody), SAMPLE_RATE, subtype="PCM_16")
        labels = {"source": name, "melody": name, "class": cell, "group": f"set {number}"}
        rows.append(labels | {"file": str(midi / f"{name}.mid"), "remarks": "", **melody._asdict()})
    return pd.DataFrame(rows)
