"""The manual is true: its examples run, its links lead somewhere, and its signatures are the code's."""

import doctest
import inspect
import os
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import costfs_core as cf
from costfs_core import settings
from costfs_core._run import cli
from costfs_core.reading import Limits

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for place in ("*.md", "docs/*.md", "sample_data/*.md", "tests/**/*.md")
    for path in sorted(ROOT.glob(place))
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


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)))
def test_examples_run(page, tmp_path, monkeypatch):
    """In order, in a folder that holds sample_data/ and each block whose fence names a file. No server starts."""
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "launch", lambda options: None)
    monkeypatch.setattr(os, "environ", dict(os.environ))  # --classroom marks the process
    blocks, names = BLOCK.findall(PAGES[page]), {}
    for _, file, block in blocks:
        if file:
            Path(file).write_text(block, encoding="utf-8")
    for language, _, block in blocks:
        if language == "python":
            exec(compile(block, page, "exec"), names)
        for arguments in commands(block):
            assert cli.main(arguments) == 0, arguments


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_docstring_examples(module):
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
    places = [*ROOT.glob("*"), *(path for top in ("costfs_core", "pages", "tests") for path in (ROOT / top).rglob("*"))]
    named = re.findall(r"`([\w/]+(?:/|\.py|\.css|\.json))`", PAGES["docs/contributing.md"])
    assert named
    assert not [name for name in named if not any(path.match(name) for path in places)]


def test_ci_runs_the_readmes_commands():
    run, test = re.findall(r"^python3 .*", PAGES["README.md"], re.MULTILINE)
    script = (ROOT / ".ci" / "run").read_text(encoding="utf-8")
    assert f"\n{run} " in script
    assert f"\n{test} || exit\n" in script


def arguments(function):
    return [(each.name, each.kind, each.default) for each in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("name", [name for name in cf.__all__ if name not in ("InputError", "MEASURES")])
def test_the_reference_has_the_signature(name):
    [written] = re.findall(rf"^`{name}\(([^`]*)\)`$", PAGES["docs/python.md"], re.MULTILINE)
    as_written = eval(f"(lambda {written}: None)", vars(settings) | {"Limits": Limits})
    assert arguments(as_written) == arguments(getattr(cf, name))
