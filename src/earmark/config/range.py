"""Settings."""

from earmark.config.base import Settings


class RangeAnalysis(Settings):
    clips: str
