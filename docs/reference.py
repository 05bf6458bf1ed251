"""Writes python.md from the docstrings: `python docs/reference.py`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import costfs_core as cf

PAGE = Path(__file__).with_name("python.md")
# Names in costfs_core. One with a dot is given by its path there, and a class is followed by the members to show.
SECTIONS = {
    "Reading": [
        "read_table",
        "read_source",
        "reading.Source summary",
        "read_costs",
        "read_prices",
        "make_problem",
        "InputError",
    ],
    "Ranking": [
        "Study rank scores best_first shuffled_scores admitted_pairs cost_model default_measures notices notices_about "
        "from_settings",
        "Costs of",
        "costs.model.CostModel expected average expected_shares average_shares cost_weights blanket_costs",
        "FeatureSelector",
    ],
    "Measures": ["measures.registry.Measure sees_interactions responds_to_costs caution"],
    "Looking closer": [
        "ranking_chart",
        "explain",
        "diagnostics.explanation.Explanation rule_sentence blanks_sentence shuffles_sentence partner_sentence",
        "adjusted_effect",
        "diagnostics.adjusted.AdjustedEffect sentence",
        "stability",
        "diagnostics.stability.Stability table sentence",
        "near_duplicates",
        "agreement",
    ],
    "What if": [
        "sweep",
        "whatif.sweeps.Sweep rows moves always_above_noise",
        "sweep_findings",
        "sweep_chart",
        "compare_scenarios",
        "scenario_findings",
        "scenario_chart",
    ],
    "Panels": [
        "build_panel",
        "panel.Panel suggested has_rule apply evaluate",
        "panel.Evidence",
        "frontier_chart",
        "card_html",
        "panel_json",
        "read_panel",
    ],
    "The top of one ranking": ["validate", "check_panel", "validation.result.Check suggested"],
    "Settings and reports": [
        "Settings",
        "settings_json",
        "read_settings",
        "analyse",
        "analyses.Results rules cautions tables",
        "report_html",
        "write_report",
        "saving.export.csv_bytes",
        "saving.export.xlsx_bytes",
        "saving.export.figure_bytes",
    ],
}


def documented(entry: str) -> Iterator[tuple[str, Any]]:
    """The name and object of an entry of `SECTIONS`, and of each of its members."""
    path, *members = entry.split()
    module, _, name = f"costfs_core.{path}".rpartition(".")
    found = resolve_name(f"{module}:{name}")
    yield name, found
    for member in members:
        yield f"{name}.{member}", getattr(found, member)


def sections(found: Any) -> dict[str, str]:
    """A numpy-style docstring's sections by heading, with the text before the first under ""."""
    parts = re.split(r"^(\w+)\n-{3,}\n", inspect.cleandoc(found.__doc__), flags=re.MULTILINE)
    return dict(zip(["", *parts[1::2]], map(str.strip, parts[::2]), strict=True))


def items(section: str) -> list[tuple[str, str, str]]:
    """The names, type and description of each item."""
    return re.findall(r"^(\S.*?)(?: : (.*))?$((?:\n(?: .*)?$)*)", section, re.MULTILINE)


def signature(name: str, found: Any) -> str:
    """Without annotations. A default that is a dataclass is shown as a call of its class."""
    own = [each for each in inspect.signature(found).parameters.values() if each.name != "self"]
    text = str(inspect.Signature([each.replace(annotation=each.empty) for each in own]))
    for default in filter(is_dataclass, (each.default for each in own)):
        text = text.replace(repr(default), f"{type(default).__name__}()")
    return textwrap.fill(name + text, 100, subsequent_indent="    ")


def body(found: Any) -> Iterator[str]:
    for heading, text in sections(found).items():
        if heading == "Examples":
            yield f"```pycon\n{text}\n```"
        elif heading:
            yield f"**{heading}**"
            yield "\n".join(_bullet(*item) for item in items(text))
        else:
            yield text


def _bullet(names: str, kind: str, description: str) -> str:
    head = f"- `{names}`" + (f" ({kind})" if kind else "")
    return f"{head}: {textwrap.indent(textwrap.dedent(description), '  ').strip()}" if description.strip() else head


def measures_table() -> str:
    rows = ["| Name | On screen | Technical name | Follows costs | Sees combinations |", "|---|---|---|---|---|"]
    for each in cf.MEASURES.values():
        costs = "Yes" if each.responds_to_costs(2) else "From three classes" if each.responds_to_costs(3) else "No"
        sees = "Yes" if each.sees_interactions else "No"
        rows.append(f"| `{each.name}` | {each.label} | {each.paper_label} | {costs} | {sees} |")
    return "\n".join(rows)


def blocks() -> Iterator[str]:
    yield "# Python reference\n\n<!-- Written by docs/reference.py from the docstrings. Edit those, and run it. -->"
    yield from body(cf)
    yield " · ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in SECTIONS)
    for title, entries in SECTIONS.items():
        yield f"## {title}"
        if title == "Measures":
            yield measures_table()
        for entry in entries:
            for name, found in documented(entry):
                is_public = name.partition(".")[0] in cf.__all__
                yield f"{'####' if '.' in name else '###'} {name}"
                if inspect.isroutine(found) or "Parameters" in sections(found):
                    path = name if is_public or "." in name else f"{found.__module__}.{name}"
                    yield f"```text\n{signature(path, found)}\n```"
                yield from body(found)


def page() -> str:
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
