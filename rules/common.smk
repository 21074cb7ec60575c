from earmark.config.base import NAME_PATTERN
from earmark.errors import UserError
from earmark.plan.jobs import growing, job, table_files
from earmark.plan.study import load_study
from earmark.report.section import HEADINGS

try:
    STUDY = load_study(workflow.config_settings.configfiles, workflow.config_settings.config)
except UserError as mistake:
    raise SystemExit(f"Error: {mistake}") from None

# Each stage adds the files that describe its analyses, in the order that the report shows them.
SECTIONS = {study: [] for study in HEADINGS}


wildcard_constraints:
    name=NAME_PATTERN,
    shard=r"\d+",
