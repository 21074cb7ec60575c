from pathlib import Path

from earmark.memorability.published import download_scores
from earmark.steps import step

with step(snakemake.log[0]):
    download_scores(Path(snakemake.output[0]))
