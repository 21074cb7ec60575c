from functools import partial

import pandas as pd

from earmark.audio import features
from earmark.audio.cache import measure_clips
from earmark.config.features import FeatureSettings
from earmark.steps import step

with step(snakemake.log[0]):
    settings = snakemake.params.job["settings"]
    measured = measure_clips(
        pd.read_parquet(snakemake.input[0]),
        partial(features.measure_file, settings=FeatureSettings.model_validate(settings)),
        kind="features",
        module=features.__name__,
        settings=settings,
    )
    # `[()]` makes a plain number of an array with no dimensions.
    rows = [{"clip": clip} | {name: array[()] for name, array in arrays.items()} for clip, arrays in measured]
    pd.DataFrame(rows).to_parquet(snakemake.output[0])
