from earmark.config.base import NAME_PATTERN
from earmark.errors import UserError
from earmark.plan.jobs import growing, job, table_files
from earmark.plan.mistakes import mistakes_end_the_run
from earmark.plan.study import load_study
from earmark.report.section import HEADINGS

with mistakes_end_the_run():
    STUDY = load_study(workflow.config_settings.configfiles, workflow.config_settings.config)

# Each stage adds the files that describe its analyses, in the order that the report shows them.
SECTIONS = {study: [] for study in HEADINGS}


wildcard_constraints:
    name=NAME_PATTERN,
    shard=r"\d+",
