from pathlib import Path

from earmark.audio.crepe_weights import SHA256, published_weights
from earmark.steps import step

with step(snakemake.log[0]):
    model = snakemake.wildcards.model
    Path(snakemake.output[0]).write_text(f"{SHA256[model]}  {published_weights(model).name}\n")
