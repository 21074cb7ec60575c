"""The published NAM400 scores (Ramsay, Ananthabhotla & Paradiso 2019; MIT licence), fetched by checksum."""

import re
from io import BytesIO
from pathlib import Path

import pandas as pd

from earmark.downloads import cache_folder
from earmark.errors import UserError

SERVER = "https://raw.githubusercontent.com"
ORIGIN = "mitmedialab/HCU400-Memory-Game-Data/1d4646e8dbd5035fcfe8b279bd72e118925c87e4"
# The scores, and the game's list of sounds, whose folders give the categories.
FILES = {
    f"{ORIGIN}/memory_scores_by_sound.pkl": (
        "38ce3970836b56a52ae4222598d8cbcaa7662867f6d6c8db51dfef038910ddf4"
    ),
    "davidbramsay/audio-memtest/b65d365b1fc74498a0d760bdc109b4a614006462/server/app/routes/routes.js": (
        "1c02fca82836b42d1996cc2a9d70994ceb46770403a37be6279f892a3f817799"
    ),
}


def _words(name: str) -> list[str]:
    return [word for word in re.findall("[a-z]+", name.lower()) if word not in ("morphed", "fx", "wav")]


def _counts(scores: bytes, routes: bytes) -> pd.DataFrame:
    # The authors publish a pickle. Only the one with the checksum above ever gets here.
    table = pd.DataFrame(pd.read_pickle(BytesIO(scores)))
    listed = re.findall(r"shared/(natural|ambiguous)_sounds//(.+?)_-9dBA", routes.decode())
    categories = {"".join(sorted(_words(name))): category for category, name in listed}
    names = table["filename"]
    return pd.DataFrame(
        {
            "sound": names,
            "hits": table["t_correct"],
            "trials": table["t_trials"],
            "confusability": table["confusability_last10"],
            "category": [
                "morphed" if name.startswith("morphed_") else categories["".join(sorted(_words(name)))]
                for name in names
            ],
            "description": [" ".join(_words(name)) for name in names],
        }
    )


def download_scores(path: Path, *, server: str = SERVER) -> None:
    """Write the scores to `path` in Earmark's layout, with descriptions made from the file names."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    contents = []
    for name, checksum in FILES.items():
        try:
            file = pooch.retrieve(f"{server}/{name}", f"sha256:{checksum}", path=cache_folder() / "nam400")
        except (OSError, ValueError) as error:
            raise UserError(
                f"Cannot get the published scores from {server}/{name} ({type(error).__name__}). Check the "
                "network, name a copy with 'published: FILE', or do without them by 'published: false'."
            ) from None
        contents.append(Path(file).read_bytes())
    path.parent.mkdir(parents=True, exist_ok=True)
    _counts(*contents).to_csv(path, index=False, lineterminator="\n")
