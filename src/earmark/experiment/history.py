"""What a test's players have been asked so far, and whether new settings can follow on from that."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from earmark.config.experiments import Task
from earmark.errors import UserError
from earmark.experiment.design import Design, Scale


@contextmanager
def mistakes_in(name: str) -> Iterator[None]:
    """Say which test a mistake belongs to."""
    try:
        yield
    except UserError as mistake:
        raise UserError(f"experiments.{name}: {mistake}") from None


def designs_used(database: sqlite3.Connection) -> dict[int, Design]:
    """The designs that anyone has joined under, the newest player's last."""
    rows = database.execute(
        "SELECT design, json FROM players JOIN designs ON designs.id = design "
        "GROUP BY design ORDER BY max(players.id)"
    )
    return {number: Design.model_validate_json(described) for number, described in rows}


def check_follows(database: sqlite3.Connection, task: Task, scales: Sequence[Scale] = ()) -> None:
    """Refuse settings whose answers could not share a table with those already given."""
    remedy = "Change it back, or give the new test a name of its own under 'experiments'."
    ranges = {scale.name: [scale.low, scale.high] for scale in scales}
    for design in designs_used(database).values():
        if design.task != task:
            raise UserError(f"the store has players of the task '{design.task}', not '{task}'. {remedy}")
        for scale in design.scales:
            if (now := ranges.get(scale.name)) and now != [scale.low, scale.high]:
                raise UserError(
                    f"players have rated '{scale.name}' from {scale.low} to {scale.high}, "
                    f"but the range is now {now}. {remedy}"
                )
