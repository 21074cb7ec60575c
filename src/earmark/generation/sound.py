"""What all adapters share."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.errors import UserError, suggest
from earmark.generation.records import Recipe

MAX_CHANNELS = 16
_WANTED = (
    f"Return (samples, sample_rate): floats, int16 or int32 in up to {MAX_CHANNELS} channels, "
    "then a whole number of hertz."
)


class Sound(NamedTuple):
    samples: NDArray[np.float32]  # frames × channels, with full scale at ±1
    sample_rate: int


Sampler = Callable[[str, Sequence[int]], list[Sound]]
"""A loaded generator: one prompt and a batch of seeds in, a sound for each seed out."""


def as_sound(samples: Any, sample_rate: Any) -> Sound:
    """From an array or tensor, with channels on either axis. Floats keep their values, even NaN."""
    if hasattr(samples, "detach"):
        samples = (samples.float() if samples.is_floating_point() else samples).detach().cpu().numpy()
    try:
        array = np.atleast_1d(np.squeeze(samples))
    except ValueError:
        raise UserError(f"the generator's channels differ in length. {_WANTED}") from None
    if array.dtype in (np.int16, np.int32):
        array = array / -np.iinfo(array.dtype).min
    if array.ndim == 1:
        array = array[:, np.newaxis]
    elif array.ndim == 2 and 0 < len(array) < array.shape[1]:
        array = array.T
    rate_is_usable = np.ndim(sample_rate) == 0 and sample_rate in range(1000, 768_001)
    if array.dtype.kind != "f" or array.ndim != 2 or array.shape[1] > MAX_CHANNELS or not rate_is_usable:
        given = f"{array.dtype} of shape {np.shape(samples)} at a rate of {sample_rate!r:.40}"
        raise UserError(f"the generator gave {given}. {_WANTED}")
    return Sound(np.ascontiguousarray(array, dtype=np.float32), int(sample_rate))


def checked_options(recipe: Recipe, known: Collection[str]) -> dict[str, Any]:
    """A recipe's options, refusing those that a library would ignore or fail on once it is loaded."""
    options = dict(recipe.get("options", {}))
    if unknown := min(options.keys() - known, default=None):
        raise UserError(f"unknown option '{unknown}'. {suggest(unknown, sorted(known))}")
    return options
