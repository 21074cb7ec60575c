"""A melody-recognition study."""

from earmark.config.base import Settings


class MelodyAnalysis(Settings):
    pass
