"""ESC-10 by its five folds: a head on the frozen image transformer, on random weights, and people."""

from pathlib import Path

import pandas as pd


def _accuracy(study: Path, name: str) -> str:
    folds = pd.read_csv(study / "results" / "tagging" / name / "folds.csv")
    overall = (folds["accuracy"] * folds["clips"]).sum() / folds["clips"].sum()
    return f"{overall:.2%} (folds: {folds['accuracy'].min():.1%} to {folds['accuracy'].max():.1%})"


def rows(study: Path) -> list[tuple[str, str, str]]:
    """The figure, what is published or expected, and ours."""
    crowd = pd.read_csv(study / "data" / "esc10" / "crowd_labels.csv")
    listeners = (
        f"{(crowd['label'] == crowd['truth']).mean():.1%} "
        f"({len(crowd):,} answers on {crowd['sound'].nunique()} of the clips)"
    )
    return [
        ("ESC-10 accuracy, image start", "at least 85%", _accuracy(study, "esc10-image")),
        ("ESC-10 accuracy, random start", "well below the image start", _accuracy(study, "esc10-random")),
        ("ESC-10 accuracy, crowd listeners", "95.7% (Piczak 2015)", listeners),
    ]
