import pandas as pd

from earmark.results import write_table
from earmark.steps import step

with step(snakemake.log[0]):
    clips = pd.concat(map(pd.read_parquet, snakemake.input)).set_index("clip")
    write_table(clips.loc[snakemake.params.job["order"]].reset_index(), snakemake.output.clips)
