"""A memorability study."""

from typing import Self

from pydantic import Field, model_validator

from earmark.config.base import UserPath
from earmark.config.descriptors import DescriptorSettings
from earmark.config.edits import EditSettings
from earmark.config.embedder import Embedder
from earmark.config.memory_game import GameScoring
from earmark.config.validation import Validation


class MemorabilityAnalysis(DescriptorSettings):
    scores: UserPath | None = Field(
        None,
        description="A table of counts: `sound`, `hits`, `trials` and, if wanted, `confusability`, "
        "`category`, `description` and `family`.",
    )
    trials: UserPath | None = Field(
        None,
        description="In place of `scores`: the name of a `memory` experiment, or a table with `player`, "
        "`position`, `sound`, `role`, `repeat` and `pressed`.",
    )
    clips: str | None = Field(None, description="The clip set that holds the sounds, matched by file name.")
    labels: UserPath | None = Field(
        None, description="The name of a `describe` experiment, or a table with `sound` and `label`."
    )
    ratings: UserPath | None = Field(
        None,
        description="The name of a `describe` or `rate` experiment, or a table with `stimulus` (or `sound`) "
        "and either `scale` and `rating`, or one column per scale.",
    )
    descriptions: UserPath | None = Field(
        None,
        description="A table with `sound` and any of `description`, `category` and `family`. "
        "A clip set's manifest can hold these columns too.",
    )
    tags: str | None = Field(
        None,
        description="The tagging analysis that stands in for listeners on unlabelled sounds. "
        "Default: the first one of the same clips that trains no head.",
    )
    model: UserPath | None = Field(
        None, description="Rank the sounds with a saved model: another analysis's name, or a `model.json`."
    )
    published: bool | UserPath | None = Field(
        None,
        description="Rank unscored sounds with a text model of the published NAM400 scores: `true` downloads "
        "them, and a path names a copy laid out like `scores`. Default: `true` if there are descriptions or "
        "tags, but no scores, trials or model.",
    )
    synthetic: bool = Field(False, description="Mark the scores or trials as made-up test data.")
    game: GameScoring = Field(default_factory=GameScoring, description="How trials are scored.")
    embeddings: Embedder = Field(default_factory=Embedder, description="How words become vectors.")
    validation: Validation = Field(default_factory=Validation, description="How models are tested.")
    edits: EditSettings = Field(default_factory=EditSettings, description="The search for edits.")

    @model_validator(mode="after")
    def _sources_fit(self) -> Self:
        if self.scores and self.trials:
            raise ValueError("give either 'scores' or 'trials', and not both.")
        if not (self.scores or self.trials or self.clips or self.labels or self.descriptions):
            raise ValueError(
                "there are no sounds. Give 'scores', 'trials', 'clips', 'labels' or 'descriptions'."
            )
        return self
