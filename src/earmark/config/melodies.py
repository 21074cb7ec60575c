"""A melody-recognition study."""

from typing import Self

from pydantic import Field, model_validator

from earmark.config.base import Settings, UserPath
from earmark.config.melody_models import (
    COMPETITIVE,
    FEED_FORWARD,
    ArtSettings,
    BackpropSettings,
    Codings,
    MapSettings,
    Model,
    PerceptronSettings,
    Training,
)
from earmark.config.melody_sources import Design, Reading


class MelodyAnalysis(Settings):
    path: UserPath | None = Field(
        None,
        description="A folder of scores (`CLASS/file`), a manifest with the columns `path`, `class` and, if "
        "wanted, `part` and `group`, or one score or note table.",
    )
    generate: Design | None = Field(
        None, description="Make the 2 × 2 design of tonality and salience, in place of reading `path`."
    )
    synthetic: bool = Field(False, description="Mark the melodies in `path` as made-up test data.")
    reading: Reading = Field(default_factory=Reading, description="How a melody is taken from a score.")
    listeners: UserPath | None = Field(
        None, description="A table of how well people recognised each melody: columns `melody` and `score`."
    )
    models: list[Model] = Field(
        [*COMPETITIVE, *FEED_FORWARD], min_length=1, description="The networks that are compared."
    )
    codings: Codings = Field(default_factory=Codings, description="The windows that the networks see.")
    training: Training = Field(default_factory=Training, description="Folds, seeds and training windows.")
    kohonen: MapSettings = Field(default_factory=MapSettings, description="Kohonen's map.")
    art2: ArtSettings = Field(default_factory=ArtSettings, description="The ART 2 network.")
    perceptron: PerceptronSettings = Field(default_factory=PerceptronSettings, description="The perceptron.")
    backprop: BackpropSettings = Field(
        default_factory=BackpropSettings, description="The back-propagation network."
    )
    shuffles: int = Field(
        100, ge=10, le=10_000, description="Shuffles of each melody that its salience is measured against."
    )
    draws: int = Field(2000, ge=100, le=20_000, description="Bootstrap draws behind each interval.")
    players: int = Field(48, ge=0, le=5000, description="The most melodies that the report plays.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.generate is None):
            raise ValueError("give either 'path' (a folder or manifest) or 'generate: {}', and not both.")
        if len(set(self.models)) < len(self.models):
            raise ValueError("name each of 'models' once.")
        return self
