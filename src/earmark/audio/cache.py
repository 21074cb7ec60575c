"""One cached measurement per clip, keyed by the clip's content, the settings and the code."""

import logging
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark.code_digest import module_digest
from earmark.files import atomic_path, value_digest
from earmark.progress import progress

Measurement = Mapping[str, NDArray[Any]]

CACHE = Path("results/.cache")

log = logging.getLogger(__name__)


def _load(entry: Path) -> Measurement | None:
    try:
        with entry.open("rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        return None


def measure_clips(
    clips: pd.DataFrame,
    measure: Callable[[Path], Measurement],
    *,
    kind: str,
    module: str,
    settings: Mapping[str, Any],
    cache: Path = CACHE,
) -> Iterator[tuple[str, Measurement]]:
    """Yield the id and measurement of each `ok` clip of a catalogue, measuring only what is not cached.

    `module` names the library module that decodes and measures; its code and all that it imports are in
    the key. Import it inside `measure` if it is slow to load. A damaged entry is measured again.
    """
    folder = cache / kind / value_digest([module_digest(module), settings])[:16]
    usable = clips.loc[clips["status"] == "ok", ["clip", "file", "content"]]
    measured = 0
    for clip, file, content in progress(usable.itertuples(index=False), total=len(usable), label=kind):
        entry = folder / content[:2] / f"{content}.npz"
        if (arrays := _load(entry)) is None:
            arrays = measure(Path(file))
            with atomic_path(entry) as partial:
                np.savez_compressed(partial, allow_pickle=False, **arrays)
            measured += 1
        yield clip, arrays
    log.info("Measured %d clips; %d came from the cache.", measured, len(usable) - measured)
