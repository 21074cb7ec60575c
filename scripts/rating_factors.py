import pandas as pd

from earmark.config.rating_statistics import FactorSettings
from earmark.ratings.factor_tables import analyse_factors
from earmark.ratings.groups import described, reference_of
from earmark.report.section import Section, versions_of
from earmark.results import write_table
from earmark.steps import step

with step(snakemake.log[0]):
    job = snakemake.params.job
    groups = pd.read_parquet(snakemake.input.groups)
    tables = analyse_factors(
        pd.read_parquet(snakemake.input.ratings),
        reference=reference_of(groups),
        settings=FactorSettings.model_validate(job["factors"]),
        seed=job["seed"],
    )
    for name, table in described(tables._asdict(), groups).items():
        write_table(table, snakemake.output[name])
    Section(
        study="ratings",
        name=snakemake.wildcards.name,
        settings={key: job[key] for key in ("seed", "factors")},
        versions=versions_of("factor-analyzer", "numpy", "pandas", "scipy"),
    ).write(snakemake.output.provenance)
