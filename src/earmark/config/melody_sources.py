"""Where melodies come from: read from scores, or generated."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from earmark.config.base import Settings
from earmark.errors import UserError

# The paper's classes, each with whether it is tonal and whether it is salient.
CELLS = {
    "tonal salient": (True, True),
    "tonal non-salient": (True, False),
    "non-tonal salient": (False, True),
    "non-tonal non-salient": (False, False),
}
SCORE_SUFFIXES = (".mid", ".midi", ".musicxml", ".xml", ".mxl", ".abc", ".krn", ".kern", ".csv", ".tsv")
MAX_MELODIES = 5000
MAX_CLASSES = 30

NoteCount = Annotated[int, Field(ge=13, le=60)]


def check_size(melodies: int, classes: int) -> None:
    if melodies > MAX_MELODIES or classes > MAX_CLASSES:
        raise UserError(
            f"there are {melodies:,} melodies in {classes} classes, and the limits are {MAX_MELODIES:,} and "
            f"{MAX_CLASSES}. List fewer in a manifest, with the columns path and class."
        )


class Reading(Settings):
    part: Annotated[int, Field(ge=1)] | str = Field(
        1, description="The part that has the melody: its number, counted from the top, or its name."
    )
    play_repeats: bool = Field(True, description="Play a score's repeats, as a performer would.")
    tempo: float = Field(
        120, ge=10, le=1000, description="Quarter notes a minute, for a score until it gives its own tempo."
    )


class Design(Settings):
    per_cell: int = Field(12, ge=2, le=250, description="Melodies in each of the four classes.")
    notes: tuple[NoteCount, NoteCount] = Field(
        (17, 39), description="Notes in the shortest and the longest melody of each class."
    )
    tempo: float = Field(144, ge=30, le=400, description="Quarter notes a minute.")

    @model_validator(mode="after")
    def _shortest_first(self) -> Self:
        if self.notes[0] > self.notes[1]:
            raise ValueError("give 'notes' as [shortest, longest].")
        return self

    def melody_ids(self) -> list[str]:
        """`CLASS/NUMBER`. Melodies with the same number are matched."""
        return [f"{cell}/{number:02}" for cell in CELLS for number in range(1, self.per_cell + 1)]
