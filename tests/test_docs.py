"""The manual is true: its examples run, its links lead somewhere, and its reference is the code's."""

import doctest
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path

import pytest

import costfs_core as cf
from costfs_core._run import cli
from docs import reference

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for place in ("*.md", "docs/*.md", "sample_data/*.md", "tests/**/*.md")
    for path in sorted(ROOT.glob(place))
}
OLD_PROGRAMS = {
    f"0.2.0 {section.split()[0]}": section for section in PAGES.pop("tests/programs_version_0_2.md").split("\n## ")[1:]
}
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)  # language, file name, content
WITH_DOCTESTS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("costfs_core/**/*.py"))
    if b">>> " in path.read_bytes()
]


def commands(block):
    """The arguments of each `costfs` line, up to any redirection."""
    lines = re.findall(r"^costfs\b([^>\n]*)", block.replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def has_examples(page):
    return any(language == "python" or commands(block) for language, _, block in BLOCK.findall(PAGES[page]))


@pytest.mark.parametrize("page", [*filter(has_examples, PAGES), *OLD_PROGRAMS])
def test_examples_run(page, tmp_path, monkeypatch):
    """In order, in a folder that holds sample_data/ and each block whose fence names a file. No server starts."""
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "launch", lambda options: None)
    monkeypatch.setattr(os, "environ", dict(os.environ))  # --classroom marks the process
    blocks, names = BLOCK.findall((PAGES | OLD_PROGRAMS)[page]), {}
    for _, file, block in blocks:
        if file:
            Path(file).write_text(block, encoding="utf-8")
    for language, _, block in blocks:
        if language == "python":
            exec(compile(block, page, "exec"), names)
        for arguments in commands(block):
            assert cli.main(arguments) == 0, arguments


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_docstring_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(module), verbose=False)
    assert attempted
    assert not failed


def links(page):
    """(file, anchor) for each relative link."""
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", BLOCK.sub("", PAGES[page])):
        yield ((ROOT / page).parent / file if file else ROOT / page).resolve(), anchor


def anchors(path):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", path.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    assert not [
        (path, anchor) for path, anchor in links(page) if not path.exists() or (anchor and anchor not in anchors(path))
    ]


def test_the_readme_lists_every_page():
    assert {path.resolve() for path in ROOT.glob("docs/*.md")} <= {path for path, _ in links("README.md")}


def test_the_files_that_contributors_are_sent_to_exist():
    places = [
        *ROOT.glob("*"),
        *(path for top in ("benchmarks", "costfs_core", "docs", "pages", "tests") for path in (ROOT / top).rglob("*")),
    ]
    named = re.findall(r"`([\w/]+(?:/|\.py|\.css|\.json))`", PAGES["docs/contributing.md"])
    assert named
    assert not [name for name in named if not any(path.match(name) for path in places)]


def test_ci_runs_the_readmes_commands():
    run, test = re.findall(r"^python3 .*", PAGES["README.md"], re.MULTILINE)
    script = (ROOT / ".ci" / "run").read_text(encoding="utf-8")
    assert f"\n{run} " in script
    assert f"\n{test} || exit\n" in script


def test_the_reference_is_current():
    assert PAGES["docs/python.md"] == reference.page(), "run `python docs/reference.py`"


DOCUMENTED = {
    name: found
    for entries in reference.SECTIONS.values()
    for entry in entries
    for name, found in reference.documented(entry)
}


def described(found, heading):
    items = reference.items(reference.sections(found).get(heading, ""))
    return {name.lstrip("*") for names, _, _ in items for name in names.split(", ")}


@pytest.mark.parametrize(
    "name", [name for name in cf.__all__ if name != "MEASURES"] + [name for name in DOCUMENTED if "Study." in name]
)
def test_a_public_name_describes_its_arguments_and_has_an_example(name):
    found = DOCUMENTED[name]
    if not isinstance(found, property):
        assert ">>> " in reference.sections(found)["Examples"]
    if callable(found) and found is not cf.InputError:
        assert described(found, "Parameters") == set(inspect.signature(found).parameters) - {"self"}


def test_the_attributes_that_results_describe_exist():
    results = list(filter(is_dataclass, DOCUMENTED.values()))
    assert results
    assert not [name for kind in results for name in described(kind, "Attributes") - set(kind.__dataclass_fields__)]


def test_a_type_checker_sees_the_public_names(tmp_path):
    """Only the stub is followed, since checking the whole engine takes long."""
    program = "import costfs_core as cf\ncf.Study\ncf.Stduy"
    (config := tmp_path / "mypy.ini").write_text(
        "[mypy]\nfollow_imports = skip\n[mypy-costfs_core]\nfollow_imports = silent"
    )
    command = [sys.executable, "-m", "mypy", "--config-file", config, "--cache-dir", tmp_path, "-c", program]
    [error] = re.findall(r".*error.*\]", subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout)
    assert 'no attribute "Stduy"; maybe "Study"?' in error
