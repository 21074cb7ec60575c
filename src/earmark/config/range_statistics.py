"""What an expressive-range analysis asks of the measured clips."""

from collections.abc import Collection
from typing import Any, Literal

from pydantic import Field, field_validator

from earmark.config.base import Settings
from earmark.errors import UserError, suggest

Measure = Literal["pitch", "pitch_range", "voiced", "brightness", "loudness", "dynamics", "duration"]


class RangeStatistics(Settings):
    baseline_prompt: str | None = Field(None, description="The prompt that the others are compared with.")
    plots: list[tuple[Measure, Measure]] = Field(
        [], description="Pairs of plain measures, [x, y], to plot beside the principal components."
    )
    standardise: bool = Field(
        False,
        description="Give every feature the same variance. Numbers then hold within one analysis only.",
    )
    permutations: int = Field(4999, ge=99, le=1_000_000, description="The most shuffles in one test.")
    alpha: float = Field(
        0.05, gt=0, le=0.5, description="False discovery rate at which a difference is reported."
    )
    clipped_share: float = Field(
        0.001, gt=0, le=1, description="A clip is clipped when this share of its samples is."
    )
    duplicate_distance: float = Field(
        0.05, gt=0, le=0.5, description="Clips whose spectrograms differ by less are near-duplicates."
    )

    @field_validator("plots", mode="before")
    @classmethod
    def _one_pair(cls, plots: Any) -> Any:
        return [plots] if isinstance(plots, list) and plots and isinstance(plots[0], str) else plots

    def check_baseline(self, prompts: Collection[str], *, key: str) -> None:
        """Refuse a baseline that is none of `prompts`. `key` says where it was set."""
        if self.baseline_prompt is not None and self.baseline_prompt not in prompts:
            raise UserError(
                f"{key}: no clip has the prompt '{self.baseline_prompt}'. "
                + suggest(self.baseline_prompt, prompts)
            )
