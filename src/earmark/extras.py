"""Heavy stacks are extras. A missing one is named, with the command that installs it."""

from importlib.util import find_spec

from earmark.errors import UserError

_AUDIO = ["av", "plotly", "soundfile", "soxr", "torch"]

MODULES = {
    "audio": _AUDIO,
    "local": ["torch", "transformers"],
    "tagging": [*_AUDIO, "sklearn", "transformers"],
    "serve": [*_AUDIO, "fastapi", "uvicorn"],
    "memorability": [*_AUDIO, "pooch", "pyloudnorm", "sklearn", "transformers"],
    "melody": ["mido", "music21", "sklearn", "soundfile", "soxr"],
}


def install_command(extra: str) -> str:
    # By path: a package named earmark on an index need not be this one.
    return f"run `pip install '.[{extra}]'` in Earmark's folder"


def require(extra: str, *, needed_for: str) -> None:
    """Raise a `UserError` unless the extra is installed. Imports none of it."""
    if lacking := [module for module in MODULES[extra] if not find_spec(module)]:
        raise UserError(
            f"{needed_for} needs {', '.join(lacking)}, which this Python lacks: {install_command(extra)}."
        )
