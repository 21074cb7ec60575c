from pathlib import Path

from earmark.config.figures import FigureStyle
from earmark.report.tagging.description import describe
from earmark.report.tagging.figures import draw_figures
from earmark.report.tagging.results import Results
from earmark.steps import step

with step(snakemake.log[0]):
    job, files = snakemake.params.job, snakemake.input
    results = Results.read(files.tables, facts=files.facts, examples=files.examples, settings=job["settings"])
    style = FigureStyle.model_validate(job["style"])
    figures = draw_figures(results, Path(snakemake.output.figures), style=style)
    describe(results, name=snakemake.wildcards.name, figures=figures).write(snakemake.output.section)
