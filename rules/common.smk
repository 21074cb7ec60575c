from earmark.config.base import NAME_PATTERN
from earmark.plan.extras import require_extras
from earmark.plan.jobs import growing, job, table_files
from earmark.plan.mistakes import mistakes_end_the_run
from earmark.plan.study import load_study
from earmark.report.section import HEADINGS
from earmark.store import check_store

with mistakes_end_the_run():
    STUDY = load_study(workflow.config_settings.configfiles, workflow.config_settings.config)
    check_store()
    if workflow.is_main_process and not workflow.deployment_settings.deployment_method:
        require_extras(STUDY)

# Each stage adds the files that describe its analyses, in the order that the report shows them.
SECTIONS = {study: [] for study in HEADINGS}


wildcard_constraints:
    name=NAME_PATTERN,
    shard=r"\d+",
