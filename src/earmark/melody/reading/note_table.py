"""Tables with a row for each note."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.cells import fold
from earmark.config.melody_sources import Reading
from earmark.errors import UserError
from earmark.melody.notes import Melody
from earmark.melody.reading.parts import NO_NOTES, Tune
from earmark.tables import read_table, to_numbers

STEPS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
RESTS = ("r", "rest")
WANTED = {
    "onset": "a time in seconds",
    "duration": "a length in seconds",
    "pitch": "a MIDI number from 0 to 127, a name such as F#4, or 'rest'",
}


def _pitch_number(text: str) -> str:
    if not (named := re.fullmatch(r"([a-g])([#♯]*)([b♭]*)(\d)", text.casefold())):
        return text
    step, sharps, flats, octave = named.groups()
    return str(12 * (int(octave) + 1) + STEPS[step] + len(sharps) - len(flats))


def _numbers(rows: pd.DataFrame, column: str) -> "pd.Series[float]":
    texts = rows[column].fillna("")
    values = to_numbers(texts.map(_pitch_number) if column == "pitch" else texts)
    wrong = ~((values >= 0) & (values < (128 if column == "pitch" else np.inf)))
    if wrong.any():
        line = rows.index[wrong][0]
        raise UserError(f"line {line}: the {column} is '{texts[line]}'. Give {WANTED[column]}.")
    return pd.Series(values, index=rows.index)


def _tune(rows: pd.DataFrame, name: str) -> Tune:
    duration = _numbers(rows, "duration")
    onset = _numbers(rows, "onset") if "onset" in rows else duration.cumsum() - duration
    pitch = _numbers(rows[~rows["pitch"].str.casefold().isin(RESTS)], "pitch")
    labels = rows["class"].dropna() if "class" in rows else pd.Series([], dtype="str")
    if labels.map(fold).nunique() > 1:
        raise UserError(f"from line {rows.index[0]}, one melody has several classes. Give it one.")
    notes = np.column_stack([onset[pitch.index], duration[pitch.index], pitch])
    return Tune(notes, name=name, label=next(iter(labels), ""))


def read_note_table(path: Path, settings: Reading) -> list[Tune]:
    """Without `onset`, each row follows the last. With `melody`, the table holds several melodies."""
    rows = read_table(path, expect=[*Melody._fields, "melody", "class"])
    if "pitch" not in rows or "duration" not in rows:
        raise UserError(
            f"a note table needs the columns 'pitch' and 'duration', but this has: {', '.join(rows.columns)}."
        )
    if "melody" not in rows:
        return [_tune(rows, "")]
    if rows["melody"].isna().any():
        raise UserError(f"line {rows.index[rows['melody'].isna()][0]}: the melody is empty. Fill it in.")
    tunes = []
    for _, own in rows.groupby(rows["melody"].map(fold), sort=False):
        name = own["melody"].iloc[0]
        try:
            tunes.append(_tune(own, name))
        except UserError as mistake:
            tunes.append(Tune(NO_NOTES, name=name, fault=str(mistake)))
    return tunes
