"""How models of memorability are tested."""

from pydantic import Field

from earmark.config.base import Settings


class Validation(Settings):
    folds: int = Field(10, ge=2, le=50, description="Cross-validation folds. Related sounds share a fold.")
    seeds: int = Field(10, ge=1, le=100, description="How many times the folds are drawn.")
    shuffles: int = Field(
        99, ge=19, le=999, description="How many times the whole validation is repeated on shuffled scores."
    )
