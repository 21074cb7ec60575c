"""A memorability study."""

from earmark.config.base import Settings


class MemorabilityAnalysis(Settings):
    pass
