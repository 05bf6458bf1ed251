"""What is shipped, and what it needs."""

import ast
import re
import subprocess
import sys
import tomllib
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

import costfs_core as cf
from costfs_core.examples.tables import EXAMPLES

ROOT = Path(__file__).parent.parent
REQUIREMENTS = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
FIND_THE_APP = """
from costfs_core.examples.tables import EXAMPLES
from costfs_core._run.launcher import APP
print(APP, *(example.path for example in EXAMPLES.values()), sep="\\n")
"""


def test_the_wheel_holds_the_app_inside_the_package(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path)
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"costfs_core"}
    assert not [name for name in names if "__pycache__" in name]
    wanted = [*ROOT.glob("pages/**/*.py"), *ROOT.glob("pages/*.css"), ROOT / ".streamlit" / "config.toml"]
    assert {f"costfs_core/_app/{path.relative_to(ROOT).as_posix()}" for path in wanted} <= set(names)

    found = subprocess.check_output([sys.executable, "-X", "utf8", "-c", FIND_THE_APP], cwd=tmp_path, encoding="utf-8")
    paths = [Path(line) for line in found.splitlines()]
    assert len(paths) == 1 + len(EXAMPLES)
    assert all(path.is_file() and path.is_relative_to(tmp_path.resolve()) for path in paths)


def test_a_clone_that_was_never_installed_writes_reports(monkeypatch):
    installed = metadata.distribution
    monkeypatch.setattr(metadata, "distribution", lambda name: installed("absent" if name == "costfs" else name))
    example = EXAMPLES["hepatitis"]
    results = cf.analyse(cf.read_source(example.path), replace(example.settings, measures=("pearson",)))
    assert f"CostFS {cf.__version__}" in cf.report_html(results)


def imported_distributions(*places):
    files = [file for place in places for file in ROOT.glob(place)]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    own = {"app", "benchmarks", "costfs_core", "docs", "pages", "tests"}
    own |= {file.stem for file in ROOT.glob("tests/**/*.py")}
    outside = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - own
    installed = metadata.packages_distributions()
    return names(installed.get(module, [module])[0] for module in outside)


def names(requirements):
    return {match[0].lower().replace("_", "-") for each in requirements if (match := re.match(r"[\w-]+", each))}


def test_the_product_imports_exactly_its_requirements():
    assert imported_distributions("app.py", "costfs_core/**/*.py", "pages/**/*.py") == names(REQUIREMENTS)


def test_the_extras_hold_what_tests_and_benchmarks_import():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    for_development = names([*REQUIREMENTS, *extras["dev"]])
    assert imported_distributions("tests/**/*.py", "sample_data/*.py", "docs/*.py") <= for_development
    in_another_python = {"fasterrisk", "lifelines", "mdfs"}  # they need an older numpy or pandas
    assert imported_distributions("benchmarks/**/*.py") <= for_development | names(extras["peers"]) | in_another_python
