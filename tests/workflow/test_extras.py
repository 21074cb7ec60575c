import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT, earmark, write_config

from earmark.extras import MODULES

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def packages_of(extra):
    for wanted in map(Requirement, EXTRAS[extra]):
        if wanted.name == "earmark":
            yield from (package for inner in wanted.extras for package in packages_of(inner))
        else:
            yield canonicalize_name(wanted.name)


def test_each_extra_installs_the_modules_that_are_looked_for():
    providers = packages_distributions()
    for extra, modules in MODULES.items():
        assert {canonicalize_name(providers[module][0]) for module in modules} <= set(packages_of(extra)), (
            extra
        )


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_missing_extra_is_named_before_any_job(tmp_path, command):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = None\n")
    write_config(tmp_path, {"clips": {"a": {"path": "sounds"}}})
    done = earmark(command, tmp_path, env={"PYTHONPATH": str(tmp_path)}, check=False)
    assert done.status != 0
    assert (
        "needs torch, which this Python lacks: run `pip install '.[audio]'`" in done.output.splitlines()[-1]
    )
    assert not done.jobs
