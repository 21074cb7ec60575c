import pandas as pd

from earmark.steps import step
from earmark.tags.heard import HeardSet

with step(snakemake.log[0]):
    order, key = pd.read_parquet(snakemake.input.catalogue)["clip"], f"tagging.{snakemake.wildcards.name}"
    HeardSet.read(snakemake.input.heard, order=order, labels=[], key=key).write_embeddings(
        snakemake.output[0]
    )
