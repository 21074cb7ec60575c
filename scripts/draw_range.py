from earmark.config.figures import FigureStyle
from earmark.report.range.description import describe
from earmark.report.range.figures import draw_figures
from earmark.report.range.results import Results
from earmark.steps import step

with step(snakemake.log[0]):
    results = Results.read(snakemake.input.tables, snakemake.input.summary)
    style = FigureStyle.model_validate(snakemake.params.job["style"])
    figures = draw_figures(results, snakemake.output.figures, style=style)
    describe(results, name=snakemake.wildcards.name, figures=figures).write(snakemake.output.section)
