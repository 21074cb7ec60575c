"""`earmark run`: Snakemake on the packaged workflow, with a study as its working directory."""

import time
from collections.abc import Iterable
from pathlib import Path

import click
from snakemake.cli import args_to_api, parse_args
from snakemake.utils import available_cpu_count

from earmark.errors import UserError
from earmark.locations import WORKFLOW
from earmark.steps import logged_mistake


def _written_since(files: Iterable[Path], moment: float) -> list[Path]:
    return sorted(file for file in files if file.stat().st_mtime >= moment)


def _failure(folder: Path, started: float) -> UserError:
    logs = _written_since((folder / "results" / "logs").rglob("*.log"), started)
    mistakes = dict.fromkeys(filter(None, map(logged_mistake, logs)))
    return UserError("\n".join(mistakes) or "The run did not finish; the cause is above.")


def run_study(folder: Path, arguments: list[str]) -> None:
    """Run the workflow. End with the findings, or with the mistakes that stopped it."""
    where = [f"--snakefile={WORKFLOW / 'Snakefile'}", f"--directory={folder}"]
    parser, asked = parse_args([*where, *arguments])
    if asked.cores is None and asked.jobs is None:
        asked.cores = available_cpu_count()
    if asked.executor in (None, "local") and "gpu" not in asked.resources:
        # Without a limit, every model would be loaded onto the same GPU at once.
        asked.resources["gpu"] = 1
    # Some file systems keep times in whole seconds.
    started = int(time.time())
    if not args_to_api(asked, parser):
        raise _failure(folder, started)
    report = folder / "results" / "report"
    if set(asked.targets) <= {"report"} and not asked.dryrun and (report / "index.html").exists():
        click.echo(f"\n{(report / 'findings.txt').read_text(encoding='utf-8')}")
        click.echo(f"The report is at {report / 'index.html'}")
