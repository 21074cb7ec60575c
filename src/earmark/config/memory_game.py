"""How a memory game is scored."""

from pydantic import Field

from earmark.config.base import Settings


class GameScoring(Settings):
    min_vigilance: float = Field(
        0.6, ge=0, lt=1, description="A game counts if more than this share of vigilance repeats was caught."
    )
    max_false_alarms: float = Field(
        0.4, gt=0, le=1, description="A game counts if less than this share of first hearings drew a press."
    )
    late_share: float = Field(
        0.5,
        gt=0,
        le=1,
        description="Confusability comes from the first hearings in this last share of each game.",
    )
