"""The workflow from clips to plots, against a plain librosa and torchcrepe script; and ten times the clips.

The peer is too slow for the larger set, so it runs on the smaller. Its measuring time is scaled by the
frames that pass the silence gate, and its start-up and plotting are counted once.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import venv
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from timing import compare, timed

from earmark.audio.crepe_weights import WHEEL, published_weights
from earmark.downloads import cache_folder
from earmark.files import value_digest
from earmark.locations import WORKFLOW

CORES = 2
MEASURING = ("catalogue_shard", "measure_features", "track_pitch", "clip_media")
TOLERANCE = 0.01
ENVIRONMENT = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": str(CORES)}


def run(*command: str | Path) -> str:
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    return done.stdout


def peer_python() -> Path:
    """The peer's interpreter, with the same torch and librosa as ours. Made once."""
    packages = [f"{name}=={version(name).partition('+')[0]}" for name in ("torch", "librosa", "numpy")]
    folder = cache_folder() / "benchmarks" / f"torchcrepe-{value_digest([*packages, sys.version])[:8]}"
    python = folder / "bin" / "python"
    if not (folder / "ready").exists():
        print(f"Installing the peer in {folder}", flush=True)
        venv.create(folder, with_pip=True, clear=True)
        run(python, "-m", "pip", "install", *packages, "matplotlib", "pandas", "resampy", "tqdm")
        run(python, "-m", "pip", "install", "--no-deps", WHEEL)
        # Fills numba's cache, which would otherwise count against the peer.
        run(python, "-c", "import librosa, resampy; librosa.load, librosa.feature.mfcc")
        (folder / "ready").touch()
    return python


def make_study(folder: Path, *, data: Path | None, clips: int, seconds: float) -> Path:
    (folder / "config").mkdir(parents=True)
    rows = []
    if data:
        listed = pd.read_csv(data / "generated" / "manifest.csv").sort_values(["prompt", "model"])
        for file, model, prompt in listed[["path", "model", "prompt"]].to_numpy()[:clips]:
            samples, rate = soundfile.read(data / "generated" / file)
            soundfile.write(folder / file, samples[: round(seconds * rate)], rate, "FLOAT")
            rows.append((file, model, prompt))
    else:
        times = np.arange(round(seconds * 16000)) / 16000
        for seed in range(clips):
            rng = np.random.default_rng(seed)
            phase = 2 * np.pi * rng.uniform(150, 600) * times + 20 * np.sin(rng.uniform(2, 9) * times)
            tone = sum(rng.random() * np.sin(k * phase) / k for k in range(1, 9))
            soundfile.write(folder / f"{seed}.wav", 0.2 * tone + rng.normal(0, 0.01, len(times)), 16000)
            rows.append((f"{seed}.wav", f"synthetic {seed % 4}", f"prompt {seed // 4}"))
    pd.DataFrame(rows, columns=["path", "model", "prompt"]).to_csv(folder / "manifest.csv", index=False)
    config = {
        "clips": {"set": {"path": "manifest.csv", "synthetic": not data}},
        "range": {"set": {"clips": "set", "features": {"bandwidth": 7200}}},
    }
    (folder / "config" / "config.yaml").write_text(json.dumps(config))
    return folder


def workflow(study: Path) -> float:
    where = ["--snakefile", WORKFLOW / "Snakefile", "--directory", study, "--cores", str(CORES)]
    return timed(lambda: run(sys.executable, "-m", "snakemake", *where, "range"))[0]


def peak_mb(study: Path, rule: str) -> int:
    logs = (study / "results" / "logs" / rule).glob("*.log")
    return max(int(re.findall(r"peak of (\d+) MB", log.read_text())[-1]) for log in logs)


def network_frames(study: Path) -> int:
    shards = (study / "results/range/set/shards").glob("*.pitch.parquet")
    return sum(np.count_nonzero(track) for shard in shards for track in pd.read_parquet(shard)["confidence"])


def disagreement(study: Path) -> float:
    """The largest gap between the two plots' points, as a share of the plot's extent."""
    ours, theirs = (
        pd.read_csv(study / file, index_col=["attribute", "clip"])[["pc1", "pc2"]].sort_index()
        for file in ("results/range/set/points.csv", "plain_points.csv")
    )
    ours = ours.groupby("attribute").filter(lambda points: len(points) > 1)
    if not ours.index.equals(theirs.index):
        raise SystemExit("Earmark and the peer plot different clips.")
    gaps = (ours - theirs).abs().max(axis=1) / theirs["pc1"].groupby("attribute").transform(np.ptp)
    return float(gaps.max())


def scaling(what: str, small: float, large: float, *, unit: str, limit: float) -> None:
    verdict = f"{large / small:.3g}× (at most {limit:g}×, {'met' if large <= limit * small else 'MISSED'})"
    print(f"Ten times the clips, {what}: {small:.0f} to {large:.0f} {unit}; {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of the public data; otherwise synthetic audio")
    parser.add_argument("--clips", type=int, default=4, choices=range(2, 13), help="in the smaller set")
    parser.add_argument("--seconds", type=float, default=10, help="of each clip")
    options = parser.parse_args()
    python = peer_python()
    published_weights("full")
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (
            make_study(Path(scratch, str(clips)), data=options.data, clips=clips, seconds=options.seconds)
            for clips in (options.clips, 10 * options.clips)
        )
        ours_small, ours_large = workflow(small), workflow(large)
        theirs, output = timed(lambda: run(python, Path(__file__).with_name("plain_range.py"), small))
        peer = json.loads(output)
        scaled = theirs + peer["measuring_seconds"] * (network_frames(large) / peer["frames"] - 1)
        gap = disagreement(small)
        source = "generated" if options.data else "synthetic"
        print(f"Clips to plots, {options.clips} {source} clips: {ours_small:.3g} s; the peer: {theirs:.3g} s")
        compare(
            f"Clips to plots, {10 * options.clips} {source} clips, {CORES} cores",
            ours=ours_large,
            peer=f"librosa and torchcrepe, scaled from {options.clips} clips",
            theirs=scaled,
            target=10,
            agreement=f"points within {gap:.1e} of a plot's extent",
        )
        scaling("time", ours_small, ours_large, unit="s", limit=11)
        for rule in MEASURING:
            scaling(f"peak of {rule}", peak_mb(small, rule), peak_mb(large, rule), unit="MB", limit=1.2)
        if not gap < TOLERANCE:
            raise SystemExit(f"The points differ by more than {TOLERANCE:.0%} of a plot's extent.")


if __name__ == "__main__":
    main()
