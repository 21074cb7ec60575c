"""One cached measurement per file, keyed by the file's content, the settings and the code."""

import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.code_digest import module_digest
from earmark.files import atomic_path, value_digest

Measurement = Mapping[str, NDArray[Any]]

CACHE = Path("results/.cache")


class Cache:
    """`module` names the library module that measures; its code and all that it imports are in the key."""

    def __init__(self, kind: str, *, module: str, settings: Mapping[str, Any], root: Path = CACHE) -> None:
        self.folder = root / kind / value_digest([module_digest(module), settings])[:16]
        self.misses = 0

    def get(self, content: str, measure: Callable[[], Measurement]) -> Measurement:
        """The entry for a digest of content. A missing or damaged one is measured and stored."""
        entry = self.folder / content[:2] / f"{content}.npz"
        try:
            with entry.open("rb") as file, np.load(file) as stored:
                return dict(stored)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
            self.misses += 1
        arrays = measure()
        with atomic_path(entry) as partial:
            np.savez_compressed(partial, allow_pickle=False, **arrays)
        return arrays
