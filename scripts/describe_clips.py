import pandas as pd

from earmark.report.clips import clips_section, count_clips
from earmark.report.section import versions_of
from earmark.results import write_table
from earmark.steps import step

with step(snakemake.log[0]):
    clips = pd.read_parquet(snakemake.input[0])
    write_table(count_clips(clips), snakemake.output.counts)
    clips_section(
        clips,
        name=snakemake.wildcards.name,
        settings=snakemake.params.job["settings"],
        versions=versions_of("soundfile", "av", "soxr"),
    ).write(snakemake.output.section)
