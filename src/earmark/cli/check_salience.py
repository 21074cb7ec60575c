"""What `earmark check` says about the salience analyses."""

from collections.abc import Iterator

from earmark.config.study import Study
from earmark.errors import UserError
from earmark.plan.salience import check_pictures


def check(study: Study) -> Iterator[str | UserError]:
    for name, analysis in study.salience.items():
        try:
            check_pictures(study, name)
            yield f"salience.{name}: will rank clips.{analysis.clips} by {analysis.rank_by} salience."
        except UserError as mistake:
            yield mistake
