"""Writes that arrive together share one wait for the disk, which is most of what a write costs."""

import asyncio
import sqlite3
from collections.abc import Callable

from earmark.experiment.database import transaction


class Commits:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._waiting: list[tuple[Callable[[], None], asyncio.Future[None]]] = []

    async def write(self, change: Callable[[], None]) -> None:
        """Return once `change` is on disk. If it raises, it alone is undone."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._commit)
        self._waiting.append((change, done := loop.create_future()))
        await done

    def _attempt(self, change: Callable[[], None]) -> Exception | None:
        self._database.execute("SAVEPOINT change")
        try:
            change()
        except Exception as fault:
            self._database.execute("ROLLBACK TO change")
            return fault
        finally:
            self._database.execute("RELEASE change")
        return None

    def _commit(self) -> None:
        batch, self._waiting = self._waiting, []
        try:
            with transaction(self._database):
                faults = [self._attempt(change) for change, _ in batch]
        except sqlite3.Error as failure:
            faults = [failure] * len(batch)
        for (_, done), fault in zip(batch, faults, strict=True):
            if done.cancelled():
                continue
            if fault:
                done.set_exception(fault)
            else:
                done.set_result(None)
