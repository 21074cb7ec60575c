"""Settings."""

from earmark.config.base import Settings


class SalienceAnalysis(Settings):
    clips: str
