"""A listening test."""

from earmark.config.base import Settings


class Experiment(Settings):
    pass
