"""Which network hears the clips, and how."""

from pydantic import Field

from earmark.config.base import Settings

DEFAULT_MODEL = "MIT/ast-finetuned-audioset-10-10-0.4593"


class Listening(Settings):
    overlap: float = Field(0, ge=0, le=0.9, description="The share of a window that the next one repeats.")
    drop_padding: bool = Field(
        False,
        description="Replace patches that are only padding by a few averaged ones. Faster for short clips, "
        "and not exact: the report measures the error.",
    )
    bfloat16: bool = Field(
        False,
        description="Compute in bfloat16 where the processor or GPU has it. Faster, and not exact: the "
        "report measures the error.",
    )


class Backbone(Settings):
    frames: int | None = Field(
        None,
        ge=32,
        le=2048,
        description="For an image transformer: the length of a window, in frames of 10 ms. Default: 1024.",
    )
    stride: int | None = Field(
        None, ge=8, le=32, description="For an image transformer: the step between patches. Default: 10."
    )
    random_weights: bool = Field(
        False, description="A control: keep the model's architecture, but draw its weights at random."
    )
