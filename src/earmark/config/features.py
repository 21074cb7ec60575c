"""How timbre and loudness are measured."""

from pydantic import Field

from earmark.config.base import Settings

# Bandwidths in Hz, each 90% of a usual Nyquist frequency: resamplers and codecs dull the rest.
LADDER = (1800, 3600, 4950, 7200, 9900, 14400, 19800)


class FeatureSettings(Settings):
    bandwidth: int | None = Field(
        None,
        ge=1000,
        le=48000,
        description="Highest frequency that counts for timbre, in Hz. Default: what all the clips share.",
    )
    coefficients: int = Field(13, ge=1, le=39, description="How many MFCCs follow MFCC 0, which is dropped.")
    silence_db: float = Field(
        40, ge=10, le=100, description="A frame this many dB below its clip's loudest is silent."
    )
