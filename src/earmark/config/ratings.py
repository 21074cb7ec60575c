"""A ratings analysis."""

from earmark.config.base import Settings


class RatingsAnalysis(Settings):
    pass
