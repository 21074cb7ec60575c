"""Where a pretrained model's weights are, held at one commit for all the clips of a recipe."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from earmark.errors import UserError
from earmark.generation.records import Recipe, recipe_folder

log = logging.getLogger(__name__)

# A file that the adapter needs anyway, fetched first to learn the commit.
_INDEX = {"diffusers": "model_index.json", "ezaudio": "ckpts/vae/1m.pt"}


class Weights(NamedTuple):
    source: str
    commit: str | None  # None for a folder

    def file(self, name: str) -> str:
        """The absolute path of one file of the model, downloaded if need be."""
        if self.commit is None:
            return str(Path(self.source, name).absolute())
        from huggingface_hub import hf_hub_download

        return str(hf_hub_download(self.source, name, revision=self.commit))


@contextmanager
def loading(source: str) -> Iterator[None]:
    """Turn a library's failure to find or read a model into advice."""
    try:
        yield
    except (OSError, ValueError) as error:
        log.exception("Loading failed.")
        raise UserError(
            f"'{source}' could not be loaded. Check the name or folder, the backend, the revision and the "
            f"network. For a gated model, accept its licence on the hub and run `hf auth login`. ({error})"
        ) from None


def stored_commit(recipe: Recipe) -> str | None:
    """The hub commit that this recipe's clips came from, if any were made."""
    record = next(recipe_folder(recipe).glob("*/[0-9]*.json"), None)
    if record is None or "model" not in recipe or Path(recipe["model"]).is_dir():
        return None
    try:
        return str(json.loads(record.read_bytes())["revision"])
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{record} is damaged. Restore it, or delete it and its clip.") from None


def locate_weights(recipe: Recipe) -> Weights:
    """A branch on the hub moves; later clips of a recipe come from the same commit as its first."""
    source = recipe["model"]
    if Path(source).is_dir():
        return Weights(source, None)
    if commit := stored_commit(recipe):
        return Weights(source, commit)
    with loading(source):
        index = Weights(source, recipe.get("revision", "main")).file(
            _INDEX.get(recipe["backend"], "config.json")
        )
    # The hub's cache keeps files in snapshots/COMMIT/.
    return Weights(source, Path(index).as_posix().rpartition("/snapshots/")[2].partition("/")[0])
