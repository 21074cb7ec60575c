"""A set of sound clips: where it comes from."""

from typing import Self

from pydantic import Field, PrivateAttr, model_validator

from earmark.config.base import Settings, UserPath
from earmark.config.generate import Generation


class ClipSet(Settings):
    path: UserPath | None = Field(
        None,
        description="A folder of audio files (`MODEL/PROMPT/file`, `PROMPT/file` or flat), or a manifest "
        "with the column `path` and, if wanted, `model`, `prompt` and any others.",
    )
    generate: Generation | None = Field(None, description="Make the clips, in place of reading `path`.")
    melodies: str | None = Field(
        None, description="Use the audio of this entry under `melodies`, which must have `generate`."
    )
    synthetic: bool = Field(
        False, description="Mark the clips as made-up test data wherever the report shows them."
    )
    silent_below: float = Field(
        -80, lt=0, description="A clip whose peak stays under this level, in dBFS, is silent."
    )

    _melody_ids: list[str] = PrivateAttr(default_factory=list)
    """Those of `melodies`, which `Study` fills in."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if [self.path, self.generate, self.melodies].count(None) != 2:
            raise ValueError(
                "give either 'path' (a folder or manifest), 'generate' or 'melodies', and only one."
            )
        return self
