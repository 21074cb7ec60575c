"""Carry a sound on past its ends. Zeros would add an onset there, and a mirror image a click."""

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter, lfiltic

_FITTED_SECONDS = 0.25
_ORDER = 32


def _whitening_filter(samples: NDArray[np.float64]) -> NDArray[np.float64]:
    """Burg's linear predictor, which is always stable. librosa's would cost seconds of compiling."""
    coefficients = np.ones(1)
    forward = backward = samples
    # Keeps the filter well conditioned on pure tones, and defined on silence.
    floor = 1e-9 * (samples @ samples) + 1e-300
    for _ in range(min(_ORDER, len(samples) // 4)):
        forward, backward = forward[1:], backward[:-1]
        reflection = -2 * (forward @ backward) / (forward @ forward + backward @ backward + floor)
        forward, backward = forward + reflection * backward, backward + reflection * forward
        coefficients = np.append(coefficients, 0)
        coefficients += reflection * coefficients[::-1]
    return coefficients


def continuation(samples: NDArray[np.float32], *, sample_rate: int, length: int) -> NDArray[np.float32]:
    """`length` samples that could follow: tones keep their phase, and noise its level and colour.

    A linear predictor is fitted to the end of the sound and driven by the mirror image of its own error.
    """
    end = samples[-round(_FITTED_SECONDS * sample_rate) :].astype(float)
    whitening = _whitening_filter(end)
    error = np.convolve(end, whitening, mode="valid")
    drive = np.pad(error, (0, length), mode="symmetric")[len(error) :]
    predicted, _ = lfilter([1.0], whitening, drive, zi=lfiltic([1.0], whitening, end[::-1]))
    return np.asarray(predicted, dtype=np.float32)
