"""Settings."""

from earmark.config.base import Settings


class ClipSet(Settings):
    pass
