"""Files that are fetched once per user, and shared by all studies."""

import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from earmark.errors import UserError
from earmark.files import file_digest

CACHE_VARIABLE = "EARMARK_CACHE"


def cache_folder() -> Path:
    """The folder that `EARMARK_CACHE` names, or else the platform's cache for this user."""
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("earmark")).expanduser()


@contextmanager
def open_wheel(requirement: str, *, sha256: str) -> Iterator[zipfile.ZipFile]:
    """Download a wheel from the index that pip is set to use, and open it. Nothing is installed or run."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-deps", "--only-binary=:all:", "--no-input", "--disable-pip-version-check"]
        pip = subprocess.run(
            [sys.executable, "-m", "pip", "download", *options, "--dest", folder, requirement],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if pip.returncode:
            last_line = pip.stderr.strip().rpartition("\n")[2]
            raise UserError(f"pip could not download {requirement} ({last_line}).")
        (wheel,) = Path(folder).glob("*.whl")
        if file_digest(wheel) != sha256:
            raise UserError(f"The downloaded {wheel.name} does not have the published SHA-256, {sha256}.")
        with zipfile.ZipFile(wheel) as archive:
            yield archive
