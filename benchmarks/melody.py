"""Kohonen's map against MiniSom, to the same quantisation error; and the whole 48-melody study."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from minisom import MiniSom
from threadpoolctl import threadpool_limits
from timing import compare, timed

from earmark.config.melody_models import MapSettings, Training
from earmark.melody.codings import Windows
from earmark.melody.design import generate_design
from earmark.melody.networks.kohonen import Rows, quantisation_errors, train_map
from earmark.melody.networks.learners import flat, standardiser

SEEDS = range(3)
# MiniSom has reached the same error once it is within this share of it.
TOLERANCE = 0.02
STUDY_SECONDS = 60
GRID = MapSettings()


def design_windows() -> Rows:
    """What one of the study's maps learns from, in coding 1."""
    melodies = list(generate_design().values())
    labels = np.zeros(len(melodies), dtype=int)
    drawn, _ = Windows.of(melodies, coding=1).draw(labels, Training().windows, np.random.default_rng(0))
    return flat(standardiser(drawn)(drawn))


def minisom(data: Rows, *, method: str, steps: int, seed: int) -> Rows:
    """MiniSom's default schedule divides the radius by 3, so this ends at the same radius as Earmark's."""
    rate = 0.5 if method == "train_random" else 1.0
    som = MiniSom(
        GRID.rows,
        GRID.columns,
        data.shape[1],
        sigma=3 * GRID.final_radius,
        learning_rate=rate,
        random_seed=seed,
    )
    som.random_weights_init(data)
    getattr(som, method)(data, steps)
    return som.get_weights().reshape(-1, data.shape[1])


def trial(train: Callable[..., Rows], data: Rows) -> tuple[float, float]:
    """Median seconds and mean quantisation error over the seeds."""
    runs = [timed(partial(train, data, seed=seed)) for seed in SEEDS]
    errors = [quantisation_errors(data, weights).mean() for _, weights in runs]
    return float(np.median([seconds for seconds, _ in runs])), float(np.mean(errors))


def race() -> None:
    data = design_windows()
    train_map(data)
    ours, error = trial(train_map, data)
    ladders = {
        "train_random": (1000, 2000, 3000, 4500, 7000, 10_000, 20_000),
        "train_batch_offline": (2, 3, 5, 8, 12, 20),
    }
    for method, ladder in ladders.items():
        # The least training with which MiniSom gets there.
        for steps in ladder:
            theirs, reached = trial(partial(minisom, method=method, steps=steps), data)
            if reached <= error * (1 + TOLERANCE):
                break
        else:
            method += ", which never got there"
        compare(
            f"A {GRID.rows} × {GRID.columns} map of {len(data)} windows of synthetic melodies, one core",
            ours=ours,
            peer=f"MiniSom's {method}, {steps} iterations",
            theirs=theirs,
            target=10,
            agreement=f"quantisation error {error:.3f} against {reached:.3f}",
        )


def whole_study() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "config")).mkdir()
        (config / "config.yaml").write_text("melodies: {design: {generate: {}}}\n")
        command = [Path(sys.executable).with_name("earmark"), "run", folder, "--cores", "2"]
        seconds, done = timed(partial(subprocess.run, command, capture_output=True, text=True))
    if done.returncode:
        raise SystemExit(done.stderr)
    verdict = "met" if seconds < STUDY_SECONDS else "MISSED"
    print(f"The 48-melody study, two cores: {seconds:.1f} s (target {STUDY_SECONDS} s, {verdict})")


if __name__ == "__main__":
    with threadpool_limits(1):
        race()
    whole_study()
