"""How pitch is tracked."""

from typing import Literal

from pydantic import Field

from earmark.config.base import Settings, UserPath

CrepeModel = Literal["full", "tiny"]


class PitchSettings(Settings):
    model: CrepeModel = Field("full", description="CREPE's size. `tiny` is faster and less accurate.")
    weights: UserPath | None = Field(
        None,
        description="A file with that model's weights, laid out like torchcrepe's `full.pth`. "
        "By default the published weights are fetched once.",
    )
    silence_db: float | None = Field(
        60,
        gt=0,
        description="Frames more than this many decibels below the clip's loudest frame are unvoiced and "
        "skip the network. `null` turns the gate off.",
    )
    min_confidence: float = Field(0.5, ge=0, le=1, description="Frames of lower confidence are unvoiced.")
