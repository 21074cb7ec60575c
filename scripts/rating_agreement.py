import pandas as pd

from earmark.config.rating_statistics import AgreementSettings
from earmark.ratings.agreement_tables import analyse_agreement
from earmark.ratings.groups import described, reference_of
from earmark.report.section import Section, versions_of
from earmark.results import write_table
from earmark.steps import step

with step(snakemake.log[0]):
    job = snakemake.params.job
    groups = pd.read_parquet(snakemake.input.groups)
    tables = analyse_agreement(
        pd.read_parquet(snakemake.input.ratings),
        reference=reference_of(groups),
        subgroups=pd.read_parquet(snakemake.input.subgroups),
        settings=AgreementSettings.model_validate(job["agreement"]),
        seed=job["seed"],
    )
    for name, table in described(tables._asdict(), groups).items():
        write_table(table, snakemake.output[name])
    Section(
        study="ratings",
        name=snakemake.wildcards.name,
        settings={key: job[key] for key in ("seed", "agreement")},
        versions=versions_of("numpy", "pandas"),
    ).write(snakemake.output.provenance)
