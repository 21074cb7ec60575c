"""Tagging a clip set with the Audio Spectrogram Transformer."""

from pydantic import Field

from earmark.config.base import Settings


class TaggingAnalysis(Settings):
    clips: str = Field(description="The clip set to tag.")
